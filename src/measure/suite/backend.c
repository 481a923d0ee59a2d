// The back end for programs that name their own benchmarks.
#include "base/error.h"
#include "measure/suite/client_timing.h"
#include "measure/suite/harness_timing.h"
#include "measure/suite/pass.h"
#include "measure/suite/profiles.h"
#include "measure/suite/suite.h"
#include "measure/suite/tally.h"

// Clients can be heard naming their benchmarks only by running each once, as memory mode does.
static const Request LISTING = {.mode = MODE_MEMORY, .purpose = PURPOSE_LIST};

// Has a side's libtare programs declare their benchmarks, unless they have.
static bool survey(Job *job, size_t side, GError **error)
{
    if (!job_side_is_sound(job, side) || suite_of(job)->sides[side].declared->len > 0)
        return true;
    g_autoptr(Launch) launch = pass_natively(job, side, &LISTING, NULL, error);
    return launch && pass_record_failure(job, side, launch, error);
}

static bool measure_clients(Job *job, Mode mode, GError **error)
{
    int64_t start_us = g_get_monotonic_time();
    bool has_values = false;
    if (mode == MODE_TIME ? !clients_time(job, error)
                          : !tally_measure(job, mode, NULL, &has_values, error))
        return false;
    guint count = 0;
    g_autofree void **names = g_hash_table_get_keys_as_array(suite_of(job)->client_names, &count);
    suite_charge_time(job, (const char *const *)names, count, start_us);
    return true;
}

// The tracer knows no regions, so it is given the process that runs this one benchmark.
static bool count_calls(Job *job, const char *name, GError **error)
{
    for (size_t side = 0; side < job->side_count; side++) {
        if (suite_side_runs(job, side, name))
            benchmark_note(
                job_benchmark(job, side, name),
                "Calls are those of the whole process: set-up, warm-up and the counted loop.");
    }
    Job narrow = suite_narrow(job, name);
    Spec spec = *job->spec;
    spec.name = (char *)name;
    spec.is_suite = false;
    narrow.spec = &spec;

    Request request = {.benchmark = name, .mode = MODE_CALLS};
    g_auto(Launches) launches = {0};
    for (size_t side = 0; side < narrow.side_count; side++) {
        if (!(launches.sides[side] = launch_new(&narrow, side, &request, error)))
            return false;
        narrow.sides[side].command = launches.sides[side]->command;
    }
    return narrow.side_count == 0 || BACKEND_CALLS.measure(&narrow, MODE_CALLS, error);
}

static bool measure_declared(Job *job, Mode mode, const char *name, GError **error)
{
    if (mode == MODE_TIME)
        return harness_time(job, name, error);
    if (mode == MODE_CALLS)
        return count_calls(job, name, error);
    bool has_values = false;
    if (!tally_measure(job, mode, name, &has_values, error))
        return false;
    bool is_first_mode = (job->spec->modes & ((1U << mode) - 1)) == 0;
    bool is_timed = job->spec->modes & 1U << MODE_TIME;
    return !has_values || is_timed || !is_first_mode || harness_observe(job, name, error);
}

static bool decline_calls(Job *job, GError **error)
{
    if (!suite_wants_clients(job))
        return true;
    const char *cause = "calls can be counted by benchmark only in libtare programs";
    const char *cure = "to count those of the whole command, list it under `run:`";
    if (job->spec->modes == 1U << MODE_CALLS)
        return fail(error, TARE_ERROR_UNSUPPORTED, "%s: %s; %s", job->spec->name, cause, cure);
    diagnostics_warn(job->diagnostics, "calls-not-counted", job->spec->name, cure, "%s", cause);
    return true;
}

static bool measure(Job *job, Mode mode, GError **error)
{
    // Behind a wrapper, libtare programs declare theirs in the first run that is made for clients.
    for (size_t side = 0; side < job->side_count; side++) {
        if ((!suite_side_runs(job, side, NULL) || job->spec->modes == 1U << MODE_CALLS) &&
            !survey(job, side, error))
            return false;
    }
    if (mode == MODE_CALLS ? !decline_calls(job, error)
                           : suite_wants_clients(job) && !measure_clients(job, mode, error))
        return false;

    g_autoptr(GPtrArray) names = suite_declared(job);
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        int64_t start_us = g_get_monotonic_time();
        if (!measure_declared(job, mode, name, error))
            return false;
        suite_charge_time(job, &name, 1, start_us);
    }
    return true;
}

static bool explain_one(Job *job, Mode mode, const char *name, const char *const *names,
                        GError **error)
{
    return mode == MODE_TIME ? profiles_sample(job, name, names, error)
                             : tally_explain(job, mode, name, names, error);
}

static bool explain(Job *job, Mode mode, const char *const *names, GError **error)
{
    if (mode == MODE_CALLS)
        return true;
    bool has_clients = false;
    for (const char *const *name = names; *name; name++) {
        if (suite_side_runs(job, job->side_count - 1, *name)) {
            job_progress(job, "profiling %s", *name);
            if (!explain_one(job, mode, *name, names, error))
                return false;
        }
        has_clients |= g_hash_table_contains(suite_of(job)->client_names, *name);
    }
    return !has_clients || explain_one(job, mode, NULL, names, error);
}

static bool list(Job *job, GPtrArray *names, GError **error)
{
    g_autoptr(Launch) launch = pass_natively(job, 0, &LISTING, NULL, error);
    if (!launch)
        return false;
    for (size_t i = 0; i < launch->results->len; i++)
        g_ptr_array_add(names, g_strdup(g_array_index(launch->results, Result, i).name));
    const GPtrArray *declared = suite_of(job)->sides[0].declared;
    for (size_t i = 0; i < declared->len; i++)
        g_ptr_array_add(names, g_strdup(declared->pdata[i]));
    return pass_record_failure(job, 0, launch, error);
}

const Backend BACKEND_SUITE = {.measure = measure, .explain = explain, .list = list};

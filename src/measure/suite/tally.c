#include "measure/suite/tally.h"

#include "measure/rounds.h"
#include "measure/suite/pass.h"
#include "measure/suite/profiles.h"
#include "measure/suite/suite.h"
#include "model/profile_edit.h"

static bool has_figures(Job *job, const Launch *launch)
{
    return launch->results->len > 0 &&
           (!launch->recording || recording_check(launch->recording, job->diagnostics));
}

static void add_rounds(Job *job, size_t side, const Launch *launch, const Counter *counter)
{
    bool is_visible = has_figures(job, launch);
    bool is_node = suite_side_is_node(&suite_of(job)->sides[side]);
    for (size_t i = 0; i < launch->results->len; i++) {
        const Result *result = &g_array_index(launch->results, Result, i);
        if (!job_selects(job, result->name))
            continue;
        Benchmark *benchmark = job_benchmark(job, side, result->name);
        if (launch->counts)
            counter_add_round(counter, side, result->name, launch->counts, result->region,
                              result->iterations);
        else if (is_visible)
            recording_add_round(launch->recording, result->heap_window, job, side, result->name,
                                result->iterations);
        else
            benchmark_note(benchmark, RECORDING_BLIND_NOTE);
        if (launch->recording && is_node)
            benchmark_note(benchmark, "Memory figures are of malloc, which serves buffers and "
                                      "addons; objects on the JavaScript heap are not in them.");
    }
}

static bool any_wants_more(Job *job, Mode mode, const Launches *launches)
{
    bool wanted = false;
    for (size_t side = 0; side < job->side_count; side++) {
        const Launch *launch = launches->sides[side];
        for (size_t i = 0; launch && i < launch->results->len; i++) {
            const char *name = g_array_index(launch->results, Result, i).name;
            wanted |= job_selects(job, name) && rounds_wanted(job, mode, name) &&
                      suite_side_runs(job, side, launch->request.benchmark);
        }
    }
    return wanted;
}

static void end_rounds(Job *job, const Launch *launch, const Counter *counter)
{
    for (size_t i = 0; launch && launch->counts && i < launch->results->len; i++) {
        const char *name = g_array_index(launch->results, Result, i).name;
        if (job_selects(job, name))
            counter_end_rounds(counter, name);
    }
}

bool tally_measure(Job *job, Mode mode, const char *name, bool *has_values, GError **error)
{
    Request request = {.benchmark = name, .mode = mode};
    Counter counter = pass_counter(job, &request);
    bool wanted = true;
    for (size_t pass = 0; wanted && pass < ROUNDS_AT_MOST; pass++) {
        g_auto(Launches) launches = {0};
        job_progress(job, "%s%srun %zu", name ?: "", name ? ", " : "", pass + 1);
        if (!pass_on_all_sides(job, &request, &counter, &launches, error))
            return false;
        for (size_t side = 0; side < job->side_count; side++) {
            Launch *launch = launches.sides[side];
            if (!launch)
                continue;
            add_rounds(job, side, launch, &counter);
            *has_values |= launch->report->values->len > 0;
            if (!pass_record_failure(job, side, launch, error))
                return false;
        }
        wanted = any_wants_more(job, mode, &launches);
        if (!wanted)
            end_rounds(job, launches.sides[0], &counter);
    }
    return true;
}

static Profile *profile_of(Job *job, size_t side, const Launch *launch, const Result *result,
                           GError **error)
{
    g_autoptr(Profile) whole =
        launch->counts ? counts_profile(launch->counts, result->region, error)
                       : recording_profile(launch->recording, result->heap_window, job, side);
    if (!whole)
        return NULL;
    if (launch->recording)
        profile_hide_runtime(&whole, &suite_of(job)->sides[side]);
    return result->iterations == 1 ? g_steal_pointer(&whole)
                                   : profile_scaled(whole, 1 / result->iterations);
}

// Sets `is_named` if the runtime gave its own functions' names in any of the profiles.
static bool add_profiles(Job *job, const Request *request, Counter *counter,
                         const char *const *names, bool *is_named, GError **error)
{
    g_auto(Launches) launches = {0};
    if (!pass_on_all_sides(job, request, counter, &launches, error))
        return false;
    for (size_t side = 0; side < job->side_count; side++) {
        const Launch *launch = launches.sides[side];
        if (!launch || !profile_run_succeeded(job, launch) || !has_figures(job, launch))
            continue;
        for (size_t i = 0; i < launch->results->len; i++) {
            const Result *result = &g_array_index(launch->results, Result, i);
            Benchmark *benchmark = run_find(job->sides[side].run, result->name);
            if (!benchmark || !g_strv_contains(names, result->name))
                continue;
            Profile *profile = profile_of(job, side, launch, result, error);
            if (!profile)
                return false;
            *is_named |= profile_has_root_frame(profile);
            benchmark_take_profile(benchmark, request->mode, profile);
        }
    }
    return true;
}

bool tally_explain(Job *job, Mode mode, const char *name, const char *const *names, GError **error)
{
    Request request = {.benchmark = name, .mode = mode, .purpose = PURPOSE_PROFILE};
    Counter counter = pass_counter(job, &request);
    const SuiteSide *known = &suite_of(job)->sides[job->side_count - 1];
    bool is_named = false;
    // An interpreter can only be skipped exactly while counting, which is before it is known
    // whether this one names the functions that it runs. Python does from 3.12 on.
    if (mode != MODE_MEMORY && !name && has_interpreter(known)) {
        g_auto(GStrv) globs = runtime_objects(known);
        Counter skipping = counter;
        skipping.skip_objects = (const char *const *)globs;
        if (!add_profiles(job, &request, &skipping, names, &is_named, error))
            return false;
    }
    return is_named || add_profiles(job, &request, &counter, names, &is_named, error);
}

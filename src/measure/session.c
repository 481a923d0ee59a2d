#include "measure/session.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "compare/judge.h"

// One entry while it is measured. Its results gather in runs of their own, so that a suite cannot
// touch another entry's.
typedef struct {
    const Plan *plan;
    const Site *sites;
    Job job;
    Stage stages[MAX_SIDES];
} Entry;

static const Backend *backend_for(const Spec *spec, Mode mode)
{
    static const Backend *const BY_MODE[MODE_COUNT] = {[MODE_INSTRUCTIONS] = &BACKEND_COUNT,
                                                       [MODE_TIME] = &BACKEND_TIME,
                                                       [MODE_MEMORY] = &BACKEND_MEMORY,
                                                       [MODE_CACHE] = &BACKEND_COUNT,
                                                       [MODE_CALLS] = &BACKEND_CALLS};
    return spec->is_suite ? &BACKEND_SUITE : BY_MODE[mode];
}

static bool any_side_is_sound(const Job *job)
{
    return job_side_is_sound(job, 0) || job_side_is_sound(job, job->side_count - 1);
}

static bool entry_begin(Entry *entry, const Spec *spec, size_t side_count, GError **error)
{
    const Plan *plan = entry->plan;
    Job *job = &entry->job;
    *job = (Job){.spec = spec,
                 .side_count = side_count,
                 .engine = plan->engine,
                 .cpu_profile = plan->cpu_profile,
                 .wants_profile = plan->wants_profile,
                 .family_size = selection_entry_count(plan->selection),
                 .cache_directory = plan->cache_directory,
                 .selection = plan->selection,
                 .diagnostics = entry->sites[side_count - 1].run->diagnostics,
                 .show_progress = plan->show_progress};
    for (size_t side = 0; side < side_count; side++)
        job->sides[side] =
            (JobSide){NULL, side_for(entry->sites[side].side, spec)->root, run_new("tare")};
    for (size_t side = 0; side < side_count; side++) {
        g_autoptr(GError) cause = NULL;
        Stage *stage = &entry->stages[side];
        const Site *site = &entry->sites[side];
        bool entered =
            stage_enter(stage, spec, site->side, site->argv, entry->stages, side, &cause) &&
            stage_start_service(stage, NULL, NULL, &cause);
        job->sides[side].command = stage->command;
        if (!entered && !job_fail(job, side, NULL, &cause, error))
            return false;
    }
    return true;
}

// A service that died voids what was measured against it, so that failure comes first.
static void entry_leave(Entry *entry)
{
    Job *job = &entry->job;
    if (job->state)
        job->free_state(g_steal_pointer(&job->state));
    for (size_t side = job->side_count; side-- > 0;) {
        g_autoptr(GError) cause = NULL;
        if (stage_leave(&entry->stages[side], &cause) || !job_side_is_sound(job, side))
            continue;
        benchmark_fail(job_benchmark(job, side, NULL), cause);
    }
}

static void entry_clear(Entry *entry)
{
    entry_leave(entry);
    for (size_t side = 0; side < entry->job.side_count; side++)
        run_free(entry->job.sides[side].run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entry, entry_clear)

static Verdict verdict_in_mode(const Benchmark *base, const Benchmark *head, Mode mode)
{
    Verdict verdict = VERDICT_UNCHANGED;
    for (size_t i = 0; i < head->metrics->len; i++) {
        const Metric *after = head->metrics->pdata[i];
        const Metric *before = benchmark_metric(base, after->name);
        if (after->mode != mode || after->informative || !before)
            continue;
        Verdict own = judge_metric(before, after, true).verdict;
        if (own == VERDICT_REGRESSED || (own == VERDICT_IMPROVED && verdict != VERDICT_REGRESSED))
            verdict = own;
    }
    return verdict;
}

static bool needs_profile(const Entry *entry, const Benchmark *head, Mode mode)
{
    const Job *job = &entry->job;
    // The sampler keeps what it saw of a program that was killed.
    if (entry->plan->wants_profile)
        return !benchmark_first_profile(head) && (head->status == STATUS_OK || mode == MODE_TIME);
    if (head->status != STATUS_OK || head->profiles[mode])
        return false;
    const Benchmark *base = run_find(job->sides[0].run, head->name);
    if (!entry->plan->explains || job->side_count < 2 || !base || base->status != STATUS_OK)
        return false;
    Verdict verdict = verdict_in_mode(base, head, mode);
    // An exact profile explains the same change better than a sampled one would.
    if (mode == MODE_TIME && head->profiles[MODE_INSTRUCTIONS] &&
        verdict == verdict_in_mode(base, head, MODE_INSTRUCTIONS))
        return false;
    return verdict != VERDICT_UNCHANGED;
}

static bool explain(Entry *entry, const Backend *backend, GError **error)
{
    Job *job = &entry->job;
    const GPtrArray *results = job->sides[job->side_count - 1].run->benchmarks;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < results->len; i++) {
        const Benchmark *head = results->pdata[i];
        if (needs_profile(entry, head, job->mode))
            g_strv_builder_add(builder, head->name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (!*names || !backend->explain)
        return true;
    job_progress(job, "profiling");
    return backend->explain(job, job->mode, (const char **)names, error);
}

static bool measure_modes(Entry *entry, GError **error)
{
    Job *job = &entry->job;
    for (job->mode = 0; job->mode <= MODE_CALLS && any_side_is_sound(job); job->mode++) {
        if (!(job->spec->modes & 1U << job->mode))
            continue;
        const Backend *backend = backend_for(job->spec, job->mode);
        job_progress(job, "measuring");
        if (!backend->measure(job, job->mode, error) || !explain(entry, backend, error))
            return false;
    }
    return interrupt_check(error);
}

// The base is measured by the head's tare.yml, so it may well fail for want of a benchmark that the
// change brings. Only then is its failure no failure.
static bool base_lacks_entry(const Entry *entry)
{
    const Job *job = &entry->job;
    return job->side_count > 1 && !job_side_is_sound(job, 0) &&
           side_lacks_benchmark(entry->sites[0].side, job->spec, entry->sites[1].side);
}

// Two suites may use one name; the later is then known by its suite as well.
static void keep_names_apart(Entry *entry)
{
    const Job *job = &entry->job;
    for (size_t side = 0; side < job->side_count; side++) {
        Run *own = job->sides[side].run;
        for (size_t i = 0; i < own->benchmarks->len; i++) {
            Benchmark *benchmark = own->benchmarks->pdata[i];
            while (run_find(entry->sites[0].run, benchmark->name) ||
                   run_find(entry->sites[job->side_count - 1].run, benchmark->name)) {
                g_autofree char *name =
                    g_strdup_printf("%s (%s)", benchmark->name, job->spec->name);
                if (!run_rename(own, benchmark, name))
                    break;
            }
        }
    }
}

static void hand_over(Entry *entry, size_t position, int64_t duration_ms)
{
    Job *job = &entry->job;
    if (base_lacks_entry(entry))
        run_remove(job->sides[0].run, job->spec->name);
    if (!job_side_is_sound(job, job->side_count - 1))
        side_explain_failure(entry->sites[job->side_count - 1].side, job->spec, job->diagnostics);
    keep_names_apart(entry);
    for (size_t side = 0; side < job->side_count; side++) {
        Run *own = job->sides[side].run;
        for (size_t i = 0; i < own->benchmarks->len; i++) {
            Benchmark *benchmark = own->benchmarks->pdata[i];
            benchmark->position = position;
            benchmark->duration_ms = benchmark->duration_ms ?: duration_ms / own->benchmarks->len;
        }
        run_move_benchmarks(entry->sites[side].run, own);
    }
}

bool session_measure(const Plan *plan, const Site *sites, size_t site_count, GError **error)
{
    for (size_t i = 0; i < plan->specs->len; i++) {
        const Spec *spec = plan->specs->pdata[i];
        if (!selection_has_entry(plan->selection, spec))
            continue;
        int64_t started_us = g_get_monotonic_time();
        g_autofree char *position = g_strdup_printf("[%zu/%u] ", i + 1, plan->specs->len);
        g_auto(Entry) entry = {plan, sites};
        if (!entry_begin(&entry, spec, site_count, error))
            return false;
        entry.job.position = plan->specs->len > 1 ? position : NULL;
        if (!measure_modes(&entry, error))
            return false;
        entry_leave(&entry);
        hand_over(&entry, i, (g_get_monotonic_time() - started_us) / 1000);
    }
    return true;
}

static bool list_suite(const Plan *plan, const Site *site, const Spec *spec, GPtrArray *names,
                       GError **error)
{
    g_auto(Entry) entry = {plan, site};
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    const Backend *backend = backend_for(spec, MODE_INSTRUCTIONS);
    if (!entry_begin(&entry, spec, 1, error) ||
        (job_side_is_sound(&entry.job, 0) && !backend->list(&entry.job, found, error)))
        return false;
    if (!job_side_is_sound(&entry.job, 0))
        return fail(error, TARE_ERROR_FAILED, "%s: %s", spec->name,
                    job_benchmark(&entry.job, 0, NULL)->failure);
    if (found->len == 0)
        g_ptr_array_add(found, g_strdup(spec->name));
    for (size_t i = 0; i < found->len; i++) {
        if (job_selects(&entry.job, found->pdata[i]))
            g_ptr_array_add(names, g_strdup(found->pdata[i]));
    }
    return true;
}

GPtrArray *session_list(const Plan *plan, const Site *site, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < plan->specs->len; i++) {
        const Spec *spec = plan->specs->pdata[i];
        if (spec->is_suite && !list_suite(plan, site, spec, names, error))
            return NULL;
        if (!spec->is_suite && selection_has_entry(plan->selection, spec))
            g_ptr_array_add(names, g_strdup(spec->name));
    }
    return g_steal_pointer(&names);
}

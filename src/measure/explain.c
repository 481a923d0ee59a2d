#include "measure/explain.h"

#include "compare/comparison.h"
#include "measure/model.h"
#include "measure/pass.h"

#include <math.h>

enum { LONGEST_SAMPLING_MS = 3000 };

bool explain_is_due_anyway(const Entry *entry)
{
    const Benchmark *own = run_find(entry->runs[0], entry->spec->name);
    return entry->plan->wants_profile && !(own && benchmark_first_profile(own));
}

bool explain_has_changed(const Entry *entry, Mode mode, const char *name)
{
    const Benchmark *base = run_find(entry->runs[0], name);
    ModeSet modes = 0;
    for (size_t side = 1; base && base->status == STATUS_OK && side < entry->side_count; side++) {
        const Benchmark *head = run_find(entry->runs[side], name);
        if (head && head->status == STATUS_OK && !head->times_itself)
            modes |= comparison_modes_to_explain(base, head);
    }
    return modes & 1U << mode;
}

static bool needs_profile(const Entry *entry, Mode mode, const char *name)
{
    const Benchmark *first = run_find(entry->runs[0], name);
    if (!first || first->profiles[mode] || mode == MODE_CALLS)
        return false;
    // The sampler keeps what it saw of a program that was killed.
    if (entry->plan->wants_profile)
        return !benchmark_first_profile(first) && (first->status == STATUS_OK || mode == MODE_TIME);
    return entry->plan->explains && explain_has_changed(entry, mode, name);
}

static void schedule_exact(G_GNUC_UNUSED const Pass *pass, const ScheduleOptions *options,
                           Schedule **schedules)
{
    schedules[0] = schedule_profile(options, false);
}

static void schedule_sampled(const Pass *pass, const ScheduleOptions *options, Schedule **schedules)
{
    schedules[0] = schedule_samples(options, pass->budget_ms);
}

static const Metric *metric_of(const Entry *entry, size_t side, const char *name,
                               const char *metric)
{
    const Benchmark *benchmark = run_find(entry->runs[side], name);
    return benchmark ? benchmark_metric(benchmark, metric) : NULL;
}

// A side's time is the first one's times their paired ratio, which is surer than its own median.
static double cpu_ns_of(const Entry *entry, size_t side, const char *name, bool of_service)
{
    const char *metric = of_service ? METRIC_OF_SERVICE METRIC_CPU_TIME : METRIC_CPU_TIME;
    const Metric *base = metric_of(entry, 0, name, metric);
    const Metric *own = metric_of(entry, side, name, metric);
    double ratio = side == 0 ? 1 : base && own ? judge_metric(base, own, true).ratio : NAN;
    return base && isfinite(ratio) ? metric_value(base) * ratio : 0;
}

static void gather(Entry *entry, Instrument *profiler, const char *name, bool of_service)
{
    double cpu_ns[MOST_SIDES] = {0};
    for (size_t side = 0; entry->side_count > 1 && side < entry->side_count; side++)
        cpu_ns[side] = cpu_ns_of(entry, side, name, of_service);
    Profile *by_side[MOST_SIDES] = {NULL};
    profiler->gather(profiler, name, of_service, cpu_ns, by_side);

    Profile *profiles[MOST_SIDES] = {NULL};
    size_t count = 0;
    for (size_t side = 0; side < entry->side_count; side++) {
        if (by_side[side])
            profiles[count++] = by_side[side];
    }
    if (entry->harness->tidy_profiles)
        entry->harness->tidy_profiles(&entry->suite, profiler->marking, profiles, count);
    for (size_t side = 0, i = 0; side < entry->side_count; side++) {
        if (by_side[side])
            *benchmark_profile_slot(entry_result(entry, side, name),
                                    MODE_TIME + (of_service ? MODE_COUNT : 0)) = profiles[i++];
    }
}

// A comparison's profiles get what timing left of the budget, but at least a third of it.
static int64_t sampling_budget_ms(const Entry *entry, const char *name)
{
    int64_t budget_ms = entry->spec->budget_ms;
    const Metric *wall = metric_of(entry, 0, name, METRIC_WALL_TIME);
    if (wall && entry->side_count > 1)
        budget_ms = MAX(budget_ms - wall->spent_ms, budget_ms / 3);
    return MIN(budget_ms, LONGEST_SAMPLING_MS);
}

static bool sample(Pass *pass, GError **error)
{
    const char *const *names = (const char *const *)pass->names;
    Entry *entry = pass->entry;
    InstrumentOptions options = entry_instrument_options(entry, MODE_TIME);
    double trial_ns =
        entry_is_command(entry) ? cpu_ns_of(entry, 0, *names, false) : SAMPLED_WINDOW_NS;
    g_autoptr(Instrument) profiler = pass->target.instrument = profiler_new(&options, trial_ns);
    if (!profiler)
        return true;
    pass->schedule = schedule_sampled;
    pass->budget_ms = sampling_budget_ms(entry, *names);
    pass->target.runs_failed_sides = entry->plan->wants_profile && entry_is_command(entry);
    if (!pass_run(pass, error))
        return false;
    for (; *names; names++) {
        gather(entry, profiler, *names, false);
        gather(entry, profiler, *names, true);
    }
    return true;
}

bool explain(Entry *entry, Instrument *instrument, const char *const *listed, GError **error)
{
    bool is_timed = instrument->marking == MARK_BY_CLOCK;
    // What the model accounts for needs no samples.
    if (is_timed && !model_run(entry, listed, error))
        return false;
    g_auto(Pass) pass = {entry, {instrument, listed}, schedule_exact};
    return !pass_narrow(&pass, instrument->mode, needs_profile) ||
           (is_timed ? sample(&pass, error) : pass_run(&pass, error));
}

#include "measure/model.h"

#include "base/error.h"
#include "compare/comparison.h"
#include "measure/explain.h"
#include "measure/pass.h"

// The usual schedule of counts, with rounds that fail nothing and figures that decide nothing.
typedef struct {
    Schedule schedule;
    Schedule *counts;
    size_t side_count, rounds;
    bool confirms; // in as many worlds as that schedule wants, rather than one
} Unasked;

static bool next(Schedule *schedule, Round *round)
{
    const Unasked *unasked = (Unasked *)schedule;
    bool wants_more = unasked->counts->next(unasked->counts, round);
    round->is_optional = true;
    return wants_more && (unasked->confirms || unasked->rounds == 0);
}

static void add(Schedule *schedule, const Round *round, const Observation *const *seen)
{
    Unasked *unasked = (Unasked *)schedule;
    unasked->counts->add(unasked->counts, round, seen);
    unasked->rounds++;
}

static void finish(Schedule *schedule, Benchmark *const *results)
{
    const Unasked *unasked = (Unasked *)schedule;
    unasked->counts->finish(unasked->counts, results);
    for (size_t side = 0; side < unasked->side_count; side++) {
        for (size_t i = 0; results[side] && i < results[side]->metrics->len; i++) {
            Metric *metric = results[side]->metrics->pdata[i];
            if (metric->mode != MODE_CYCLES)
                continue;
            // Only what has survived other worlds is called exact.
            if (!unasked->confirms || metric->informative)
                metric->sampling = SAMPLING_COUNTED;
            metric->informative = true;
        }
    }
}

static void unasked_free(Schedule *schedule)
{
    schedule_free(((Unasked *)schedule)->counts);
    g_free(schedule);
}

static Schedule *unasked_new(const ScheduleOptions *options, bool confirms)
{
    Unasked unasked = {{next, add, NULL, finish, unasked_free},
                       schedule_repeat(options),
                       options->side_count,
                       .confirms = confirms};
    return g_memdup2(&unasked, sizeof unasked);
}

static void schedule_first(const Pass *pass, const ScheduleOptions *options, Schedule **schedules)
{
    if (pass->entry->plan->explains)
        *schedules++ = schedule_profile(options, false);
    *schedules = unasked_new(options, false);
}

static void schedule_confirming(G_GNUC_UNUSED const Pass *pass, const ScheduleOptions *options,
                                Schedule **schedules)
{
    *schedules = unasked_new(options, true);
}

static bool has_changed(const Entry *entry, Mode mode, const char *name)
{
    const Benchmark *first = run_find(entry->runs[0], name);
    const Metric *count = first ? benchmark_metric(first, METRIC_INSTRUCTIONS) : NULL;
    return count && g_strcmp0(count->engine, "native") == 0 &&
           explain_has_changed(entry, mode, name);
}

static bool is_held_back(const Entry *entry, Mode mode, const char *name)
{
    const Benchmark *first = run_find(entry->runs[0], name);
    bool is_held = false;
    for (size_t side = 1; first && side < entry->side_count; side++) {
        const Benchmark *other = run_find(entry->runs[side], name);
        g_autoptr(BenchmarkChange) change =
            other && benchmark_metric(other, METRIC_CYCLES) ? comparison_judge(first, other) : NULL;
        is_held |= change && change->ground && change->ground->head->mode == mode;
    }
    return is_held;
}

static bool run_where(Pass whole, bool (*needs_it)(const Entry *, Mode, const char *),
                      GError **error)
{
    g_auto(Pass) pass = whole;
    if (!pass_narrow(&pass, MODE_CYCLES, needs_it))
        return true;
    InstrumentOptions options = entry_instrument_options(pass.entry, MODE_CYCLES);
    g_autoptr(Instrument) instrument = pass.target.instrument = instrument_new(&options, error);
    return instrument && pass_run(&pass, error);
}

bool model_run(Entry *entry, const char *const *listed, GError **error)
{
    Target target = {.listed = listed};
    g_autoptr(GError) cause = NULL;
    if ((entry->spec->modes & (MODES_DEFAULT | 1U << MODE_CYCLES)) != MODES_DEFAULT ||
        (run_where((Pass){entry, target, schedule_first}, has_changed, &cause) &&
         run_where((Pass){entry, target, schedule_confirming}, is_held_back, &cause)) ||
        g_error_matches(cause, TARE_ERROR, TARE_ERROR_UNSUPPORTED))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

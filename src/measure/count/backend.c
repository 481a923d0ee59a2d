// Counts whole commands: as often as it takes to trust the count, and with the call graph only when
// there is something to explain.
#include "measure/count/counter.h"
#include "measure/rounds.h"

enum {
    // With nothing to compare, the spread of a count decides nothing and is not worth waiting for.
    LONE_REPEAT_LIMIT_US = 250 * 1000,
    // Less generated code than this is not worth another run to learn its names.
    UNNAMED_PERCENT = 1,
};

typedef struct {
    Counts *counts[MAX_SIDES]; // NULL for a side that has failed
} Round;

static void round_clear(Round *round)
{
    for (size_t side = 0; side < MAX_SIDES; side++)
        counts_free(round->counts[side]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

static const Region *whole(const Counts *counts)
{
    return counts->regions->pdata[0];
}

static bool run_round(Counter *counter, Round *round, GError **error)
{
    Job *job = counter->job;
    const Command *commands[MAX_SIDES] = {0};
    for (size_t side = 0; side < job->side_count; side++)
        commands[side] = job_side_is_sound(job, side) ? job->sides[side].command : NULL;
    if (!counter_run(counter, commands, round->counts, error))
        return false;
    for (size_t side = 0; side < job->side_count; side++) {
        Counts *counts = round->counts[side];
        if (!counts || !counts->failure)
            continue;
        if (!job_fail(job, side, NULL, &counts->failure, error))
            return false;
        g_clear_pointer(&round->counts[side], counts_free);
    }
    return true;
}

// Sets `lacks_names` if another run could name the generated code in the profiles.
static bool keep_profiles(const Counter *counter, Round *round, bool *lacks_names, GError **error)
{
    for (size_t side = 0; side < MAX_SIDES; side++) {
        Counts *counts = round->counts[side];
        if (!counts)
            continue;
        job_progress(counter->job, "reading symbols");
        Profile *profile = counts_profile(counts, whole(counts), error);
        if (!profile)
            return false;
        Benchmark *benchmark = job_benchmark(counter->job, side, NULL);
        benchmark_take_profile(benchmark, counter->mode, profile);
        if (counter->names_generated_code)
            benchmark_note(benchmark,
                           "The profile is of a run that also named its generated code%s, so its "
                           "total is not quite the count.",
                           counter->job->side_count > 1 ? " and, in Node, inlined none" : "");
        int64_t total = whole(counts)->events[EVENT_INSTRUCTIONS];
        *lacks_names |= counts->unnamed_instructions > total / 100 * UNNAMED_PERCENT;
    }
    return true;
}

// A runtime that fails when asked for names costs only the names.
static bool name_generated_code(Counter counter, const Round *unnamed, GError **error)
{
    Job *job = counter.job;
    job_progress(job, "naming generated code");
    counter.names_generated_code = true;
    const Command *commands[MAX_SIDES] = {0};
    for (size_t side = 0; side < job->side_count; side++)
        commands[side] = unnamed->counts[side] ? job->sides[side].command : NULL;
    g_auto(Round) round = {0};
    if (!counter_run(&counter, commands, round.counts, error))
        return false;
    for (size_t side = 0; side < job->side_count; side++) {
        if (round.counts[side] && round.counts[side]->failure)
            return true;
    }
    bool lacks_names = false;
    return keep_profiles(&counter, &round, &lacks_names, error);
}

static bool add_profiles(const Counter *counter, Round *round, GError **error)
{
    bool lacks_names = false;
    return keep_profiles(counter, round, &lacks_names, error) &&
           (!lacks_names || name_generated_code(*counter, round, error));
}

static bool count_once(Counter *counter, GError **error)
{
    g_auto(Round) round = {0};
    if (!run_round(counter, &round, error))
        return false;
    for (size_t side = 0; side < MAX_SIDES; side++) {
        const Counts *counts = round.counts[side];
        if (counts)
            counter_add_round(counter, side, NULL, counts, whole(counts), 1);
    }
    return !counter->call_graph || add_profiles(counter, &round, error);
}

static bool is_worth_repeating(const Counter *counter, int64_t spent_us)
{
    return counter->job->side_count > 1 || counter->mode == MODE_CACHE ||
           counter->engine == ENGINE_CALLGRIND || spent_us < LONE_REPEAT_LIMIT_US;
}

static bool measure(Job *job, Mode mode, GError **error)
{
    Counter counter = counter_for(job, mode);
    int64_t started_us = g_get_monotonic_time();
    bool has_profiles = false;
    for (size_t round = 1;; round++) {
        // The run that confirms a marked difference also explains it.
        counter.call_graph =
            !has_profiles && (job->wants_profile || rounds_differ_markedly(job, mode, NULL));
        has_profiles |= counter.call_graph;
        job_progress(job, "run %zu%s", round, counter.call_graph ? ", with the call graph" : "");
        if (!count_once(&counter, error))
            return false;
        if (!rounds_wanted(job, mode, NULL) ||
            !is_worth_repeating(&counter, g_get_monotonic_time() - started_us)) {
            counter_end_rounds(&counter, NULL);
            return true;
        }
    }
}

static bool explain(Job *job, Mode mode, G_GNUC_UNUSED const char *const *names, GError **error)
{
    Counter counter = counter_for(job, mode);
    counter.call_graph = true;
    job_progress(job, "recording the call graph");
    g_auto(Round) round = {0};
    return run_round(&counter, &round, error) && add_profiles(&counter, &round, error);
}

const Backend BACKEND_COUNT = {.measure = measure, .explain = explain};

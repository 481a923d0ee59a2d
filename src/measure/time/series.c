#include "measure/time/series.h"

#include "compare/judge.h"
#include "measure/time/habits.h"
#include "stats/critical.h"
#include "stats/summary.h"

#include <math.h>

enum {
    DUETS_PER_PAIR_IN_TURN = 8,
    FEWEST_PAIRS_IN_TURN = 5, // once the verdict is settled, so that wall time has an interval
    FEWEST_SINGLE_RUNS = 10,
    MOST_SINGLE_RUNS = 2048,
};
// Of a benchmark's error rate. The other clock and peak RSS have half of the rest each.
static const double LEADING_SHARE = 0.8;
// Beyond this the sides of a duet disturb each other unequally, and one runs long alone.
static const double LARGEST_DUET_RATIO = 1.25;
// More than one huge page, which the layout of memory alone can add.
static const double LEAST_RSS_CHANGE_BYTES = 2.5e6;

// One quantity on every side.
typedef struct {
    Metric *sides[MAX_SIDES];
    bool settled; // it then takes no more rounds, so that its verdict stands
} Track;

struct Series {
    Job *job;
    char *name;
    char *no_duets_because;
    double error_rate;
    bool is_paired;
    size_t only_side; // unless it is paired
    Habits habits;
    Track wall, cpu; // of runs in turn or alone
    Track duet_cpu;
    Track rss; // of all runs
    bool is_precise;
};

static Track track_new(const char *name, const char *unit, Sampling sampling, double threshold)
{
    Track track = {0};
    for (size_t side = 0; side < MAX_SIDES; side++) {
        track.sides[side] = metric_new(name, unit, MODE_TIME, sampling);
        track.sides[side]->threshold = threshold;
    }
    return track;
}

static void track_clear(Track *track)
{
    for (size_t side = 0; side < MAX_SIDES; side++)
        g_clear_pointer(&track->sides[side], metric_free);
}

static size_t track_length(const Track *track)
{
    return MAX(track->sides[0]->rounds->len, track->sides[1]->rounds->len);
}

static Judgement track_judge(const Track *track)
{
    return judge_metric(track->sides[0], track->sides[1], true);
}

// Adds the member of Timing at `offset`, unless a side could not tell it.
static void track_add(Track *track, const Turn *turn, const Timing *timings, size_t offset)
{
    for (size_t i = 0; i < turn->side_count; i++) {
        if (track->settled || !(G_STRUCT_MEMBER(double, &timings[turn->order[i]], offset) > 0))
            return;
    }
    for (size_t i = 0; i < turn->side_count; i++) {
        size_t side = turn->order[i];
        metric_add_round(track->sides[side], G_STRUCT_MEMBER(double, &timings[side], offset));
    }
}

static void track_set_error_rate(Track *track, double error_rate)
{
    for (size_t side = 0; side < MAX_SIDES; side++)
        track->sides[side]->error_rate = error_rate;
}

static bool is_change(Verdict verdict)
{
    return verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED;
}

Series *series_new(Job *job, const SeriesOptions *options)
{
    const Spec *spec = job->spec;
    Series *series = g_new0(Series, 1);
    series->job = job;
    series->name = g_strdup(options->name);
    series->no_duets_because = g_strdup(options->no_duets_because);
    series->error_rate = USUAL_ERROR_RATE / (double)(options->family_size ?: job->family_size ?: 1);
    series->is_paired = job->side_count == 2;

    double cpu_threshold = spec_threshold(spec, "cpu_time", MODE_TIME);
    series->wall = track_new("wall_time", "ns", SAMPLING_IN_TURN,
                             spec_threshold(spec, "wall_time", MODE_TIME));
    series->cpu = track_new("cpu_time", "ns", SAMPLING_IN_TURN, cpu_threshold);
    series->duet_cpu = track_new("cpu_time", "ns", SAMPLING_DUET, cpu_threshold);
    series->rss = track_new("peak_rss", "bytes", SAMPLING_IN_TURN,
                            spec_threshold(spec, "peak_rss", MODE_MEMORY));
    for (size_t side = 0; side < MAX_SIDES; side++)
        series->rss.sides[side]->least = LEAST_RSS_CHANGE_BYTES;
    return series;
}

void series_free(Series *series)
{
    if (!series)
        return;
    track_clear(&series->wall);
    track_clear(&series->cpu);
    track_clear(&series->duet_cpu);
    track_clear(&series->rss);
    g_free(series->name);
    g_free(series->no_duets_because);
    g_free(series);
}

// Why CPU time cannot speak for the benchmark, or NULL if it can.
static const char *wall_leads_because(const Series *series)
{
    if (track_length(&series->cpu) == 0)
        return "it reports no CPU time";
    if (series->job->spec->pairing == PAIRING_DUET && !series->no_duets_because)
        return NULL;
    if (series->job->spec->service_run)
        return "it has a service";
    if (series->habits.is_parallel)
        return "it works in parallel";
    return series->habits.waits ? "it waits" : NULL;
}

static bool share_directory(const Job *job)
{
    const Command *base = job->sides[0].command;
    const Command *head = job->sides[1].command;
    return base && head && g_strcmp0(base->directory, head->directory) == 0;
}

static const char *in_turn_because(const Series *series)
{
    if (series->job->spec->pairing == PAIRING_DUET)
        return series->no_duets_because ?: wall_leads_because(series);
    const char *reason = wall_leads_because(series) ?: series->no_duets_because;
    if (reason)
        return reason;
    if (series->job->spec->pairing == PAIRING_IN_TURN)
        return "that was asked for";
    if (series->habits.writes_files && share_directory(series->job))
        return "the sides share a directory and write files";
    return series->habits.differs_widely ? "the change is very large" : NULL;
}

// Duets find a large change soonest, and pairs in turn then size it.
static bool duets_need_sizing(const Series *series)
{
    return series->duet_cpu.settled && series->job->spec->pairing != PAIRING_DUET &&
           fabs(log(track_judge(&series->duet_cpu).ratio)) > log(LARGEST_DUET_RATIO);
}

static void settle(Track *track)
{
    track->settled = track->settled || judge_is_settled(track->sides[0], track->sides[1]);
}

static void weigh_pairs(Series *series)
{
    double leading_rate = series->error_rate * LEADING_SHARE;
    double other_rate = (series->error_rate - leading_rate) / 2;
    bool wall_leads = wall_leads_because(series);
    track_set_error_rate(&series->wall, wall_leads ? leading_rate : other_rate);
    track_set_error_rate(&series->cpu, wall_leads ? other_rate : leading_rate);
    track_set_error_rate(&series->duet_cpu, leading_rate);
    track_set_error_rate(&series->rss, other_rate);

    settle(&series->duet_cpu);
    if (wall_leads)
        settle(&series->wall);
    else if (in_turn_because(series) || duets_need_sizing(series))
        settle(&series->cpu);
}

// Whether the median is known to within half of the threshold.
static bool is_precise(const Metric *wall)
{
    size_t count = wall->rounds->len;
    // Looking costs a sort, so a long series is looked at less often.
    if (count < FEWEST_SINGLE_RUNS || count % (1 + count / 32) != 0)
        return false;
    double noise = sample_spread((const double *)wall->rounds->data, count) / metric_value(wall);
    return NORMAL_95_PERCENT * noise / sqrt((double)count) <= wall->threshold / 2;
}

void series_add_warm_up(Series *series, const Turn *turn, const Timing *timings)
{
    if (turn->sampling == SAMPLING_IN_TURN)
        habits_learn(&series->habits, timings, series->wall.sides[1]->threshold);
}

// Leaves out of wall time what other processes took, where that is known for every side. A client
// may queue behind its own service, which is part of its cost.
static void add_wall_times(Series *series, const Turn *turn, const Timing *timings)
{
    bool queueing_is_foreign = !series->job->spec->service_run;
    for (size_t i = 0; i < turn->side_count; i++)
        queueing_is_foreign &= timings[turn->order[i]].is_solitary;
    Timing net[MAX_SIDES] = {0};
    for (size_t i = 0; i < turn->side_count; i++) {
        const Timing *gross = &timings[turn->order[i]];
        double spare_ns = fmax(0, gross->wall_ns - gross->cpu_ns);
        net[turn->order[i]].wall_ns =
            gross->wall_ns - (queueing_is_foreign ? fmin(gross->queued_ns, spare_ns) : 0);
    }
    track_add(&series->wall, turn, net, offsetof(Timing, wall_ns));
}

void series_add(Series *series, const Turn *turn, const Timing *timings)
{
    if (series_is_settled(series))
        return;
    series_add_warm_up(series, turn, timings);
    track_add(&series->rss, turn, timings, offsetof(Timing, peak_rss_bytes));
    if (turn->sampling == SAMPLING_DUET) {
        track_add(&series->duet_cpu, turn, timings, offsetof(Timing, cpu_ns));
    } else {
        add_wall_times(series, turn, timings);
        track_add(&series->cpu, turn, timings, offsetof(Timing, cpu_ns));
    }
    if (series->is_paired)
        weigh_pairs(series);
    else
        series->is_precise = is_precise(series->wall.sides[series->only_side]);
}

void series_forbid_duets(Series *series, const char *reason)
{
    g_free(series->no_duets_because);
    series->no_duets_because = g_strdup(reason);
    series->duet_cpu.settled = false;
    for (size_t side = 0; side < MAX_SIDES; side++)
        g_array_set_size(series->duet_cpu.sides[side]->rounds, 0);
}

void series_keep_only(Series *series, size_t side)
{
    series->is_paired = false;
    series->only_side = side;
    series->wall.settled = series->cpu.settled = false;
}

Sampling series_next_sampling(const Series *series)
{
    if (!series->is_paired)
        return SAMPLING_ALONE;
    bool is_due =
        track_length(&series->wall) * DUETS_PER_PAIR_IN_TURN <= track_length(&series->duet_cpu);
    return is_due || series->duet_cpu.settled || in_turn_because(series) ? SAMPLING_IN_TURN
                                                                         : SAMPLING_DUET;
}

// Whether wall time hints at a slowdown that CPU time does not show, such as a wait now and then.
static bool wall_raises_doubt(const Series *series, const Track *cpu)
{
    const Track *wall = &series->wall;
    double threshold = wall->sides[1]->threshold;
    double ratio = track_judge(wall).ratio;
    return track_judge(cpu).verdict != VERDICT_REGRESSED && ratio >= 1 + threshold &&
           ratio >= track_judge(&series->cpu).ratio + threshold / 2 &&
           !judge_is_settled(wall->sides[0], wall->sides[1]);
}

bool series_is_settled(const Series *series)
{
    size_t longest = MAX(track_length(&series->wall), track_length(&series->duet_cpu));
    if (!series->is_paired)
        return series->is_precise || longest >= MOST_SINGLE_RUNS;
    if (longest >= JUDGE_MOST_PAIRS)
        return true;
    if (wall_leads_because(series))
        return series->wall.settled;
    const Track *cpu =
        in_turn_because(series) || duets_need_sizing(series) ? &series->cpu : &series->duet_cpu;
    return cpu->settled &&
           (series->wall.settled || (track_length(&series->wall) >= FEWEST_PAIRS_IN_TURN &&
                                     !wall_raises_doubt(series, cpu)));
}

static bool duets_stand(const Series *series)
{
    size_t duet_count = track_length(&series->duet_cpu);
    if (duet_count < 2 || in_turn_because(series))
        return false;
    if (duets_need_sizing(series))
        return track_judge(&series->cpu).verdict != track_judge(&series->duet_cpu).verdict;
    return series->duet_cpu.settled || 4 * duet_count >= track_length(&series->cpu);
}

// CPU time may speak for a parallel or waiting benchmark only where wall time leans the same way.
static bool cpu_breaks_tie(const Series *series)
{
    Judgement wall = track_judge(&series->wall);
    Judgement cpu = track_judge(&series->cpu);
    return wall.verdict == VERDICT_INCONCLUSIVE && is_change(cpu.verdict) &&
           (wall.ratio > 1) == (cpu.ratio > 1) &&
           fabs(cpu.head - cpu.base) >= wall.base * series->wall.sides[1]->threshold &&
           !series->job->spec->service_run;
}

static void hand_over(Series *series, const Track *track, bool decides, int64_t spent_ms)
{
    for (size_t side = 0; side < series->job->side_count; side++) {
        const Metric *from = track->sides[side];
        if ((!series->is_paired && side != series->only_side) || from->rounds->len == 0)
            continue;
        Metric *to = job_add_metric(series->job, side, series->name, from->name, from->unit,
                                    MODE_TIME, series->is_paired ? from->sampling : SAMPLING_ALONE);
        g_array_append_vals(to->rounds, from->rounds->data, from->rounds->len);
        to->threshold = from->threshold;
        to->least = from->least;
        to->error_rate = from->error_rate;
        to->informative = !decides;
        to->spent_ms = spent_ms;
    }
}

static char *describe_method(const Series *series, bool uses_duets)
{
    size_t pairs = track_length(&series->wall);
    const char *plural = pairs == 1 ? "" : "s";
    if (uses_duets)
        return g_strdup_printf("CPU time decides, from %zu duets (both sides at once on one core); "
                               "wall time is from %zu pair%s in turn.",
                               track_length(&series->duet_cpu), pairs, plural);
    bool wall_leads = wall_leads_because(series);
    pairs = wall_leads ? pairs : track_length(&series->cpu);
    return g_strdup_printf("%s time decides, from %zu pair%s in turn, in random order, because %s.",
                           wall_leads ? "Wall" : "CPU", pairs, plural,
                           in_turn_because(series)
                               ?: duets_need_sizing(series) ? "the change is very large"
                                                            : "the budget left no room for duets");
}

void series_finish(Series *series, int64_t spent_ms)
{
    if (!series->is_paired) {
        hand_over(series, &series->wall, true, spent_ms);
        hand_over(series, &series->cpu, false, spent_ms);
        hand_over(series, &series->rss, false, spent_ms);
        return;
    }
    if (track_length(&series->wall) == 0)
        return;
    bool wall_leads = wall_leads_because(series);
    bool uses_duets = duets_stand(series);
    hand_over(series, &series->wall, wall_leads || is_change(track_judge(&series->wall).verdict),
              spent_ms);
    hand_over(series, uses_duets ? &series->duet_cpu : &series->cpu,
              !wall_leads || cpu_breaks_tie(series), spent_ms);
    hand_over(series, &series->rss, is_change(track_judge(&series->rss).verdict), spent_ms);

    g_autofree char *method = describe_method(series, uses_duets);
    for (size_t side = 0; side < MAX_SIDES; side++)
        benchmark_note(job_benchmark(series->job, side, series->name), "%s", method);
}

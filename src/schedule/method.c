#include "schedule/method.h"

#include "stats/critical.h"
#include "stats/summary.h"

#include <math.h>

enum {
    DUETS_PER_PAIR_IN_TURN = 8,
    FEWEST_PAIRS_IN_TURN = 5, // once the verdict is settled, so that wall time has an interval
    // Before whole processes are called unchanged. One run in 20 is then missed 1 time in 40.
    FEWEST_PAIRS_FOR_RARE_RUNS = 72,
    FEWEST_STALLS = 3,
    MOST_PAIRS_FOR_STALLS = 512,
    FEWEST_SINGLE_RUNS = 10,
    MOST_SINGLE_RUNS = 2048,
};
// Of a benchmark's error rate. The other clock and peak RSS have half of the rest each.
static const double LEADING_SHARE = 0.8;
// Beyond this the sides of a duet disturb each other unequally, and one runs long alone.
static const double LARGEST_DUET_RATIO = 1.25;
// Whoever sets a threshold this high is not looking for rare slow runs.
static const double COARSE_THRESHOLD = 0.5;

void method_init(Method *method, const ScheduleOptions *options)
{
    *method = (Method){*options};
    for (size_t side = 0; side < options->side_count; side++)
        method->timed.sides[method->timed.count++] = side;
    size_t verdict_count = MAX(options->family_size, 1) * (MAX(options->side_count, 2) - 1);
    method->error_rate = USUAL_ERROR_RATE / (double)verdict_count;

    const Spec *spec = options->spec;
    const SideList *timed = &method->timed;
    method->wall = track_new(METRIC_WALL_TIME, SAMPLING_IN_TURN, spec, timed);
    method->cpu = track_new(METRIC_CPU_TIME, SAMPLING_IN_TURN, spec, timed);
    method->duet_cpu = track_new(METRIC_CPU_TIME, SAMPLING_DUET, spec, timed);
    method->rss = track_new(METRIC_PEAK_RSS, SAMPLING_IN_TURN, spec, timed);
    method->service_cpu =
        track_new(METRIC_OF_SERVICE METRIC_CPU_TIME, SAMPLING_IN_TURN, spec, timed);
    method->service_rss =
        track_new(METRIC_OF_SERVICE METRIC_PEAK_RSS, SAMPLING_IN_TURN, spec, timed);
}

void method_clear(Method *method)
{
    Track *tracks[] = {&method->wall, &method->cpu,         &method->duet_cpu,
                       &method->rss,  &method->service_cpu, &method->service_rss};
    for (size_t i = 0; i < G_N_ELEMENTS(tracks); i++)
        track_clear(tracks[i]);
    traits_clear(&method->traits);
    g_free(method->no_duets_because);
}

// Why CPU time cannot speak for the benchmark, or NULL if it can.
static const char *wall_leads_because(const Method *method)
{
    const Spec *spec = method->options.spec;
    if (track_length(&method->cpu) == 0)
        return "it reports no CPU time";
    if (spec->pairing == PAIRING_DUET && !method->no_duets_because)
        return NULL;
    if (spec->service_run)
        return "it has a service";
    if (method->traits.is_parallel)
        return "it works in parallel";
    return method->traits.waits ? "it waits" : NULL;
}

static const char *in_turn_because(const Method *method)
{
    Pairing pairing = method->options.spec->pairing;
    if (pairing == PAIRING_DUET)
        return method->no_duets_because ?: wall_leads_because(method);
    const char *reason = wall_leads_because(method) ?: method->no_duets_because;
    if (reason)
        return reason;
    if (pairing == PAIRING_IN_TURN)
        return "that was asked for";
    if (method->traits.writes_files && method->options.shares_directory)
        return "the sides share a directory and write files";
    return method->traits.differs_widely ? "the change is very large" : NULL;
}

static bool duets_stand(const Method *method)
{
    size_t duet_count = track_length(&method->duet_cpu);
    if (duet_count < 2 || in_turn_because(method))
        return false;
    for (size_t i = 1; method->needs_sizing && i < method->timed.count; i++) {
        size_t side = method->timed.sides[i];
        if (track_judge(&method->cpu, side).judgement.verdict !=
            track_judge(&method->duet_cpu, side).judgement.verdict)
            return true;
    }
    return !method->needs_sizing &&
           (method->duet_cpu.settled || 4 * duet_count >= track_length(&method->cpu));
}

static const Metric *count_of(const Method *method, size_t side, const char *name)
{
    const Benchmark *result = method->options.known[side];
    return result && !result->times_itself ? benchmark_metric(result, name) : NULL;
}

static Speed judge_side(const Method *method, const Track *cpu_track, size_t side)
{
    MetricChange wall = track_judge(&method->wall, side);
    MetricChange cpu = track_judge(cpu_track, side);
    MetricChange count = {count_of(method, method->timed.sides[0], METRIC_INSTRUCTIONS),
                          count_of(method, side, METRIC_INSTRUCTIONS)};
    bool is_counted = count.base && count.head;
    if (is_counted)
        count.judgement = judge_metric(count.base, count.head, true);
    Speed speed = speed_judge(
        &(SpeedEvidence){is_counted ? &count : NULL, &wall, &cpu,
                         method->options.warms_itself ? CLOCKED_WORK : CLOCKED_PROCESS});
    return (Speed){speed.verdict, .doubt = speed.doubt};
}

static void settle(const Method *method, Track *track)
{
    if (track->settled || !track_may_settle(track))
        return;
    // A harness's rounds are means already, so its rare slow iterations show in every one.
    bool may_hide_rare_runs = !method->options.warms_itself &&
                              track_length(track) < FEWEST_PAIRS_FOR_RARE_RUNS &&
                              track_baseline(track)->threshold < COARSE_THRESHOLD;
    for (size_t i = 1; i < method->timed.count; i++) {
        const Track *cpu = track == &method->wall ? &method->cpu : track;
        Speed speed = judge_side(method, cpu, method->timed.sides[i]);
        if (speed.doubt != DOUBT_NONE || (speed.verdict == VERDICT_UNCHANGED && may_hide_rare_runs))
            return;
    }
    track->settled = true;
}

static void assign_roles(Method *method)
{
    double leading_rate = method->error_rate * LEADING_SHARE;
    double other_rate = (method->error_rate - leading_rate) / 2;
    bool wall_leads = wall_leads_because(method);
    track_set_error_rate(&method->wall, wall_leads ? leading_rate : other_rate);
    track_set_error_rate(&method->cpu, wall_leads ? other_rate : leading_rate);
    track_set_error_rate(&method->duet_cpu, leading_rate);
    track_set_error_rate(&method->rss, other_rate);
    // A client's CPU time says nothing of its service, whose own clock has that share instead.
    track_set_error_rate(&method->service_cpu, other_rate);
    track_set_error_rate(&method->service_rss, other_rate);
    for (size_t side = 0; side < method->options.side_count; side++) {
        method->wall.sides[side]->secondary = !wall_leads;
        method->cpu.sides[side]->secondary = wall_leads;
        method->cpu.sides[side]->informative = wall_leads && method->options.spec->service_run;
    }
}

// Duets find a large change soonest, and pairs in turn then size it.
static bool duets_need_sizing(const Method *method)
{
    if (!method->duet_cpu.settled || method->options.spec->pairing == PAIRING_DUET)
        return false;
    for (size_t i = 1; i < method->timed.count; i++) {
        Judgement duets = track_judge(&method->duet_cpu, method->timed.sides[i]).judgement;
        if (!duets.is_of_means && fabs(log(duets.ratio)) > log(LARGEST_DUET_RATIO))
            return true;
    }
    return false;
}

void method_review(Method *method)
{
    assign_roles(method);
    if (method->timed.count < 2)
        return;
    if (!method->duet_cpu.settled && !in_turn_because(method)) {
        settle(method, &method->duet_cpu);
        method->needs_sizing = duets_need_sizing(method);
    }
    if (wall_leads_because(method))
        settle(method, &method->wall);
    else if (in_turn_because(method) || method->needs_sizing)
        settle(method, &method->cpu);
}

void method_learn(Method *method, Sampling sampling, const Timing *timings)
{
    if (method->timed.count > 1)
        traits_learn(&method->traits, &method->timed, sampling, timings,
                     track_baseline(&method->wall)->threshold);
}

// Leaves out of wall time what other processes took, where that is known for every side. A client
// may queue behind its own service, which is part of its cost.
static void add_wall_times(Method *method, const Timing *timings)
{
    const SideList *timed = &method->timed;
    bool queueing_is_foreign = !method->options.spec->service_run;
    for (size_t i = 0; i < timed->count; i++)
        queueing_is_foreign &= timings[timed->sides[i]].is_solitary;
    Timing net[MOST_SIDES];
    for (size_t i = 0; i < timed->count; i++) {
        const Timing *gross = &timings[timed->sides[i]];
        double spare_ns = fmax(0, gross->wall_ns - gross->cpu_ns);
        net[timed->sides[i]].wall_ns =
            gross->wall_ns - (queueing_is_foreign ? fmin(gross->queued_ns, spare_ns) : 0);
    }
    track_add(&method->wall, net, offsetof(Timing, wall_ns));
}

void method_add(Method *method, Sampling sampling, const Timing *timings)
{
    method_learn(method, sampling, timings);
    track_add(&method->rss, timings, offsetof(Timing, peak_rss_bytes));
    track_add(&method->service_cpu, timings, offsetof(Timing, service_cpu_ns));
    track_add(&method->service_rss, timings, offsetof(Timing, service_peak_rss_bytes));
    if (sampling == SAMPLING_DUET) {
        track_add(&method->duet_cpu, timings, offsetof(Timing, cpu_ns));
    } else {
        add_wall_times(method, timings);
        track_add(&method->cpu, timings, offsetof(Timing, cpu_ns));
    }
    method_review(method);
}

void method_forbid_duets(Method *method, const char *reason)
{
    g_free(method->no_duets_because);
    method->no_duets_because = g_strdup(reason);
    track_drop_rounds(&method->duet_cpu);
    method->needs_sizing = false;
}

// A side that blocks now and then shows it in duets, but only runs in turn can size it.
static bool stalls_more(const Method *method, size_t side)
{
    const size_t *stalls = method->traits.stalls;
    return stalls[side] >= FEWEST_STALLS + 3 * stalls[method->timed.sides[0]] &&
           track_length(&method->wall) < MOST_PAIRS_FOR_STALLS;
}

// Whether wall time hints at a slowdown that CPU time does not show, such as a wait now and then.
static Doubt doubt_from_wall(const Method *method, const Track *cpu, size_t side)
{
    MetricChange wall = track_judge(&method->wall, side);
    if (method->wall.settled || wall.judgement.is_of_means ||
        track_judge(cpu, side).judgement.verdict == VERDICT_REGRESSED)
        return DOUBT_NONE;
    if (stalls_more(method, side))
        return wall.judgement.suspect_mean_ratio ? DOUBT_GRAVE : DOUBT_SLIGHT;
    double threshold = wall.head->threshold;
    double ratio = wall.judgement.ratio;
    bool leans = ratio >= 1 + threshold &&
                 ratio >= track_judge(&method->cpu, side).judgement.ratio + threshold / 2;
    return (leans || wall.judgement.suspect_mean_ratio) && !judge_is_settled(wall.base, wall.head)
               ? DOUBT_SLIGHT
               : DOUBT_NONE;
}

Sampling method_next_sampling(const Method *method)
{
    if (method->timed.count < 2)
        return SAMPLING_ALONE;
    bool is_due =
        track_length(&method->wall) * DUETS_PER_PAIR_IN_TURN <= track_length(&method->duet_cpu);
    return is_due || method->duet_cpu.settled || in_turn_because(method) ? SAMPLING_IN_TURN
                                                                         : SAMPLING_DUET;
}

// Whether the median is known to within half of the threshold.
static bool is_precise(const Metric *wall)
{
    size_t count = wall->rounds->len;
    // Looking costs a sort, so a long series is looked at less often.
    if (count < FEWEST_SINGLE_RUNS || count >= MOST_SINGLE_RUNS || count % (1 + count / 32) != 0)
        return count >= MOST_SINGLE_RUNS;
    double noise = sample_spread((const double *)wall->rounds->data, count) / metric_value(wall);
    return NORMAL_95_PERCENT * noise / sqrt((double)count) <= wall->threshold / 2;
}

bool method_is_settled(const Method *method)
{
    if (method->timed.count == 1)
        return is_precise(track_baseline(&method->wall));
    if (MAX(track_length(&method->wall), track_length(&method->duet_cpu)) >= JUDGE_MOST_PAIRS)
        return true;
    if (wall_leads_because(method))
        return method->wall.settled;
    const Track *cpu =
        in_turn_because(method) || method->needs_sizing ? &method->cpu : &method->duet_cpu;
    if (!cpu->settled ||
        (!method->wall.settled && track_length(&method->wall) < FEWEST_PAIRS_IN_TURN))
        return false;
    for (size_t i = 1; i < method->timed.count; i++) {
        size_t side = method->timed.sides[i];
        if (doubt_from_wall(method, cpu, side) != DOUBT_NONE ||
            judge_side(method, cpu, side).doubt == DOUBT_GRAVE)
            return false;
    }
    return true;
}

Doubt method_doubt(const Method *method)
{
    const Track *cpu = duets_stand(method) ? &method->duet_cpu : &method->cpu;
    Doubt most = DOUBT_NONE;
    for (size_t i = 1; i < method->timed.count; i++) {
        size_t side = method->timed.sides[i];
        Doubt own = judge_side(method, cpu, side).doubt;
        Doubt of_wall =
            wall_leads_because(method) ? DOUBT_NONE : doubt_from_wall(method, cpu, side);
        most = MAX(most, MAX(own, of_wall));
    }
    return most;
}

static char *describe(const Method *method, bool uses_duets)
{
    bool wall_leads = wall_leads_because(method);
    size_t turns = track_length(uses_duets || wall_leads ? &method->wall : &method->cpu);
    bool is_pair = method->timed.count == 2;
    g_autofree char *in_turn = g_strdup_printf("%zu %s%s in turn", turns,
                                               is_pair ? "pair" : "round", turns == 1 ? "" : "s");
    if (uses_duets)
        return g_strdup_printf("CPU" METHOD_NOTE_WORDS
                               "%zu duets (%s sides at once on one core); wall "
                               "time is from %s.",
                               track_length(&method->duet_cpu), is_pair ? "both" : "all", in_turn);
    return g_strdup_printf("%s" METHOD_NOTE_WORDS "%s, in random order, because %s.",
                           wall_leads ? "Wall" : "CPU", in_turn,
                           in_turn_because(method)
                               ?: method->needs_sizing ? "the change is very large"
                                                       : "the budget left no room for duets");
}

void method_hand_over(const Method *method, size_t side, int64_t spent_ms, Benchmark *into)
{
    bool is_paired = method->timed.count > 1;
    bool uses_duets = is_paired && duets_stand(method);
    const Track *tracks[] = {&method->wall, uses_duets ? &method->duet_cpu : &method->cpu,
                             &method->rss, &method->service_cpu, &method->service_rss};
    for (size_t i = 0; i < G_N_ELEMENTS(tracks); i++) {
        Metric *metric = track_hand_over(tracks[i], side, into);
        if (!metric)
            continue;
        metric->spent_ms = spent_ms;
        // One side alone teaches no traits, and history follows its wall time.
        if (!is_paired) {
            metric->secondary = false;
            metric->informative = tracks[i] != &method->wall;
        }
    }
    if (is_paired && track_length(&method->wall) > 0) {
        g_autofree char *note = describe(method, uses_duets);
        benchmark_note(into, "%s", note);
    }
}

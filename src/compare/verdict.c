#include "compare/verdict.h"

#include "compare/findings.h"
#include "compare/gate.h"
#include "compare/layout.h"
#include "compare/speed.h"

#include <math.h>

// A time from another invocation that is this many times longer or shorter is more than load.
static const double FAR_RATIO = 1.25;

static bool has_changed(const MetricChange *metric)
{
    return metric && verdict_is_change(metric->judgement.verdict);
}

static void set_aside(MetricChange *metric, Verdict verdict, const char *reason)
{
    metric->judgement.verdict = verdict;
    metric->judgement.reason = reason;
    metric->judgement.settling_budget_ms = 0;
}

// It does as much work as fits in its time, so slower code gives the same time and a smaller count.
static void set_aside_whole_costs(BenchmarkChange *change)
{
    for (size_t i = 0; i < change->metrics->len; i++) {
        MetricChange *metric = change_metric_at(change, i);
        bool took_longer = metric_aspect(metric->head) == ASPECT_TIME &&
                           metric->judgement.verdict == VERDICT_REGRESSED;
        if (!took_longer && !g_str_equal(metric->head->name, METRIC_PEAK_RSS))
            set_aside(metric, VERDICT_INCOMPARABLE, NULL);
    }
    change->headline = g_strdup("it times itself");
    change_say(change,
               "It runs until the clock says stop, so neither its whole count nor its whole "
               "time shows how fast its work is. Put it under `suite:` if it uses a known "
               "harness or prints its figures in Go's benchmark format or Bencher's JSON; "
               "or give it a fixed number of iterations.");
}

static void set_aside_layout(BenchmarkChange *change)
{
    for (size_t i = 0; i < change->metrics->len; i++) {
        MetricChange *count = change_metric_at(change, i);
        Mode mode = count->head->mode;
        if (metric_aspect(count->head) != ASPECT_WORK || mode == MODE_CACHE ||
            count->head->informative || !has_changed(count))
            continue;
        const Profile *base = change_profile(change->base, mode, metric_is_of_service(count->head));
        const Profile *head = change_profile(change->head, mode, metric_is_of_service(count->head));
        if (!base || !head || !layout_explains(base, head, count->judgement.ratio))
            continue;
        count->judgement.is_from_layout = true;
        set_aside(count, VERDICT_INCONCLUSIVE,
                  "the change comes from memory layout, as the program's own code ran the same "
                  "instructions and all of it is inside the allocator or a string routine");
    }
}

// The client's or the service's estimate of cycles: the engine's, unless only the cache mode's was
// asked for.
static const MetricChange *find_model(const BenchmarkChange *change, bool of_service)
{
    const MetricChange *found = NULL;
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        if (metric_aspect(metric->head) == ASPECT_WORK && metric->head->mode != MODE_INSTRUCTIONS &&
            metric_is_of_service(metric->head) == of_service &&
            (!found || found->head->informative || !metric->head->informative))
            found = metric;
    }
    return found;
}

static const MetricChange *heeded_clock(const MetricChange *clock, const MetricChange *count,
                                        Meeting meeting)
{
    bool count_serves = count && count->judgement.verdict != VERDICT_INCOMPARABLE;
    return clock && meeting == SIDES_APART && count_serves &&
                   fabs(log(clock->judgement.ratio)) < log(FAR_RATIO)
               ? NULL
               : clock;
}

static void set_aside_clocks(BenchmarkChange *change, bool is_from_layout, const char *reason)
{
    for (size_t i = 0; i < change->metrics->len; i++) {
        MetricChange *clock = change_metric_at(change, i);
        if (metric_aspect(clock->head) != ASPECT_TIME || !has_changed(clock) ||
            gate_names(change->head, clock->head))
            continue;
        clock->judgement.is_from_layout = is_from_layout;
        set_aside(clock, VERDICT_INCONCLUSIVE, reason);
    }
}

static Speed judge_program(BenchmarkChange *change, Meeting meeting)
{
    const MetricChange *model = find_model(change, false);
    const MetricChange *count = change_metric(change, METRIC_INSTRUCTIONS);
    const MetricChange *asked = model && !model->head->informative ? model : count;
    SpeedEvidence evidence = {count,
                              heeded_clock(change_metric(change, METRIC_WALL_TIME), asked, meeting),
                              heeded_clock(change_metric(change, METRIC_CPU_TIME), asked, meeting),
                              change->head->suite ? CLOCKED_WORK : CLOCKED_PROCESS,
                              model,
                              change_metric(change, METRIC_SYSTEM_CALLS)};
    if (speed_is_of_placement(&evidence))
        set_aside_clocks(change, true,
                         "as many instructions ran at the same modelled cost, and an edit "
                         "elsewhere can change a loop's time this much just by moving its code");
    else if (speed_is_outvoted(&evidence))
        set_aside_clocks(change, false,
                         "so few pairs of runs cannot overrule both the count and the cycle "
                         "model; a larger --budget gives more");
    Speed speed = speed_judge(&evidence);
    if (asked && asked->judgement.verdict == VERDICT_INCOMPARABLE &&
        !verdict_is_change(speed.verdict))
        return (Speed){VERDICT_INCOMPARABLE, asked, speed.clock};
    return speed;
}

// What the client waited is what the service's users see, so that clock goes before its own.
static Speed judge_service(const BenchmarkChange *change, const MetricChange *client_clock)
{
    const MetricChange *count = change_metric(change, METRIC_OF_SERVICE METRIC_INSTRUCTIONS);
    const MetricChange *own = change_metric(change, METRIC_OF_SERVICE METRIC_CPU_TIME);
    const MetricChange *clock = has_changed(client_clock) ? client_clock
                                : has_changed(own)        ? own
                                                          : NULL;
    if (!count && !has_changed(own))
        return (Speed){VERDICT_INCOMPARABLE};
    Speed speed = speed_judge(
        &(SpeedEvidence){count, clock, NULL, CLOCKED_SERVICE, find_model(change, true)});
    if (speed.ground == client_clock && has_changed(own) && own->judgement.verdict == speed.verdict)
        speed.ground = own;
    return speed;
}

static Role role_in_speed(const MetricChange *metric, const Speed *speed)
{
    bool agrees = metric->judgement.verdict == speed->verdict;
    if (metric == speed->ground || (has_changed(metric) && agrees))
        return ROLE_DECIDES;
    if (has_changed(metric))
        return ROLE_OVERRULED;
    bool is_lesser_clock = metric_aspect(metric->head) == ASPECT_TIME && metric != speed->clock &&
                           (metric->head->secondary || metric_is_of_service(metric->head));
    return is_lesser_clock ? ROLE_SHOWN : ROLE_DECIDES;
}

static bool is_witness_of_speed(const Metric *metric)
{
    return metric_aspect(metric) == ASPECT_TIME || metric_aspect(metric) == ASPECT_WORK;
}

// It comes with timing, unasked for, so it speaks only when it has something to say.
static bool is_incidental(const Metric *metric)
{
    return metric->mode == MODE_TIME && metric_aspect(metric) == ASPECT_MEMORY;
}

static void assign_roles(BenchmarkChange *change, const Speed *program, const Speed *service)
{
    for (size_t i = 0; i < change->metrics->len; i++) {
        MetricChange *metric = change_metric_at(change, i);
        const Speed *speed = metric_is_of_service(metric->head) ? service : program;
        if (metric->head->informative)
            metric->role = ROLE_SHOWN;
        else if (is_witness_of_speed(metric->head))
            metric->role = role_in_speed(metric, speed);
        else
            metric->role =
                is_incidental(metric->head) && !has_changed(metric) ? ROLE_SHOWN : ROLE_DECIDES;
    }
}

// Of two answers that weigh the same, the earlier stands.
static void weigh_in(BenchmarkChange *change, Verdict verdict, const MetricChange *ground)
{
    static const int WEIGHTS[] = {[VERDICT_REGRESSED] = 4,
                                  [VERDICT_IMPROVED] = 3,
                                  [VERDICT_INCOMPARABLE] = 2,
                                  [VERDICT_INCONCLUSIVE] = 1,
                                  [VERDICT_UNCHANGED] = 0};
    if (ground && (!change->ground || WEIGHTS[verdict] > WEIGHTS[change->verdict])) {
        change->verdict = verdict;
        change->ground = ground;
    }
}

static void withhold_good_news(BenchmarkChange *change, Verdict verdict, const MetricChange *ground)
{
    if (change->verdict == VERDICT_REGRESSED)
        return;
    change->verdict = verdict;
    change->ground = ground;
}

static void miss_lone_metrics(BenchmarkChange *change, const Benchmark *has, const Benchmark *lacks,
                              Meeting meeting)
{
    for (size_t i = 0; i < has->metrics->len; i++) {
        const Metric *metric = has->metrics->pdata[i];
        bool never_decides = metric->informative || metric->secondary || is_incidental(metric) ||
                             (meeting == SIDES_APART && metric->mode == MODE_TIME);
        if ((never_decides && !gate_names(change->head, metric)) ||
            benchmark_metric(lacks, metric->name))
            continue;
        g_autofree char *title = metric_title(metric);
        change_say(change, "Only the %s has a figure for %s, so that cannot be compared.",
                   has == change->head ? "head" : "base", title);
        withhold_good_news(change, VERDICT_INCOMPARABLE, NULL);
    }
}

static bool has_gone_silent(const BenchmarkChange *change)
{
    const Printed *before = &change->base->output;
    const Printed *after = &change->head->output;
    return before->digest && after->digest && before->bytes > 0 && after->bytes == 0;
}

static void combine(BenchmarkChange *change, const Speed *program, const Speed *service)
{
    change->verdict = VERDICT_INCOMPARABLE;
    weigh_in(change, service->verdict, service->ground);
    weigh_in(change, program->verdict, program->ground);
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        if (metric->role == ROLE_DECIDES && !is_witness_of_speed(metric->head))
            weigh_in(change, metric->judgement.verdict, metric);
    }
    bool may_be_slower = program->verdict == VERDICT_INCONCLUSIVE &&
                         program->doubt == DOUBT_GRAVE && program->ground->judgement.ratio > 1;
    if (may_be_slower && change->verdict == VERDICT_IMPROVED)
        withhold_good_news(change, VERDICT_INCONCLUSIVE, program->ground);
}

void verdict_decide(BenchmarkChange *change, Meeting meeting)
{
    const Benchmark *base = change->base;
    const Benchmark *head = change->head;
    bool times_itself = base->times_itself || head->times_itself;
    if (times_itself)
        set_aside_whole_costs(change);
    set_aside_layout(change);

    Speed program = judge_program(change, meeting);
    Speed service = judge_service(change, program.clock);
    change->clock = program.clock;
    change->clock_may_tell = program.doubt != DOUBT_NONE;
    assign_roles(change, &program, &service);
    combine(change, &program, &service);

    miss_lone_metrics(change, base, head, meeting);
    miss_lone_metrics(change, head, base, meeting);
    if (times_itself)
        withhold_good_news(change, VERDICT_INCOMPARABLE, NULL);
    if (change->verdict == VERDICT_IMPROVED && has_gone_silent(change)) {
        withhold_good_news(change, VERDICT_INCONCLUSIVE, NULL);
        change->headline = g_strdup("the head prints nothing");
        for (size_t i = 0; i < change->metrics->len; i++) {
            MetricChange *metric = change_metric_at(change, i);
            metric->role = has_changed(metric) ? ROLE_OVERRULED : metric->role;
        }
    }
    gate_apply_metrics(change);
    if (!change->headline)
        change->headline = findings_headline(change);
    findings_add(change);
}

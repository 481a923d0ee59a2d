#include "compare/speed.h"

#include <math.h>

// The clock that suits a benchmark less is also the noisier, so it must lean this far to matter.
static const double FAR_RATIO = 1.25;
// In thresholds: a slowdown that an interval should exclude before timing gives up on it.
static const double SERIOUS_LOSS = 1.5;

// About what the kernel and the dynamic loader take to start and end a small program, and how much
// that differs between two builds of one.
static const double PROCESS_START_NS = 1e6, PROCESS_SLACK_NS = 5e4;
// A stretched budget narrows an interval by about this factor, once it has enough pairs to go by.
static const double MOST_NARROWING = 3;
enum { FEWEST_PAIRS_TO_DESPAIR = 12, FEWEST_PAIRS_TO_OVERRULE = 22 };

// Where code and data lie moves the model by less than this.
static const double MODEL_NOISE = 0.005;
// The times of two programs may differ steadily by this much, through where they lie in memory.
static const double CLOCK_BIAS = 0.005;
// Far more than any processor runs, so instructions that cost less than this are free.
static const double INSTRUCTIONS_PER_CYCLE = 30;

// Alignment moves a tight loop's time by less than this, and its count by a few padding nops.
static const double MOST_PLACEMENT_RATIO = 1.33, PADDING = 0.001;
// A benchmark that takes longer for each modelled cycle does work that the model did not see.
static const double SLOWEST_CYCLE_NS = 2;
// System calls in an iteration: so few are the runtime's own.
static const double RARE_CALLS = 0.1;

static const MetricChange *usable(const MetricChange *metric)
{
    return metric && !metric->head->informative && metric->judgement.verdict != VERDICT_INCOMPARABLE
               ? metric
               : NULL;
}

static bool has_changed(const MetricChange *metric)
{
    return metric && verdict_is_change(metric->judgement.verdict);
}

// CPU time may speak for a parallel or waiting benchmark only where wall time leans the same way.
static bool cpu_breaks_tie(const MetricChange *wall, const MetricChange *cpu)
{
    const Judgement *elapsed = &wall->judgement;
    const Judgement *busy = &cpu->judgement;
    return elapsed->verdict == VERDICT_INCONCLUSIVE && has_changed(cpu) &&
           (elapsed->ratio > 1) == (busy->ratio > 1) &&
           fabs(busy->head - busy->base) >= elapsed->base * wall->head->threshold;
}

static bool leans_far(const MetricChange *clock)
{
    return clock->judgement.verdict == VERDICT_INCONCLUSIVE && clock->judgement.ratio >= FAR_RATIO;
}

static const MetricChange *choose_clock(const SpeedEvidence *evidence)
{
    const MetricChange *wall = usable(evidence->wall), *cpu = usable(evidence->cpu);
    if (!wall || !cpu)
        return wall ?: cpu;
    if (cpu->head->secondary)
        return cpu_breaks_tie(wall, cpu) ? cpu : wall;
    if (has_changed(cpu) && !has_changed(wall))
        return cpu;
    // Of two clocks that agree, the one that suits the benchmark gives the better figure.
    if (wall->head->secondary && wall->judgement.verdict == cpu->judgement.verdict)
        return cpu;
    return has_changed(wall) || !wall->head->secondary ? wall : cpu;
}

// A clock's figures as log ratios, turned so that the direction in question is upwards.
typedef struct {
    double estimate, near_end, far_end, threshold;
} Lean;

static Lean lean_of(const MetricChange *clock, bool slower)
{
    const Judgement *judgement = &clock->judgement;
    double sign = slower ? 1 : -1;
    return (Lean){
        sign * log(judgement->ratio), sign * log(slower ? judgement->low : judgement->high),
        sign * log(slower ? judgement->high : judgement->low), log1p(clock->head->threshold)};
}

static bool leans_past_threshold(const MetricChange *clock, bool slower)
{
    Lean lean = lean_of(clock, slower);
    return (slower && clock->judgement.suspect_mean_ratio) ||
           (clock->judgement.verdict == VERDICT_INCONCLUSIVE && lean.estimate >= lean.threshold);
}

// A few pairs on a busy machine can agree by luck, which is likelier than a count being so wrong.
static bool is_narrowly_proven(const MetricChange *clock)
{
    Lean lean = lean_of(clock, clock->judgement.verdict == VERDICT_REGRESSED);
    return clock->head->rounds->len < FEWEST_PAIRS_TO_OVERRULE &&
           lean.near_end < 2 * lean.threshold;
}

static Doubt doubt_in_clock(const MetricChange *clock)
{
    if (clock->judgement.verdict != VERDICT_INCONCLUSIVE)
        return DOUBT_NONE;
    Lean lean = lean_of(clock, true);
    return lean.estimate >= lean.threshold / 2 && lean.far_end >= SERIOUS_LOSS * lean.threshold
               ? DOUBT_GRAVE
               : DOUBT_SLIGHT;
}

// The size of the change in time that the count foretells, or 0 if the clock could not show it.
static double foretold(const MetricChange *count, const MetricChange *clock, Clocked clocked)
{
    double change = fabs(log(count->judgement.ratio));
    if (clocked != CLOCKED_PROCESS)
        return clocked == CLOCKED_WORK ? change : 0;
    double time_ns = clock->judgement.base;
    return fmax(0, (change * fmax(0, time_ns - PROCESS_START_NS) - PROCESS_SLACK_NS) / time_ns);
}

static Speed weigh_changed_count(const MetricChange *count, const MetricChange *clock,
                                 Clocked clocked)
{
    bool more = count->judgement.verdict == VERDICT_REGRESSED;
    Lean lean = lean_of(clock, more);
    double expected = foretold(count, clock, clocked);
    Speed by_count = {count->judgement.verdict, count, clock};
    if (expected > 0 && lean.far_end < fmin(expected, lean.threshold) &&
        lean.estimate < expected / 2) {
        bool leans_back = leans_past_threshold(clock, !more);
        return (Speed){leans_back ? VERDICT_INCONCLUSIVE : VERDICT_UNCHANGED, clock, clock, true,
                       leans_back ? DOUBT_GRAVE : doubt_in_clock(clock)};
    }
    bool is_borne_out = lean.near_end > 0 && lean.estimate >= expected / 2;
    if (is_borne_out || (expected == 0 && more))
        return by_count;
    // A gate that fails on a count alone had better be right.
    bool agrees = lean.estimate >= fmax(expected / 2, lean.threshold);
    bool hides_loss = !more && doubt_in_clock(clock) == DOUBT_GRAVE;
    bool is_hopeless = clock->head->rounds->len >= FEWEST_PAIRS_TO_DESPAIR &&
                       (lean.far_end - lean.near_end) / 2 > MOST_NARROWING * expected;
    by_count.doubt = (more && !agrees && !is_hopeless) || hides_loss ? DOUBT_GRAVE : DOUBT_SLIGHT;
    return by_count;
}

static Speed weigh(const MetricChange *count, const MetricChange *clock, Clocked clocked)
{
    Verdict counted = count ? count->judgement.verdict : VERDICT_INCOMPARABLE;
    if (!clock)
        return (Speed){counted, count};

    Verdict timed = clock->judgement.verdict;
    bool may_be_slower = timed != VERDICT_REGRESSED && leans_past_threshold(clock, true);
    if (may_be_slower && counted != VERDICT_REGRESSED)
        return (Speed){VERDICT_INCONCLUSIVE, clock, clock, has_changed(count), DOUBT_GRAVE};
    if (has_changed(clock)) {
        bool overrules = has_changed(count) && counted != timed;
        return (Speed){timed, counted == timed ? count : clock, clock, overrules,
                       overrules && is_narrowly_proven(clock) ? DOUBT_GRAVE : DOUBT_NONE};
    }
    if (has_changed(count))
        return may_be_slower ? (Speed){counted, count, clock, .doubt = DOUBT_SLIGHT}
                             : weigh_changed_count(count, clock, clocked);
    if (leans_past_threshold(clock, false))
        return (Speed){VERDICT_INCONCLUSIVE, clock, clock, .doubt = DOUBT_GRAVE};
    // Where the very same instructions ran, a lean short of the threshold stretches no budget.
    if (counted == VERDICT_UNCHANGED)
        return (Speed){counted, count, clock,
                       .doubt = MIN(doubt_in_clock(clock),
                                    count->judgement.ratio == 1 ? DOUBT_SLIGHT : DOUBT_GRAVE)};
    return (Speed){timed, clock, clock, .doubt = doubt_in_clock(clock)};
}

// Whether it moved against a changed count, or finds the instructions that came or went to be free.
// Against a count and a clock that lean alike, it must have changed itself.
static bool contradicts(const MetricChange *model, const MetricChange *count,
                        const MetricChange *clock)
{
    if (!model || model->judgement.verdict == VERDICT_INCOMPARABLE || !has_changed(count))
        return false;
    bool more = count->judgement.verdict == VERDICT_REGRESSED;
    Lean lean = lean_of(model, more);
    if (clock && leans_past_threshold(clock, more))
        return lean.far_end <= -lean.threshold;
    double least_cost = fabs(count->judgement.head - count->judgement.base) /
                        INSTRUCTIONS_PER_CYCLE / model->judgement.base;
    return lean.far_end < fmin(least_cost - MODEL_NOISE, lean.threshold);
}

static Speed judge_by(const SpeedEvidence *evidence, const MetricChange *clock)
{
    const MetricChange *count = usable(evidence->count), *model = evidence->model;
    bool is_contradicted = contradicts(model, count, clock);
    if (usable(model) && (!count || has_changed(model) || is_contradicted))
        return weigh(model, clock, evidence->clocked);
    Speed speed = weigh(count, clock, evidence->clocked);
    bool is_backed =
        clock && lean_of(clock, speed.verdict == VERDICT_REGRESSED).near_end > CLOCK_BIAS;
    bool is_alone = is_contradicted && speed.ground == count && !is_backed;
    return is_alone ? (Speed){VERDICT_INCONCLUSIVE, model, clock, true, DOUBT_GRAVE} : speed;
}

Speed speed_judge(const SpeedEvidence *evidence)
{
    const MetricChange *clock = choose_clock(evidence), *wall = usable(evidence->wall);
    Speed speed = judge_by(evidence, clock);
    // Beside duets, wall time is from a few pairs. Its lean may be chance, or may be new waiting.
    bool may_wait = wall && wall != clock && !has_changed(clock) && leans_far(wall);
    if (!may_wait || speed.verdict == VERDICT_REGRESSED)
        return speed;
    return (Speed){VERDICT_INCONCLUSIVE, wall, wall, has_changed(usable(evidence->count)),
                   DOUBT_GRAVE};
}

bool speed_is_outvoted(const SpeedEvidence *evidence)
{
    const MetricChange *count = evidence->count, *model = evidence->model;
    const MetricChange *clock = choose_clock(evidence);
    return has_changed(count) && has_changed(model) && has_changed(clock) &&
           model->judgement.verdict == count->judgement.verdict &&
           clock->judgement.verdict != count->judgement.verdict && is_narrowly_proven(clock);
}

bool speed_is_of_placement(const SpeedEvidence *evidence)
{
    const MetricChange *count = usable(evidence->count), *model = evidence->model;
    const MetricChange *cpu = usable(evidence->cpu);
    const MetricChange *clock = choose_clock(evidence);
    if (evidence->clocked != CLOCKED_WORK || !count || !model || !has_changed(clock))
        return false;
    const Judgement *time = &clock->judgement;
    // Time that may have gone on waiting, as for a service, owes nothing to alignment.
    const MetricChange *calls = evidence->system_calls;
    bool is_busy = cpu ? !cpu->head->secondary && has_changed(cpu)
                       : calls && calls->judgement.head < RARE_CALLS;
    return is_busy && time->head <= SLOWEST_CYCLE_NS * model->judgement.head &&
           !time->is_of_means && fabs(log(time->ratio)) < log(MOST_PLACEMENT_RATIO) &&
           fabs(log(count->judgement.ratio)) < PADDING &&
           fabs(log(model->judgement.ratio)) < MODEL_NOISE;
}

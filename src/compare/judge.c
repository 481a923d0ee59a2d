#include "compare/judge.h"

#include "compare/rare_runs.h"
#include "stats/critical.h"
#include "stats/shift.h"
#include "stats/summary.h"

#include <math.h>

// The counts of pairs at which sampling may stop early. They share EARLY_SHARE of the error rate.
static const size_t LOOKS[] = {5, 8, 12, 16, 22, 32, 48, 72, 128, 256, 512, 1024};
static const double EARLY_SHARE = 0.25;
// However well a few timings agree, they are taken to vary by this fraction.
static const double LEAST_NOISE = 0.005;
// A duet understates a change by up to this share of it: the slower side ends alone, with the
// caches to itself and the kernel's exit path already warm.
static const double DUET_UNDERSTATEMENT = 0.15;
// So that 103 against 100 reaches a threshold of 3% whichever way the division rounds.
static const double ROUNDING = 1e-12;
// Counts are looked at after every world, and luck is far from normally distributed.
static const double WORLDS_TAIL = 0.0002;
// Of a clock's error rate, for a change in its mean. That test errs on the safe side by more.
static const double MEAN_SHARE = 0.1;
enum { FEWEST_USEFUL_PAIRS = 8, OPENING_PAIRS = 2, LARGEST_BLIND_GROWTH = 8 };

// The ratios at which a change begins to count.
typedef struct {
    double lower, upper;
} Limits;

static const double *rounds_of(const Metric *metric)
{
    return (const double *)metric->rounds->data;
}

static bool is_sampled(const Metric *metric)
{
    return !sampling_is_count(metric->sampling);
}

static bool are_paired(const Metric *base, const Metric *head)
{
    return (head->sampling == SAMPLING_DUET || head->sampling == SAMPLING_IN_TURN) &&
           base->sampling == head->sampling && base->rounds->len == head->rounds->len;
}

static double error_rate(const Metric *metric)
{
    return metric->error_rate > 0 && metric->error_rate < 0.5 ? metric->error_rate
                                                              : USUAL_ERROR_RATE;
}

static double final_tail(const Metric *metric)
{
    return error_rate(metric) * (1 - EARLY_SHARE);
}

static const char *find_unusable_round(const Metric *metric)
{
    bool is_finite = metric->rounds->len > 0;
    for (size_t i = 0; i < metric->rounds->len; i++)
        is_finite &= isfinite(rounds_of(metric)[i]) != 0;
    if (!is_finite)
        return "a side has no finite value";
    if (is_sampled(metric) && metric_extremes(metric).least <= 0)
        return "a side measured zero or less, which gives no ratio";
    return NULL;
}

static const char *find_obstacle(const Metric *base, const Metric *head)
{
    if (g_strcmp0(base->unit, head->unit) != 0 || base->higher_is_better != head->higher_is_better)
        return "the two sides are in different units";
    if (g_strcmp0(base->engine, head->engine) != 0)
        return "the two sides were counted by different engines";
    if (g_strcmp0(base->conditions, head->conditions) != 0)
        return "the two sides were measured under different conditions";
    return find_unusable_round(base) ?: find_unusable_round(head);
}

// Swapping the sides swaps regressed and improved, so the lower limit is the upper one's inverse.
static Limits find_limits(const Metric *head, double base_value)
{
    double least = head->least > 0 ? head->least / fabs(base_value) : 0;
    return (Limits){fmin(1 / (1 + head->threshold), 1 - least), 1 + fmax(head->threshold, least)};
}

static Verdict decide(const Judgement *judgement, const Metric *head)
{
    Limits limits = find_limits(head, judgement->base);
    if (fabs(judgement->head - judgement->base) >= head->least) {
        if (judgement->low > 1 && judgement->ratio >= limits.upper - ROUNDING)
            return head->higher_is_better ? VERDICT_IMPROVED : VERDICT_REGRESSED;
        if (judgement->high < 1 && judgement->ratio <= limits.lower + ROUNDING)
            return head->higher_is_better ? VERDICT_REGRESSED : VERDICT_IMPROVED;
    }
    if (judgement->low >= limits.lower && judgement->high <= limits.upper)
        return VERDICT_UNCHANGED;
    return VERDICT_INCONCLUSIVE;
}

// Above 1 whenever `head` is the greater, also from a base of zero or less.
static double ratio_of(double head, double base)
{
    if (head == base)
        return 1;
    return base > 0 ? head / base : 1 + (head - base) / fabs(base);
}

// The interval runs from the most favourable pairing of rounds to the least.
static void judge_extremes(Judgement *judgement, const Metric *base, const Metric *head)
{
    Extremes before = metric_extremes(base);
    Extremes after = metric_extremes(head);
    judgement->ratio = ratio_of(judgement->head, judgement->base);
    judgement->low = ratio_of(after.least, before.most);
    judgement->high = ratio_of(after.most, before.least);
    judgement->verdict = decide(judgement, head);
}

static double *logarithms(const Metric *metric)
{
    double *values = g_new(double, metric->rounds->len);
    for (size_t i = 0; i < metric->rounds->len; i++)
        values[i] = log(rounds_of(metric)[i]);
    return values;
}

static double *log_ratios(const Metric *base, const Metric *head)
{
    g_assert(base->rounds->len == head->rounds->len);
    double *values = logarithms(head);
    for (size_t i = 0; i < head->rounds->len; i++)
        values[i] -= log(rounds_of(base)[i]);
    return values;
}

static void adopt_shift(Judgement *judgement, const Metric *head, Shift shift)
{
    judgement->ratio = exp(shift.estimate);
    judgement->low = exp(shift.low);
    judgement->high = exp(shift.high);
    judgement->verdict = decide(judgement, head);
}

static void judge_pairs(Judgement *judgement, const Metric *base, const Metric *head, double tail)
{
    g_autofree double *ratios = log_ratios(base, head);
    Shift shift = shift_paired_tamed(ratios, head->rounds->len, tail, LEAST_NOISE);
    if (head->sampling == SAMPLING_DUET)
        *(shift.estimate > 0 ? &shift.high : &shift.low) += shift.estimate * DUET_UNDERSTATEMENT;
    adopt_shift(judgement, head, shift);
}

static bool share_worlds(const Metric *base, const Metric *head)
{
    return base->sampling == SAMPLING_WORLDS && head->sampling == SAMPLING_WORLDS &&
           base->rounds->len == head->rounds->len && head->rounds->len > 1 &&
           metric_extremes(base).least > 0 && metric_extremes(head).least > 0;
}

static void judge_counts(Judgement *judgement, const Metric *base, const Metric *head,
                         bool side_by_side)
{
    if (side_by_side && share_worlds(base, head)) {
        g_autofree double *ratios = log_ratios(base, head);
        adopt_shift(judgement, head, shift_paired(ratios, head->rounds->len, WORLDS_TAIL, 0));
    } else {
        judge_extremes(judgement, base, head);
    }
    if (judgement->verdict == VERDICT_INCONCLUSIVE)
        judgement->reason = "the count varies from run to run by more than the threshold allows";
}

// Ranks are blind to how slow the slowest runs are, and users pay for those too.
static void heed_rare_runs(Judgement *judgement, const Metric *base, const Metric *head)
{
    if (metric_aspect(head) != ASPECT_TIME || judgement->verdict == VERDICT_REGRESSED)
        return;
    RareRuns rare = rare_runs_weigh(base, head, judgement->ratio, error_rate(head) * MEAN_SHARE);
    bool is_slower = rare.ratio > 1;
    if (rare.is_proven && (is_slower || judgement->verdict != VERDICT_IMPROVED))
        *judgement = (Judgement){
            rare.base,         rare.head,          rare.ratio,
            rare.low,          rare.high,          is_slower ? VERDICT_REGRESSED : VERDICT_IMPROVED,
            judgement->method, .is_of_means = true};
    else if (rare.is_likely && is_slower)
        judgement->suspect_mean_ratio = rare.ratio;
}

static void judge_unpaired(Judgement *judgement, const Metric *base, const Metric *head)
{
    if (base->sampling == SAMPLING_SUMMARY || head->sampling == SAMPLING_SUMMARY) {
        judge_extremes(judgement, base, head);
    } else {
        g_autofree double *before = logarithms(base);
        g_autofree double *after = logarithms(head);
        adopt_shift(judgement, head,
                    shift_unpaired(before, base->rounds->len, after, head->rounds->len,
                                   error_rate(head), LEAST_NOISE));
    }
    if (judgement->verdict == VERDICT_INCONCLUSIVE)
        judgement->reason = isnan(judgement->low)
                                ? "one value on a side shows nothing of its noise; repeat the runs"
                                : "the runs vary too much for so few of them; repeat them more";
}

double judge_noise(const Metric *base, const Metric *head)
{
    g_autofree double *ratios = log_ratios(base, head);
    return sample_spread(ratios, head->rounds->len);
}

// Outliers cost a rank interval more than the noise suggests, so the interval has a say too.
static double effective_noise(const Judgement *judgement, const Metric *base, const Metric *head)
{
    size_t count = head->rounds->len;
    if (count < 2)
        return NAN;
    double half_width = log(judgement->high / judgement->low) / 2;
    return fmax(judge_noise(base, head),
                half_width * sqrt((double)count) / student_critical(final_tail(head), count - 1));
}

// How far the truth must be from a limit, in log ratio, for `pairs` pairs to be likely to clear it.
static double needed_distance(const Metric *head, double noise, size_t pairs)
{
    return (student_critical(final_tail(head), pairs - 1) + NORMAL_95_PERCENT) * noise /
           sqrt((double)pairs);
}

double judge_detectable(const Metric *base, const Metric *head)
{
    Judgement judgement = judge_metric(base, head, true);
    if (!are_paired(base, head) || isnan(judgement.low))
        return NAN;
    double noise = effective_noise(&judgement, base, head);
    return expm1(needed_distance(head, noise, head->rounds->len));
}

// Up to 1, 2 or 5 times a power of ten seconds.
static int64_t round_budget(double milliseconds)
{
    double decade = pow(10, floor(log10(CLAMP(milliseconds, 1000, 1e9))));
    double leading = milliseconds / decade;
    return (int64_t)(decade * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10));
}

static int64_t settling_budget_ms(const Judgement *judgement, const Metric *base,
                                  const Metric *head)
{
    // A change beyond a limit has to be told from none. One within has to be told from the limit,
    // though an estimate that is close to it will probably not stay there.
    Limits limits = find_limits(head, judgement->base);
    double limit = log(limits.upper);
    double change = fabs(log(judgement->ratio));
    double distance = change >= limit ? change : fmax(limit - change, limit / 2);

    size_t count = head->rounds->len;
    double noise = effective_noise(judgement, base, head);
    size_t pairs = MAX(2 * count, FEWEST_USEFUL_PAIRS);
    while (pairs <= JUDGE_MOST_PAIRS && needed_distance(head, noise, pairs) > distance)
        pairs += pairs / 2;
    // So few pairs, the first of them perhaps cold, say too little of the noise to ask for more.
    if (count < FEWEST_USEFUL_PAIRS)
        pairs = MIN(pairs, LARGEST_BLIND_GROWTH * count);
    if (pairs > JUDGE_MOST_PAIRS)
        return 0;
    return round_budget((double)head->spent_ms * (double)(pairs + OPENING_PAIRS) / (double)count);
}

static void explain_doubt(Judgement *judgement, const Metric *base, const Metric *head)
{
    if (head->spent_ms > 0)
        judgement->settling_budget_ms = settling_budget_ms(judgement, base, head);
    if (head->rounds->len < FEWEST_USEFUL_PAIRS)
        judgement->reason = "there were too few pairs of runs";
    else if (judgement->settling_budget_ms || head->spent_ms <= 0)
        judgement->reason = "the noise is too large for the threshold";
    else
        judgement->reason = "the noise is too large at any budget; raise the threshold";
}

Judgement judge_metric(const Metric *base, const Metric *head, bool side_by_side)
{
    bool counted = !is_sampled(base) && !is_sampled(head);
    bool paired = side_by_side && are_paired(base, head);
    Judgement judgement = {
        .base = metric_value(base),
        .head = metric_value(head),
        .ratio = NAN,
        .low = NAN,
        .high = NAN,
        .verdict = VERDICT_INCOMPARABLE,
        .method = counted
                      ? sampling_name(MIN(MAX(base->sampling, head->sampling), SAMPLING_COUNTED))
                  : paired ? sampling_name(head->sampling)
                           : "unpaired",
        .reason = is_sampled(base) == is_sampled(head)
                      ? find_obstacle(base, head)
                      : "one side was counted and the other sampled",
    };
    if (judgement.reason)
        return judgement;

    if (counted) {
        judge_counts(&judgement, base, head, side_by_side);
    } else if (paired) {
        judge_pairs(&judgement, base, head, final_tail(head));
        heed_rare_runs(&judgement, base, head);
        if (judgement.verdict == VERDICT_INCONCLUSIVE)
            explain_doubt(&judgement, base, head);
    } else {
        judge_unpaired(&judgement, base, head);
    }
    return judgement;
}

static bool is_look(size_t pairs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(LOOKS); i++) {
        if (LOOKS[i] == pairs)
            return true;
    }
    return false;
}

bool judge_is_settled(const Metric *base, const Metric *head)
{
    if (!are_paired(base, head) || !is_look(head->rounds->len) || find_obstacle(base, head))
        return false;
    Judgement final = {.base = metric_value(base), .head = metric_value(head)};
    Judgement strict = final;
    size_t look_count = G_N_ELEMENTS(LOOKS);
    judge_pairs(&final, base, head, final_tail(head));
    judge_pairs(&strict, base, head, error_rate(head) * EARLY_SHARE / (double)look_count);
    heed_rare_runs(&final, base, head);
    if (final.is_of_means || final.suspect_mean_ratio)
        return final.is_of_means;
    if (final.verdict == VERDICT_INCONCLUSIVE || strict.verdict != final.verdict)
        return false;
    // A change that may yet turn out smaller than the threshold is worth more pairs.
    Limits limits = find_limits(head, final.base);
    return final.verdict == VERDICT_UNCHANGED || final.low >= limits.upper ||
           final.high <= limits.lower;
}

bool verdict_is_change(Verdict verdict)
{
    return verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED;
}

const char *verdict_name(Verdict verdict)
{
    return (const char *[]){"unchanged",    "improved", "regressed", "inconclusive",
                            "incomparable", "added",    "removed",   "failed"}[verdict];
}

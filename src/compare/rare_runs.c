#include "compare/rare_runs.h"

#include "stats/critical.h"
#include "stats/summary.h"

#include <math.h>

enum { FEWEST_PAIRS = 5 };
// A sum of terms with random signs, over the root of their squares, has a tail at most this many
// times the normal one (Bentkus and Dzindzalieva). With k giant terms, it is the root of k.
static const double SIGN_FLIP_BOUND = 3.18;
static const double ONE_RUN = 0.9, THREE_RUNS = 1.6;
// A mean that is this far beyond the median is worth a look even if a single run made it.
static const double GROSS_EXCESS = 0.25;

RareRuns rare_runs_weigh(const Metric *base, const Metric *head, double median_ratio, double tail)
{
    size_t count = head->rounds->len;
    if (count < FEWEST_PAIRS)
        return (RareRuns){0};
    const double *before = (const double *)base->rounds->data;
    const double *after = (const double *)head->rounds->data;
    RareRuns rare = {sample_mean(before, count), sample_mean(after, count)};
    rare.ratio = rare.head / rare.base;

    double direction = rare.ratio > 1 ? 1 : -1;
    double change = fabs(log(rare.ratio));
    double excess = change - direction * log(median_ratio);
    if (fmin(change, excess) < log1p(head->threshold))
        return rare;

    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (after[i] - before[i]) * (after[i] - before[i]);
    double difference = rare.head - rare.base;
    double evidence = fabs(difference) * (double)count / sqrt(squares);
    rare.is_proven = evidence >= normal_critical(tail / SIGN_FLIP_BOUND);
    rare.is_likely = evidence >= (fmin(change, excess) >= GROSS_EXCESS ? ONE_RUN : THREE_RUNS);

    double variance = fmax(0, squares / (double)count - difference * difference);
    double margin = normal_critical(tail) * sqrt(variance / (double)count) / rare.base;
    rare.low = fmax(rare.ratio - margin, 0);
    rare.high = rare.ratio + margin;
    return rare;
}

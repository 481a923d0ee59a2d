#include "measure/rounds.h"

#include <math.h>

enum {
    ROUNDS_TO_CONFIRM = 2,
    ROUNDS_IF_UNSTEADY = 3,
    ROUNDS_IF_MOVED = 5,
};

typedef struct {
    size_t rounds;     // the fewest that any metric has
    bool unsteady;     // some metric is not exact
    bool moved;        // some metric's rounds differ
    bool undecided;    // some verdict could go either way
    bool sides_differ; // in some metric
    bool markedly;     // and by its threshold
} Evidence;

static double spread_of(const Metric *metric)
{
    Extremes extremes = metric_extremes(metric);
    return extremes.most - extremes.least;
}

static void weigh_pair(Evidence *evidence, const Metric *base, const Metric *head)
{
    double change = fabs(metric_value(head) - metric_value(base));
    double limit = head->threshold * fmin(metric_value(base), metric_value(head));
    evidence->sides_differ |= change > 0;
    if (head->informative)
        return;
    evidence->markedly |= change > 0 && change >= limit;
    evidence->undecided |= fabs(change - limit) < spread_of(base) + spread_of(head);
}

// NULL for a side that does not have the benchmark, or on which it failed.
static Benchmark *sound_benchmark(Job *job, size_t side, const char *name)
{
    Benchmark *benchmark =
        name ? run_find(job->sides[side].run, name) : job_benchmark(job, side, NULL);
    return benchmark && benchmark->status == STATUS_OK ? benchmark : NULL;
}

static Evidence weigh(Job *job, Mode mode, const char *name)
{
    Evidence evidence = {.rounds = SIZE_MAX};
    const Benchmark *base = sound_benchmark(job, 0, name);
    for (size_t side = 0; side < job->side_count; side++) {
        const Benchmark *benchmark = sound_benchmark(job, side, name);
        for (size_t i = 0; benchmark && i < benchmark->metrics->len; i++) {
            const Metric *metric = benchmark->metrics->pdata[i];
            if (metric->mode != mode)
                continue;
            evidence.rounds = MIN(evidence.rounds, metric->rounds->len);
            evidence.unsteady |= metric->sampling != SAMPLING_EXACT;
            evidence.moved |= spread_of(metric) > 0;
            const Metric *other = side > 0 && base ? benchmark_metric(base, metric->name) : NULL;
            if (other)
                weigh_pair(&evidence, other, metric);
        }
    }
    return evidence;
}

// What moved one side's count may have moved the other's, where it happened not to show.
static void share_doubt(Job *job, const char *name)
{
    const Benchmark *base = sound_benchmark(job, 0, name);
    const Benchmark *head = sound_benchmark(job, job->side_count - 1, name);
    for (size_t i = 0; base && head && i < head->metrics->len; i++) {
        Metric *metric = head->metrics->pdata[i];
        Metric *other = benchmark_metric(base, metric->name);
        if (other && MAX(metric->sampling, other->sampling) == SAMPLING_COUNTED)
            metric->sampling = other->sampling = SAMPLING_COUNTED;
    }
}

bool rounds_wanted(Job *job, Mode mode, const char *name)
{
    share_doubt(job, name);
    Evidence evidence = weigh(job, mode, name);
    if (evidence.moved)
        return evidence.rounds < (evidence.undecided ? ROUNDS_AT_MOST : ROUNDS_IF_MOVED);
    if (evidence.unsteady)
        return evidence.rounds < (evidence.markedly ? ROUNDS_IF_MOVED : ROUNDS_IF_UNSTEADY);
    return evidence.sides_differ && evidence.rounds < ROUNDS_TO_CONFIRM;
}

bool rounds_differ_markedly(Job *job, Mode mode, const char *name)
{
    return weigh(job, mode, name).markedly;
}

Metric *rounds_add(Job *job, size_t side, const char *name, const char *metric, const char *unit,
                   Mode mode, double value, bool steady)
{
    Metric *result = benchmark_metric(job_benchmark(job, side, name), metric);
    if (!result)
        result = job_add_metric(job, side, name, metric, unit, mode, SAMPLING_EXACT);
    metric_add_round(result, value);
    if (!steady || spread_of(result) > 0)
        result->sampling = SAMPLING_COUNTED;
    return result;
}

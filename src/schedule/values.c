// The values that a benchmark observed itself, over its rounds: histograms to show, and percentiles
// to judge. A percentile is a metric named like "latency.p99". It decides a verdict only if a
// threshold has that name or the id's.
#include "base/text.h"
#include "compare/judge.h"
#include "model/percentile.h"
#include "schedule/schedule.h"

#include <math.h>

// By chance alone, the ranges of so many rounds a side lie apart once in 6,435 times.
enum { ROUNDS_FOR_A_RANGE = 8 };

typedef struct {
    const char *suffix;
    double fraction;
    bool is_usual; // the others are reported only where a threshold names them
} Percentile;

static const Percentile PERCENTILES[] = {
    {"min", 0},    {"p1", 0.01},        {"p50", 0.5, true}, {"p90", 0.9},
    {"p95", 0.95}, {"p99", 0.99, true}, {"p99.9", 0.999},   {"max", 1},
};

typedef struct {
    Schedule schedule;
    ScheduleOptions options;
    Run *sides[MOST_SIDES]; // each with one benchmark, in which its values gather
    bool is_present[MOST_SIDES];
    size_t rounds;
    int64_t left_ms;
} Values;

static bool is_skipped(const Spec *spec, const char *id)
{
    for (char **glob = spec->skip_values; *glob; glob++) {
        if (text_matches(*glob, id))
            return true;
    }
    return false;
}

static char *metric_name(const char *id, const Percentile *percentile)
{
    return g_strconcat(id, ".", percentile->suffix, NULL);
}

static const double *threshold_for(const Spec *spec, const char *id, const Percentile *percentile)
{
    g_autofree char *name = metric_name(id, percentile);
    return spec_find_threshold(spec, name)
               ?: percentile->is_usual ? spec_find_threshold(spec, id)
                                       : NULL;
}

static size_t count_gates(const Spec *spec, const GPtrArray *observed)
{
    size_t count = 0;
    for (size_t i = 0; i < observed->len; i++) {
        const char *id = ((const Observed *)observed->pdata[i])->id;
        for (size_t j = 0; j < G_N_ELEMENTS(PERCENTILES) && !is_skipped(spec, id); j++)
            count += threshold_for(spec, id, &PERCENTILES[j]) != NULL;
    }
    return count;
}

static int by_edges(const void *left, const void *right)
{
    const Bucket *a = left;
    const Bucket *b = right;
    return a->low != b->low ? (a->low > b->low) - (a->low < b->low)
                            : (a->high > b->high) - (a->high < b->high);
}

// A round's outermost buckets are cut to its minimum and maximum, so those that overlap are one.
static void merge_buckets(GArray *into, const GArray *from)
{
    g_array_append_vals(into, from->data, from->len);
    g_array_sort(into, by_edges);
    size_t kept = 0;
    for (size_t i = 0; i < into->len; i++) {
        Bucket bucket = g_array_index(into, Bucket, i);
        Bucket *last = kept ? &g_array_index(into, Bucket, kept - 1) : NULL;
        if (last && (bucket.low < last->high || bucket.low == last->low)) {
            last->high = fmax(last->high, bucket.high);
            last->count += bucket.count;
        } else {
            g_array_index(into, Bucket, kept++) = bucket;
        }
    }
    g_array_set_size(into, kept);
}

static void merge_histogram(Benchmark *benchmark, const Observed *value)
{
    Observed *total = NULL;
    for (size_t i = 0; i < benchmark->observed->len && !total; i++) {
        if (g_str_equal(((Observed *)benchmark->observed->pdata[i])->id, value->id))
            total = benchmark->observed->pdata[i];
    }
    total = total ?: benchmark_add_observed(benchmark, value->id, value->unit);
    total->minimum = total->count ? fmin(total->minimum, value->minimum) : value->minimum;
    total->maximum = total->count ? fmax(total->maximum, value->maximum) : value->maximum;
    total->count += value->count;
    merge_buckets(total->buckets, value->buckets);
}

static Benchmark *gathered(const Values *values, size_t side)
{
    return run_benchmark(values->sides[side], "");
}

static void add_percentiles(const Values *values, Benchmark *benchmark, const Observed *value,
                            double error_rate)
{
    const Spec *spec = values->options.spec;
    for (size_t i = 0; i < G_N_ELEMENTS(PERCENTILES); i++) {
        const double *threshold = threshold_for(spec, value->id, &PERCENTILES[i]);
        if (!threshold && !PERCENTILES[i].is_usual)
            continue;
        g_autofree char *label = metric_name(value->id, &PERCENTILES[i]);
        Metric *metric = benchmark_metric(benchmark, label);
        if (!metric) {
            Sampling sampling = values->options.side_count > 1 ? SAMPLING_IN_TURN : SAMPLING_ALONE;
            metric = benchmark_take_metric(benchmark,
                                           metric_new(label, value->unit, MODE_TIME, sampling));
            metric->threshold = threshold ? *threshold : spec_threshold(spec, label, MODE_TIME);
            metric->informative = !threshold;
            metric->error_rate = error_rate;
        }
        metric_add_round(metric, observed_percentile(value, PERCENTILES[i].fraction));
    }
}

static void add(Schedule *schedule, const Round *round, const Observation *const *seen)
{
    Values *values = (Values *)schedule;
    const ScheduleOptions *options = &values->options;
    // In a duet, a latency includes the other side's slices.
    if (round->turn.sampling == SAMPLING_DUET)
        return;
    values->rounds++;
    size_t gates = 1;
    for (size_t side = 0; side < options->side_count; side++) {
        values->is_present[side] = seen[side] && seen[side]->values;
        if (values->is_present[side])
            gates = MAX(gates, count_gates(options->spec, seen[side]->values));
    }
    size_t shares = MAX(options->family_size, 1) * MAX(options->side_count - 1, 1) * gates;
    for (size_t side = 0; side < options->side_count; side++) {
        if (!values->is_present[side])
            continue;
        values->left_ms -= MAX(seen[side]->duration_ms, 1);
        for (size_t i = 0; i < seen[side]->values->len; i++) {
            const Observed *value = seen[side]->values->pdata[i];
            if (is_skipped(options->spec, value->id))
                continue;
            merge_histogram(gathered(values, side), value);
            add_percentiles(values, gathered(values, side), value,
                            USUAL_ERROR_RATE / (double)shares);
        }
    }
}

// Zero gives no ratio, yet a queue that was always empty and now never is has changed. Such values
// are judged as counts are: by whether the ranges of their rounds overlap.
static bool review_percentile(Metric *base, Metric *head)
{
    size_t rounds = MIN(base->rounds->len, head->rounds->len);
    if (metric_extremes(base).least > 0 && metric_extremes(head).least > 0)
        return head->informative || rounds >= JUDGE_MOST_PAIRS || judge_is_settled(base, head);
    bool has_range = head->informative || rounds >= ROUNDS_FOR_A_RANGE;
    if (has_range)
        base->sampling = head->sampling = SAMPLING_COUNTED;
    return has_range;
}

// Fixes how each percentile is judged, given the rounds so far. Returns whether every gated one has
// its verdict.
static bool review(const Values *values)
{
    bool is_settled = true;
    for (size_t side = 1; values->is_present[0] && side < values->options.side_count; side++) {
        const GPtrArray *metrics = gathered(values, side)->metrics;
        for (size_t i = 0; values->is_present[side] && i < metrics->len; i++) {
            Metric *head = metrics->pdata[i];
            Metric *base = benchmark_metric(gathered(values, 0), head->name);
            is_settled &= !base || review_percentile(base, head);
        }
    }
    return is_settled;
}

static bool next(Schedule *schedule, Round *round)
{
    const Values *values = (Values *)schedule;
    *round = round_in_turn(values->options.side_count, values->rounds);
    return values->rounds == 0 || (values->left_ms > 0 && !review(values));
}

static void finish(Schedule *schedule, Benchmark *const *results)
{
    const Values *values = (Values *)schedule;
    review(values);
    for (size_t side = 0; side < values->options.side_count; side++) {
        Benchmark *from = gathered(values, side);
        while (results[side] && from->metrics->len > 0)
            benchmark_take_metric(results[side], g_ptr_array_steal_index(from->metrics, 0));
        while (results[side] && from->observed->len > 0)
            g_ptr_array_add(results[side]->observed, g_ptr_array_steal_index(from->observed, 0));
    }
}

static void values_free(Schedule *schedule)
{
    for (size_t side = 0; side < MOST_SIDES; side++)
        run_free(((Values *)schedule)->sides[side]);
    g_free(schedule);
}

Schedule *schedule_values(const ScheduleOptions *options)
{
    Values values = {
        {next, add, NULL, finish, values_free}, *options, .left_ms = options->spec->budget_ms};
    for (size_t side = 0; side < options->side_count; side++)
        values.sides[side] = run_new("tare");
    return g_memdup2(&values, sizeof values);
}

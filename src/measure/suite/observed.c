#include "measure/suite/observed.h"

#include "base/text.h"
#include "compare/judge.h"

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

double observed_percentile(const Observed *observed, double fraction)
{
    int64_t seen = 0;
    for (size_t i = 0; i < observed->buckets->len && fraction > 0 && fraction < 1; i++) {
        const Bucket *bucket = &g_array_index(observed->buckets, Bucket, i);
        seen += bucket->count;
        if ((double)seen >= fraction * (double)observed->count)
            return bucket->high <= 0 ? bucket->high : bucket->low;
    }
    return fraction > 0 ? observed->maximum : observed->minimum;
}

static bool is_skipped(const Spec *spec, const char *id)
{
    for (char **glob = spec->skip_values; *glob; glob++) {
        if (text_matches(*glob, id))
            return true;
    }
    return false;
}

static char *metric_name(const char *id, const Percentile *limit)
{
    return g_strconcat(id, ".", limit->suffix, NULL);
}

static const double *threshold_for(const Spec *spec, const char *id, const Percentile *limit)
{
    g_autofree char *name = metric_name(id, limit);
    return spec_find_threshold(spec, name)
               ?: limit->is_usual ? spec_find_threshold(spec, id)
                                  : NULL;
}

static size_t count_gates(const Job *job, const HarnessReport *report)
{
    size_t count = 0;
    for (size_t i = 0; i < report->values->len; i++) {
        const char *id = ((const Observed *)report->values->pdata[i])->id;
        for (size_t j = 0; j < G_N_ELEMENTS(PERCENTILES) && !is_skipped(job->spec, id); j++)
            count += threshold_for(job->spec, id, &PERCENTILES[j]) != NULL;
    }
    return count;
}

bool observed_has_gate(const Job *job, const HarnessReport *report)
{
    return count_gates(job, report) > 0;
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

static void add_limits(Job *job, size_t side, const char *name, const Observed *value,
                       double error_rate)
{
    for (const Percentile *limit = PERCENTILES; limit < PERCENTILES + G_N_ELEMENTS(PERCENTILES);
         limit++) {
        const double *threshold = threshold_for(job->spec, value->id, limit);
        if (!threshold && !limit->is_usual)
            continue;
        g_autofree char *label = metric_name(value->id, limit);
        Metric *metric = benchmark_metric(job_benchmark(job, side, name), label);
        if (!metric) {
            metric = job_add_metric(job, side, name, label, value->unit, MODE_TIME,
                                    job->side_count == 2 ? SAMPLING_IN_TURN : SAMPLING_ALONE);
            metric->threshold = threshold ? *threshold : metric->threshold;
            metric->informative = !threshold;
            metric->error_rate = error_rate;
        }
        metric_add_round(metric, observed_percentile(value, limit->fraction));
    }
}

void observed_add_round(Job *job, const char *name, const HarnessReport *const *reports,
                        size_t family_size)
{
    size_t gates = 1;
    for (size_t side = 0; side < job->side_count; side++)
        gates = MAX(gates, reports[side] ? count_gates(job, reports[side]) : 0);
    for (size_t side = 0; side < job->side_count; side++) {
        const HarnessReport *report = reports[side];
        for (size_t i = 0; report && i < report->values->len; i++) {
            const Observed *value = report->values->pdata[i];
            if (is_skipped(job->spec, value->id))
                continue;
            merge_histogram(job_benchmark(job, side, name), value);
            add_limits(job, side, name, value, USUAL_ERROR_RATE / (double)(family_size * gates));
        }
        if (report && report->dropped_values > 0)
            diagnostics_warn(job->diagnostics, "values-dropped", name,
                             "use finite numbers, and at most 256 ids of up to 127 bytes",
                             "some observed values could not be kept");
    }
}

static bool reaches_zero(const Metric *metric)
{
    for (size_t i = 0; i < metric->rounds->len; i++) {
        if (g_array_index(metric->rounds, double, i) <= 0)
            return true;
    }
    return false;
}

// Zero gives no ratio, yet a queue that was always empty and now never is has changed. Such values
// are judged as counts are: by whether the ranges of their rounds overlap.
static bool review_limit(Metric *base, Metric *head)
{
    size_t rounds = MIN(base->rounds->len, head->rounds->len);
    if (!reaches_zero(base) && !reaches_zero(head))
        return head->informative || rounds >= JUDGE_MOST_PAIRS || judge_is_settled(base, head);
    bool has_range = head->informative || rounds >= ROUNDS_FOR_A_RANGE;
    if (has_range)
        base->sampling = head->sampling = SAMPLING_COUNTED;
    return has_range;
}

bool observed_review(Job *job, const char *name)
{
    const Benchmark *base = job_benchmark(job, 0, name);
    const Benchmark *head = job_benchmark(job, job->side_count - 1, name);
    bool is_settled = true;
    for (size_t i = 0; base != head && i < head->observed->len; i++) {
        const char *id = ((const Observed *)head->observed->pdata[i])->id;
        for (size_t j = 0; j < G_N_ELEMENTS(PERCENTILES); j++) {
            g_autofree char *label = metric_name(id, &PERCENTILES[j]);
            Metric *before = benchmark_metric(base, label);
            Metric *after = benchmark_metric(head, label);
            if (before && after)
                is_settled &= review_limit(before, after);
        }
    }
    return is_settled;
}

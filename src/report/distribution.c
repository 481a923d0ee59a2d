#include "report/distribution.h"

#include "base/text.h"
#include "base/units.h"
#include "stats/summary.h"

#include <math.h>

enum { MOST_BINS = 8, BAR_COLUMNS = 30, EIGHTHS = 8 };
static const int PERCENTILES[] = {5, 25, 50, 75, 95, 99};
enum { PERCENTILE_COUNT = G_N_ELEMENTS(PERCENTILES) };
// Values that span more than this factor get bins of equal ratio, not of equal width.
static const double WIDEST_LINEAR_SPAN = 20;
// Values this many interquartile ranges above the third quartile share the last bin.
static const double OUTLIER_FENCE = 3;

typedef struct {
    int64_t count;
    double minimum, maximum;
    double percentiles[PERCENTILE_COUNT];
    Bucket bins[MOST_BINS];
    size_t bin_count;
} Distribution;

// Needs the count, the extremes and the percentiles.
static void lay_out_bins(Distribution *distribution)
{
    double low = distribution->minimum;
    double high = distribution->maximum;
    size_t count = low < high ? MIN(MOST_BINS, 1 + g_bit_storage(distribution->count - 1)) : 1;
    bool geometric = low > 0 && high > low * WIDEST_LINEAR_SPAN;
    double first_quartile = distribution->percentiles[1];
    double third_quartile = distribution->percentiles[3];
    double fence = third_quartile + OUTLIER_FENCE * (third_quartile - first_quartile);
    bool has_outliers = count > 2 && third_quartile > first_quartile &&
                        fence < low + (high - low) * (double)(count - 1) / (double)count &&
                        !(geometric && fence > low * WIDEST_LINEAR_SPAN);

    distribution->bin_count = count;
    for (size_t i = 0; i < count; i++) {
        double fraction = (double)(i + 1) / (double)(count - has_outliers);
        Bucket *bin = &distribution->bins[i];
        bin->low = i ? distribution->bins[i - 1].high : low;
        bin->high = i + 1 == count ? high
                    : has_outliers ? low + (fence - low) * fraction
                    : geometric    ? low * pow(high / low, fraction)
                                   : low + (high - low) * fraction;
    }
}

static void count_in(Distribution *distribution, double value, int64_t count)
{
    size_t i = 0;
    while (i + 1 < distribution->bin_count && value >= distribution->bins[i].high)
        i++;
    distribution->bins[i].count += count;
}

static Distribution of_metric(const Metric *metric)
{
    size_t count = metric->rounds->len;
    if (count == 0)
        return (Distribution){0};
    g_autofree double *sorted = sorted_copy((const double *)metric->rounds->data, count);
    Distribution distribution = {(int64_t)count, sorted[0], sorted[count - 1]};
    for (size_t i = 0; i < PERCENTILE_COUNT; i++)
        distribution.percentiles[i] = sorted_quantile(sorted, count, PERCENTILES[i] / 100.0);
    lay_out_bins(&distribution);
    for (size_t i = 0; i < count; i++)
        count_in(&distribution, sorted[i], 1);
    return distribution;
}

// A point `fraction` of the way through a bucket, whose edges may lie beyond the values.
static double within_bucket(const Observed *observed, const Bucket *bucket, double fraction)
{
    double low = fmax(bucket->low, observed->minimum);
    double high = fmin(bucket->high, observed->maximum);
    return low + (high - low) * fraction;
}

double distribution_estimate(const Observed *observed, double fraction)
{
    double rank = fraction * (double)observed->count;
    for (size_t i = 0; i < observed->buckets->len; i++) {
        const Bucket *bucket = &g_array_index(observed->buckets, Bucket, i);
        if (bucket->count > 0 && rank <= (double)bucket->count)
            return within_bucket(observed, bucket, rank / (double)bucket->count);
        rank -= (double)bucket->count;
    }
    return observed->maximum;
}

static Distribution of_observed(const Observed *observed)
{
    if (observed->count <= 0)
        return (Distribution){0};
    Distribution distribution = {observed->count, observed->minimum, observed->maximum};
    for (size_t i = 0; i < PERCENTILE_COUNT; i++)
        distribution.percentiles[i] = distribution_estimate(observed, PERCENTILES[i] / 100.0);
    lay_out_bins(&distribution);
    for (size_t i = 0; i < observed->buckets->len; i++) {
        const Bucket *bucket = &g_array_index(observed->buckets, Bucket, i);
        count_in(&distribution, within_bucket(observed, bucket, 0.5), bucket->count);
    }
    return distribution;
}

static char *printable_quantity(double value, const char *unit)
{
    g_autofree char *quantity = format_quantity(value, unit ?: "");
    return text_printable(quantity);
}

static void append_figure(GString *out, const char *label, double value, const char *unit)
{
    g_autofree char *quantity = printable_quantity(value, unit);
    g_string_append_printf(out, "%s %s", label, quantity);
}

static void append_percentiles(GString *out, const Distribution *distribution, const char *unit)
{
    append_figure(out, "min", distribution->minimum, unit);
    for (size_t i = 0; i < PERCENTILE_COUNT; i++) {
        // The line has no room for the lowest, and the highest says nothing of a few values.
        if (PERCENTILES[i] == 5 || (PERCENTILES[i] == 99 && distribution->count < 100))
            continue;
        g_autofree char *label = g_strdup_printf("  p%d", PERCENTILES[i]);
        append_figure(out, label, distribution->percentiles[i], unit);
    }
    append_figure(out, "  max", distribution->maximum, unit);
    g_string_append_c(out, '\n');
}

static void append_bar(GString *out, double fraction)
{
    static const char *const parts[EIGHTHS] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int eighths = (int)ceil(CLAMP(fraction, 0, 1) * BAR_COLUMNS * EIGHTHS);
    for (int i = 0; i < eighths / EIGHTHS; i++)
        g_string_append(out, "█");
    g_string_append(out, parts[eighths % EIGHTHS]);
}

static void append_right_aligned(GString *out, const char *text, size_t width)
{
    g_string_append_printf(out, "%*s%s", (int)(width - text_width(text)), "", text);
}

static void append_histogram(GString *out, const char *indent, const Distribution *distribution,
                             const char *unit)
{
    g_autoptr(GPtrArray) edges = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(edges, printable_quantity(distribution->minimum, unit));
    size_t edge_width = text_width(edges->pdata[0]);
    int64_t tallest = 1;
    for (size_t i = 0; i < distribution->bin_count; i++) {
        g_ptr_array_add(edges, printable_quantity(distribution->bins[i].high, unit));
        edge_width = MAX(edge_width, text_width(edges->pdata[i + 1]));
        tallest = MAX(tallest, distribution->bins[i].count);
    }
    g_autofree char *widest_count = format_count(tallest);
    for (size_t i = 0; i < distribution->bin_count; i++) {
        int64_t count = distribution->bins[i].count;
        g_autofree char *count_text = format_count(count);
        g_string_append(out, indent);
        append_right_aligned(out, edges->pdata[i], edge_width);
        g_string_append(out, " to ");
        append_right_aligned(out, edges->pdata[i + 1], edge_width);
        g_string_append_printf(out, "  %*s%s", (int)strlen(widest_count), count_text,
                               count ? " " : "");
        append_bar(out, (double)count / (double)tallest);
        g_string_append_c(out, '\n');
    }
}

static void append_text(GString *out, const char *indent, Distribution distribution,
                        const char *unit)
{
    if (!(distribution.minimum < distribution.maximum))
        return;
    g_string_append(out, indent);
    append_percentiles(out, &distribution, unit);
    append_histogram(out, indent, &distribution, unit);
}

void distribution_append_metric(GString *out, const char *indent, const Metric *metric)
{
    append_text(out, indent, of_metric(metric), metric->unit);
}

void distribution_append_observed(GString *out, const char *indent, const Observed *observed)
{
    append_text(out, indent, of_observed(observed), observed->unit);
}

static json_t *as_json(Distribution distribution)
{
    if (distribution.count == 0)
        return json_null();
    json_t *object = json_pack("{s:I, s:o}", "count", (json_int_t)distribution.count, "min",
                               json_amount(distribution.minimum));
    for (size_t i = 0; i < PERCENTILE_COUNT; i++) {
        g_autofree char *key = g_strdup_printf("p%d", PERCENTILES[i]);
        json_object_set_new(object, key, json_amount(distribution.percentiles[i]));
    }
    json_object_set_new(object, "max", json_amount(distribution.maximum));
    json_t *histogram = json_array();
    for (size_t i = 0; i < distribution.bin_count; i++) {
        const Bucket *bin = &distribution.bins[i];
        json_array_append_new(histogram,
                              json_pack("{s:o, s:o, s:I}", "low", json_amount(bin->low), "high",
                                        json_amount(bin->high), "count", (json_int_t)bin->count));
    }
    json_object_set_new(object, "histogram", histogram);
    return object;
}

json_t *distribution_json_metric(const Metric *metric)
{
    return as_json(of_metric(metric));
}

json_t *distribution_json_observed(const Observed *observed)
{
    return as_json(of_observed(observed));
}

#include "report/calibration.h"

#include "base/text.h"
#include "base/units.h"
#include "compare/judge.h"
#include "report/table.h"

#include <math.h>

// Two builds can differ by this much through the placement of their code alone.
static const double LEAST_SUGGESTED = 0.01;

static const Metric *deciding_clock(const Benchmark *benchmark)
{
    const Metric *cpu = benchmark_metric(benchmark, METRIC_CPU_TIME);
    return cpu && !cpu->informative && !cpu->secondary
               ? cpu
               : benchmark_metric(benchmark, METRIC_WALL_TIME);
}

// Up to a half percent, or a whole one from 5%.
static double round_threshold(double fraction)
{
    double steps = fraction > 0.05 ? 100 : 200;
    return ceil(fmax(fraction, LEAST_SUGGESTED) * steps) / steps;
}

static NoiseFloor find_floor(const Benchmark *base, const Benchmark *head)
{
    NoiseFloor floor = {base && base->status != STATUS_OK ? base : head, NULL, NAN, NAN, NAN};
    if (!base || floor.benchmark->status != STATUS_OK)
        return floor;
    floor.clock = deciding_clock(head);
    const Metric *base_clock = floor.clock ? benchmark_metric(base, floor.clock->name) : NULL;
    double detectable = base_clock ? judge_detectable(base_clock, floor.clock) : NAN;
    if (isnan(detectable))
        return floor;
    // Two copies can also differ steadily, and a threshold has to allow for that.
    Judgement judgement = judge_metric(base_clock, floor.clock, true);
    floor.noise = judge_noise(base_clock, floor.clock);
    floor.detectable = fmax(detectable, fmax(judgement.high, 1 / judgement.low) - 1);
    floor.suggested = round_threshold(floor.detectable);
    return floor;
}

GArray *calibration_new(const Run *base, const Run *head)
{
    GArray *calibration = g_array_new(false, false, sizeof(NoiseFloor));
    for (size_t i = 0; i < head->benchmarks->len; i++) {
        const Benchmark *benchmark = head->benchmarks->pdata[i];
        NoiseFloor floor = find_floor(run_find(base, benchmark->name), benchmark);
        g_array_append_val(calibration, floor);
    }
    return calibration;
}

static char *format_percentage(double fraction, int decimals)
{
    return isnan(fraction) ? g_strdup("-") : g_strdup_printf("%.*f%%", decimals, fraction * 100);
}

static void add_row(Table *table, const NoiseFloor *floor)
{
    const Metric *clock = floor->clock;
    table_add(table, TONE_PLAIN, floor->benchmark->name);
    table_add_take(table, TONE_PLAIN,
                   clock ? format_quantity(metric_value(clock), clock->unit) : g_strdup("-"));
    if (clock)
        table_add_take(table, TONE_FAINT,
                       g_strdup_printf("%s, %s", clock->name, sampling_name(clock->sampling)));
    else
        table_add(table, TONE_BAD, status_name(floor->benchmark->status));
    table_add_take(table, TONE_PLAIN, format_count(clock ? clock->rounds->len : 0));
    table_add_take(table, TONE_PLAIN, format_percentage(floor->noise, 2));
    table_add_take(table, TONE_PLAIN, format_percentage(floor->detectable, 2));
    table_add_take(table, TONE_STRONG, format_percentage(floor->suggested, 1));
}

static void append_remark(const NoiseFloor *floor, const Style *style, GString *out)
{
    if (!isnan(floor->suggested))
        return;
    g_string_append_c(out, '\n');
    style_append(style, TONE_STRONG, floor->benchmark->name, out);
    g_string_append(out, ":\n\n");
    text_append_lines(out, "    ",
                      floor->benchmark->failure ?: "too few pairs to tell; raise --budget");
}

GString *calibration_text(const GArray *calibration, const Style *style)
{
    g_autoptr(Table) table = table_new((const char *[]){
        "benchmark", ">time", "method", ">pairs", ">noise", ">detectable", ">suggested", NULL});
    for (size_t i = 0; i < calibration->len; i++)
        add_row(table, &g_array_index(calibration, NoiseFloor, i));
    GString *out = g_string_new(NULL);
    table_append(table, style, "", out);
    g_string_append(out, "\nNoise is how much one pair's ratio varies. Detectable is the smallest "
                         "change\nthat the budget shows reliably, and suggested a threshold to "
                         "match.\n");
    for (size_t i = 0; i < calibration->len; i++)
        append_remark(&g_array_index(calibration, NoiseFloor, i), style, out);
    return out;
}

static json_t *floor_json(const NoiseFloor *floor)
{
    const Metric *clock = floor->clock;
    return json_pack("{s:o, s:s, s:o*, s:o, s:s?, s:I, s:o, s:o, s:o}", "name",
                     json_text(floor->benchmark->name), "status",
                     status_name(floor->benchmark->status), "error",
                     floor->benchmark->failure ? json_text(floor->benchmark->failure) : NULL,
                     "metric", json_text(clock ? clock->name : NULL), "method",
                     clock ? sampling_name(clock->sampling) : NULL, "pairs",
                     (json_int_t)(clock ? clock->rounds->len : 0), "noise",
                     json_amount(floor->noise), "detectable", json_amount(floor->detectable),
                     "suggested_threshold", json_amount(floor->suggested));
}

json_t *calibration_json(const GArray *calibration, const Diagnostics *diagnostics)
{
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < calibration->len; i++)
        json_array_append_new(benchmarks, floor_json(&g_array_index(calibration, NoiseFloor, i)));
    json_t *document = json_document(diagnostics);
    json_object_set_new(document, "benchmarks", benchmarks);
    return document;
}

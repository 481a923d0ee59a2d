#include "report/comparison_parts.h"

#include "base/units.h"
#include "compare/findings.h"

Table *metrics_table_new(void)
{
    return table_new((const char *[]){"benchmark", "metric", ">base", ">head", ">change",
                                      "interval", "verdict", NULL});
}

static void add_judged(Table *table, const char *name, const MetricChange *metric)
{
    const Judgement *judgement = &metric->judgement;
    bool decides = !metric->head->informative;
    Tone plain = decides ? TONE_PLAIN : TONE_FAINT;
    Tone tone = decides ? verdict_tone(judgement->verdict) : TONE_FAINT;
    bool has_ratio = judgement->verdict != VERDICT_INCOMPARABLE;
    table_add(table, TONE_PLAIN, name);
    table_add_take(table, plain, metric_title(metric->head));
    table_add_take(table, plain, format_quantity(judgement->base, metric->base->unit));
    table_add_take(table, plain, format_quantity(judgement->head, metric->head->unit));
    table_add_take(table, tone, has_ratio ? format_change(judgement->ratio) : NULL);
    table_add_take(table, TONE_FAINT, phrase_interval(judgement));
    table_add(table, tone, decides ? verdict_name(judgement->verdict) : "");
}

// One row, with whatever one side has to show.
static void add_unjudged(Table *table, const BenchmarkChange *change)
{
    bool on_head = change->head && change->head->status == STATUS_OK;
    const Benchmark *side = on_head ? change->head : change->base;
    const Metric *metric =
        side && side->status == STATUS_OK && side->metrics->len ? side->metrics->pdata[0] : NULL;
    g_autofree char *value = metric ? format_quantity(metric_value(metric), metric->unit) : NULL;
    table_add(table, TONE_PLAIN, change->name);
    table_add_take(table, TONE_PLAIN, metric ? metric_title(metric) : NULL);
    table_add(table, TONE_PLAIN, on_head ? NULL : value);
    table_add(table, TONE_PLAIN, on_head ? value : NULL);
    table_add(table, TONE_PLAIN, NULL);
    table_add(table, TONE_PLAIN, NULL);
    table_add(table, verdict_tone(change->verdict), verdict_name(change->verdict));
}

void metrics_table_add(Table *table, const BenchmarkChange *change)
{
    if (change->metrics->len == 0) {
        add_unjudged(table, change);
        return;
    }
    // Beside other modes, the clocks and rates that decide nothing would only be clutter.
    static const char *const USUAL[] = {"wall_time", "cpu_time", "peak_rss", NULL};
    bool only_timed = true;
    for (size_t i = 0; i < change->metrics->len; i++)
        only_timed &= g_array_index(change->metrics, MetricChange, i).head->mode == MODE_TIME;
    const char *name = change->name;
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = &g_array_index(change->metrics, MetricChange, i);
        bool is_clock =
            g_strv_contains(USUAL, metric->head->name) || metric->head->higher_is_better;
        if (!metric->head->informative || !is_clock || only_timed)
            add_judged(table, g_steal_pointer(&name), metric);
    }
}

// Rows that add up to only a part of an exact change must not pass for all of it.
static void add_rest(Table *table, const BenchmarkChange *change, int64_t rest, bool with_paths)
{
    enum { NOTABLE_SHARE = 10 };
    if (change->column->samples || llabs(rest) <= llabs(change->whole_delta) / NOTABLE_SHARE)
        return;
    table_add_take(table, TONE_FAINT, phrase_delta(rest, change->column));
    table_add(table, TONE_FAINT, NULL);
    table_add(table, TONE_FAINT, "(all others)");
    table_add(table, TONE_FAINT, NULL);
    if (with_paths)
        table_add(table, TONE_FAINT, NULL);
}

Table *functions_table(const Comparison *comparison, const BenchmarkChange *change, bool with_paths)
{
    size_t count = phrase_function_count(comparison, change);
    if (count == 0)
        return NULL;
    g_autofree char *heading = g_strconcat(">", change->column->name, NULL);
    Table *table = table_new((const char *[]){heading, ">of its own", "function", "where",
                                              with_paths ? "called from" : NULL, NULL});
    // When libraries fill the first rows, the reader still needs the function that is theirs.
    const FunctionChange *own = change_own_culprit(change);
    int64_t rest = change->whole_delta;
    for (size_t i = 0; i < change->functions->len; i++) {
        const FunctionChange *function = change->functions->pdata[i];
        if (i >= count && function != own)
            continue;
        rest = cost_subtract(rest, function->delta);
        Tone tone = function->within_noise ? TONE_FAINT
                    : function->delta > 0  ? TONE_BAD
                                           : TONE_GOOD;
        table_add_take(table, tone, phrase_delta(function->delta, change->column));
        table_add_take(table, TONE_PLAIN,
                       !function->base   ? g_strdup("new")
                       : !function->head ? g_strdup("gone")
                                         : format_change((double)function->head / function->base));
        table_add_take(table, i == 0 ? TONE_STRONG : TONE_PLAIN,
                       phrase_function_name(function->name));
        table_add_take(table, TONE_PLAIN, phrase_place(function));
        if (with_paths)
            table_add_take(table, TONE_FAINT, phrase_path(function));
    }
    if (count < change->functions->len)
        add_rest(table, change, rest, with_paths);
    return table;
}

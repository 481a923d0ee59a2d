#include "report/view_rows.h"

#include "base/units.h"
#include "report/phrases.h"

#include <math.h>

static void metric_row_clear(void *pointer)
{
    MetricRow *row = pointer;
    g_free(row->metric);
    g_free(row->base);
    g_free(row->head);
    g_free(row->change);
    g_free(row->interval);
}

bool metric_row_is_of_pairs(const MetricChange *metric)
{
    return sampling_has_readings(metric->head->sampling) &&
           !g_str_equal(metric->judgement.method, "unpaired");
}

// Two medians can contradict the pairs' ratio, and a row must not contradict itself.
static double head_to_show(const MetricChange *metric)
{
    const Judgement *judgement = &metric->judgement;
    bool contradicts = (judgement->head - judgement->base) * (judgement->ratio - 1) < 0;
    return judgement->verdict != VERDICT_INCOMPARABLE &&
                   (metric_row_is_of_pairs(metric) || contradicts)
               ? judgement->base * judgement->ratio
               : judgement->head;
}

static MetricRow judged_row(const BenchmarkChange *change, const MetricChange *metric)
{
    const Judgement *judgement = &metric->judgement;
    bool decides = metric->role == ROLE_DECIDES;
    return (MetricRow){
        metric,
        phrase_metric(change->head, metric->head),
        format_quantity(judgement->base, metric->base->unit),
        format_quantity(head_to_show(metric), metric->head->unit),
        judgement->verdict != VERDICT_INCOMPARABLE ? format_change(judgement->ratio) : NULL,
        phrase_interval(judgement),
        decides                          ? verdict_name(judgement->verdict)
        : metric->role == ROLE_OVERRULED ? "overruled"
                                         : NULL,
        decides ? verdict_tone(judgement->verdict) : TONE_FAINT,
    };
}

// With whatever one side has to show.
static MetricRow unjudged_row(const BenchmarkChange *change)
{
    bool on_head = change->head && change->head->status == STATUS_OK;
    const Benchmark *side = on_head ? change->head : change->base;
    MetricRow row = {.verdict = verdict_name(change->verdict),
                     .tone = verdict_tone(change->verdict)};
    if (side && side->status == STATUS_OK && side->metrics->len) {
        const Metric *metric = side->metrics->pdata[0];
        row.metric = phrase_metric(side, metric);
        *(on_head ? &row.head : &row.base) = format_quantity(metric_value(metric), metric->unit);
    }
    return row;
}

GArray *metric_rows_new(const BenchmarkChange *change, bool is_long)
{
    GArray *rows = g_array_new(false, false, sizeof(MetricRow));
    g_array_set_clear_func(rows, metric_row_clear);
    if (change->metrics->len == 0) {
        MetricRow row = unjudged_row(change);
        return g_array_append_val(rows, row);
    }
    const MetricChange *model = change_metric(change, METRIC_CYCLES);
    bool only_timed = true, is_model_asked = model && !model->head->informative;
    for (size_t i = 0; i < change->metrics->len; i++)
        only_timed &= change_metric_at(change, i)->head->mode == MODE_TIME;
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        MetricRow row = judged_row(change, metric);
        // A benchmark's own values and a service's figures were asked for, so they stay.
        bool comes_with_timing =
            metric->head->mode == MODE_TIME && !metric_is_of_service(metric->head) &&
            (metric_kind(metric->head->name) || metric->head->higher_is_better);
        bool comes_with_model = metric->head->mode == MODE_CYCLES && (!is_model_asked || is_long) &&
                                metric_aspect(metric->head) != ASPECT_WORK;
        row.is_minor =
            metric->role == ROLE_SHOWN && ((comes_with_timing && !only_timed) || comes_with_model);
        g_array_append_val(rows, row);
    }
    return rows;
}

Table *metrics_table_new(void)
{
    return table_new((const char *[]){"benchmark", "metric", ">base", ">head", ">change",
                                      "interval", "verdict", NULL});
}

void metrics_table_add(Table *table, const Section *section)
{
    const char *name = section->change->name;
    for (size_t i = 0; i < section->rows->len; i++) {
        const MetricRow *row = &g_array_index(section->rows, MetricRow, i);
        if (row->is_minor)
            continue;
        Tone plain = row->tone == TONE_FAINT ? TONE_FAINT : TONE_PLAIN;
        table_add(table, TONE_PLAIN, g_steal_pointer(&name));
        table_add(table, plain, row->metric);
        table_add(table, plain, row->base);
        table_add(table, plain, row->head);
        table_add(table, row->tone, row->change);
        table_add(table, TONE_FAINT, row->interval);
        table_add(table, row->tone, row->verdict);
    }
}

char *ranking_title(const Ranking *ranking, bool names_side)
{
    const Placing *first = &g_array_index(ranking->placings, Placing, 0);
    g_autofree char *metric = metric_title(first->metric);
    g_autofree char *side = phrase_run(first->run);
    bool is_command = ranking->of_sides && phrase_is_command(first->run, first->benchmark);
    return g_strdup_printf("Ranking%s%s%s%s, by %s", ranking->name && !is_command ? " of " : "",
                           ranking->name && !is_command ? ranking->name : "",
                           names_side ? " in " : "", names_side ? side : "", metric);
}

Table *ranking_table(const Ranking *ranking)
{
    Table *table = table_new((const char *[]){">rank", ranking->of_sides ? "side" : "benchmark",
                                              ">value", ">behind", "interval", NULL});
    for (size_t i = 0; i < ranking->placings->len; i++) {
        const Placing *placing = &g_array_index(ranking->placings, Placing, i);
        const Judgement *judgement = &placing->judgement;
        bool is_tied = (i > 0 && placing[-1].rank == placing->rank) ||
                       (i + 1 < ranking->placings->len && placing[1].rank == placing->rank);
        table_add_take(table, TONE_PLAIN,
                       g_strdup_printf("%s%zu", is_tied ? "=" : "", placing->rank));
        table_add_take(table, placing->rank == 1 ? TONE_STRONG : TONE_PLAIN,
                       ranking->of_sides ? phrase_run(placing->run)
                                         : g_strdup(placing->benchmark->name));
        double value = judgement->base ? judgement->base * judgement->ratio : judgement->head;
        table_add_take(table, TONE_PLAIN, format_quantity(value, placing->metric->unit));
        table_add_take(table, TONE_PLAIN, i ? format_change(judgement->ratio) : NULL);
        table_add_take(table, TONE_FAINT, i ? phrase_interval(judgement) : NULL);
    }
    return table;
}

void rankings_append(const View *view, const Style *style, GString *out)
{
    bool is_markdown = style_is_markdown(style);
    for (size_t i = 0; i < view->rankings->len; i++) {
        const RankingView *ranking = view->rankings->pdata[i];
        g_string_append(out, is_markdown ? "\n#### " : "\n");
        style_append(style, is_markdown ? TONE_PLAIN : TONE_STRONG, ranking->title, out);
        table_append(ranking->table, style, "  ",
                     g_string_append(out, is_markdown ? "\n\n" : "\n"));
    }
}

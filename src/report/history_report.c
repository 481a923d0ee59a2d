#include "report/history_report.h"

#include "base/text.h"
#include "base/units.h"
#include "compare/findings.h"
#include "report/notes.h"

enum { LONGEST_SUBJECT = 60 };

static char *format_date(int64_t time)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_local(MIN(time, 1LL << 37));
    return date ? g_date_time_format(date, "%Y-%m-%d %H:%M") : NULL;
}

static char *format_commit(const char *commit, bool dirty)
{
    return commit ? g_strdup_printf("%.7s%s", commit, dirty ? "+" : "") : NULL;
}

static void append_omission(const Style *style, size_t omitted, GString *out)
{
    g_autofree char *line = g_strdup_printf("%zu earlier left out; --all shows them.", omitted);
    if (omitted)
        notes_append_line(style, TONE_FAINT, "", line, g_string_append_c(out, '\n'));
}

GString *runs_text(const GArray *summaries, const Style *style, size_t limit)
{
    g_autoptr(Table) table =
        table_new((const char *[]){">run", "when", "commit", ">benchmarks", "", "of", NULL});
    size_t first = summaries->len - MIN(limit, summaries->len);
    for (size_t i = summaries->len; i-- > first;) {
        const RunSummary *run = &g_array_index(summaries, RunSummary, i);
        table_add_take(table, TONE_STRONG, g_strdup_printf("%" G_GINT64_FORMAT, run->id));
        table_add_take(table, TONE_PLAIN, format_date(run->time));
        table_add_take(table, TONE_PLAIN, format_commit(run->commit, run->dirty));
        table_add_take(table, TONE_PLAIN, format_count(run->benchmark_count));
        table_add_take(table, TONE_BAD,
                       run->failed_count ? g_strdup_printf("%d failed", (int)run->failed_count)
                                         : NULL);
        const char *label = run->label && g_strcmp0(run->label, run->commit) == 0 ? "" : run->label;
        table_add_take(table, TONE_PLAIN, text_shorten(label ?: run->source, LONGEST_SUBJECT));
    }
    GString *out = g_string_new(summaries->len ? "" : "No runs are stored yet.\n");
    if (summaries->len)
        table_append(table, style, "", out);
    append_omission(style, first, out);
    return out;
}

json_t *runs_json(const GArray *summaries)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summaries->len; i++) {
        const RunSummary *run = &g_array_index(summaries, RunSummary, i);
        json_array_append_new(
            list, json_pack("{s:I, s:I, s:o, s:b, s:o, s:o, s:I, s:I}", "run", (json_int_t)run->id,
                            "time", (json_int_t)run->time, "commit", json_text(run->commit),
                            "dirty", run->dirty, "label", json_text(run->label), "source",
                            json_text(run->source), "benchmarks", (json_int_t)run->benchmark_count,
                            "failed", (json_int_t)run->failed_count));
    }
    return list;
}

static const char *subject_of(GHashTable *subjects, const Run *run)
{
    return (run->commit ? g_hash_table_lookup(subjects, run->commit) : NULL) ?: run->label;
}

static Tone tone_of(const Series *series, double ratio)
{
    return (ratio > 1) != series->metric->higher_is_better ? TONE_BAD : TONE_GOOD;
}

static void add_point(Table *table, const Series *series, size_t index, GHashTable *subjects)
{
    const Point *point = &g_array_index(series->points, Point, index);
    double before = index ? point[-1].value : 0;
    Tone tone = point->step ? tone_of(series, point->step) : TONE_FAINT;
    table_add_take(table, TONE_PLAIN, format_commit(point->run->commit, point->run->dirty));
    table_add_take(table, TONE_PLAIN, g_strdup_printf("%" G_GINT64_FORMAT, point->run->id));
    table_add_take(table, TONE_PLAIN, format_quantity(point->value, series->metric->unit));
    table_add_take(table, tone, before ? format_change(point->value / before) : NULL);
    table_add(table, tone, point->step ? "step" : NULL);
    table_add_take(table, TONE_PLAIN,
                   text_shorten(subject_of(subjects, point->run) ?: "", LONGEST_SUBJECT));
}

static void add_failure(Table *table, const Failure *failure, GHashTable *subjects)
{
    const Run *run = failure->run;
    table_add_take(table, TONE_PLAIN, format_commit(run->commit, run->dirty));
    table_add_take(table, TONE_PLAIN, g_strdup_printf("%" G_GINT64_FORMAT, run->id));
    table_add(table, TONE_BAD, "failed");
    table_add(table, TONE_PLAIN, NULL);
    table_add(table, TONE_PLAIN, NULL);
    table_add_take(table, TONE_PLAIN,
                   text_shorten(subject_of(subjects, run) ?: "", LONGEST_SUBJECT));
}

static void append_series(const Series *series, GHashTable *subjects, const Style *style,
                          size_t limit, GString *out)
{
    g_autofree char *metric = metric_title(series->metric);
    g_autofree char *title = g_strconcat(series->benchmark, ": ", metric, NULL);
    g_autofree char *environment = g_strconcat("(", series->environment, ")", NULL);
    style_append(style, TONE_STRONG, title, out);
    if (*series->environment)
        style_append(style, TONE_FAINT, environment, g_string_append_c(out, ' '));
    g_string_append(out, style_is_markdown(style) ? "\n\n" : "\n");

    g_autoptr(Table) table =
        table_new((const char *[]){"commit", ">run", ">value", ">change", "", "", NULL});
    const Failure *failures = (const Failure *)series->failures->data;
    size_t all = series->points->len + series->failures->len;
    for (size_t point = 0, failure = 0; point + failure < all;) {
        bool is_recent = all - point - failure <= limit;
        if (failure < series->failures->len && failures[failure].before <= point) {
            if (is_recent)
                add_failure(table, &failures[failure], subjects);
            failure++;
        } else {
            if (is_recent || g_array_index(series->points, Point, point).step)
                add_point(table, series, point, subjects);
            point++;
        }
    }
    table_append(table, style, "  ", out);
    if (series->drift) {
        g_autofree char *change = format_change(series->drift);
        g_autofree char *line =
            g_strdup_printf("Slow drift: changes too small to be steps add up to "
                            "%s over %u points.",
                            change, series->points->len);
        notes_append_line(style, tone_of(series, series->drift), "  ", line, out);
    }
    append_omission(style, all - table_row_count(table), out);
}

GString *history_text(const GPtrArray *history, GHashTable *subjects, const Style *style,
                      size_t limit)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < history->len; i++) {
        const Series *series = history->pdata[i];
        if (series->metric->informative && limit < SIZE_MAX)
            continue;
        append_series(series, subjects, style, limit, g_string_append(out, out->len ? "\n" : ""));
    }
    return out;
}

static json_t *ratio_json(double ratio)
{
    return ratio ? json_amount(ratio) : json_null();
}

static json_t *run_in_history_json(const Run *run, GHashTable *subjects)
{
    return json_pack("{s:I, s:o, s:o, s:I}", "run", (json_int_t)run->id, "commit",
                     json_text(run->commit), "subject", json_text(subject_of(subjects, run)),
                     "time", (json_int_t)run->time);
}

static json_t *failures_json(const GArray *failures, GHashTable *subjects)
{
    json_t *list = json_array();
    for (size_t i = 0; i < failures->len; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        json_t *object = run_in_history_json(failure->run, subjects);
        json_object_update_new(object,
                               json_pack("{s:I, s:o}", "before", (json_int_t)failure->before,
                                         "error", json_text(failure->cause)));
        json_array_append_new(list, object);
    }
    return list;
}

json_t *history_json(const GPtrArray *history, GHashTable *subjects)
{
    json_t *list = json_array();
    for (size_t i = 0; i < history->len; i++) {
        const Series *series = history->pdata[i];
        json_t *points = json_array();
        for (size_t j = 0; j < series->points->len; j++) {
            const Point *point = &g_array_index(series->points, Point, j);
            json_t *object = run_in_history_json(point->run, subjects);
            json_object_update_new(object,
                                   json_pack("{s:o, s:o}", "value", json_amount(point->value),
                                             "step", ratio_json(point->step)));
            json_array_append_new(points, object);
        }
        json_array_append_new(
            list,
            json_pack("{s:o, s:o, s:o, s:b, s:o, s:o, s:o, s:o}", "name",
                      json_text(series->benchmark), "metric", json_text(series->metric->name),
                      "unit", json_text(series->metric->unit), "higher_is_better",
                      series->metric->higher_is_better, "environment",
                      json_text(series->environment), "drift", ratio_json(series->drift), "points",
                      points, "failures", failures_json(series->failures, subjects)));
    }
    return list;
}

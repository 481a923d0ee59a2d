#include "report/run_text.h"

#include "base/units.h"
#include "compare/gate.h"
#include "report/distribution.h"
#include "report/notes.h"
#include "report/phrases.h"
#include "report/view_rows.h"

static char *describe_rounds(const Metric *metric)
{
    if (metric->sampling == SAMPLING_EXACT)
        return metric->engine ? g_strdup_printf("exact, %s engine", metric->engine)
                              : g_strdup("exact");
    if (metric->rounds->len < 2)
        return g_strdup("one value");
    Extremes extremes = metric_extremes(metric);
    g_autofree char *from = format_quantity(extremes.least, metric->unit);
    g_autofree char *to = format_quantity(extremes.most, metric->unit);
    if (metric->sampling == SAMPLING_SUMMARY)
        return g_strdup_printf("estimate, %s to %s", from, to);
    return g_strdup_printf("median of %u, %s to %s", metric->rounds->len, from, to);
}

static void add_rows(Table *table, const Benchmark *benchmark)
{
    if (benchmark->status != STATUS_OK || benchmark->metrics->len == 0) {
        bool failed = benchmark->status != STATUS_OK;
        table_add(table, TONE_PLAIN, benchmark->name);
        table_add(table, TONE_PLAIN, NULL);
        table_add(table, TONE_PLAIN, NULL);
        table_add(table, failed ? TONE_BAD : TONE_FAINT,
                  failed ? status_name(benchmark->status) : "not measured");
        return;
    }
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        const Metric *metric = benchmark->metrics->pdata[i];
        table_add(table, TONE_PLAIN, i ? NULL : benchmark->name);
        table_add_take(table, TONE_PLAIN, phrase_metric(benchmark, metric));
        table_add_take(table, TONE_PLAIN, format_quantity(metric_value(metric), metric->unit));
        table_add_take(table, TONE_FAINT, describe_rounds(metric));
    }
}

static void append_distribution(const Style *style, const char *benchmark, const char *what,
                                const GString *drawing, GString *out)
{
    if (drawing->len == 0)
        return;
    g_autofree char *title = g_strconcat(benchmark, ": ", what, NULL);
    style_append(style, TONE_STRONG, title, g_string_append_c(out, '\n'));
    g_string_append_printf(out, "%s%s", style_is_markdown(style) ? "\n\n" : "\n", drawing->str);
}

static void append_distributions(const Style *style, const Benchmark *benchmark, GString *out)
{
    const char *indent = style_is_markdown(style) ? "    " : "  ";
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        g_autoptr(GString) drawing = g_string_new(NULL);
        g_autofree char *title = metric_title(benchmark->metrics->pdata[i]);
        distribution_append_metric(drawing, indent, benchmark->metrics->pdata[i]);
        append_distribution(style, benchmark->name, title, drawing, out);
    }
    for (size_t i = 0; i < benchmark->observed->len; i++) {
        const Observed *observed = benchmark->observed->pdata[i];
        g_autoptr(GString) drawing = g_string_new(NULL);
        distribution_append_observed(drawing, indent, observed);
        append_distribution(style, benchmark->name, observed->id, drawing, out);
    }
}

static gboolean append_fact(void *name, void *value, void *facts)
{
    g_string_append_printf(facts, "%s%s: %s", ((GString *)facts)->len ? "; " : "", (char *)name,
                           (char *)value);
    return false;
}

static void append_heading(const Run *run, const Style *style, bool detailed, GString *out)
{
    g_autofree char *title = phrase_run(run);
    g_string_append(out, style_is_markdown(style) ? "### " : "");
    if (run->id)
        g_string_append_printf(out, "run %" G_GINT64_FORMAT ": ", run->id);
    style_append(style, TONE_PLAIN, title, out);
    g_string_append_c(out, '\n');
    g_autoptr(GString) facts = g_string_new(NULL);
    g_tree_foreach(run->environment, append_fact, facts);
    if (detailed && facts->len)
        notes_append_line(style, TONE_FAINT, "", facts->str, out);
    g_string_append_c(out, '\n');
}

static void add_notes(Notes *notes, Notes *failures, const Benchmark *benchmark)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
    phrase_add_notes(benchmark, own);
    for (size_t i = 0; i < own->len; i++)
        notes_add(notes, benchmark->name, own->pdata[i]);
    g_autofree char *failure =
        benchmark->failure ? phrase_without_colour(benchmark->failure) : NULL;
    if (failure)
        notes_add(failures, benchmark->name, failure);
}

static void append_limits(const Benchmark *benchmark, const Style *style, GString *out)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    Tone tone = gate_check_limits(benchmark, sentences) ? TONE_BAD : TONE_FAINT;
    for (size_t i = 0; i < sentences->len; i++) {
        g_autofree char *line = g_strconcat(benchmark->name, ": ", sentences->pdata[i], NULL);
        notes_append_line(style, tone, "", line, g_string_append(out, i ? "" : "\n"));
    }
}

GString *run_text(const Run *run, const View *view, const Style *style, bool detailed)
{
    GString *out = g_string_new(NULL);
    append_heading(run, style, detailed, out);
    g_autoptr(Table) table = table_new((const char *[]){"benchmark", "metric", ">value", "", NULL});
    g_autoptr(Notes) failures = notes_new();
    g_autoptr(Notes) notes = notes_new();
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        add_rows(table, benchmark);
        add_notes(notes, failures, benchmark);
    }
    table_append(table, style, "", out);
    for (size_t i = 0; detailed && i < run->benchmarks->len; i++)
        append_distributions(style, run->benchmarks->pdata[i], out);
    rankings_append(view, style, out);
    for (size_t i = 0; i < run->benchmarks->len; i++)
        append_limits(run->benchmarks->pdata[i], style, out);
    notes_append_failures(failures, style, out);
    notes_append(notes, style, out);
    if (style_is_markdown(style))
        notes_append_diagnostics(run->diagnostics, style, out);
    return out;
}

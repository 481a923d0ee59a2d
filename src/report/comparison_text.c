#include "report/comparison_text.h"

#include "report/comparison_parts.h"
#include "report/notes.h"

static void append_side(const Style *style, const char *side, const Run *run, GString *out)
{
    g_autofree char *title = phrase_run(run);
    style_append(style, TONE_FAINT, side, out);
    g_string_append(out, "  ");
    style_append(style, TONE_PLAIN, title, out);
    g_string_append_c(out, '\n');
}

static void append_heading(const Style *style, const BenchmarkChange *change, GString *out)
{
    g_string_append_c(out, '\n');
    style_append(style, TONE_STRONG, change->name, out);
    g_string_append_c(out, ' ');
    style_append(style, verdict_tone(change->verdict), verdict_name(change->verdict), out);
    g_string_append_c(out, '\n');
}

static void append_explanation(const Comparison *comparison, const Style *style,
                               const BenchmarkChange *change, GString *out)
{
    if (!change_needs_explaining(change))
        return;
    g_autoptr(Table) functions = functions_table(comparison, change, false);
    append_heading(style, change, out);
    if (functions)
        table_append(functions, style, "  ", out);
    const FunctionChange *culprit = change_culprit(change);
    g_autofree char *path = culprit ? phrase_path(culprit) : NULL;
    if (path && *path) {
        g_autofree char *name = phrase_function_name(culprit->name);
        g_autofree char *line = g_strdup_printf("Call path: %s > %s", path, name);
        notes_append_line(style, TONE_PLAIN, "  ", line, out);
    }
    for (size_t i = 0; i < change->findings->len; i++)
        notes_append_line(style, TONE_PLAIN, "  ", change->findings->pdata[i], out);
}

GString *comparison_text(const Comparison *comparison, const Style *style)
{
    GString *out = g_string_new(NULL);
    append_side(style, "base", comparison->base, out);
    append_side(style, "head", comparison->head, out);
    g_string_append_c(out, '\n');

    g_autoptr(Table) metrics = metrics_table_new();
    for (size_t i = 0; i < comparison->benchmarks->len; i++)
        metrics_table_add(metrics, comparison->benchmarks->pdata[i]);
    if (comparison->benchmarks->len)
        table_append(metrics, style, "", out);

    // A failed build fails every benchmark in the same words, which need saying only once.
    g_autoptr(Notes) failures = notes_new();
    g_autoptr(Notes) notes = notes_new();
    g_autoptr(GPtrArray) changes = comparison_worst_first(comparison);
    for (size_t i = 0; i < changes->len; i++) {
        const BenchmarkChange *change = changes->pdata[i];
        g_autofree char *failure = phrase_failure(change);
        if (failure)
            notes_add(failures, change->name, failure);
        else
            append_explanation(comparison, style, change, out);
        if (!failure && change->head && change->verdict != VERDICT_UNCHANGED)
            notes_add_all(notes, change->head);
    }
    notes_append_failures(failures, style, out);
    notes_append(notes, style, out);
    const char *pairing = phrase_paired_changes(comparison);
    if (pairing)
        notes_append_line(style, TONE_FAINT, "", pairing, g_string_append_c(out, '\n'));
    g_autofree char *doubts = phrase_time_doubts(comparison);
    if (doubts)
        notes_append_line(style, TONE_PLAIN, "", doubts, g_string_append_c(out, '\n'));

    g_autofree char *tally = phrase_tally(comparison);
    g_string_append_c(out, '\n');
    style_append(style, verdict_tone(comparison->verdict), tally, out);
    return g_string_append_c(out, '\n');
}

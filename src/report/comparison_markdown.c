#include "base/text.h"
#include "report/comparison_parts.h"
#include "report/comparison_text.h"
#include "report/notes.h"

static const Style MARKDOWN = {STYLE_MARKDOWN};

// How much of each part is shown.
typedef struct {
    size_t changed, explained, unchanged;
    bool diagnostics;
} Extent;

static void append_heading(const Comparison *comparison, GString *out)
{
    enum { LONGEST_TITLE = 200 };
    g_autofree char *tally = phrase_tally(comparison);
    g_string_append_printf(out, "### Benchmarks: %s\n\n", tally);
    const Run *sides[] = {comparison->head, comparison->base};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        g_autofree char *title = phrase_run(sides[i]);
        g_autofree char *shown = text_shorten(title, LONGEST_TITLE);
        g_string_append(out, i ? " against " : "Compared ");
        style_append(&MARKDOWN, TONE_STRONG, shown, out);
    }
    g_string_append(out, ".\n");
}

static void append_rows(const GPtrArray *changes, size_t first, size_t shown, size_t total,
                        GString *out)
{
    g_autoptr(Table) table = metrics_table_new();
    for (size_t i = 0; i < shown; i++)
        metrics_table_add(table, changes->pdata[first + i]);
    if (shown) {
        g_string_append_c(out, '\n');
        table_append(table, &MARKDOWN, "", out);
    }
    if (shown < total)
        g_string_append_printf(out, "\n%zu more cut to fit.\n", total - shown);
}

static void append_explanation(const Comparison *comparison, const BenchmarkChange *change,
                               GString *out)
{
    if (!change_needs_explaining(change))
        return;
    g_autoptr(Table) functions = functions_table(comparison, change, true);
    g_string_append(out, "\n#### ");
    style_append(&MARKDOWN, TONE_PLAIN, change->name, out);
    g_string_append_printf(out, " %s\n", verdict_name(change->verdict));
    if (functions)
        table_append(functions, &MARKDOWN, "", g_string_append_c(out, '\n'));
    for (size_t i = 0; i < change->findings->len; i++)
        notes_append_line(&MARKDOWN, TONE_PLAIN, "", change->findings->pdata[i],
                          g_string_append(out, i ? "" : "\n"));
}

static GString *render(const Comparison *comparison, const GPtrArray *changes, Extent extent)
{
    size_t unchanged = comparison_count(comparison, VERDICT_UNCHANGED);
    size_t changed = changes->len - unchanged;
    GString *out = g_string_new(NULL);
    append_heading(comparison, out);
    append_rows(changes, 0, extent.changed, changed, out);

    g_autoptr(Notes) failures = notes_new();
    g_autoptr(GString) explanations = g_string_new(NULL);
    for (size_t i = 0; i < extent.explained; i++) {
        const BenchmarkChange *change = changes->pdata[i];
        g_autofree char *failure = phrase_failure(change);
        if (failure)
            notes_add(failures, change->name, failure);
        else
            append_explanation(comparison, change, explanations);
    }
    notes_append_failures(failures, &MARKDOWN, out);
    g_string_append(out, explanations->str);
    if (extent.explained < changed)
        g_string_append_printf(out, "\nThe details of %zu cut to fit.\n",
                               changed - extent.explained);

    if (unchanged) {
        g_string_append_printf(out, "\n<details><summary>%zu unchanged</summary>\n", unchanged);
        append_rows(changes, changed, extent.unchanged, unchanged, out);
        g_autofree char *doubts = phrase_time_doubts(comparison);
        if (doubts)
            notes_append_line(&MARKDOWN, TONE_PLAIN, "", doubts, g_string_append_c(out, '\n'));
        g_string_append(out, "\n</details>\n");
    }
    const char *pairing = phrase_paired_changes(comparison);
    if (pairing)
        notes_append_line(&MARKDOWN, TONE_PLAIN, "", pairing, g_string_append_c(out, '\n'));
    if (extent.diagnostics)
        notes_append_diagnostics(comparison->diagnostics, &MARKDOWN, out);
    else
        g_string_append_printf(out, "\n%zu warnings cut to fit.\n",
                               diagnostics_count(comparison->diagnostics));
    return out;
}

static void shrink(Extent *extent)
{
    enum { FEW = 5 };
    if (extent->unchanged > 0)
        extent->unchanged = extent->unchanged * 2 / 3;
    else if (extent->explained > FEW || (extent->explained > 0 && extent->changed <= FEW))
        extent->explained = extent->explained * 2 / 3;
    else if (extent->changed > FEW || !extent->diagnostics)
        extent->changed = extent->changed * 4 / 5;
    else
        extent->diagnostics = false;
}

GString *comparison_markdown(const Comparison *comparison, size_t most_bytes)
{
    g_autoptr(GPtrArray) changes = comparison_worst_first(comparison);
    size_t unchanged = comparison_count(comparison, VERDICT_UNCHANGED);
    Extent extent = {changes->len - unchanged, changes->len, unchanged, true};
    while (true) {
        g_autoptr(GString) out = render(comparison, changes, extent);
        if (out->len <= most_bytes || (extent.changed == 0 && !extent.diagnostics))
            return g_steal_pointer(&out);
        shrink(&extent);
    }
}

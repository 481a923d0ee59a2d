#include "base/text.h"
#include "report/comparison_text.h"
#include "report/notes.h"
#include "report/view_rows.h"
#include "report/view_sharing.h"

static const Style MARKDOWN = {STYLE_MARKDOWN};

// How much of each part of a comparison is shown.
typedef struct {
    size_t changed, explained, unchanged;
    bool notes;
} Extent;

static void append_heading(const ComparisonView *view, GString *out)
{
    enum { LONGEST_TITLE = 200 };
    g_string_append_printf(out, "### Benchmarks: %s\n\n", view->tally);
    const char *titles[] = {view->head_title, view->base_title};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        g_autofree char *shown = text_shorten(titles[i], LONGEST_TITLE);
        g_string_append(out, i ? " against " : "Compared ");
        style_append(&MARKDOWN, TONE_STRONG, shown, out);
    }
    g_string_append_printf(out, ".%s%s\n", view->mean ? " " : "", view->mean ?: "");
}

static void append_rows(const GPtrArray *sections, size_t first, size_t shown, size_t total,
                        GString *out)
{
    g_autoptr(Table) table = metrics_table_new();
    for (size_t i = 0; i < shown; i++)
        metrics_table_add(table, sections->pdata[first + i]);
    if (shown) {
        g_string_append_c(out, '\n');
        table_append(table, &MARKDOWN, "", out);
    }
    if (shown < total)
        g_string_append_printf(out, "\n%zu more cut to fit.\n", total - shown);
}

static void append_details(const Section *section, GString *out)
{
    g_autofree char *heading = g_strconcat(section->change->name, " ", section->heading, NULL);
    style_append(&MARKDOWN, TONE_PLAIN, heading, g_string_append(out, "\n#### "));
    g_string_append_c(out, '\n');
    const Explanation *explanation = section->explained_by ? NULL : section->explanation;
    g_autoptr(Table) functions = explanation ? explanation_table(explanation, true) : NULL;
    if (functions)
        table_append(functions, &MARKDOWN, "", g_string_append_c(out, '\n'));
    g_autoptr(GString) list = g_string_new(NULL);
    if (explanation)
        notes_append_lines(&MARKDOWN, "", explanation->sentences, list);
    if (section->shared_cause)
        notes_append_line(&MARKDOWN, TONE_PLAIN, "", section->shared_cause, list);
    notes_append_lines(&MARKDOWN, "", section->sentences, list);
    g_string_append_printf(out, "%s%s", list->len ? "\n" : "", list->str);
}

static GString *render(const ComparisonView *view, const Diagnostics *diagnostics, Extent extent)
{
    const GPtrArray *sections = view->worst_first;
    size_t unchanged = comparison_count(view->comparison, VERDICT_UNCHANGED);
    size_t changed = sections->len - unchanged;
    GString *out = g_string_new(NULL);
    append_heading(view, out);
    append_rows(sections, 0, extent.changed, changed, out);

    g_autoptr(Notes) failures = notes_new();
    g_autoptr(GString) details = g_string_new(NULL);
    for (size_t i = 0; i < extent.explained; i++) {
        const Section *section = sections->pdata[i];
        if (section->failure)
            notes_add(failures, section->change->name, section->failure);
        else if (section_has_details(section))
            append_details(section, details);
    }
    notes_append_failures(failures, &MARKDOWN, out);
    g_string_append(out, details->str);
    if (extent.explained < changed)
        g_string_append_printf(out, "\nThe details of %zu cut to fit.\n",
                               changed - extent.explained);

    if (unchanged) {
        g_string_append_printf(out, "\n<details><summary>%zu unchanged</summary>\n", unchanged);
        append_rows(sections, changed, extent.unchanged, unchanged, out);
        g_string_append(out, "\n</details>\n");
    }
    if (view->remarks->len)
        notes_append_lines(&MARKDOWN, "", view->remarks, g_string_append_c(out, '\n'));
    if (!extent.notes)
        return g_string_append(out, "\nNotes and warnings cut to fit.\n");
    g_autoptr(Notes) notes = notes_of_sections(sections);
    notes_append(notes, &MARKDOWN, out);
    if (diagnostics)
        notes_append_diagnostics(diagnostics, &MARKDOWN, out);
    return out;
}

static void shrink(Extent *extent)
{
    enum { FEW = 5 };
    if (extent->unchanged > 0)
        extent->unchanged = extent->unchanged * 2 / 3;
    else if (extent->explained > FEW || (extent->explained > 0 && extent->changed <= FEW))
        extent->explained = extent->explained * 2 / 3;
    else if (extent->changed > FEW || !extent->notes)
        extent->changed = extent->changed * 4 / 5;
    else
        extent->notes = false;
}

static void append_comparison(const ComparisonView *view, const Diagnostics *diagnostics,
                              size_t most_bytes, GString *out)
{
    size_t unchanged = comparison_count(view->comparison, VERDICT_UNCHANGED);
    Extent extent = {view->sections->len - unchanged, view->sections->len, unchanged, true};
    while (true) {
        g_autoptr(GString) text = render(view, diagnostics, extent);
        if (text->len <= most_bytes || (extent.changed == 0 && !extent.notes)) {
            g_string_append(out, text->str);
            return;
        }
        shrink(&extent);
    }
}

GString *view_markdown(const View *view, size_t most_bytes)
{
    g_autoptr(GString) rankings = g_string_new(NULL);
    rankings_append(view, &MARKDOWN, rankings);
    if (rankings->len > most_bytes / 2)
        g_string_printf(rankings, "\n%u rankings cut to fit.\n", view->rankings->len);
    GString *out = g_string_new(NULL);
    size_t count = view->comparisons->len;
    for (size_t i = 0; i < count; i++) {
        g_string_append(out, i ? "\n" : "");
        size_t room = most_bytes - MIN(most_bytes, rankings->len + out->len);
        append_comparison(view->comparisons->pdata[i], i + 1 == count ? view->diagnostics : NULL,
                          room / (count - i), out);
    }
    return g_string_append(out, rankings->str);
}

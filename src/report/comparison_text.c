#include "report/comparison_text.h"

#include "report/notes.h"
#include "report/phrases.h"
#include "report/view_rows.h"
#include "report/view_sharing.h"

static void append_side(const Style *style, const char *side, const char *title, GString *out)
{
    style_append(style, TONE_FAINT, side, out);
    g_string_append(out, "  ");
    style_append(style, TONE_PLAIN, title, out);
    g_string_append_c(out, '\n');
}

static void append_rows(const ComparisonView *view, bool folds, const Style *style, GString *out)
{
    g_autoptr(Table) table = metrics_table_new();
    size_t folded = 0;
    for (size_t i = 0; i < view->sections->len; i++) {
        const Section *section = (folds ? view->worst_first : view->sections)->pdata[i];
        if (folds && section->change->verdict == VERDICT_UNCHANGED && !section_has_details(section))
            folded++;
        else
            metrics_table_add(table, section);
    }
    if (table_row_count(table))
        table_append(table, style, "", out);
    g_autofree char *line = g_strdup_printf("%zu unchanged not shown; --all shows them.", folded);
    if (folded)
        notes_append_line(style, TONE_FAINT, "", line, out);
}

static void append_details(const Section *section, const Style *style, GString *out)
{
    const BenchmarkChange *change = section->change;
    style_append(style, TONE_STRONG, change->name, g_string_append_c(out, '\n'));
    style_append(style, verdict_tone(change->verdict), section->heading,
                 g_string_append_c(out, ' '));
    g_string_append_c(out, '\n');
    const Explanation *explanation = section->explained_by ? NULL : section->explanation;
    g_autoptr(Table) functions = explanation ? explanation_table(explanation, false) : NULL;
    if (functions)
        table_append(functions, style, "  ", out);
    if (explanation)
        notes_append_lines(style, "  ", explanation->sentences, out);
    if (section->shared_cause)
        notes_append_line(style, TONE_PLAIN, "  ", section->shared_cause, out);
    notes_append_lines(style, "  ", section->sentences, out);
}

static void append_comparison(const ComparisonView *view, const ViewOptions *options,
                              const Style *style, GString *out)
{
    append_side(style, "base", view->base_title, out);
    append_side(style, "head", view->head_title, out);
    bool folds = !options->shows_all && view->sections->len > VIEW_MOST_UNFOLDED;
    append_rows(view, folds, style, g_string_append_c(out, '\n'));

    // A failed build fails every benchmark in the same words, which need saying only once.
    g_autoptr(Notes) failures = notes_new();
    for (size_t i = 0; i < view->worst_first->len; i++) {
        const Section *section = view->worst_first->pdata[i];
        if (section->failure)
            notes_add(failures, section->change->name, section->failure);
        else if (section_has_details(section))
            append_details(section, style, out);
    }
    notes_append_failures(failures, style, out);
    g_autoptr(Notes) notes = notes_of_sections(view->worst_first);
    notes_append(notes, style, out);
    if (view->remarks->len)
        notes_append_lines(style, "", view->remarks, g_string_append_c(out, '\n'));
    if (view->mean)
        notes_append_line(style, TONE_PLAIN, "", view->mean, g_string_append_c(out, '\n'));
}

static void append_tally(Verdict verdict, const char *tally, const Style *style, GString *out)
{
    style_append(style, verdict_tone(verdict), tally, g_string_append_c(out, '\n'));
    g_string_append_c(out, '\n');
}

GString *view_text(const View *view, const Style *style)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < view->comparisons->len; i++) {
        const ComparisonView *one = view->comparisons->pdata[i];
        append_comparison(one, &view->options, style, g_string_append(out, i ? "\n" : ""));
        if (view->comparisons->len > 1)
            append_tally(one->comparison->verdict, one->tally, style, out);
    }
    rankings_append(view, style, out);
    append_tally(view->verdict, view->tally, style, out);
    return out;
}

GString *comparison_text(const Comparison *comparison, const Style *style)
{
    g_autoptr(View) view = view_of_comparison(comparison);
    return view_text(view, style);
}

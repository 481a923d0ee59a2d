#include "base/units.h"
#include "report/phrases.h"
#include "report/profile_view.h"

#include <string.h>

typedef struct {
    const ProfileView *view;
    const Style *style;
    GString *out;
} Page;

static bool is_text(const Page *page)
{
    return page->style->markup == STYLE_TEXT;
}

static char *format_cost(const Column *column, int64_t cost)
{
    if (column_nanoseconds(column) > 0)
        return format_quantity((double)cost * column_nanoseconds(column), "ns");
    return g_str_equal(column->unit, "bytes") ? format_quantity((double)cost, "bytes")
                                              : format_count(cost);
}

// A blank line goes before each paragraph and table but the first.
static void start_block(const Page *page)
{
    if (page->out->len)
        g_string_append_c(page->out, '\n');
}

static void append_paragraph_take(const Page *page, Tone tone, char *text)
{
    start_block(page);
    style_append(page->style, tone, text, page->out);
    g_string_append_c(page->out, '\n');
    g_free(text);
}

static void append_summary(const Page *page)
{
    const ProfileView *view = page->view;
    g_autofree char *total = format_cost(view->column, view->total);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s %s", view->query.title, total, view->column->name);
    if (view->column->samples && view->column->samples != view->total) {
        g_autofree char *samples = format_count(view->column->samples);
        g_string_append_printf(text, ", from %s samples", samples);
    }
    if (view->stackless) {
        g_autofree char *stackless = format_cost(view->column, view->stackless);
        g_string_append_printf(text, " (%s with no stack)", stackless);
    }
    append_paragraph_take(page, TONE_STRONG, g_string_free(text, false));
}

static void append_other_metrics(const Page *page)
{
    const Profile *profile = page->view->profile;
    if (profile_column_count(profile) < 2)
        return;
    GString *text = g_string_new("Also, with --metric:");
    for (size_t i = 0; i < profile_column_count(profile); i++)
        if (i != profile_default_column(profile))
            g_string_append_printf(text, " %s", profile_column(profile, i)->name);
    append_paragraph_take(page, TONE_FAINT, g_string_free(text, false));
}

// The cost and its share of `whole`.
static void add_cost(const Page *page, Table *table, int64_t cost, int64_t whole)
{
    table_add_take(table, cost ? TONE_PLAIN : TONE_FAINT, format_cost(page->view->column, cost));
    table_add_take(table, TONE_FAINT,
                   cost && whole ? g_strdup_printf("%.1f%%", 100.0 * (double)cost / (double)whole)
                                 : NULL);
}

static void add_calls(const Page *page, Table *table, int64_t calls)
{
    if (page->view->has_calls)
        table_add_take(table, TONE_PLAIN, calls ? format_count(calls) : NULL);
}

// A long path is cut down to its last directory and its name.
static char *format_source(const char *file, uint32_t line)
{
    enum { LONGEST_WHOLE_PATH = 40 };
    const char *name = path_file_name(file);
    const char *slash = name > file ? memrchr(file, '/', name - 1 - file) : NULL;
    bool cut = strlen(file) > LONGEST_WHOLE_PATH && slash && slash > file;
    GString *text = g_string_new(cut ? "…" : "");
    g_string_append(text, cut ? slash : file);
    if (line)
        g_string_append_printf(text, ":%u", line);
    return g_string_free(text, false);
}

static char *format_place(const Function *function, const char *file, uint32_t line)
{
    if (file)
        return format_source(file, line);
    return g_strdup(function->module ? path_file_name(function->module) : "");
}

// On a terminal, long names are shortened so that a row stays one line.
static char *format_name(const Page *page, const char *name)
{
    return is_text(page) && page->style->width ? phrase_function_name(name) : g_strdup(name);
}

static void add_function(const Page *page, Table *table, FunctionId id)
{
    const Function *function = profile_function(page->view->profile, id);
    table_add_take(table, TONE_PLAIN, format_name(page, function->name));
    table_add_take(table, TONE_FAINT, format_place(function, function->file, function->line));
}

// Leaves out the heading ">calls" when they were not counted.
static Table *start_table(const Page *page, const char *const *headings)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (; *headings; headings++)
        if (page->view->has_calls || !g_str_equal(*headings, ">calls"))
            g_ptr_array_add(kept, (char *)*headings);
    g_ptr_array_add(kept, NULL);
    return table_new((const char *const *)kept->pdata);
}

static void append_omitted(const Page *page, const GArray *rows, const char *what)
{
    g_autofree char *count = format_count(rows->len);
    size_t shown = profile_view_shown(page->view, rows);
    if (shown < rows->len)
        append_paragraph_take(
            page, TONE_FAINT,
            g_strdup_printf("%zu of %s %s; --limit 0 shows all.", shown, count, what));
}

static void finish_table(const Page *page, const Table *table, const GArray *rows, const char *what)
{
    start_block(page);
    table_append(table, page->style, "  ", page->out);
    append_omitted(page, rows, what);
}

static void append_functions(const Page *page)
{
    const ProfileView *view = page->view;
    g_autoptr(Table) table = start_table(
        page, (const char *[]){">self", ">%", ">total", ">%", ">calls", "function", "where", NULL});
    for (size_t i = 0; i < profile_view_shown(view, view->functions); i++) {
        const FunctionCost *cost = &g_array_index(view->functions, FunctionCost, i);
        add_cost(page, table, cost->self, view->total);
        add_cost(page, table, cost->total, view->total);
        add_calls(page, table, cost->calls);
        add_function(page, table, cost->function);
    }
    finish_table(page, table, view->functions, "functions");
}

static void append_lines(const Page *page)
{
    const ProfileView *view = page->view;
    g_autoptr(Table) table =
        table_new((const char *[]){">self", ">%", ">total", ">%", "line", "function", NULL});
    for (size_t i = 0; i < profile_view_shown(view, view->lines); i++) {
        const LineCost *cost = &g_array_index(view->lines, LineCost, i);
        const Function *function = profile_function(view->profile, cost->function);
        add_cost(page, table, cost->self, view->total);
        add_cost(page, table, cost->total, view->total);
        table_add_take(table, TONE_PLAIN, format_place(function, cost->file, cost->line));
        table_add_take(table, TONE_PLAIN, format_name(page, function->name));
    }
    finish_table(page, table, view->lines, "lines");
}

static void append_calls(const Page *page, const Neighbourhood *entry, bool of_callers)
{
    const GArray *calls = of_callers ? entry->callers : entry->callees;
    const char *what = of_callers ? "callers" : "callees";
    if (!calls)
        return;
    if (!calls->len) {
        append_paragraph_take(page, TONE_FAINT, g_strdup_printf("It has no %s.", what));
        return;
    }
    const char *role = of_callers ? "caller" : "callee";
    g_autoptr(Table) table =
        start_table(page, (const char *[]){">total", ">%", ">calls", role, "where", NULL});
    for (size_t i = 0; i < profile_view_shown(page->view, calls); i++) {
        const CallCost *call = &g_array_index(calls, CallCost, i);
        add_cost(page, table, call->total, entry->cost.total);
        add_calls(page, table, call->calls);
        add_function(page, table, of_callers ? call->caller : call->callee);
    }
    finish_table(page, table, calls, what);
}

static void append_neighbourhoods(const Page *page)
{
    const ProfileView *view = page->view;
    for (size_t i = 0; i < profile_view_shown(view, view->neighbourhoods); i++) {
        const Neighbourhood *entry = &g_array_index(view->neighbourhoods, Neighbourhood, i);
        const char *name = profile_function(view->profile, entry->cost.function)->name;
        g_autofree char *self = format_cost(view->column, entry->cost.self);
        g_autofree char *total = format_cost(view->column, entry->cost.total);
        append_paragraph_take(page, TONE_STRONG,
                              g_strdup_printf("%s: self %s, total %s", name, self, total));
        append_calls(page, entry, true);
        append_calls(page, entry, false);
    }
    append_omitted(page, view->neighbourhoods, "matching functions");
}

void profile_view_append_tables(const ProfileView *view, const Style *style,
                                const Diagnostics *diagnostics, GString *out)
{
    Page page = {view, style, out};
    append_summary(&page);
    if (view->neighbourhoods)
        append_neighbourhoods(&page);
    if (view->lines && view->lines->len)
        append_lines(&page);
    if (!view->neighbourhoods && !view->lines && view->functions->len)
        append_functions(&page);
    append_other_metrics(&page);
    for (size_t i = 0; !is_text(&page) && i < diagnostics_count(diagnostics); i++) {
        g_autofree char *warning = diagnostic_describe(diagnostics_get(diagnostics, i));
        append_paragraph_take(&page, TONE_PLAIN, g_strconcat("Warning: ", warning, NULL));
    }
}

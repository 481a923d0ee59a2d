#include "report/table.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    char *text; // printable
    Tone tone;
} Cell;

struct Table {
    size_t columns;
    bool *right_aligned;
    GArray *cells; // the headings come first
};

static void cell_clear(void *cell)
{
    g_free(((Cell *)cell)->text);
}

Table *table_new(const char *const *headings)
{
    Table *table = g_new0(Table, 1);
    table->columns = g_strv_length((char **)headings);
    table->right_aligned = g_new0(bool, table->columns);
    table->cells = g_array_new(false, false, sizeof(Cell));
    g_array_set_clear_func(table->cells, cell_clear);
    for (size_t i = 0; i < table->columns; i++) {
        table->right_aligned[i] = headings[i][0] == '>';
        table_add(table, TONE_FAINT, headings[i] + table->right_aligned[i]);
    }
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_free(table->right_aligned);
    g_array_unref(table->cells);
    g_free(table);
}

void table_add(Table *table, Tone tone, const char *text)
{
    Cell cell = {text_printable(text ?: ""), tone};
    g_array_append_val(table->cells, cell);
}

void table_add_take(Table *table, Tone tone, char *text)
{
    table_add(table, tone, text);
    g_free(text);
}

size_t table_row_count(const Table *table)
{
    return table->cells->len / table->columns - 1;
}

// Besides markup, GitHub acts on mentions, issue references, emoji names and bare addresses even
// when they are escaped with a backslash; an empty comment inside them stops that.
static void append_markdown(const char *text, GString *out)
{
    for (const char *at = text; *at; at++) {
        bool in_word = at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("<>&", *at))
            g_string_append(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else if (strchr("\\`*[]|~$#!", *at) || (*at == '_' && !in_word))
            g_string_append_printf(out, "\\%c", *at);
        else
            g_string_append_c(out, *at);
        bool after_word = at > text && (g_ascii_isalnum(at[-1]) || at[-1] == ':');
        if (*at == '@' || (*at == '#' && g_ascii_isdigit(at[1])) || !strncmp(at, "://", 3) ||
            !strncmp(at, "www.", 4) || (*at == ':' && !after_word && g_ascii_isalnum(at[1])))
            g_string_append(out, "<!---->");
    }
}

static void append_cell(const Style *style, const Cell *cell, GString *out)
{
    // Blue for good, so that nothing rests on telling red from green.
    static const char *const colours[] = {"", "1;31", "1;34", "33", "2", "1"};
    if (style_is_markdown(style)) {
        g_autofree char *text = g_strstrip(g_strdup(cell->text));
        const char *bold =
            *text && (cell->tone == TONE_BAD || cell->tone == TONE_STRONG) ? "**" : "";
        g_string_append(out, bold);
        append_markdown(text, out);
        g_string_append(out, bold);
    } else if (style->colour && cell->tone != TONE_PLAIN && *cell->text) {
        g_string_append_printf(out, "\033[%sm%s\033[0m", colours[cell->tone], cell->text);
    } else {
        g_string_append(out, cell->text);
    }
}

void style_append(const Style *style, Tone tone, const char *text, GString *out)
{
    g_autofree char *printable = text_printable(text);
    append_cell(style, &(Cell){printable, tone}, out);
}

static void append_markdown_table(const Table *table, const Style *style, GString *out)
{
    for (size_t i = 0; i < table->cells->len; i++) {
        g_string_append(out, "| ");
        append_cell(style, &g_array_index(table->cells, Cell, i), out);
        g_string_append(out, (i + 1) % table->columns ? " " : " |\n");
        for (size_t column = 0; i + 1 == table->columns && column < table->columns; column++) {
            g_string_append(out, table->right_aligned[column] ? "|--:" : "|---");
            g_string_append(out, column + 1 < table->columns ? "" : "|\n");
        }
    }
}

// One very long text should not push every other row's numbers off the screen.
static size_t *column_widths(const Table *table, const Style *style)
{
    enum { WIDEST_PADDING = 72, NARROWEST_NAMES = 24 };
    size_t *widths = g_new0(size_t, table->columns);
    size_t others = 0;
    for (size_t column = table->columns; column-- > 0;) {
        size_t room = WIDEST_PADDING;
        if (column == 0 && style->width)
            room = MAX(style->width - MIN(style->width, others), NARROWEST_NAMES);
        for (size_t i = column; i < table->cells->len; i += table->columns) {
            size_t width = text_width(g_array_index(table->cells, Cell, i).text);
            if (column > 0 || width <= room)
                widths[column] = MAX(widths[column], MIN(width, room));
        }
        others += widths[column] + 2;
    }
    return widths;
}

static void append_text_table(const Table *table, const Style *style, const char *indent,
                              GString *out)
{
    g_autofree size_t *widths = column_widths(table, style);
    for (size_t i = 0; i < table->cells->len; i++) {
        const Cell *cell = &g_array_index(table->cells, Cell, i);
        size_t column = i % table->columns;
        int padding = MAX((int)widths[column] - (int)text_width(cell->text), 0);
        bool right = table->right_aligned[column];
        g_string_append_printf(out, "%s%*s",
                               column == 0      ? indent
                               : widths[column] ? "  "
                                                : "",
                               right ? padding : 0, "");
        append_cell(style, cell, out);
        g_string_append_printf(out, "%*s", right ? 0 : padding, "");
        // A name that is too long for its column gets a line of its own.
        if (column == 0 && table->columns > 1 && text_width(cell->text) > widths[0])
            g_string_append_printf(out, "\n%s%*s", indent, (int)widths[0], "");
        if (column + 1 < table->columns)
            continue;
        while (out->len && out->str[out->len - 1] == ' ')
            g_string_truncate(out, out->len - 1);
        g_string_append_c(out, '\n');
    }
}

void table_append(const Table *table, const Style *style, const char *indent, GString *out)
{
    if (style_is_markdown(style))
        append_markdown_table(table, style, out);
    else
        append_text_table(table, style, indent, out);
}

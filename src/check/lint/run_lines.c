#include "check/lint/run_lines.h"

// Each prefix is compared with each suspect word, so their number is bounded.
enum { MAX_PREFIXES = 1000 };

// The commands, joined by spaces. DEFINE: and REDEFINE: lines hold parts of commands.
static GString *join_commands(Span text)
{
    GString *commands = g_string_new(NULL);
    const char *const keywords[] = {"RUN:", "DEFINE:"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        for (Span rest = text; (rest.start = span_find(rest, keywords[i])) < rest.end;) {
            span_take(&rest, keywords[i]);
            Span command = span_trim(span_take_line(&rest));
            command.end -= span_ends_with(command, "\\");
            g_string_append_len(commands, command.start, span_length(command));
            g_string_append_c(commands, ' ');
        }
    }
    return commands;
}

static bool leads_to_value(char byte)
{
    return is_blank(byte) || byte == '=' || byte == '"' || byte == '\'';
}

static bool is_within_item(char byte)
{
    return byte != ',' && !is_blank(byte);
}

static void declare(GArray *prefixes, Span name, bool is_comment, bool activate)
{
    if (!span_is_empty(name) && prefixes->len < MAX_PREFIXES && !prefixes_find(prefixes, name))
        prefixes_add(prefixes, name, is_comment, activate);
}

static void read_prefix_list(RunLines *lines, Span *rest, GArray *prefixes, bool is_comment,
                             bool activate)
{
    do {
        span_take_while(rest, leads_to_value);
        Span name = span_take_while(rest, is_prefix_byte);
        if (span_peek(*rest) != '%' && span_peek(*rest) != '$')
            declare(prefixes, name, is_comment, activate);
        else if (!span_is_empty(name) && lines->stems->len < MAX_PREFIXES)
            g_ptr_array_add(lines->stems, span_copy(name));
        span_take_while(rest, is_within_item);
    } while (span_take(rest, ","));
}

static bool has_capital(Span word)
{
    while (!span_is_empty(word) && !g_ascii_isupper(*word.start))
        word.start++;
    return !span_is_empty(word);
}

void run_lines_read(RunLines *lines, Span text, GArray *prefixes, bool activate)
{
    g_autoptr(GString) commands = join_commands(text);
    lines->present = commands->len > 0;
    lines->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    lines->stems = g_ptr_array_new_with_free_func(g_free);
    for (Span rest = {commands->str, commands->str + commands->len}; !span_is_empty(rest);) {
        Span word = span_take_while(&rest, is_prefix_byte);
        if (span_is_empty(word))
            rest.start++;
        else if (span_ends_with(word, "-check-prefix") || span_ends_with(word, "-check-prefixes"))
            read_prefix_list(lines, &rest, prefixes, false, activate);
        else if (span_ends_with(word, "-comment-prefixes"))
            read_prefix_list(lines, &rest, prefixes, true, activate);
        else if (has_capital(word))
            g_hash_table_add(lines->words, span_copy(word));
    }
}

void run_lines_clear(RunLines *lines)
{
    g_clear_pointer(&lines->words, g_hash_table_unref);
    g_clear_pointer(&lines->stems, g_ptr_array_unref);
}

bool run_lines_mention(const RunLines *lines, Span word)
{
    for (guint i = 0; i < lines->stems->len; i++) {
        if (span_starts_with(word, lines->stems->pdata[i]))
            return true;
    }
    g_autofree char *key = span_copy(word);
    return g_hash_table_contains(lines->words, key);
}

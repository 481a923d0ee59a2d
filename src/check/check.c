#include "check/check.h"

#include "base/files.h"
#include "check/checker.h"
#include "check/directive.h"

static CheckOutcome run_with_defaults(const char *check_path, const CheckText *input, FILE *stream)
{
    g_autoptr(CheckOptions) options = check_options_new();
    Messages messages = {stream, messages_suit_color(stream)};
    return checker_run(options, &messages, (CheckText){check_path}, input);
}

CheckOutcome check_validate(const char *check_path, FILE *messages)
{
    return run_with_defaults(check_path, NULL, messages);
}

CheckOutcome check_text(const char *check_path, const char *input_name, const char *text,
                        size_t length, FILE *messages)
{
    g_autoptr(GBytes) contents = g_bytes_new_static(text, length);
    return run_with_defaults(check_path, &(CheckText){input_name, contents}, messages);
}

static void check_line_clear(void *line)
{
    g_free(((CheckLine *)line)->pattern);
}

GArray *check_read_lines(const char *check_path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(check_path, LARGEST_CHECK_FILE_BYTES, error);
    g_autoptr(Document) document = bytes ? document_new(check_path, bytes, false, error) : NULL;
    if (!document)
        return NULL;
    g_autoptr(CheckOptions) options = check_options_new();
    g_autoptr(GArray) prefixes = prefixes_new(options);
    GArray *lines = g_array_new(false, false, sizeof(CheckLine));
    g_array_set_clear_func(lines, check_line_clear);
    DirectiveScanner scanner = directive_scanner(prefixes, document_text(document));
    for (Directive directive; directive_scan(&scanner, &directive);) {
        if (directive.kind == DIRECTIVE_COMMENT)
            continue;
        CheckLine line = {directive.line, span_copy(span_trim(directive.pattern)),
                          directive.is_literal, directive.kind == DIRECTIVE_NOT,
                          directive.kind == DIRECTIVE_SAME};
        g_array_append_val(lines, line);
    }
    return lines;
}

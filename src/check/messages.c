#include "check/messages.h"

#include "base/text.h"

#include <unistd.h>

enum { MAX_EXCERPT_BYTES = 400, MAX_QUOTE_BYTES = 200, GUTTER_WIDTH = 7 };

static const char ELLIPSIS[] = "...";

static const struct {
    const char *name, *style;
} SEVERITIES[] = {
    [SEVERITY_ERROR] = {"error", "\033[1;31m"},
    [SEVERITY_WARNING] = {"warning", "\033[1;35m"},
    [SEVERITY_NOTE] = {"note", "\033[1;36m"},
    [SEVERITY_REMARK] = {"remark", "\033[1;32m"},
};

bool messages_suit_color(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(refusal && *refusal);
}

static const char *style(const Messages *messages, Severity severity)
{
    return messages->color ? SEVERITIES[severity].style : "";
}

static const char *plain_style(const Messages *messages)
{
    return messages->color ? "\033[0m" : "";
}

static GString *spell_out_nuls(Span text)
{
    GString *out = g_string_sized_new(span_length(text));
    for (const char *at = text.start; at < text.end; at++) {
        if (*at)
            g_string_append_c(out, *at);
        else
            g_string_append(out, "\\x00");
    }
    return out;
}

static char *printable(Span text)
{
    g_autoptr(GString) spelt = spell_out_nuls(text);
    return text_printable(g_strdelimit(spelt->str, "\t", ' '));
}

static size_t printed_width(Span text)
{
    g_autofree char *shown = printable(text);
    return text_width(shown);
}

char *message_quote(Span text)
{
    Span head = {text.start, text.start + MIN(span_length(text), MAX_QUOTE_BYTES)};
    g_autoptr(GString) spelt = spell_out_nuls(head);
    return g_strdup_printf("\"%s\"%s", spelt->str, head.end < text.end ? ELLIPSIS : "");
}

Span excerpt_around(Span line, const char *at)
{
    if (at - line.start > MAX_EXCERPT_BYTES / 2 && span_length(line) > MAX_EXCERPT_BYTES)
        line.start = at - MAX_EXCERPT_BYTES / 4;
    line.end = line.start + MIN(span_length(line), MAX_EXCERPT_BYTES);
    return line;
}

void excerpt_print(const Messages *messages, size_t line_number, Span line, Span excerpt)
{
    g_autofree char *shown = printable(excerpt);
    fprintf(messages->stream, "%*zu |%s%s%s%s\n", GUTTER_WIDTH, line_number, *shown ? " " : "",
            excerpt.start > line.start ? ELLIPSIS : "", shown,
            excerpt.end < line.end ? ELLIPSIS : "");
}

void excerpt_print_mark(const Messages *messages, Span line, Span excerpt, Span marked,
                        Severity severity, const char *label)
{
    size_t indent = printed_width((Span){excerpt.start, marked.start});
    if (excerpt.start > line.start)
        indent += strlen(ELLIPSIS);
    size_t width = printed_width((Span){marked.start, MIN(marked.end, excerpt.end)});
    g_autofree char *tail = g_strnfill(MAX(width, 1) - 1, '~');
    g_autofree char *shown = text_printable(label ? label : "");
    fprintf(messages->stream, "%*s | %*s%s^%s%s%s%s\n", GUTTER_WIDTH, "", (int)indent, "",
            style(messages, severity), tail, label ? " " : "", shown, plain_style(messages));
}

G_GNUC_PRINTF(4, 0)
static void print_heading(const Messages *messages, const char *place, Severity severity,
                          const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *shown_place = text_printable(place);
    g_autofree char *shown_text = text_printable(text);
    fprintf(messages->stream, "%s%s%s:%s %s\n", shown_place, style(messages, severity),
            SEVERITIES[severity].name, plain_style(messages), shown_text);
}

G_GNUC_PRINTF(4, 0)
static void print_located(const Origin *origin, Span where, Severity severity, const char *format,
                          va_list arguments)
{
    DocumentPosition start = document_locate(origin->document, where.start);
    DocumentPosition end = document_locate(origin->document, where.end);
    g_autofree char *place = g_strdup_printf("%s:%zu:%td: ", document_name(origin->document),
                                             start.line, start.at - start.line_text.start + 1);
    print_heading(origin->messages, place, severity, format, arguments);

    Span excerpt = excerpt_around(start.line_text, start.at);
    excerpt_print(origin->messages, start.line, start.line_text, excerpt);
    excerpt_print_mark(origin->messages, start.line_text, excerpt, (Span){start.at, end.at},
                       severity, NULL);
}

void message_at(const Origin *origin, Span where, Severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_located(origin, where, severity, format, arguments);
    va_end(arguments);
}

bool reject_at(const Origin *origin, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_located(origin, (Span){at, at}, SEVERITY_ERROR, format, arguments);
    va_end(arguments);
    return false;
}

void message_plain(const Messages *messages, Severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_heading(messages, "", severity, format, arguments);
    va_end(arguments);
}

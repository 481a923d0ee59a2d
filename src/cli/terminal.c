#include "cli/terminal.h"

#include "base/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool is_capable(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool terminal_has_colour(int fd)
{
    const char *refusal = g_getenv("NO_COLOR");
    return is_capable(fd) && !(refusal && *refusal);
}

size_t terminal_width(int fd)
{
    struct winsize size;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void terminal_progress(const char *activity)
{
    if (!is_capable(STDERR_FILENO))
        return;
    size_t width = terminal_width(STDERR_FILENO) ?: 80;
    g_autofree char *start = text_shorten(activity ?: "", width);
    g_autofree char *line = text_printable(start);
    while (text_width(line) >= width)
        *g_utf8_prev_char(line + strlen(line)) = '\0';
    fprintf(stderr, "\r\033[K%s", line);
}

void terminal_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) lines = g_string_new(NULL);
    text_append_lines(lines, "  ", message);
    terminal_progress(NULL);
    fprintf(stderr, "tare: %s", lines->str + strspn(lines->str, " "));
}

void terminal_warn(const Diagnostics *diagnostics)
{
    for (size_t i = 0; i < diagnostics_count(diagnostics); i++) {
        g_autofree char *message = diagnostic_describe_counted(diagnostics_get(diagnostics, i));
        terminal_say("warning: %s", message);
    }
}

#include "instrument/count/callgrind_log.h"

#include "base/error.h"
#include "callgrind/launcher.h"
#include "instrument/count/stripped_copies.h"

enum { LOG_LIMIT = 64 << 20, SHOWN_LINES = 12 };

static const char SKIP_REQUEST[] = "** tare-skip-object ";
static const char UNREADABLE[] = "debuginfo reader";

static const struct {
    const char *words;
    const char *cause;
} FATAL_MESSAGES[] = {
    {UNREADABLE, "cannot read a binary's debug information; build it with -gdwarf-4"},
    {"unhandled instruction", "met an instruction that it does not know, such as one of AVX-512"},
    {"Valgrind's memory management: out of memory", "ran out of memory"},
    {"the 'impossible' happened", "crashed"},
    {"Assertion '", "crashed"},
    {"Cannot continue", "gave up"},
    {"Giving up", "gave up"},
};

// The request names one file, whatever characters are in its path.
static char *glob_for(const char *path, size_t length)
{
    GString *glob = g_string_new(NULL);
    for (size_t i = 0; i < length; i++) {
        if (strchr("*?[\\", path[i]))
            g_string_append_c(glob, '\\');
        g_string_append_c(glob, path[i]);
    }
    return g_string_free(glob, false);
}

static void note_skip_requests(const char *log, const char *mirror, GPtrArray *globs)
{
    for (const char *at = log; (at = strstr(at, SKIP_REQUEST));) {
        at = stripped_copies_original(mirror, at + strlen(SKIP_REQUEST));
        g_ptr_array_add(globs, glob_for(at, strcspn(at, "\n")));
    }
}

static char *find_unreadable(const char *log)
{
    const char *start = strstr(log, "for image:");
    start = start ? strstr(start, "\"/") : NULL;
    const char *end = start ? strstr(start, "\"\n") : NULL;
    return end ? g_strndup(start + 1, end - start - 1) : NULL;
}

// The lines from the one that holds `at`.
static char *excerpt(const char *log, const char *at)
{
    while (at > log && at[-1] != '\n')
        at--;
    const char *end = at;
    for (int lines = 0; *end && lines < SHOWN_LINES; end++)
        lines += *end == '\n';
    return g_strchomp(g_strndup(at, end - at));
}

void callgrind_log_read(const char *path, Counts *counts)
{
    CountSource *source = counts->source;
    g_autofree char *log = file_read_text(path, LOG_LIMIT, NULL);
    if (!log)
        return;
    g_autofree char *mirror = g_build_filename(source->directory, LAUNCHER_COPIES, NULL);
    note_skip_requests(log, mirror, source->skip_objects);

    for (size_t i = 0; i < G_N_ELEMENTS(FATAL_MESSAGES); i++) {
        const char *at = strstr(log, FATAL_MESSAGES[i].words);
        // Programs try out instructions on purpose, and go on when they fault.
        if (!at || (!counts->failure && strstr(FATAL_MESSAGES[i].words, "instruction")))
            continue;
        if (FATAL_MESSAGES[i].words == UNREADABLE && !source->unreadable)
            source->unreadable = find_unreadable(at);
        g_autofree char *lines = excerpt(log, at);
        g_clear_error(&counts->failure);
        fail(&counts->failure, TARE_ERROR_FAILED, "was not counted: Valgrind %s\n%s",
             FATAL_MESSAGES[i].cause, lines);
        return;
    }
}

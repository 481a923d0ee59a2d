#include "launcher.h"

#include <dirent.h>
#include <err.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_RUN = 126 };
static const char OUTPUT_OPTION[] = "--callgrind-out-file=";
static const char LOG_OPTION[] = "--log-file=";
static const char START_OPTION[] = "--instr-atstart=";

__attribute__((format(printf, 1, 2))) static char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        err(CANNOT_RUN, "cannot start Callgrind");
    va_end(arguments);
    return text;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Valgrind reads "%%" in a file name as "%".
static char *unescaped(const char *pattern)
{
    char *path = formatted("%s", pattern);
    char *to = path;
    for (const char *from = pattern; *from; from += starts_with(from, "%%") ? 2 : 1)
        *to++ = *from;
    *to = '\0';
    return path;
}

static bool was_dumped_for_exec(const char *path)
{
    FILE *dump = fopen(path, "re");
    if (!dump)
        return false;
    bool found = false;
    char line[256];
    while (!found && fgets(line, sizeof line, dump) && !starts_with(line, "events:"))
        found = starts_with(line, "desc: Trigger: " LAUNCHER_EXEC_TRIGGER);
    fclose(dump);
    return found;
}

// Callgrind dumps before an exec only while it is counting. `previous` is the pattern for the files
// of the image that has just called exec.
static bool was_counting(const char *directory, const char *previous)
{
    const char *name = strrchr(previous, '/') + 1;
    const char *stem = formatted("%.*s%d.", (int)strcspn(name, "%"), name, getpid());
    struct dirent **entries = NULL;
    for (int i = scandir(directory, &entries, NULL, versionsort); i-- > 0;) {
        const char *file = entries[i]->d_name;
        if (starts_with(file, stem) && strcmp(file + strlen(stem), "log") != 0)
            return was_dumped_for_exec(formatted("%s/%s", directory, file));
    }
    return false;
}

static char *substitute(const char *directory, char *program)
{
    char *original = strchr(program, '/') ? realpath(program, NULL) : NULL;
    if (!original)
        return program;
    char *copy = formatted("%s/" LAUNCHER_COPIES "%s", directory, original);
    struct stat status;
    return lstat(copy, &status) == 0 && S_ISREG(status.st_mode) ? copy : program;
}

int main(int argc, char **argv)
{
    if (argc < 3 || !starts_with(argv[1], OUTPUT_OPTION))
        errx(CANNOT_RUN, "this is a part of tare; use `tare run --engine callgrind`");
    const char *previous = argv[1] + strlen(OUTPUT_OPTION);
    const char *escaped_directory = dirname(formatted("%s", previous));
    const char *directory = unescaped(escaped_directory);

    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const char *pattern =
        formatted("%s/%011lld%09ld-%%p", escaped_directory, (long long)now.tv_sec, now.tv_nsec);
    argv[1] = formatted("%s%s", OUTPUT_OPTION, pattern);

    char **word = argv + 2;
    for (; *word && **word == '-'; word++) {
        if (starts_with(*word, LOG_OPTION))
            *word = formatted("%s%s.log", LOG_OPTION, pattern);
        else if (starts_with(*word, START_OPTION))
            *word =
                formatted("%s%s", START_OPTION, was_counting(directory, previous) ? "yes" : "no");
    }
    if (*word)
        *word = substitute(directory, *word);

    // Valgrind execs children through the first value of this variable, and hides it from them.
    char *self = realpath("/proc/self/exe", NULL);
    char valgrind[4096] = "";
    const char *link = formatted("%s/" LAUNCHER_VALGRIND, directory);
    if (self && setenv("VALGRIND_LAUNCHER", self, 1) == 0 &&
        readlink(link, valgrind, sizeof valgrind - 1) > 0) {
        argv[0] = valgrind;
        execv(valgrind, argv);
    }
    err(CANNOT_RUN, "cannot start valgrind");
}

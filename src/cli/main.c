// Finds the command, runs it, and turns its error into a message and an exit status.
#include "base/error.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const Subcommand *const SUBCOMMANDS[] = {
    &SUBCOMMAND_COMPARE,   &SUBCOMMAND_RUN,     &SUBCOMMAND_SHOW,   &SUBCOMMAND_DIFF,
    &SUBCOMMAND_ANNOTATE,  &SUBCOMMAND_CONVERT, &SUBCOMMAND_IMPORT, &SUBCOMMAND_MERGE,
    &SUBCOMMAND_LOG,       &SUBCOMMAND_PUSH,    &SUBCOMMAND_FETCH,  &SUBCOMMAND_BISECT,
    &SUBCOMMAND_CALIBRATE, &SUBCOMMAND_TRACE,   &SUBCOMMAND_CHECK,  &SUBCOMMAND_INIT,
    &SUBCOMMAND_LIST,      &SUBCOMMAND_DOCTOR,  &SUBCOMMAND_GC,
};

static void print_overview(FILE *stream)
{
    fputs("Examples:\n"
          "  tare init                              write a tare.yml to start from\n"
          "  tare compare main                      is the work tree slower than main, and where?\n"
          "  tare compare --commands './a' './b'    the same for two commands\n"
          "  tare run --profile p.pb.gz -- ./prog   count, time and profile one command\n"
          "\nUsage: tare [-C DIR] COMMAND [FLAGS]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(SUBCOMMANDS); i++)
        fprintf(stream, "  %-10s %s\n", SUBCOMMANDS[i]->name, SUBCOMMANDS[i]->summary);
    fputs("\nExit status: 0 no regression, 1 regression or mismatch, 2 tare could not do the job,\n"
          "3 a build or benchmark failed. `tare COMMAND --help` says more.\n",
          stream);
}

static const Subcommand *find_subcommand(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(SUBCOMMANDS) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(SUBCOMMANDS); i++) {
        names[i] = SUBCOMMANDS[i]->name;
        if (g_str_equal(name, names[i]))
            return SUBCOMMANDS[i];
    }
    g_autofree char *suggestion = text_suggest(name, names);
    fail(error, TARE_ERROR_USAGE, "unknown command '%s'; %s", name, suggestion);
    return NULL;
}

static bool enter(const char *directory, GError **error)
{
    return !directory || chdir(directory) == 0 || fail_errno(error, "cannot enter %s", directory);
}

static int run_subcommand(const char *name, char **words, GError **error)
{
    const Subcommand *subcommand = find_subcommand(name, error);
    if (!subcommand)
        return EXIT_UNABLE;
    if (subcommand->run_raw) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add(builder, name);
        g_strv_builder_addv(builder, (const char **)words);
        g_auto(GStrv) argv = g_strv_builder_end(builder);
        return subcommand->run_raw(g_strv_length(argv), argv);
    }

    g_autoptr(Arguments) arguments = arguments_parse(subcommand, words, error);
    if (!arguments || !enter(arguments_value(arguments, "directory"), error))
        return EXIT_UNABLE;
    if (!arguments_has(arguments, "help"))
        return subcommand->run(arguments, error);
    g_autofree char *help = subcommand_help(subcommand);
    fputs(help, stdout);
    return EXIT_DONE;
}

static int dispatch(char **words, GError **error)
{
    // As with git, -C and --store may also come before the command.
    g_autoptr(GStrvBuilder) moved = g_strv_builder_new();
    for (; words[0] && words[1]; words += 2) {
        if (g_str_equal(words[0], "--store"))
            g_strv_builder_add_many(moved, words[0], words[1], NULL);
        else if (!g_str_equal(words[0], "-C"))
            break;
        else if (!enter(words[1], error))
            return EXIT_UNABLE;
    }
    if (!words[0]) {
        print_overview(stderr);
        return EXIT_UNABLE;
    }
    if (g_str_equal(words[0], "--version")) {
        puts("tare " TARE_VERSION);
        return EXIT_DONE;
    }
    if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, words[0])) {
        if (words[1])
            return run_subcommand(words[1], (char *[]){"--help", NULL}, error);
        print_overview(stdout);
        return EXIT_DONE;
    }
    g_strv_builder_addv(moved, (const char **)words + 1);
    g_auto(GStrv) rest = g_strv_builder_end(moved);
    return run_subcommand(words[0], rest, error);
}

// GLib ends the program when an allocation fails, and would do so with a core dump.
static void end_on_exhaustion(const char *domain, GLogLevelFlags level, const char *message,
                              void *data)
{
    if (!strstr(message, " allocat")) {
        g_log_default_handler(domain, level, message, data);
        return;
    }
    fputs("tare: out of memory; raise the limit that `ulimit -v` shows, or use smaller input\n",
          stderr);
    _exit(EXIT_UNABLE);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    // Inherited as ignored, it would make the kernel discard children's exit statuses.
    signal(SIGCHLD, SIG_DFL);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, end_on_exhaustion, NULL);
    // Jansson would go on without the member that it had no room for.
    json_set_alloc_funcs(g_malloc, g_free);

    g_autoptr(GError) error = NULL;
    int status = dispatch(argv + 1, &error);
    if (error) {
        terminal_say("%s", error->message);
        status = error_is_users(error) ? EXIT_BENCHMARK_FAILED : EXIT_UNABLE;
    }
    fflush(stdout);
    interrupt_resend();
    return status;
}

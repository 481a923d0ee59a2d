// Starts commands under Callgrind.
#include "base/companion.h"
#include "base/error.h"
#include "callgrind/launcher.h"
#include "instrument/count/source.h"
#include "instrument/count/stripped_copies.h"

#include <unistd.h>

static const char *const USUAL_OPTIONS[] = {
    "--log-file=",
    "--tool=callgrind",
    "--command-line-only=yes",
    "--quiet",
    "--sigill-diagnostics=yes",
    "--vgdb=no",
    "--trace-children=yes",
    "--fair-sched=try",
    "--dump-line=no",
    // A child starts with a copy of what its parent has counted, so that must be nothing.
    "--dump-before=fork",
    "--dump-before=_Fork",
    "--dump-before=vfork",
    "--dump-before=posix_spawn*",
    // What is not dumped before an exec is lost.
    "--dump-before=execve",
    "--dump-before=execveat",
    NULL,
};

static const char *const CACHE_OPTIONS[] = {
    "--cache-sim=yes", "--I1=" CACHE_L1, "--D1=" CACHE_L1, "--LL=" CACHE_LL, NULL,
};

// Callgrind leaves randomness and the order of threads to the system.
static const char *const NODE_OPTIONS[] = {"--hash-seed=1", "--random-seed=1", "--single-threaded",
                                           NULL};

static bool link_valgrind(const char *directory, GError **error)
{
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (!valgrind)
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "Callgrind is not installed; install the valgrind package");
    g_autofree char *link = g_build_filename(directory, LAUNCHER_VALGRIND, NULL);
    return symlink(valgrind, link) == 0 || fail_errno(error, "cannot make %s", link);
}

static char *output_option(const char *directory)
{
    GString *option = g_string_new(directory);
    g_string_replace(option, "%", "%%", 0);
    g_string_prepend(option, "--callgrind-out-file=");
    g_string_append(option, "/%p");
    return g_string_free(option, false);
}

static void add_options(const Trial *trial, const CountSource *source, GStrvBuilder *words)
{
    g_strv_builder_addv(words, (const char **)USUAL_OPTIONS);
    if (source->mode == MODE_CACHE)
        g_strv_builder_addv(words, (const char **)CACHE_OPTIONS);
    if (trial->has_windows && !trial->counts_from_start)
        g_strv_builder_add(words, "--instr-atstart=no");
    // A helper of JavaScript test runners that is written in Go, which Valgrind runs badly.
    if (trial->has_windows)
        g_strv_builder_add(words, "--trace-children-skip=*esbuild");
    if (trial->detail != DETAIL_TOTALS)
        g_strv_builder_add(words, "--dump-instr=yes");
    // Only with its callers told apart can a skipped function's cost go to the right one.
    if (trial->detail != DETAIL_TOTALS && (trial->has_windows || source->skip_objects->len > 0))
        g_strv_builder_add(words, "--separate-callers=64");
}

// The launcher finds a copy only by a path, where Valgrind would search for a bare name.
static bool use_copies(const CountSource *source, const GPtrArray *unreadable, Command *command,
                       GError **error)
{
    char *program = command_find_program(command, error);
    if (!program)
        return false;
    g_free(command->argv[0]);
    command->argv[0] = program;
    g_autofree char *mirror = g_build_filename(source->directory, LAUNCHER_COPIES, NULL);
    return stripped_copies_make(mirror, unreadable, command, error);
}

bool callgrind_prepare(Counts *counts, Trial *trial, const GPtrArray *unreadable, GError **error)
{
    Command *command = trial->command;
    const CountSource *source = counts->source;
    g_autofree char *launcher = companion_path("runtime/callgrind/tare-callgrind", error);
    if (!launcher || !link_valgrind(source->directory, error))
        return false;
    if (unreadable->len > 0 && !use_copies(source, unreadable, command, error))
        return false;
    g_autofree char *name = g_path_get_basename(command->argv[0]);
    if (!trial->has_windows && strcmp(name, "node") == 0)
        command_insert(command, 1, NODE_OPTIONS);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *output = output_option(source->directory);
    g_strv_builder_add_many(words, launcher, output, NULL);
    add_options(trial, source, words);
    g_auto(GStrv) prefix = g_strv_builder_end(words);
    command_insert(command, 0, (const char *const *)prefix);
    return true;
}

// What can be asked of a side, however it was made.
#include "workspace/side.h"
#include "base/error.h"
#include "base/files.h"
#include "workspace/tree.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MOST_TEMPORARY_DIRECTORIES = 1000000 };

// The name is the first free number: random letters could move the counts of a program that reads
// it.
static char *make_temporary_directory(GError **error)
{
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    for (int number = 0; number < MOST_TEMPORARY_DIRECTORIES; number++) {
        g_autofree char *path = g_strdup_printf("%s/tare.%06d", parent, number);
        if (mkdir(path, 0700) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST)
            break;
    }
    fail_errno(error, "cannot make a directory in %s (TMPDIR chooses the place)", parent);
    return NULL;
}

Side *side_new(const char *const *environment, GError **error)
{
    g_autoptr(Side) side = g_new0(Side, 1);
    side->environment = environment ? g_strdupv((GStrv)environment) : g_new0(char *, 1);
    side->temporary = make_temporary_directory(error);
    return side->temporary ? g_steal_pointer(&side) : NULL;
}

Side *side_here(const char *repository, GError **error)
{
    Side *side = side_new(NULL, error);
    if (side) {
        side->directory = g_get_current_dir();
        side->root = g_strdup(repository ?: side->directory);
    }
    return side;
}

void side_free(Side *side)
{
    if (!side)
        return;
    side_free(side->fallback);
    tree_free(side->tree);
    scratch_directory_free(side->temporary);
    g_free(side->root);
    g_free(side->directory);
    g_free(side->work_tree);
    g_strfreev(side->environment);
    g_free(side->python_path);
    g_clear_error(&side->build_failure);
    g_free(side->commit);
    g_free(side->sources);
    config_free(side->own);
    g_free(side);
}

static bool only_other_has(const Side *side, const Spec *spec, const char *other, const char *name)
{
    if (!name || g_path_is_absolute(name))
        return false;
    const char *within = path_below(side->root, side->directory);
    g_autofree char *here = g_build_filename(side->directory, spec->directory ?: "", name, NULL);
    g_autofree char *there = g_build_filename(other, within, spec->directory ?: "", name, NULL);
    return !g_file_test(here, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) &&
           g_file_test(there, G_FILE_TEST_EXISTS);
}

const char *side_missing_file(const Side *side, const Spec *spec, const char *other_root)
{
    if (only_other_has(side, spec, other_root, spec->stdin_path))
        return g_intern_string(spec->stdin_path);
    // A shell line is one word here, so each word is cut up further.
    for (char **word = spec->argv; *word; word++) {
        if (only_other_has(side, spec, other_root, *word))
            return g_intern_string(*word);
        g_auto(GStrv) pieces = g_strsplit_set(*word, " \n=<|&;'\"", -1);
        for (char **piece = pieces; *piece; piece++) {
            bool is_output = piece > pieces && g_str_has_suffix(piece[-1], ">");
            if (**piece && !is_output && only_other_has(side, spec, other_root, *piece))
                return g_intern_string(*piece);
        }
    }
    return NULL;
}

const Side *side_for(const Side *side, const Spec *spec)
{
    return side->fallback && side_missing_file(side, spec, side->fallback->root) ? side->fallback
                                                                                 : side;
}

const Spec *side_own_spec(const Side *side, const char *name)
{
    for (size_t i = 0; side->own && i < side->own->specs->len; i++) {
        const Spec *spec = side->own->specs->pdata[i];
        if (g_str_equal(spec->name, name))
            return spec;
    }
    return NULL;
}

bool side_lacks_benchmark(const Side *side, const Spec *spec, const Side *head)
{
    if (side->build_failure || !side->work_tree)
        return side->predates_benchmarks;
    return (side->own && !side_own_spec(side, spec->name)) ||
           side_missing_file(side_for(side, spec), spec, head->root);
}

void side_explain_failure(const Side *side, const Spec *spec, Diagnostics *diagnostics)
{
    side = side_for(side, spec);
    if (!side->work_tree || side->build_failure)
        return;
    const char *missing = side_missing_file(side, spec, side->work_tree);
    if (!missing)
        return;
    g_autofree char *directory = g_build_filename(side->directory, spec->directory ?: "", NULL);
    g_autofree char *path = g_canonicalize_filename(missing, directory);
    if (!path_below(side->root, path))
        diagnostics_warn(diagnostics, "not-shared", missing, "give its absolute path",
                         "this leads out of the repository, and tare runs in a copy of that");
    else
        diagnostics_warn(diagnostics, "not-shared", missing,
                         "have `build` make it or, if it is data, list it under `share`",
                         "git ignores this file or the revision lacks it, so tare's copy of the "
                         "tree does not have it");
}

// A compiler that runs out of room removes its output, which makes some again.
static bool is_full(const char *directory, bool was_said)
{
    enum { NO_ROOM_BYTES = 16 << 10, LITTLE_ROOM_BYTES = 1 << 30, FEW_FILES = 1000 };
    g_autofree char *parent = g_path_get_dirname(directory);
    struct statvfs disk;
    if ((statvfs(directory, &disk) != 0 && statvfs(parent, &disk) != 0) || disk.f_blocks == 0)
        return false;
    uint64_t free_blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    return free_blocks * disk.f_frsize < (was_said ? LITTLE_ROOM_BYTES : NO_ROOM_BYTES) ||
           (disk.f_files > 0 && disk.f_favail < (was_said ? FEW_FILES : 1));
}

void side_check_disk(const Side *side, GError *failure)
{
    if (!side || !failure || g_error_matches(failure, TARE_ERROR, TARE_ERROR_INTERRUPTED))
        return;
    bool was_said =
        strstr(failure->message, g_strerror(ENOSPC)) || strstr(failure->message, "ENOSPC");
    bool in_tree = side->work_tree &&
                   (is_full(side->root, was_said) || strstr(failure->message, g_strerror(EDQUOT)));
    if (!in_tree && !is_full(side->temporary, was_said))
        return;
    g_prefix_error(&failure,
                   "the disk that holds %s is full; free some space%s, or set %s to another "
                   "place\n",
                   in_tree ? side->root : side->temporary,
                   in_tree ? " (`tare gc` removes old trees)" : "",
                   in_tree ? "TARE_TREES" : "TMPDIR");
    failure->domain = TARE_ERROR;
    failure->code = TARE_ERROR_SYSTEM;
}

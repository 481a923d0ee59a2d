#include "instrument/count/stripped_copies.h"

#include "base/error.h"
#include "base/process.h"

#include <errno.h>
#include <unistd.h>

// Enough for bin/program to find ../lib and ../../share.
enum { LINKED_LEVELS = 3 };

static bool make_copy(const char *mirror, const char *path, Command *command, GError **error)
{
    g_autofree char *copy = g_strconcat(mirror, path, NULL);
    g_autofree char *directory = g_path_get_dirname(copy);
    if (g_mkdir_with_parents(directory, 0700) != 0)
        return fail_errno(error, "cannot make %s", directory);
    g_autoptr(Command) strip =
        command_new((const char *[]){"objcopy", "--strip-debug", path, copy, NULL});
    g_autoptr(GError) cause = NULL;
    if (!command_run(strip, NULL, &cause))
        return fail(error, cause->code,
                    "Valgrind cannot read the debug information in %s; build it with -gdwarf-4, or "
                    "install binutils\nobjcopy: %s",
                    path, cause->message);
    if (strstr(strrchr(path, '/'), ".so"))
        command_prepend_env(command, "LD_LIBRARY_PATH", directory, ':');
    return true;
}

static bool link_entries(const char *mirror, const char *directory, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *original = g_build_filename(directory, name, NULL);
        g_autofree char *link = g_strconcat(mirror, original, NULL);
        // A link to a neighbour, such as a library's short name, must lead to that one's copy.
        g_autofree char *target = g_file_read_link(original, NULL);
        if (symlink(target && !strchr(target, '/') ? target : original, link) && errno != EEXIST)
            return fail_errno(error, "cannot make %s", link);
    }
    return true;
}

bool stripped_copies_make(const char *mirror, const GPtrArray *paths, Command *command,
                          GError **error)
{
    for (size_t i = 0; i < paths->len; i++) {
        if (!make_copy(mirror, paths->pdata[i], command, error))
            return false;
    }
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *directory = g_strdup(paths->pdata[i]);
        for (int level = 0; level < LINKED_LEVELS && *directory; level++) {
            *strrchr(directory, '/') = '\0';
            if (!link_entries(mirror, directory, error))
                return false;
        }
    }
    return true;
}

const char *stripped_copies_original(const char *mirror, const char *path)
{
    return g_str_has_prefix(path, mirror) ? path + strlen(mirror) : path;
}

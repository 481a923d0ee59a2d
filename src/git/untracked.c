#include "git/untracked.h"

#include "base/files.h"
#include "git/git.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool untracked_is_installation(const char *path)
{
    return g_str_has_suffix(path, "/node_modules") || directory_has(path, "pyvenv.cfg") ||
           directory_has(path, "conda-meta");
}

bool untracked_is_compiled(const char *path)
{
    static const char *const STARTS[] = {"\177ELF",          "!<arch>\n",  "!<thin>\n",
                                         "\xca\xfe\xba\xbe", "BC\xc0\xde", "gpch"};
    char start[9] = "";
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, start, sizeof start - 1);
    if (fd >= 0)
        close(fd);
    for (size_t i = 0; size > 0 && i < G_N_ELEMENTS(STARTS); i++) {
        if (g_str_has_prefix(start, STARTS[i]))
            return true;
    }
    return false;
}

// A copy of CMake's build directory would go on building the original's sources.
static bool is_generated(const char *path)
{
    return untracked_is_installation(path) || directory_has(path, "CMakeCache.txt") ||
           directory_has(path, "meson-private") || directory_has(path, "CACHEDIR.TAG");
}

// Of the directories in which nothing is tracked.
static GStrv directories_where(const char *root, bool (*test)(const char *path), GError **error)
{
    g_auto(GStrv) names = git_list(
        root, GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard", "--directory"), error);
    if (!names)
        return NULL;
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (char **name = names; *name; name++) {
        // A link to a directory is listed as a file.
        if (g_str_has_suffix(*name, "/"))
            (*name)[strlen(*name) - 1] = '\0';
        g_autofree char *path = g_build_filename(root, *name, NULL);
        if (test(path))
            g_strv_builder_add(found, *name);
    }
    return g_strv_builder_end(found);
}

GStrv untracked_installations(const char *root, GError **error)
{
    return directories_where(root, untracked_is_installation, error);
}

static bool is_open_as(int fd, const struct stat *file)
{
    struct stat opened;
    return fstat(fd, &opened) == 0 && opened.st_dev == file->st_dev &&
           opened.st_ino == file->st_ino;
}

static bool is_stray(const char *root, GStrv generated, const char *name)
{
    for (char **directory = generated; *directory; directory++) {
        if (path_below(*directory, name))
            return true;
    }
    g_autofree char *path = g_build_filename(root, name, NULL);
    struct stat status;
    return g_str_has_suffix(name, ".tare") || g_str_has_suffix(name, ".pyc") ||
           (lstat(path, &status) == 0 &&
            (is_open_as(STDOUT_FILENO, &status) || is_open_as(STDERR_FILENO, &status)));
}

bool untracked_drop_strays(const char *root, GPtrArray *names, GError **error)
{
    if (names->len == 0)
        return true;
    g_auto(GStrv) generated = directories_where(root, is_generated, error);
    for (size_t i = names->len; generated && i-- > 0;) {
        if (is_stray(root, generated, names->pdata[i]))
            g_ptr_array_remove_index_fast(names, i);
    }
    return generated != NULL;
}

#include "base/copy.h"

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

typedef struct {
    GString *path;
    Visitor visit;
    void *data;
} Walk;

// Each file is looked up from its own directory, which in a deep tree takes half the time.
static bool walk_entry(const Walk *walking, int parent_fd, const char *name, GError **error)
{
    struct stat status;
    if (fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    WalkStep step = interrupt_check(error)
                        ? walking->visit(walking->path->str, &status, walking->data, error)
                        : WALK_FAILED;
    if (step != WALK_ON || !S_ISDIR(status.st_mode))
        return step != WALK_FAILED;

    int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    }
    g_ptr_array_sort(names, by_name);
    if (!g_str_has_suffix(walking->path->str, "/"))
        g_string_append_c(walking->path, '/');
    size_t length = walking->path->len;
    bool sound = true;
    for (size_t i = 0; i < names->len && sound; i++) {
        g_string_append(g_string_truncate(walking->path, length), names->pdata[i]);
        sound = walk_entry(walking, fd, names->pdata[i], error);
    }
    closedir(directory);
    return sound;
}

bool walk(const char *path, Visitor visit, void *data, GError **error)
{
    g_autoptr(GString) current = g_string_new(path);
    return walk_entry(&(Walk){current, visit, data}, AT_FDCWD, path, error);
}

static bool fill_copy(int source, int copy, bool keeps_times)
{
    struct stat status;
    if (fstat(source, &status) != 0)
        return false;
    ssize_t sent = ioctl(copy, FICLONE, source) == 0 ? 0 : 1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, 1 << 30);
    return sent == 0 && fchmod(copy, status.st_mode & 0777) == 0 &&
           (!keeps_times ||
            futimens(copy, (struct timespec[]){status.st_atim, status.st_mtim}) == 0);
}

static bool copy_contents(const char *from, const char *to, bool keeps_times, GError **error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return fail_errno(error, "cannot read %s", from);
    int copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = (copy >= 0 && fill_copy(source, copy, keeps_times)) ||
                  fail_errno(error, "cannot write %s", to);
    close(source);
    if (copy >= 0)
        close(copy);
    return copied;
}

bool copy_exactly(const char *from, const char *to, GError **error)
{
    return copy_contents(from, to, true, error);
}

static bool make_room(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return directory_make(parent, error) && tree_remove(path, error);
}

bool link_make(const char *target, const char *path, GError **error)
{
    return make_room(path, error) &&
           (symlink(target, path) == 0 || fail_errno(error, "cannot write %s", path));
}

static bool copy_any(const char *from, const char *to, bool keeps_times, GError **error)
{
    struct stat status;
    if (lstat(from, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
        return true;
    if (S_ISREG(status.st_mode))
        return make_room(to, error) && copy_contents(from, to, keeps_times, error);
    g_autofree char *target = g_file_read_link(from, error);
    return target && link_make(target, to, error);
}

bool copy_file(const char *from, const char *to, GError **error)
{
    return copy_any(from, to, false, error);
}

bool copy_with_times(const char *from, const char *to, GError **error)
{
    return copy_any(from, to, true, error);
}

static WalkStep copy_entry(const char *path, const struct stat *status, void *data, GError **error)
{
    const char **ends = data;
    g_autofree char *copy = g_build_filename(ends[1], path_below(ends[0], path), NULL);
    bool copied =
        S_ISDIR(status->st_mode) ? directory_make(copy, error) : copy_with_times(path, copy, error);
    return copied ? WALK_ON : WALK_FAILED;
}

bool copy_directory(const char *from, const char *to, GError **error)
{
    return walk(from, copy_entry, (const char *[]){from, to}, error);
}

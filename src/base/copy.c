#include "base/copy.h"

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

static int is_child(const struct dirent *entry)
{
    return !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..");
}

bool walk(const char *path, Visitor visit, void *data, GError **error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    WalkStep step = interrupt_check(error) ? visit(path, &status, data, error) : WALK_FAILED;
    if (step != WALK_ON || !S_ISDIR(status.st_mode))
        return step != WALK_FAILED;

    g_autofree struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_child, alphasort);
    bool sound = true;
    for (int i = 0; i < count; i++) {
        g_autofree char *child = g_build_filename(path, entries[i]->d_name, NULL);
        sound = sound && walk(child, visit, data, error);
        free(entries[i]);
    }
    return sound;
}

static bool copy_contents(const char *from, const char *to, mode_t permissions, GError **error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return fail_errno(error, "cannot read %s", from);
    int copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, 1 << 30);
    bool copied = sent == 0 || fail_errno(error, "cannot write %s", to);
    close(source);
    if (copy >= 0)
        close(copy);
    return copied;
}

bool copy_file(const char *from, const char *to, GError **error)
{
    struct stat status;
    if (lstat(from, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
        return true;
    g_autofree char *parent = g_path_get_dirname(to);
    if (!directory_make(parent, error) || !tree_remove(to, error))
        return false;
    if (S_ISREG(status.st_mode))
        return copy_contents(from, to, status.st_mode & 0777, error);
    g_autofree char *target = g_file_read_link(from, error);
    return target && (symlink(target, to) == 0 || fail_errno(error, "cannot write %s", to));
}

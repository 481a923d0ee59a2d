#include "base/files.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static GBytes *refuse_size(const char *path, size_t limit, GError **error)
{
    g_autofree char *most = format_quantity(limit, "bytes");
    fail(error, TARE_ERROR_BAD_DATA, "%s: larger than the limit of %s for this kind of file", path,
         most);
    return NULL;
}

static GBytes *refuse_memory(const char *path, GError **error)
{
    fail(error, TARE_ERROR_SYSTEM,
         "%s: not enough memory to read it; raise the limit that `ulimit -v` shows", path);
    return NULL;
}

static GBytes *read_stream(int fd, const char *path, size_t limit, GError **error)
{
    g_autofree char *data = NULL;
    size_t size = 0;
    for (size_t room = 0; size <= limit;) {
        if (size == room) {
            room += MAX(room / 2, 65536);
            char *larger = g_try_realloc(data, room);
            if (!larger)
                return refuse_memory(path, error);
            data = larger;
        }
        ssize_t count = read(fd, data + size, MIN(room - size - 1, limit - size) + 1);
        if (count == 0)
            return g_bytes_new_take(g_steal_pointer(&data), size);
        if (count < 0) {
            fail_errno(error, "cannot read %s", path);
            return NULL;
        }
        size += count;
    }
    return refuse_size(path, limit, error);
}

static GBytes *read_descriptor(int fd, const char *path, size_t limit, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return read_stream(fd, path, limit, error);
    if ((size_t)status.st_size > limit)
        return refuse_size(path, limit, error);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, false, &cause);
    if (g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOMEM))
        return refuse_memory(path, error);
    // Some file systems cannot map their files.
    return mapped ? g_mapped_file_get_bytes(mapped) : read_stream(fd, path, limit, error);
}

GBytes *file_read(const char *path, size_t limit, GError **error)
{
    if (g_str_equal(path, "-"))
        return read_stream(STDIN_FILENO, "standard input", limit, error);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    GBytes *bytes = read_descriptor(fd, path, limit, error);
    close(fd);
    return bytes;
}

char *file_read_text(const char *path, size_t limit, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, limit, error);
    return bytes ? text_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL) : NULL;
}

static bool write_stream(FILE *stream, const void *data, size_t size)
{
    return (size == 0 || fwrite(data, size, 1, stream) == 1) && fflush(stream) == 0;
}

bool file_write(const char *path, const void *data, size_t size, GError **error)
{
    if (g_str_equal(path, "-"))
        return write_stream(stdout, data, size) || fail_errno(error, "cannot write the output");

    // Renaming over a device, a pipe or a link would replace it instead of writing to it.
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        FILE *stream = fopen(path, "we");
        bool written = (stream && write_stream(stream, data, size)) ||
                       fail_errno(error, "cannot write %s", path);
        if (stream)
            fclose(stream);
        return written;
    }
    g_autoptr(GError) cause = NULL;
    if (g_file_set_contents_full(path, size ? data : "", size, G_FILE_SET_CONTENTS_CONSISTENT,
                                 exists ? status.st_mode & 0777 : 0666, &cause))
        return true;
    const char *reason = strrchr(cause->message, ':');
    return fail(error, TARE_ERROR_SYSTEM, "cannot write %s%s", path, reason ? reason : "");
}

char *file_find_above(const char *name, const char *top)
{
    g_autofree char *directory = getcwd(NULL, 0);
    while (directory) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
        if (g_str_equal(directory, "/") || g_strcmp0(directory, top) == 0)
            break;
        char *slash = strrchr(directory, '/');
        slash[slash == directory] = '\0';
    }
    return NULL;
}

const char *path_below(const char *directory, const char *path)
{
    size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);
    if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

char *path_resolve(const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(plain);
    g_autofree char *real_parent = g_str_equal(parent, plain) ? NULL : path_resolve(parent);
    return g_build_filename(real_parent ?: "/", strrchr(plain, '/') + 1, NULL);
}

char *path_place_in(const char *directory, const char *path)
{
    if (!g_path_is_absolute(path))
        return NULL;
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    g_autofree char *real = path_below(directory, plain) ? NULL : path_resolve(plain);
    return g_strdup(path_below(directory, real ?: plain));
}

bool path_is_direct(const char *directory, const char *name)
{
    for (const char *slash = name; *slash && (slash = strchr(slash + 1, '/'));) {
        g_autofree char *parent = g_strdup_printf("%s/%.*s", directory, (int)(slash - name), name);
        if (g_file_test(parent, G_FILE_TEST_IS_SYMLINK))
            return false;
    }
    return true;
}

bool directory_has(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool directory_make(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 || fail_errno(error, "cannot make %s", path);
}

void file_make_private(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_mode & 077)
        chmod(path, status.st_mode & 0700);
}

bool tree_remove(const char *path, GError **error)
{
    if (unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR || rmdir(path) == 0)
        return true;
    if (errno != ENOTEMPTY && errno != EEXIST)
        return fail_errno(error, "cannot remove %s", path);

    // Some tools, such as Go's module cache, leave their directories read-only.
    chmod(path, 0700);
    g_autoptr(GDir) directory = g_dir_open(path, 0, error);
    if (!directory)
        return false;
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (!tree_remove(child, error))
            return false;
    }
    return rmdir(path) == 0 || fail_errno(error, "cannot remove %s", path);
}

ScratchDirectory *scratch_directory_new(GError **error)
{
    g_autofree char *name = g_build_filename(g_get_tmp_dir(), "tare-XXXXXX", NULL);
    if (!g_mkdtemp(name)) {
        fail_errno(error, "cannot make a directory in %s (TMPDIR chooses the place)",
                   g_get_tmp_dir());
        return NULL;
    }
    return g_canonicalize_filename(name, NULL);
}

void scratch_directory_free(ScratchDirectory *path)
{
    if (path)
        tree_remove(path, NULL);
    g_free(path);
}

bool scratch_directory_holds(const char *path)
{
    g_autofree char *parent = realpath(g_get_tmp_dir(), NULL);
    const char *name = parent ? path_below(parent, path) : NULL;
    return name && g_str_has_prefix(name, "tare-") && strcspn(name, "/") == strlen("tare-XXXXXX");
}

int64_t time_ns(struct timespec time)
{
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int64_t file_clock_next_ns(void)
{
    enum { STEP_US = 500, MOST_STEPS = 100 };
    struct timespec now;
    struct timespec coarse;
    clock_gettime(CLOCK_REALTIME, &now);
    for (int step = 0; step < MOST_STEPS; step++) {
        clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
        if (time_ns(coarse) >= time_ns(now))
            break;
        g_usleep(STEP_US);
    }
    return time_ns(now);
}

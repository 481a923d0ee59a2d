// The store's directory, and the secret in it.
#include "base/error.h"
#include "base/files.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool store_make_directory(const char *directory, GError **error)
{
    // A directory that holds other things, such as --store ., is not ours to hide or close.
    g_autoptr(GDir) existing = g_dir_open(directory, 0, NULL);
    g_autofree char *name = g_path_get_basename(directory);
    g_autofree char *ignore = g_build_filename(directory, ".gitignore", NULL);
    if (existing && g_dir_read_name(existing) && !g_str_equal(name, ".tare"))
        return true;
    if (!directory_make(directory, error))
        return false;
    file_make_private(directory);
    return g_file_test(ignore, G_FILE_TEST_EXISTS) || file_write(ignore, "*\n", 2, error);
}

// Processes may race to make it, so it appears whole, and the first one stays.
static bool make_secret(const char *path, GError **error)
{
    uint8_t secret[STORE_SECRET_BYTES];
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_errno(error, "cannot write %s", path);
    bool made = (getentropy(secret, sizeof secret) == 0 &&
                 write(fd, secret, sizeof secret) == sizeof secret && fsync(fd) == 0 &&
                 (link(draft, path) == 0 || errno == EEXIST || rename(draft, path) == 0)) ||
                fail_errno(error, "cannot write %s", path);
    close(fd);
    unlink(draft);
    return made;
}

static bool check_secret(const char *directory, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
        !(store_make_directory(directory, error) && make_secret(path, error)))
        return false;
    // A CI cache may have restored it with other permissions.
    file_make_private(path);
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, error);
    if (!bytes)
        return false;
    if (g_bytes_get_size(bytes) != STORE_SECRET_BYTES)
        return fail(error, TARE_ERROR_BAD_DATA, "%s is damaged; remove it, and tare makes another",
                    path);
    return true;
}

char *store_secret_path(const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, "runs.secret", NULL);
    return check_secret(directory, path, error) ? g_canonicalize_filename(path, NULL) : NULL;
}

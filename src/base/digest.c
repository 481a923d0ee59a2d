#include "base/digest.h"

#include "base/files.h"

#include <stdint.h>
#include <string.h>

void digest_add(GChecksum *digest, const char *text)
{
    text = text ?: "";
    g_checksum_update(digest, (const guchar *)text, strlen(text) + 1);
}

char *file_stamp(const struct stat *status)
{
    return g_strdup_printf("%lld %lld.%09ld", (long long)status->st_size,
                           (long long)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

void digest_add_file(GChecksum *digest, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    g_autofree char *target = S_ISLNK(status.st_mode) ? g_file_read_link(path, NULL) : NULL;
    g_autoptr(GBytes) bytes = S_ISREG(status.st_mode) ? file_read(path, SIZE_MAX, NULL) : NULL;
    g_autofree char *content = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes) : NULL;
    digest_add(digest, status.st_mode & S_IXUSR ? "executable" : "plain");
    digest_add(digest, target ?: content);
}

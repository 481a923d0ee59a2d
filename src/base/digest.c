#include "base/digest.h"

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

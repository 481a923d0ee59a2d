#include "base/output_digest.h"

#include <stdbool.h>
#include <string.h>
#include <zlib.h>

struct OutputDigest {
    GStrv own_texts;
    size_t longest;
    GString *pending; // may end in the start of an own text
    uint64_t bytes;
    // A benchmark waits while its output is read, so these are the fastest sums at hand.
    uint32_t crc, adler;
};

OutputDigest *output_digest_new(const char *const *own_texts)
{
    OutputDigest *digest = g_new0(OutputDigest, 1);
    digest->own_texts = own_texts ? g_strdupv((GStrv)own_texts) : g_new0(char *, 1);
    digest->pending = g_string_new(NULL);
    for (char **text = digest->own_texts; *text; text++)
        digest->longest = MAX(digest->longest, strlen(*text));
    return digest;
}

void output_digest_free(OutputDigest *digest)
{
    if (!digest)
        return;
    g_strfreev(digest->own_texts);
    g_string_free(digest->pending, true);
    g_free(digest);
}

static void sum(OutputDigest *digest, const void *data, size_t size)
{
    digest->crc = crc32(digest->crc, data, size);
    digest->adler = adler32(digest->adler, data, size);
}

// Sums what is pending, but for its last `kept` bytes.
static void settle(OutputDigest *digest, size_t kept)
{
    const char *at = digest->pending->str;
    const char *end = at + digest->pending->len;
    const char *limit = end - MIN(kept, digest->pending->len);
    size_t count = g_strv_length(digest->own_texts);
    g_autofree const char **next = g_new0(const char *, count + 1);
    while (at < limit) {
        const char *first = limit;
        size_t which = 0;
        for (size_t i = 0; i < count; i++) {
            const char *text = digest->own_texts[i];
            if (!next[i] || next[i] < at)
                next[i] = (*text ? memmem(at, end - at, text, strlen(text)) : NULL) ?: end;
            if (next[i] < first) {
                first = next[i];
                which = i;
            }
        }
        sum(digest, at, first - at);
        at = first;
        if (first < limit) {
            sum(digest, (char[]){0, (char)which}, 2);
            at += strlen(digest->own_texts[which]);
        }
    }
    g_string_erase(digest->pending, 0, at - digest->pending->str);
}

void output_digest_add(OutputDigest *digest, const char *data, size_t size)
{
    digest->bytes += size;
    g_string_append_len(digest->pending, data, size);
    settle(digest, digest->longest);
}

OutputSum output_digest_take(OutputDigest *digest)
{
    settle(digest, 0);
    OutputSum total = {digest->bytes, (uint64_t)digest->crc << 32 | digest->adler};
    digest->bytes = digest->crc = digest->adler = 0;
    return total;
}

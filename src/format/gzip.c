#include "format/gzip.h"

#include "base/error.h"
#include "base/units.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8, STEP = 1 << 20 };

bool gzip_recognise(const void *data, size_t size)
{
    return size >= 2 && memcmp(data, "\x1f\x8b", 2) == 0;
}

// zlib counts in 32 bits, so both sides are handed over a step at a time.
static int run_step(z_stream *stream, const uint8_t *end, GString *out, bool compress)
{
    size_t left = end - stream->next_in, length = out->len;
    stream->avail_in = MIN(left, STEP);
    stream->next_out = (uint8_t *)g_string_set_size(out, length + STEP)->str + length;
    stream->avail_out = STEP;
    int status = compress ? deflate(stream, left <= STEP ? Z_FINISH : Z_NO_FLUSH)
                          : inflate(stream, Z_NO_FLUSH);
    g_string_truncate(out, out->len - stream->avail_out);
    return status;
}

GBytes *gzip_expand(const void *data, size_t size, size_t limit, bool *cut_short, GError **error)
{
    const uint8_t *end = (const uint8_t *)data + size;
    g_autoptr(GString) out = g_string_new(NULL);
    z_stream stream = {.next_in = data};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    while (status == Z_OK && out->len <= limit) {
        status = run_step(&stream, end, out, false);
        if (status == Z_STREAM_END && gzip_recognise(stream.next_in, end - stream.next_in))
            status = inflateReset(&stream);
    }
    const char *reason = stream.msg ?: zError(status);
    inflateEnd(&stream);

    *cut_short = status == Z_BUF_ERROR;
    g_autofree char *most = format_quantity((double)limit, "bytes");
    if (out->len > limit)
        fail(error, TARE_ERROR_BAD_DATA, "expands to more than the limit of %s; gunzip it first",
             most);
    else if (status != Z_STREAM_END && !*cut_short)
        fail(error, TARE_ERROR_BAD_DATA, "the gzip data is damaged: %s", reason);
    else if (*cut_short && !out->len)
        fail(error, TARE_ERROR_BAD_DATA, "the gzip data is cut short");
    else
        return g_string_free_to_bytes(g_steal_pointer(&out));
    return NULL;
}

GBytes *gzip_compress(const void *data, size_t size)
{
    GString *out = g_string_new(NULL);
    z_stream stream = {.next_in = data};
    int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    while (status == Z_OK)
        status = run_step(&stream, (const uint8_t *)data + size, out, true);
    g_assert(status == Z_STREAM_END);
    deflateEnd(&stream);
    return g_string_free_to_bytes(out);
}

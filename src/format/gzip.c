#include "format/gzip.h"

#include "base/cursor.h"
#include "base/error.h"
#include "base/units.h"

#define ZLIB_CONST
#include <zlib.h>

// zlib counts in 32 bits, so both sides are handed over a step at a time.
enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8, STEP = 1 << 20 };
// More than this is allocated only once the data has been measured, so a bomb costs little memory.
enum { MOST_UNMEASURED_BYTES = 128 << 20 };

bool gzip_recognise(const void *data, size_t size)
{
    return size >= 2 && memcmp(data, "\x1f\x8b", 2) == 0;
}

typedef struct {
    size_t size;
    int status; // zlib's
    const char *reason;
} Expansion;

// Keeps the first `room` bytes and only counts the rest, stopping soon after `limit`.
static Expansion expand_into(Cursor packed, uint8_t *out, size_t room, size_t limit)
{
    const uint8_t *end = packed.at + packed.left;
    g_autofree uint8_t *discarded = g_malloc(STEP);
    z_stream stream = {.next_in = packed.at};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    size_t size = 0;
    while (status == Z_OK && size <= limit) {
        size_t step = size < room ? MIN(room - size, STEP) : STEP;
        stream.avail_in = MIN(end - stream.next_in, STEP);
        stream.next_out = size < room ? out + size : discarded;
        stream.avail_out = step;
        status = inflate(&stream, Z_NO_FLUSH);
        size += step - stream.avail_out;
        if (status == Z_STREAM_END && gzip_recognise(stream.next_in, end - stream.next_in))
            status = inflateReset(&stream);
    }
    Expansion expansion = {size, status, stream.msg ?: zError(status)};
    inflateEnd(&stream);
    return expansion;
}

// What the trailer says, which is right if there is one whole member of under 4 GiB.
static size_t stated_size(Cursor packed)
{
    cursor_bytes(&packed, packed.left - sizeof(uint32_t));
    return cursor_u32(&packed);
}

static bool check_expansion(Expansion expansion, size_t limit, GError **error)
{
    g_autofree char *most = format_quantity((double)limit, "bytes");
    if (expansion.size > limit)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "expands to more than the limit of %s; gunzip it first", most);
    if (expansion.status == Z_BUF_ERROR)
        return expansion.size > 0 || fail(error, TARE_ERROR_BAD_DATA, "the gzip data is cut short");
    return expansion.status == Z_STREAM_END ||
           fail(error, TARE_ERROR_BAD_DATA, "the gzip data is damaged: %s", expansion.reason);
}

GBytes *gzip_expand(const void *data, size_t size, size_t limit, bool *cut_short, GError **error)
{
    Cursor packed = cursor_over(data, size);
    size_t room = MIN(stated_size(packed), MOST_UNMEASURED_BYTES);
    g_autofree uint8_t *out = g_malloc(room);
    Expansion expansion = expand_into(packed, out, room, limit);
    if (!check_expansion(expansion, limit, error))
        return NULL;
    *cut_short = expansion.status == Z_BUF_ERROR;
    if (expansion.size > room) {
        g_free(out);
        if (!(out = g_try_malloc(expansion.size))) {
            fail(error, TARE_ERROR_SYSTEM, "not enough memory to expand it; gunzip it first");
            return NULL;
        }
        expand_into(packed, out, expansion.size, limit);
    }
    return g_bytes_new_take(g_realloc(g_steal_pointer(&out), expansion.size), expansion.size);
}

GBytes *gzip_compress(const void *data, size_t size)
{
    GString *out = g_string_new(NULL);
    z_stream stream = {.next_in = data};
    int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        size_t left = size - stream.total_in;
        stream.avail_in = MIN(left, STEP);
        g_string_set_size(out, stream.total_out + STEP);
        stream.next_out = (uint8_t *)out->str + stream.total_out;
        stream.avail_out = STEP;
        status = deflate(&stream, left <= STEP ? Z_FINISH : Z_NO_FLUSH);
    }
    g_assert(status == Z_STREAM_END);
    g_string_truncate(out, stream.total_out);
    deflateEnd(&stream);
    return g_string_free_to_bytes(out);
}

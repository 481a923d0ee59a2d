// No descriptor is kept open, since there may be more threads than descriptors.
#include "trace/stream.h"

#include <fcntl.h>
#include <unistd.h>

bool stream_open(Stream *stream, const char *directory, unsigned number)
{
    *stream = (Stream){g_strdup_printf("%s/%u", directory, number)};
    int fd = open(stream->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    if (read(fd, &stream->header, sizeof stream->header) == sizeof stream->header)
        stream->size = stream->header.written;
    close(fd);
    return stream->size > 0;
}

void stream_clear(Stream *stream)
{
    g_clear_pointer(&stream->path, g_free);
}

void piece_clear(Piece *piece)
{
    g_free(piece->bytes);
    *piece = (Piece){0};
}

// No record lies across the end of the flushed part.
static void fill(Piece *piece, const Stream *stream, uint64_t offset, size_t wanted)
{
    uint64_t flushed = stream->header.flushed;
    bool is_flushed = offset < flushed;
    size_t size = MIN(wanted, (is_flushed ? flushed : stream->size) - offset);
    if (size > piece->capacity) {
        piece->bytes = g_realloc(piece->bytes, size);
        piece->capacity = size;
    }
    off_t position =
        is_flushed ? CALLS_WINDOW_END + offset : sizeof(StreamHeader) + offset - flushed;
    int fd = open(stream->path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? 0 : pread(fd, piece->bytes, size, position);
    if (fd >= 0)
        close(fd);
    piece->stream = stream;
    piece->start = offset;
    piece->size = MAX(count, 0);
}

const RecordHeader *piece_load(Piece *piece, Stream *stream, uint64_t offset, size_t wanted)
{
    if (offset >= stream->size)
        return NULL;
    fill(piece, stream, offset, wanted);
    if (piece->size >= sizeof(RecordHeader) && !piece_find(piece, stream, offset))
        fill(piece, stream, offset, record_size((const RecordHeader *)piece->bytes));
    const RecordHeader *record = piece_find(piece, stream, offset);
    if (!record) {
        stream->size = offset;
        stream->is_damaged = true;
    }
    return record;
}

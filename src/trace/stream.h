// One thread's records, read from its file a piece at a time. The traced program could have
// overwritten them, so a stream simply ends at the first that makes no sense.
#pragma once

#include "calls/recording.h"

#include <glib.h>

typedef struct {
    char *path;
    StreamHeader header;
    uint64_t size; // of its records
    bool is_damaged;
} Stream;

// A part of some stream in memory. All zeros is an empty one.
typedef struct {
    const Stream *stream;
    uint64_t start;
    size_t size, capacity;
    uint8_t *bytes;
} Piece;

// False if the thread was stopped before it had recorded anything.
bool stream_open(Stream *stream, const char *directory, unsigned number);
void stream_clear(Stream *stream);
void piece_clear(Piece *piece);

static inline size_t record_size(const RecordHeader *record)
{
    return (size_t)record->words * sizeof(uint64_t);
}

// The record at `offset`, if the piece has all of it already.
static inline const RecordHeader *piece_find(const Piece *piece, const Stream *stream,
                                             uint64_t offset)
{
    uint64_t skipped = offset - piece->start;
    if (piece->stream != stream || skipped >= piece->size ||
        piece->size - skipped < sizeof(RecordHeader))
        return NULL;
    const RecordHeader *record = (const RecordHeader *)(piece->bytes + skipped);
    size_t size = record_size(record);
    return size >= sizeof *record && size <= piece->size - skipped ? record : NULL;
}

// Fills the piece with about `wanted` bytes from `offset`, and returns the record there; NULL at
// the end of the stream.
const RecordHeader *piece_load(Piece *piece, Stream *stream, uint64_t offset, size_t wanted);

// Reads the records that tare's own engine writes, one for each process image.
#pragma once

#include "base/cursor.h"
#include "counter/record.h"

typedef struct {
    GMappedFile *file;
    RecordHeader header;
    Cursor chunks; // those not yet read
} RecordFile;

bool record_file_open(RecordFile *record, const char *path, GError **error);
void record_file_clear(RecordFile *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordFile, record_file_clear)

// False at the end, and at a chunk that a killed process left half written.
bool record_file_next(RecordFile *record, RecordChunkType *type, Cursor *body);
// Of the next chunk.
size_t record_file_offset(const RecordFile *record);
void record_file_seek(RecordFile *record, size_t offset);

// Copies the next `size` bytes, if there are as many.
static inline bool record_read(Cursor *cursor, void *item, size_t size)
{
    const uint8_t *bytes = cursor_bytes(cursor, size);
    if (bytes)
        memcpy(item, bytes, size);
    return bytes != NULL;
}

#include "instrument/count/record_file.h"

#include "base/error.h"

bool record_file_open(RecordFile *record, const char *path, GError **error)
{
    *record = (RecordFile){.file = g_mapped_file_new(path, false, error)};
    if (!record->file)
        return false;
    RecordHeader *header = &record->header;
    record_file_seek(record, 0);
    // A process that is killed as it starts leaves no header, which reads as an unfinished record.
    if (!record_read(&record->chunks, header, sizeof *header) || !header->magic[0])
        return true;
    header->cpu[sizeof header->cpu - 1] = '\0';
    header->added_extensions[sizeof header->added_extensions - 1] = '\0';
    header->hidden_extensions[sizeof header->hidden_extensions - 1] = '\0';
    header->cause[sizeof header->cause - 1] = '\0';
    if (memcmp(header->magic, RECORD_MAGIC, sizeof header->magic) != 0)
        return fail(error, TARE_ERROR_SYSTEM,
                    "tare-counter belongs to another version of tare; build or install tare again");
    return true;
}

void record_file_clear(RecordFile *record)
{
    g_clear_pointer(&record->file, g_mapped_file_unref);
}

bool record_file_next(RecordFile *record, RecordChunkType *type, Cursor *body)
{
    *type = cursor_u32(&record->chunks);
    *body = cursor_take(&record->chunks, cursor_u32(&record->chunks));
    return !record->chunks.overrun;
}

size_t record_file_offset(const RecordFile *record)
{
    return g_mapped_file_get_length(record->file) - record->chunks.left;
}

void record_file_seek(RecordFile *record, size_t offset)
{
    record->chunks = cursor_over(g_mapped_file_get_contents(record->file),
                                 g_mapped_file_get_length(record->file));
    cursor_bytes(&record->chunks, offset);
}

// Each thread's stream of records. Nothing here changes errno.
#pragma once

#include "recording.h"

#include <stddef.h>

typedef struct {
    StreamHeader *header; // NULL until the thread's first call
    uint8_t *at, *end;    // the free part of the window
    uint32_t process, stream;
    bool has_failed;
} Buffer;

// Both are NULL unless buffers_attach() found a tare to record for.
extern Control *buffers_control;
extern _Atomic uint32_t *buffers_process; // the kernel resets it to 0 in a forked child

void buffers_attach(void);

// Opens, grows or flushes the stream. False once recording has failed, which tare is told.
bool buffer_make_room(Buffer *buffer, size_t size);

// Room for a record of at most `size` bytes, or NULL.
static inline uint8_t *buffer_reserve(Buffer *buffer, size_t size)
{
    bool is_ready =
        (size_t)(buffer->end - buffer->at) >= size && buffer->process == *buffers_process;
    return is_ready || buffer_make_room(buffer, size) ? buffer->at : NULL;
}

static inline void buffer_commit(Buffer *buffer, size_t size)
{
    buffer->at += size;
    uint64_t *written = (uint64_t *)&buffer->header->written;
    __atomic_store_n(written, *written + size, __ATOMIC_RELEASE);
}

// Gives the mapping back. A later record opens a new stream for the same thread.
void buffer_release(Buffer *buffer);

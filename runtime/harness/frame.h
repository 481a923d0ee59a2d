// Builds and sends the frames of protocol.h, without allocating.
//
// A static library cannot hide a name from the program that it is linked into, so even libtare's
// internal functions start with tare_.
#pragma once

#include "protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

enum { FRAME_MAX_PARTS = 2 + RESULT_FIELD_COUNT };

typedef struct {
    struct iovec parts[FRAME_MAX_PARTS];
    uint64_t numbers[FRAME_MAX_PARTS];
    size_t count;
} Frame;

void tare_frame_begin(Frame *frame, uint32_t tag);
void tare_frame_add_u32(Frame *frame, uint32_t value);
void tare_frame_add_u64(Frame *frame, uint64_t value);
void tare_frame_add_double(Frame *frame, double value);
// Borrows `text` until the frame is written.
void tare_frame_add_text(Frame *frame, const char *text);
bool tare_frame_write(Frame *frame, int fd);

// The client's ends of a runner's two FIFOs.
typedef struct {
    int request_fd, reply_fd;
} Channel;

// Fails at once if the FIFOs in `directory` are missing or nobody serves them.
bool tare_channel_open(Channel *channel, const char *directory);
void tare_channel_close(Channel *channel);

// Sends a request and waits for the reply, for `timeout_ms` or, if that is negative, for as long as
// the runner lives. Fails if the runner refuses.
bool tare_channel_ask(const Channel *channel, Frame *request, int timeout_ms);
// The same for a request without fields, with no time limit.
bool tare_channel_tell(const Channel *channel, Tag tag);

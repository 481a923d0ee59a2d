// The runner's half of CodSpeed's FIFO protocol: bytes in, replies and named windows out.
#pragma once

#include "harness/protocol.h"
#include "trial/window.h"

typedef struct {
    char *name;
    bool was_measured; // false if no window closed before the name came
    bool has_markers;
    TimeWindow span; // by the arrival of Start and Stop
    uint32_t token;  // what `opened` returned for it
    GArray *rounds;  // of TimeWindow, after conversation_finish(): by markers, or else the span
} NamedWindow;

// Called before the client is answered. Each may be NULL.
typedef struct {
    uint32_t (*opened)(void *data);
    void (*closed)(void *data);
    // The first time that a frame names a process. Failing ends the conversation.
    bool (*met_process)(void *data, pid_t pid, GError **error);
    void *data;
} Listener;

typedef struct Conversation Conversation;

Conversation *conversation_new(RunnerMode mode, Listener listener);
void conversation_free(Conversation *conversation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conversation, conversation_free)

// Takes bytes in any pieces, and appends a reply for each whole frame. What breaks the protocol is
// a TARE_ERROR_FAILED.
bool conversation_feed(Conversation *conversation, const void *bytes, size_t size, uint64_t now_ns,
                       GByteArray *replies, GError **error);
// Once the client has ended. Fails if that was in the middle of a frame or of a benchmark; the
// windows before it still stand.
bool conversation_finish(Conversation *conversation, GError **error);

bool conversation_has_begun(const Conversation *conversation);
bool conversation_is_inside_frame(const Conversation *conversation);
bool conversation_is_inside_window(const Conversation *conversation);
// What the client calls itself, or NULL.
const char *conversation_integration(const Conversation *conversation);
// Of NamedWindow, in order.
const GPtrArray *conversation_windows(const Conversation *conversation);

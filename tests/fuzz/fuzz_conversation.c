#include "harness/hooks/conversation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Conversation) conversation = conversation_new(RUNNER_WALL_TIME, (Listener){0});
    g_autoptr(GByteArray) replies = g_byte_array_new();
    for (size_t at = 0; at < size; at += 7) {
        if (!conversation_feed(conversation, data + at, MIN(7, size - at), at, replies, NULL))
            break;
    }
    conversation_finish(conversation, NULL);
    return 0;
}

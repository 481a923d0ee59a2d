// The small things that pass between tare and a client: result files, Node's flags, and a reply.
#include "harness/frame.c" // NOLINT(bugprone-suspicious-include)
#include "harness/hooks/client_results.h"
#include "harness/hooks/node_flags.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { LONGEST_REPLY_BYTES = 16 };

// The request goes into the same pipe, and so follows a reply that is cut short.
static void hear_reply(const uint8_t *data, size_t size)
{
    int ends[2];
    g_assert_no_errno(pipe2(ends, O_NONBLOCK));
    g_assert_no_errno((int)write(ends[1], data, size));
    Channel channel = {.request_fd = ends[1], .reply_fd = ends[0]};
    Frame request;
    tare_frame_begin(&request, TAG_ASK_MODE);
    tare_channel_ask(&channel, &request, 0);
    tare_channel_close(&channel);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size <= LONGEST_REPLY_BYTES)
        hear_reply(data, size);
    g_strfreev(node_flags_parse((const char *)data, size));
    g_autoptr(GArray) timings = client_timings_new();
    client_results_parse((const char *)data, size, timings, NULL);
    return 0;
}

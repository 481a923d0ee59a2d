#include "core/windows.h"

#include "core/tally.h"

enum { MAX_REQUESTS = 16 };

static const struct {
    const char *prefix;
    TallyRequest request;
} ACTIONS[] = {
    {"start:", REQUEST_START},
    {"stop:", REQUEST_STOP},
    {"zero:", REQUEST_ZERO},
    {"dump:", REQUEST_DUMP_AT},
};

static struct {
    uint64_t address;
    TallyRequest request;
} requests[MAX_REQUESTS];
static size_t request_count;

bool windows_add(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(ACTIONS) && request_count < MAX_REQUESTS; i++) {
        if (!text_starts_with(text, ACTIONS[i].prefix))
            continue;
        text += strlen(ACTIONS[i].prefix);
        text += text_starts_with(text, "0x") ? 2 : 0;
        requests[request_count].request = ACTIONS[i].request;
        requests[request_count].address = text_read_number(&text, 16);
        return requests[request_count++].address && !*text;
    }
    return false;
}

void windows_relocate(uint64_t bias)
{
    for (size_t i = 0; i < request_count; i++)
        requests[i].address += bias;
}

void windows_drop(void)
{
    request_count = 0;
}

bool windows_has_request_at(uint64_t address)
{
    for (size_t i = 0; i < request_count; i++)
        if (requests[i].address == address)
            return true;
    return false;
}

void windows_make_requests(uint64_t address)
{
    for (size_t i = 0; i < request_count; i++)
        if (requests[i].address == address)
            tally_obey(requests[i].request, "window");
}

#include "timer_site.h"

#include <execinfo.h>
#include <pthread.h>

enum { MOST_FRAMES = 32 };

// The linker's names for the bounds of this library's code.
extern const char library_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char library_end[] __asm__("etext") __attribute__((visibility("hidden")));

static pthread_t timer_thread;
static uintptr_t depth, deepest = UINTPTR_MAX;

bool timer_may_be_reading(clockid_t clock, bool depth_is_known)
{
    if (clock != CLOCK_MONOTONIC || (timer_thread && timer_thread != pthread_self()))
        return false;
    depth = (uintptr_t)__builtin_frame_address(0);
    return !depth_is_known || depth >= deepest;
}

static CodeRole role_of(const char *return_address)
{
    if (return_address >= library_start && return_address < library_end)
        return ROLE_CLOCK;
    uint64_t address = (uintptr_t)return_address - 1 - program_bias;
    size_t low = 0, high = table->plan.range_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const CodeRange *range = &table->plan.ranges[middle];
        if (address < range->start)
            high = middle;
        else if (address >= range->end)
            low = middle + 1;
        else
            return range->role;
    }
    return ROLE_NONE;
}

uint64_t timer_site(void)
{
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), reader = 0;
    while (reader < count && role_of(frames[reader]) == ROLE_CLOCK)
        reader++;
    bool is_timer = reader < count && role_of(frames[reader]) == ROLE_TIMER;
    for (int i = reader; i < count && !is_timer; i++)
        is_timer = role_of(frames[i]) == ROLE_AWAITER;
    if (!is_timer || (!timer_thread && !stopwatch_claim()))
        return 0;
    timer_thread = pthread_self();
    deepest = depth < deepest ? depth : deepest;
    return (uintptr_t)frames[reader];
}

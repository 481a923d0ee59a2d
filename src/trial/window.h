// The part of a trial in which one benchmark ran, as its harness tells it.
#pragma once

#include "schedule/turn.h"

// In CLOCK_MONOTONIC time, from `start_ns` to just before `end_ns`.
typedef struct {
    uint64_t start_ns, end_ns;
} TimeWindow;

enum { NO_DUMP = -1 };
// About how long a harness should make a window last for MARK_BY_SPANS.
static const double SAMPLED_WINDOW_NS = 200e6;

// The harness sets what the trial's marking asks for, and leaves the rest.
typedef struct {
    char *name;
    double iterations; // 1 at first
    GError *failure;   // a TARE_ERROR_FAILED in place of any figure, or NULL

    bool is_whole_process; // or all that tare itself marked of a service, so that it needs no more

    // MARK_BY_REQUESTS: its place among the trial's dumps. With NO_DUMP, as at first, and a virtual
    // clock, `timing.wall_ns` is taken as its instructions.
    ptrdiff_t dump;
    const char *inexact_because; // such as "its JIT compiler", or NULL
    // For one iteration, where the harness can name what the instrument cannot. Owned, or NULL.
    Profile *profile;
    // MARK_BY_RECORDER: the recorder's number for it. With 0, the harness's own figures for one
    // iteration are taken, if it `has_allocations`.
    uint32_t recorder_window;
    bool has_allocations;
    double allocations, allocated_bytes; // the first is negative if it cannot tell
    const char *function;                // a glob of the one under which those were made, or NULL
    // What one iteration takes of a runtime's own heap, which is added to the recorder's figure.
    bool has_collected_heap;
    double collected_bytes;
    // MARK_BY_CLOCK and MARK_BY_SPANS.
    Timing timing;
    double bytes, items; // that one iteration processes, or 0
    GPtrArray *values;   // of Observed, or NULL
    // MARK_BY_SPANS: of TimeWindow, in which `iterations` ran; or NULL if the harness cannot tell.
    GArray *spans;

    GPtrArray *notes; // of char *: sentences for the report
} Window;

void window_note(Window *window, const char *note);

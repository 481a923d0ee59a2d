// The files through which tare and the traced processes talk, all in one private directory:
// "control", which every process maps, and one stream for each thread, named by its number.
#pragma once

#include "steps.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define CALLS_VARIABLE "TARE_CALLS" // names the directory
#define CALLS_CONTROL "control"

enum {
    CALLS_MAX_FUNCTIONS = UINT16_MAX,
    CALLS_MAX_VALUES = 200, // of one call, arguments and result together
    CALLS_MAX_CAPTURES = 12,
    CALLS_MAX_CAPTURE_SIZE = 16384,
    CALLS_MAX_ELEMENTS = 16,
    CALLS_WINDOW_END = 256 * 1024,
    CALLS_PATH_BYTES = 64 * 1024,
    CALLS_SITE_ADDRESS_BITS = 48,
};

typedef enum {
    CAPTURE_STRING,         // up to a NUL
    CAPTURE_POINTED_STRING, // likewise, through one more pointer
    CAPTURE_BYTES,
    CAPTURE_ELEMENTS,
    CAPTURE_WALK,          // see steps.h
    CAPTURE_VARIADIC_WALK, // starts at the arguments after the named ones
} CaptureKind;

typedef enum { LENGTH_NONE, LENGTH_FIXED, LENGTH_VALUE, LENGTH_POINTED } LengthKind;
enum { ON_ENTRY = 1, ON_EXIT = 2 };

// Memory to copy from behind a pointer.
typedef struct {
    uint8_t kind;
    uint8_t moments; // ON_ENTRY, ON_EXIT or both
    uint8_t pointer; // an index into the call's values
    uint8_t element_size;
    union {
        struct {
            uint8_t length_kind;
            uint8_t length_size; // of the integer that gives the length; a negative length is none
            uint16_t length;     // the number of elements, or an index into the call's values
        };
        uint32_t step; // at which a walk starts
    };
} Capture;

typedef struct {
    bool is_wanted;
    uint8_t argument_count, result_count; // in values: a struct takes one for each member
    uint8_t capture_count;
    uint32_t record_room; // the most bytes that one of its records takes
    Capture captures[CALLS_MAX_CAPTURES];
} FunctionPlan;

typedef struct {
    uint32_t function_count;
    uint32_t capture_limit; // in bytes
    bool uses_cycle_counter;
    bool wants_internal_calls;
    _Atomic bool is_stopped;

    _Atomic uint32_t load_count; // of the shim
    _Atomic uint32_t process_count, thread_count, stream_count;
    _Atomic uint32_t missed_count; // of calls from signal handlers, nested too deeply
    _Atomic int32_t failure;       // the errno that stopped a thread's recording
    _Atomic bool saw_unwanted_call, saw_second_definition;

    // Of the objects that have made calls, each ending in a NUL. The first is empty.
    _Atomic uint32_t path_bytes;
    char paths[CALLS_PATH_BYTES];

    _Alignas(Step) FunctionPlan plans[]; // followed by the Steps
} Control;

_Static_assert(sizeof(FunctionPlan) % _Alignof(Step) == 0, "steps follow the plans");

static inline Step *control_steps(const Control *control)
{
    return (Step *)(control->plans + control->function_count);
}

// A stream's file is this header, a window up to CALLS_WINDOW_END, and the older records. The
// thread writes into the window through a shared mapping, and appends it to the file when full.
// Each count advances only once its bytes are in place, so a thread may be killed at any point.
typedef struct {
    uint32_t process, parent; // numbered from 1; the parent is 0 unless its memory was inherited
    uint32_t thread;
    int32_t pid, tid;
    _Atomic uint64_t flushed; // bytes after the window
    _Atomic uint64_t written; // those, and the bytes in the window
} StreamHeader;

// Followed by the arguments or the result, 8 bytes for each value, then by that moment's captures.
// An entry has its site before all that: the offset of its object's path in the Control, above
// CALLS_SITE_ADDRESS_BITS of the return address as that file states it; or 0.
typedef struct {
    uint16_t function;
    uint16_t words : 15; // the whole record's size, in units of 8 bytes
    uint16_t is_exit : 1;
    uint32_t frame; // the caller's stack pointer over 8: it pairs an exit with its entry
    uint64_t ticks;
} RecordHeader;

typedef enum { CAPTURED_WHOLE, CAPTURED_CUT, CAPTURED_NOTHING } CaptureOutcome;

// Followed by the bytes, padded to a multiple of 8.
typedef struct {
    uint32_t size;
    uint32_t outcome;
} CaptureHeader;

static inline uint64_t calls_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static inline uint64_t calls_ticks(const Control *control)
{
#ifdef __x86_64__
    if (control->uses_cycle_counter)
        return __builtin_ia32_rdtsc();
#endif
    (void)control;
    return calls_nanoseconds();
}

// Callgrind's and Cachegrind's text format, as a stream of parts, costs and calls, with the
// compression of names and positions undone. See "Callgrind Format Specification" in Valgrind's
// manual. A part may have up to 256 events.
#pragma once

#include "base/diagnostics.h"

#include <stdbool.h>

// Its strings last until parsing ends, and equal ones are the same pointer. "???" is NULL.
typedef struct {
    const char *object, *file, *name;
    bool reentrant; // the name had Callgrind's mark of recursion, as in fib'2, which is removed
} CallgrindFunction;

typedef struct {
    size_t event_count;
    const char *const *events;
    const char *const *units; // by event: "count", unless its name says otherwise
} CallgrindPart;

typedef struct {
    CallgrindFunction function;
    const char *file; // that holds `line`; not the function's own in inlined code
    uint32_t line;
    uint64_t address;     // with --dump-instr=yes, relative to the object's load bias; else 0
    const int64_t *costs; // by event
} CallgrindCost;

typedef struct {
    CallgrindCost site; // with the inclusive cost of the calls
    CallgrindFunction callee;
    uint32_t callee_line;
    uint64_t callee_address;
    int64_t count; // 0 for a call that began before the part did
} CallgrindCall;

// When `part_start` returns false it sets the error, which stops the parsing.
typedef struct {
    bool (*part_start)(void *context, const CallgrindPart *part, GError **error);
    void (*cost)(void *context, const CallgrindCost *cost);
    void (*call)(void *context, const CallgrindCall *call);
} CallgrindHandlers;

// A file that is cut short gives its whole lines and the warning "cut-short". Errors name the line.
bool callgrind_parse(const void *data, size_t size, const CallgrindHandlers *handlers,
                     void *context, Diagnostics *diagnostics, GError **error);

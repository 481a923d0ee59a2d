// One recorded call.
#pragma once

#include "trace/api.h"

typedef enum {
    CALL_RETURNED,
    CALL_UNWOUND,    // left by longjmp or an exception
    CALL_UNFINISHED, // still in progress when its thread's records end
} CallEnding;

typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    CaptureOutcome outcome;
} Captured;

typedef struct {
    const Api *api;
    const ApiFunction *function;
    unsigned function_index;
    CallEnding ending;
    unsigned depth;                       // how many of its thread's calls it is inside
    unsigned process_label, thread_label; // from 1, in order of first call
    const StreamHeader *origin;
    uint64_t site;        // see RecordHeader
    uint64_t start_ns;    // since the command was started
    uint64_t duration_ns; // if it did not return, until the thread's last sign of life within it

    uint64_t values[CALLS_MAX_VALUES];
    Captured on_entry[CALLS_MAX_CAPTURES], on_exit[CALLS_MAX_CAPTURES];
} Call;

// Fills in the values and captures of `function` from an entry record and its exit record, which
// may be NULL. The captures point into them. False if a record is too short for its contents.
bool call_unpack(Call *call, const RecordHeader *entry, const RecordHeader *exit);

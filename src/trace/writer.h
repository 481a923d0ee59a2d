// A recording as text, as JSON lines or as a timeline, written as it is decoded.
#pragma once

#include "trace/recording.h"

#include <stdio.h>

typedef enum { TRACE_TEXT, TRACE_JSON, TRACE_TIMELINE } TraceFormat;

typedef struct {
    TraceFormat format;
    bool shows_threads, shows_times; // in text, which then differs from run to run
    bool shows_callers, shows_secrets;
} TraceStyle;

// `name` stands for the file in messages. A timeline includes `diagnostics`. If the reader of a
// pipe has gone, it stops without an error.
bool trace_write(const CallRecording *recording, const TraceStyle *style,
                 const Diagnostics *diagnostics, FILE *file, const char *name, GError **error);

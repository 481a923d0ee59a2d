// The kinds of line in the output of `perf script`. Its -F option may leave out any field.
#pragma once

#include "format/lines.h"

typedef struct {
    Span event;      // may be empty
    uint64_t period; // 1 if it is not given
    Span rest;       // without a call graph, the sample's one frame
} ScriptHeading;

typedef struct {
    Span symbol; // without its offset
    Span module; // may be empty
    bool inlined;
} ScriptFrame;

// "COMMAND PID/TID [CPU] TIME: PERIOD EVENT: ...". False unless it has a time or an event.
bool script_parse_heading(Span line, ScriptHeading *heading);
// "ADDRESS SYMBOL+OFFSET (MODULE)".
bool script_parse_frame(Span line, ScriptFrame *frame);
// "  FILE:LINE", which follows a frame with -F +srcline. `line_number` is 0 if it is not known.
bool script_parse_source(Span line, Span *file, uint32_t *line_number, bool *inlined);

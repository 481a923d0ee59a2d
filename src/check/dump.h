// The input, printed with a note under each place that a directive matched or failed at.
#pragma once

#include "check/messages.h"
#include "check/options.h"

typedef struct InputDump InputDump;

InputDump *input_dump_new(Origin input);
void input_dump_free(InputDump *dump);

void input_dump_annotate(InputDump *dump, Span where, Severity severity, const char *label);
void input_dump_print(InputDump *dump, DumpFilter filter, size_t context_lines);

// For --dump-input=help.
extern const char INPUT_DUMP_HELP[];

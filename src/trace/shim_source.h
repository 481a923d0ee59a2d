// The C source of a shim: a wrapper for each function, and a table of what only a compiler knows.
#pragma once

#include "trace/api.h"

// The compiler's messages name this file, and as the line one more than the item that is at fault.
// Items are the constants, then the functions.
#define SHIM_ITEM_FILE "tare-item"

// The table is this text, padded to 32 bytes, and a ShimFact for each item.
#define SHIM_FACTS_MARK "tare: facts about the header"
enum { SHIM_FACTS_OFFSET = 32 };

typedef struct {
    uint32_t is_present, low, high;
} ShimFact;

// `dropped` tells for each item whether to leave it out.
char *shim_source(const Api *api, const bool *dropped);
// A linker version script that exports the wrappers and nothing else of the header's.
char *shim_exports(const Api *api, const bool *dropped);

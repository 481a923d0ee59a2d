// Parses FileCheck's flags, with one dash or two, and those that tare adds.
#pragma once

#include "check/options.h"

typedef enum { REQUEST_CHECK, REQUEST_HELP, REQUEST_VERSION } CheckRequest;

typedef struct {
    CheckOptions *options;
    CheckRequest request;
    GPtrArray *operands;
    const char *input_path, *directory;
    bool lint, color;
    const char *typos; // the flag's value, not yet looked at
    GError *error;     // the first mistake; the words after it are still parsed
    GStringChunk *strings;
} CheckFlags;

// `color` is the default. The result borrows from `words`.
CheckFlags *check_flags_parse(const GPtrArray *words, bool color);
void check_flags_free(CheckFlags *flags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckFlags, check_flags_free)

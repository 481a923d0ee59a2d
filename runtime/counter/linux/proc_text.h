// Reading the names and the text of /proc. Nothing here makes a system call, so it can be fuzzed.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PROC_OTHER,
    PROC_CHANGING, // follows the machine's load
    PROC_EXECUTABLE,
    PROC_MAPS,
    PROC_ARGUMENTS,
    PROC_ENVIRONMENT,
    PROC_AUXILIARY_VECTOR,
    PROC_MEMORY,
} ProcEntry;

// What a file of this name would be, if it turned out to lie in /proc.
ProcEntry proc_text_entry(const char *name);

enum { PROC_NO_PROCESS = -1, PROC_MACHINE = 0 };

// The process or thread to which a directory, by its real path, belongs; or one of the above.
int32_t proc_text_owner(const char *directory);

// The range with which a line of `maps` starts.
bool proc_text_range(const char *line, uint64_t *start, uint64_t *end);

// The number after `label`, which starts a line of `status`.
bool proc_text_field(const char *text, const char *label, uint64_t *value);

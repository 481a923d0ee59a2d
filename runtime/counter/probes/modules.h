// The files whose code is mapped, where their functions start, and which of them are skipped.
// They are tracked only when profiling.
#pragma once

#include "base/host.h"

typedef struct {
    uint64_t start, end;
} CodeRange;

// `frame_header` is where the file's .eh_frame_hdr will be, or 0.
void modules_map(uint64_t start, uint64_t end, int descriptor, uint64_t file_offset,
                 uint64_t frame_header);
void modules_unmap(uint64_t start, uint64_t end);

// 0 for generated code.
uint32_t modules_number_at(uint64_t address);

// Functions are known from .eh_frame_hdr, from the padding before them or, where there is no
// table, from having been called.
bool modules_starts_function(uint64_t address);
bool modules_same_function(uint64_t address, uint64_t other);
// From the start of the function to the start of the next; empty if there is no table.
CodeRange modules_function_around(uint64_t address);

// `pattern` is kept.
void modules_skip_glob(const char *pattern);
void modules_skip_path(const char *path);

// Writes those that the record lacks.
void modules_write(void);
// These follow the record as it is committed, cut back or replaced.
void modules_commit(void);
void modules_discard(void);
void modules_begin_record(void);

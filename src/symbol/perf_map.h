// Perf maps: lines of "ADDRESS SIZE name", in hexadecimal, that name generated code.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void PerfMapVisitor(uint64_t address, uint64_t size, const char *name, void *context);

// By its first lines.
bool perf_map_recognise(const void *data, size_t size);
// Visits the entries in file order, and returns how many other lines it skipped.
size_t perf_map_read(const void *data, size_t size, PerfMapVisitor *visit, void *context);

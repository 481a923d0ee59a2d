// The hash by which a linker marks one build of a binary.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUILD_ID_MAX_SIZE = 20 };

typedef struct {
    uint8_t size; // 0 when unknown
    uint8_t bytes[BUILD_ID_MAX_SIZE];
} BuildId;

// Keeps the start of a longer one, as the kernel and perf do.
BuildId build_id_from(const void *bytes, size_t size);
// Trailing zeros do not count, since older recordings pad every id to the full size.
bool build_id_equal(const BuildId *left, const BuildId *right);
char *build_id_text(const BuildId *id);

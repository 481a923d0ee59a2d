// Named numbers, and the sets of them that a value is shown by.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Only the compiler knows its value: shim_load() fills that in.
typedef struct {
    const char *expression; // a name, or a sizeof
    uint64_t value;
    bool is_known;
} Constant;

typedef enum { SET_ENUM, SET_FLAGS, SET_EITHER } SetStyle;

typedef struct ConstantSet {
    SetStyle style;
    GPtrArray *members; // of borrowed Constant; the first with a value is the one shown
    bool is_status;     // its 0 means success
    GHashTable *firsts; // once settled: the lowest 32 bits to the first member with them, from 1
    const struct ConstantSet *rest; // for the bits that an enum's members leave free; or NULL
} ConstantSet;

ConstantSet *constant_set_new(SetStyle style);
void constant_set_free(ConstantSet *set);

// Once the values are in: drops the members without one, and decides SET_EITHER by the rest.
void constant_set_settle(ConstantSet *set);

// Both compare the lowest `size` bytes.
const char *constant_set_find(const ConstantSet *set, uint64_t value, unsigned size);
// A name or, for flags, names joined by '|' and leftover bits in hex. False if it has no words for
// the value, and then appends nothing.
bool constant_set_append(const ConstantSet *set, uint64_t value, unsigned size, GString *out);

static inline uint64_t lowest_bytes(uint64_t value, unsigned size)
{
    return size < sizeof value ? value & ((UINT64_C(1) << 8 * size) - 1) : value;
}

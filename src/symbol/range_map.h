// Values for ranges of addresses that may overlap: where they do, the one added last wins.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t start, end;
} AddressRange;

static inline void address_range_narrow(AddressRange *range, uint64_t start, uint64_t end)
{
    range->start = MAX(range->start, start);
    range->end = MIN(range->end, end);
}

typedef struct RangeMap RangeMap;

RangeMap *range_map_new(void);
void range_map_free(RangeMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RangeMap, range_map_free)

// Adding after a look-up makes the next one sort everything again.
void range_map_add(RangeMap *map, uint64_t start, uint64_t end, uint32_t value);
// Found or not, narrows `same` (unless NULL) to the addresses around that give the same answer.
bool range_map_find(RangeMap *map, uint64_t address, uint32_t *value, AddressRange *same);

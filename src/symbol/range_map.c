#include "symbol/range_map.h"

#include "symbol/keyed_array.h"

typedef struct {
    uint64_t start, end;
    uint32_t value;
} Range;

// Reaches to the start of the next piece.
typedef struct {
    uint64_t start;
    uint32_t value;
    uint32_t next_bare; // itself while it has no value, else a later piece on the way to one
} Piece;

struct RangeMap {
    GArray *ranges;
    GArray *pieces; // NULL until needed
};

RangeMap *range_map_new(void)
{
    RangeMap *map = g_new0(RangeMap, 1);
    map->ranges = g_array_new(false, false, sizeof(Range));
    return map;
}

void range_map_free(RangeMap *map)
{
    if (!map)
        return;
    g_array_unref(map->ranges);
    g_clear_pointer(&map->pieces, g_array_unref);
    g_free(map);
}

void range_map_add(RangeMap *map, uint64_t start, uint64_t end, uint32_t value)
{
    if (start >= end)
        return;
    Range range = {start, end, value};
    g_array_append_val(map->ranges, range);
    g_clear_pointer(&map->pieces, g_array_unref);
}

// A piece without a value from each distinct start or end.
static GArray *cut_into_pieces(const GArray *ranges)
{
    GArray *pieces = g_array_sized_new(false, true, sizeof(Piece), 2 * ranges->len);
    g_array_set_size(pieces, 2 * ranges->len);
    Piece *piece = (Piece *)pieces->data;
    for (size_t i = 0; i < ranges->len; i++) {
        piece[2 * i].start = g_array_index(ranges, Range, i).start;
        piece[2 * i + 1].start = g_array_index(ranges, Range, i).end;
    }
    keyed_array_sort(pieces);

    uint32_t count = 0;
    for (size_t i = 0; i < pieces->len; i++) {
        if (count == 0 || piece[count - 1].start != piece[i].start) {
            piece[count] = (Piece){.start = piece[i].start, .next_bare = count};
            count++;
        }
    }
    return g_array_set_size(pieces, count);
}

// The last piece is always bare, which ends the search.
static uint32_t next_bare_piece(Piece *pieces, uint32_t index)
{
    while (pieces[index].next_bare != index) {
        pieces[index].next_bare = pieces[pieces[index].next_bare].next_bare;
        index = pieces[index].next_bare;
    }
    return index;
}

// Winners first, so that each piece is given a value once however much the ranges overlap.
static void flatten(RangeMap *map)
{
    map->pieces = cut_into_pieces(map->ranges);
    Piece *pieces = (Piece *)map->pieces->data;
    for (size_t i = map->ranges->len; i-- > 0;) {
        Range range = g_array_index(map->ranges, Range, i);
        uint32_t index = keyed_array_count_up_to(map->pieces, range.start) - 1;
        while (pieces[index = next_bare_piece(pieces, index)].start < range.end) {
            pieces[index].value = range.value;
            pieces[index].next_bare = index + 1;
        }
    }
}

bool range_map_find(RangeMap *map, uint64_t address, uint32_t *value, AddressRange *same)
{
    if (!map->pieces)
        flatten(map);
    const Piece *pieces = (const Piece *)map->pieces->data;
    size_t after = keyed_array_count_up_to(map->pieces, address);
    if (same)
        address_range_narrow(same, after ? pieces[after - 1].start : 0,
                             after < map->pieces->len ? pieces[after].start : UINT64_MAX);
    if (after == 0 || pieces[after - 1].next_bare == after - 1)
        return false;
    *value = pieces[after - 1].value;
    return true;
}

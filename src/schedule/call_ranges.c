#include "schedule/call_ranges.h"

// Of one tally on one side.
typedef struct {
    int64_t least, most;
    size_t rounds; // in which it was seen
    int64_t sum;   // over its callers, in the round that is being added
} Range;

struct CallRanges {
    GPtrArray *first[MOST_SIDES]; // of CallTally
    size_t rounds[MOST_SIDES];
    GHashTable *by_key; // to a Range for each side
};

CallRanges *call_ranges_new(void)
{
    CallRanges *ranges = g_new0(CallRanges, 1);
    ranges->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return ranges;
}

void call_ranges_free(CallRanges *ranges)
{
    if (!ranges)
        return;
    for (size_t side = 0; side < MOST_SIDES; side++)
        g_clear_pointer(&ranges->first[side], g_ptr_array_unref);
    g_hash_table_unref(ranges->by_key);
    g_free(ranges);
}

// Callers are left out of it, since their lines differ between the sides.
static char *key_of(const CallTally *tally)
{
    return g_strjoin("\n", tally->function, tally->parameter ?: "", tally->value ?: "", NULL);
}

void call_ranges_add(CallRanges *ranges, size_t side, GPtrArray *tallies)
{
    if (ranges->rounds[side]++ == 0)
        ranges->first[side] = g_ptr_array_ref(tallies);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (size_t i = 0; i < tallies->len; i++) {
        const CallTally *tally = tallies->pdata[i];
        g_autofree char *key = key_of(tally);
        Range *sides = g_hash_table_lookup(ranges->by_key, key);
        if (!sides)
            g_hash_table_insert(ranges->by_key, g_steal_pointer(&key),
                                sides = g_new0(Range, MOST_SIDES));
        if (sides[side].sum == 0)
            g_ptr_array_add(seen, &sides[side]);
        sides[side].sum += tally->count;
    }
    for (size_t i = 0; i < seen->len; i++) {
        Range *range = seen->pdata[i];
        range->least = range->rounds++ ? MIN(range->least, range->sum) : range->sum;
        range->most = MAX(range->most, range->sum);
        range->sum = 0;
    }
}

static int64_t least_of(const CallRanges *ranges, const Range *sides, size_t side)
{
    return sides[side].rounds < ranges->rounds[side] ? 0 : sides[side].least;
}

static gboolean varies(G_GNUC_UNUSED void *key, void *value, void *ranges)
{
    const Range *sides = value;
    bool moves = false;
    for (size_t side = 0; side < MOST_SIDES; side++)
        moves |= least_of(ranges, sides, side) != sides[side].most;
    return moves;
}

bool call_ranges_vary(const CallRanges *ranges)
{
    return g_hash_table_find(ranges->by_key, varies, (void *)ranges) != NULL;
}

// A few rounds show only part of a range, so a gap must be as wide as the ranges themselves.
static bool is_noise(const CallRanges *ranges, Range *sides)
{
    if (!sides || ranges->rounds[0] == 0 || !varies(NULL, sides, (void *)ranges))
        return false;
    bool is_compared = false;
    for (size_t side = 1; side < MOST_SIDES; side++) {
        if (ranges->rounds[side] == 0)
            continue;
        int64_t base_least = least_of(ranges, sides, 0);
        int64_t least = least_of(ranges, sides, side);
        int64_t gap = MAX(least - sides[0].most, base_least - sides[side].most);
        if (gap >= MAX(sides[0].most - base_least, sides[side].most - least))
            return false;
        is_compared = true;
    }
    return is_compared;
}

void call_ranges_finish(const CallRanges *ranges, size_t side, Benchmark *into)
{
    const GPtrArray *tallies = ranges->first[side];
    for (size_t i = 0; tallies && i < tallies->len; i++) {
        const CallTally *tally = tallies->pdata[i];
        g_autofree char *key = key_of(tally);
        if (is_noise(ranges, g_hash_table_lookup(ranges->by_key, key))) {
            benchmark_note(into,
                           "Calls to %s vary from run to run by more than the sides differ, so "
                           "those that do are left out.",
                           tally->function);
            continue;
        }
        benchmark_add_calls(into, tally->function, tally->parameter, tally->value, tally->count);
        CallTally *copy = into->calls->pdata[into->calls->len - 1];
        copy->caller = g_strdup(tally->caller);
        copy->file = g_strdup(tally->file);
        copy->line = tally->line;
    }
}

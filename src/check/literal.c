// The index knows each literal by one "gram": the run of up to eight of its bytes that is rarest
// among all the literals. The text's grams are hashed at every position, and a literal is compared
// in full only where its gram turns up.
#include "check/literal.h"

#include <stdint.h>

enum { LANE_COUNT = 8, HASHES_PER_LITERAL = 64, MIN_HASH_BITS = 10, MAX_HASH_BITS = 22 };
enum { HASHES_PER_SLOT = 32 };

typedef struct {
    uint32_t hashes; // a bit for each that an entry not yet found has
    uint32_t first;  // of the chain of those entries: a position in the lane plus one, or 0
} Slot;

typedef struct {
    Span literal;
    const char *first; // NULL until found
    size_t gram_offset;
    uint64_t gram;
    uint32_t next; // in its slot's chain
} Entry;

// The literals whose grams have one width, of 1 to 8 bytes.
typedef struct {
    size_t width;
    GPtrArray *entries;
    Slot *slots; // NULL before the first search
    unsigned hash_bits;
    const char *scanned_to;
} Lane;

struct LiteralIndex {
    Span text;
    bool ignore_case;
    GHashTable *entries; // a set of Entry, looked up by Span
    Lane lanes[LANE_COUNT];
};

static uint8_t fold_case(char byte)
{
    return (uint8_t)(byte - 'A') < 26 ? byte | 0x20 : byte;
}

static bool occurs_at(Span literal, const char *at, bool ignore_case)
{
    if (!ignore_case)
        return memcmp(literal.start, at, span_length(literal)) == 0;
    for (size_t i = span_length(literal); i-- > 0;) {
        if (fold_case(literal.start[i]) != fold_case(at[i]))
            return false;
    }
    return true;
}

// Horspool's algorithm.
static const char *find_ignoring_case(Span literal, Span text)
{
    size_t length = span_length(literal);
    uint8_t shifts[256];
    memset(shifts, MIN(length, UINT8_MAX), sizeof shifts);
    for (size_t i = 0; i + 1 < length; i++) {
        uint8_t shift = MIN(length - 1 - i, UINT8_MAX);
        shifts[fold_case(literal.start[i])] = shift;
        shifts[(uint8_t)g_ascii_toupper(literal.start[i])] = shift;
    }
    for (; span_length(text) >= length; text.start += shifts[(uint8_t)text.start[length - 1]]) {
        if (occurs_at(literal, text.start, true))
            return text.start;
    }
    return NULL;
}

static guint hash_span(gconstpointer key)
{
    const Span *span = key;
    guint hash = 0;
    for (const char *at = span->start; at < span->end; at++)
        hash = hash * 33 + (uint8_t)*at;
    return hash;
}

static gboolean spans_equal(gconstpointer left, gconstpointer right)
{
    return span_same(*(const Span *)left, *(const Span *)right);
}

LiteralIndex *literal_index_new(Span text, bool ignore_case)
{
    LiteralIndex *index = g_new0(LiteralIndex, 1);
    index->text = text;
    index->ignore_case = ignore_case;
    index->entries = g_hash_table_new_full(hash_span, spans_equal, g_free, NULL);
    for (int i = 0; i < LANE_COUNT; i++)
        index->lanes[i] = (Lane){i + 1, g_ptr_array_new(), .scanned_to = text.start};
    return index;
}

void literal_index_free(LiteralIndex *index)
{
    if (!index)
        return;
    for (int i = 0; i < LANE_COUNT; i++) {
        g_ptr_array_unref(index->lanes[i].entries);
        g_free(index->lanes[i].slots);
    }
    g_hash_table_unref(index->entries);
    g_free(index);
}

static Lane *lane_for(LiteralIndex *index, Span literal)
{
    return &index->lanes[MIN(span_length(literal), LANE_COUNT) - 1];
}

void literal_index_add(LiteralIndex *index, Span literal)
{
    if (g_hash_table_contains(index->entries, &literal))
        return;
    Entry *entry = g_malloc0(sizeof(Entry) + span_length(literal));
    char *copy = memcpy(entry + 1, literal.start, span_length(literal));
    entry->literal = (Span){copy, copy + span_length(literal)};
    g_hash_table_add(index->entries, entry);
    g_ptr_array_add(lane_for(index, literal)->entries, entry);
}

// Setting the case bit of every byte makes one gram serve both kinds of search.
static inline uint64_t load_gram(const char *at, size_t width)
{
    uint64_t gram = 0;
    if (width == sizeof gram)
        memcpy(&gram, at, sizeof gram);
    else
        for (size_t i = 0; i < width; i++)
            gram = gram << 8 | (uint8_t)at[i];
    return gram | 0x2020202020202020;
}

static inline size_t hash_of(uint64_t gram, unsigned hash_bits)
{
    return (gram * 0x9e3779b97f4a7c15) >> (64 - hash_bits);
}

static inline uint32_t bit_of(size_t hash)
{
    return 1U << hash % HASHES_PER_SLOT;
}

static void choose_gram(Entry *entry, const Lane *lane, const uint8_t *counts)
{
    uint32_t fewest = UINT32_MAX;
    for (size_t offset = 0; offset + lane->width <= span_length(entry->literal); offset++) {
        uint64_t gram = load_gram(entry->literal.start + offset, lane->width);
        uint32_t count = counts[hash_of(gram, lane->hash_bits)];
        if (count < fewest) {
            fewest = count;
            entry->gram = gram;
            entry->gram_offset = offset;
        }
    }
}

static void fill_slots(Lane *lane)
{
    unsigned bits = g_bit_storage((gulong)lane->entries->len * HASHES_PER_LITERAL);
    lane->hash_bits = CLAMP(bits, MIN_HASH_BITS, MAX_HASH_BITS);
    size_t hash_count = (size_t)1 << lane->hash_bits;
    g_autofree uint8_t *counts = g_malloc0(hash_count);
    for (guint i = 0; i < lane->entries->len; i++) {
        const Entry *entry = lane->entries->pdata[i];
        for (Span rest = entry->literal; span_length(rest) >= lane->width; rest.start++) {
            uint8_t *count = &counts[hash_of(load_gram(rest.start, lane->width), lane->hash_bits)];
            *count += *count < UINT8_MAX;
        }
    }
    for (guint i = 0; i < lane->entries->len; i++)
        choose_gram(lane->entries->pdata[i], lane, counts);

    lane->slots = g_new0(Slot, hash_count / HASHES_PER_SLOT);
    for (guint i = 0; i < lane->entries->len; i++) {
        Entry *entry = lane->entries->pdata[i];
        size_t hash = hash_of(entry->gram, lane->hash_bits);
        Slot *slot = &lane->slots[hash / HASHES_PER_SLOT];
        entry->next = slot->first;
        *slot = (Slot){slot->hashes | bit_of(hash), i + 1};
    }
}

// Records and unchains the literals whose gram is at `at` and which occur around it.
static void visit_chain(const LiteralIndex *index, const Lane *lane, Slot *slot, uint64_t gram,
                        const char *at)
{
    slot->hashes = 0;
    for (uint32_t *link = &slot->first; *link;) {
        Entry *entry = lane->entries->pdata[*link - 1];
        size_t offset = entry->gram_offset;
        if (entry->gram == gram && (size_t)(at - index->text.start) >= offset &&
            (size_t)(index->text.end - at) >= span_length(entry->literal) - offset &&
            occurs_at(entry->literal, at - offset, index->ignore_case)) {
            entry->first = at - offset;
            *link = entry->next;
        } else {
            slot->hashes |= bit_of(hash_of(entry->gram, lane->hash_bits));
            link = &entry->next;
        }
    }
}

static const char *first_occurrence(LiteralIndex *index, const Entry *entry)
{
    Lane *lane = lane_for(index, entry->literal);
    if (entry->first || span_length(index->text) < lane->width)
        return entry->first;
    if (!lane->slots)
        fill_slots(lane);

    const Lane constant = *lane;
    const char *at = lane->scanned_to;
    for (const char *last = index->text.end - constant.width; at <= last;) {
        uint64_t gram = load_gram(at++, constant.width);
        size_t hash = hash_of(gram, constant.hash_bits);
        Slot *slot = &constant.slots[hash / HASHES_PER_SLOT];
        if (G_UNLIKELY(slot->hashes & bit_of(hash))) {
            visit_chain(index, lane, slot, gram, at - 1);
            if (entry->first)
                break;
        }
    }
    lane->scanned_to = at;
    return entry->first;
}

const char *literal_find(Span literal, Span text, bool ignore_case, LiteralIndex *index)
{
    const Entry *entry = index ? g_hash_table_lookup(index->entries, &literal) : NULL;
    if (entry) {
        const char *first = first_occurrence(index, entry);
        if (!first || first >= text.start)
            return first;
    }
    if (ignore_case)
        return find_ignoring_case(literal, text);
    return memmem(text.start, span_length(text), literal.start, span_length(literal));
}

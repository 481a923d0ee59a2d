#include "trace/interner.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum { FIRST_SLOT_COUNT = 1 << 13, CHUNK_BYTES = 1 << 16 };

typedef struct {
    const char *text; // NULL in a free slot
    uint32_t length, hash;
} Slot;

// An open table that is at most three quarters full.
struct Interner {
    GStringChunk *texts;
    Slot *slots;
    size_t slot_count, text_count;
};

Interner *interner_new(void)
{
    Interner *interner = g_new(Interner, 1);
    *interner = (Interner){g_string_chunk_new(CHUNK_BYTES), g_new0(Slot, FIRST_SLOT_COUNT),
                           FIRST_SLOT_COUNT};
    return interner;
}

void interner_free(Interner *interner)
{
    if (!interner)
        return;
    g_string_chunk_free(interner->texts);
    g_free(interner->slots);
    g_free(interner);
}

static uint32_t hash_text(const char *start, size_t length)
{
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = length, word = 0;
    for (; length >= sizeof word; start += sizeof word, length -= sizeof word) {
        memcpy(&word, start, sizeof word);
        hash = (hash ^ word) * multiplier;
        hash ^= hash >> 32;
    }
    for (word = 0; length; length--)
        word = word << 8 | (uint8_t)*start++;
    hash = (hash ^ word) * multiplier;
    return (hash ^ hash >> 32) * multiplier >> 32;
}

// The slot that holds the text, or the free one where it belongs.
static Slot *find_slot(const Interner *interner, Slot wanted)
{
    for (size_t i = wanted.hash;; i++) {
        Slot *slot = &interner->slots[i & (interner->slot_count - 1)];
        if (!slot->text || (slot->hash == wanted.hash && slot->length == wanted.length &&
                            memcmp(slot->text, wanted.text, wanted.length) == 0))
            return slot;
    }
}

static void grow(Interner *interner)
{
    g_autofree Slot *old = interner->slots;
    size_t old_count = interner->slot_count;
    interner->slot_count *= 4;
    interner->slots = g_new0(Slot, interner->slot_count);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].text)
            *find_slot(interner, old[i]) = old[i];
}

const char *interner_add_part(Interner *interner, const char *start, size_t length)
{
    if (4 * interner->text_count > 3 * interner->slot_count)
        grow(interner);
    Slot wanted = {start, length, hash_text(start, length)}, *slot = find_slot(interner, wanted);
    if (!slot->text) {
        *slot = (Slot){interner_copy(interner, start, length), wanted.length, wanted.hash};
        interner->text_count++;
    }
    return slot->text;
}

const char *interner_add(Interner *interner, const char *text)
{
    return interner_add_part(interner, text, strlen(text));
}

const char *interner_copy(Interner *interner, const char *start, size_t length)
{
    return g_string_chunk_insert_len(interner->texts, start, length);
}

// Finds the id of a record that is kept in a flat array. Profiles intern millions of small records,
// for which GHashTable would need an allocation and two indirect calls each.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t hash;
    uint32_t id_plus_one; // 0 in a free slot
} IdSlot;

// Starts zeroed.
typedef struct {
    IdSlot *slots;
    size_t capacity; // a power of two
    size_t used;
} IdIndex;

void id_index_clear(IdIndex *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IdIndex, id_index_clear)
void id_index_grow(IdIndex *index);

static inline uint64_t hash_combine(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
    hash *= 0xd6e8feb86659fd93;
    return hash ^ hash >> 32;
}

// The id of the record that `matches` accepts. Failing that, files `new_id` under `hash` and
// returns it, and the caller appends the record.
static inline uint32_t id_index_intern(IdIndex *index, uint32_t hash, uint32_t new_id,
                                       bool (*matches)(const void *records, uint32_t id,
                                                       const void *key),
                                       const void *records, const void *key)
{
    if (index->used >= index->capacity / 4 * 3)
        id_index_grow(index);
    for (size_t position = hash;; position++) {
        IdSlot *slot = &index->slots[position & (index->capacity - 1)];
        if (!slot->id_plus_one) {
            *slot = (IdSlot){hash, new_id + 1};
            index->used++;
            return new_id;
        }
        if (slot->hash == hash && matches(records, slot->id_plus_one - 1, key))
            return slot->id_plus_one - 1;
    }
}

#include "map.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

typedef struct {
    const char *name; // NULL in a free slot
    size_t length;
    uint64_t hash;
    int64_t value;
} Entry;

// Open addressing with linear probing, at most half full.
struct Map {
    Entry *entries;
    size_t capacity; // a power of two
    size_t count;
};

// FNV-1a.
static inline uint64_t hash_key(const char *key, size_t length)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)key[i]) * UINT64_C(0x100000001b3);
    return hash;
}

// The entry for the key, or the free slot where it belongs.
static Entry *find_slot(const Map *map, const char *key, size_t length, uint64_t hash)
{
    for (size_t slot = hash;; slot++) {
        Entry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->name || (entry->hash == hash && entry->length == length &&
                             memcmp(entry->name, key, length) == 0))
            return entry;
    }
}

static bool grow(Map *map)
{
    size_t capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
    Map larger = {calloc(capacity, sizeof(Entry)), capacity, map->count};
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const Entry *entry = &map->entries[i];
        if (entry->name)
            *find_slot(&larger, entry->name, entry->length, entry->hash) = *entry;
    }
    free(map->entries);
    *map = larger;
    return true;
}

Map *map_new(void)
{
    Map *map = calloc(1, sizeof *map);
    if (map && !grow(map)) {
        free(map);
        return NULL;
    }
    return map;
}

void map_free(Map *map)
{
    if (map)
        free(map->entries);
    free(map);
}

bool map_set(Map *map, const char *name, int64_t value)
{
    if (2 * (map->count + 1) > map->capacity && !grow(map))
        return false;
    size_t length = strlen(name);
    uint64_t hash = hash_key(name, length);
    Entry *entry = find_slot(map, name, length, hash);
    map->count += !entry->name;
    *entry = (Entry){name, length, hash, value};
    return true;
}

static size_t parent_length(const char *name, size_t length)
{
    while (length > 0 && name[--length] != '.')
        continue;
    return length;
}

const int64_t *map_resolve(const Map *map, const char *name)
{
    for (size_t length = strlen(name); length > 0; length = parent_length(name, length)) {
        const Entry *entry = find_slot(map, name, length, hash_key(name, length));
        if (entry->name)
            return &entry->value;
    }
    return NULL;
}

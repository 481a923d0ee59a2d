// Ids sorted into groups by a small integer key, in linear time.
#pragma once

#include <glib.h>
#include <stdint.h>

// The members of group `key` are ids[start[key]] up to ids[start[key + 1]], in ascending order.
typedef struct {
    uint32_t *start;
    uint32_t *ids;
} IdGroups;

// Groups the ids from `first` up to `count` by keys[id], each of which is below `key_count`.
IdGroups id_groups_make(const uint32_t *keys, size_t first, size_t count, size_t key_count);
void id_groups_clear(IdGroups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IdGroups, id_groups_clear)

#include "model/id_groups.h"

IdGroups id_groups_make(const uint32_t *keys, size_t first, size_t count, size_t key_count)
{
    IdGroups groups = {.start = g_new0(uint32_t, key_count + 1), .ids = g_new(uint32_t, count + 1)};
    for (size_t id = first; id < count; id++)
        groups.start[keys[id]]++;
    for (size_t key = 0; key < key_count; key++)
        groups.start[key + 1] += groups.start[key];
    for (size_t id = count; id-- > first;)
        groups.ids[--groups.start[keys[id]]] = id;
    return groups;
}

void id_groups_clear(IdGroups *groups)
{
    g_clear_pointer(&groups->start, g_free);
    g_clear_pointer(&groups->ids, g_free);
}

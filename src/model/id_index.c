#include "model/id_index.h"

void id_index_clear(IdIndex *index)
{
    g_free(index->slots);
    *index = (IdIndex){0};
}

void id_index_grow(IdIndex *index)
{
    size_t capacity = MAX(index->capacity * 2, 16);
    IdSlot *slots = g_new0(IdSlot, capacity);
    for (size_t old = 0; old < index->capacity; old++) {
        if (!index->slots[old].id_plus_one)
            continue;
        size_t position = index->slots[old].hash;
        while (slots[position & (capacity - 1)].id_plus_one)
            position++;
        slots[position & (capacity - 1)] = index->slots[old];
    }
    g_free(index->slots);
    index->slots = slots;
    index->capacity = capacity;
}

#include "events.h"

#include <stdbool.h>

static inline bool comes_before(const Batch *one, const Batch *other)
{
    if (one->next->time_ns != other->next->time_ns)
        return one->next->time_ns < other->next->time_ns;
    return one->next->source < other->next->source;
}

static void sift_down(Batch *heap, size_t size, size_t place)
{
    Batch sinking = heap[place];
    for (size_t child = 2 * place + 1; child < size; child = 2 * place + 1) {
        if (child + 1 < size && comes_before(&heap[child + 1], &heap[child]))
            child++;
        if (!comes_before(&heap[child], &sinking))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = sinking;
}

size_t events_merge(Batch *batches, size_t batch_count, Event *merged)
{
    size_t size = 0;
    for (size_t i = 0; i < batch_count; i++) {
        if (batches[i].next != batches[i].end)
            batches[size++] = batches[i];
    }
    for (size_t place = size / 2; place-- > 0;)
        sift_down(batches, size, place);

    size_t count = 0;
    while (size > 0) {
        merged[count++] = *batches[0].next++;
        if (batches[0].next == batches[0].end)
            batches[0] = batches[--size];
        sift_down(batches, size, 0);
    }
    return count;
}

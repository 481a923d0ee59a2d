#include "stacks.h"

#include "recorder.h"
#include "unwind.h"

#include <errno.h>

enum {
    // Once the table is this full, what is left goes to the frames that matter most.
    CROWDED_NODES = ALLOC_MAX_NODES / 2,
    CROWDED_DEPTH = 6,
};

// This process's root for the latest window in which it allocated.
static _Atomic uint32_t current_root;

static AllocNode *node_at(uint32_t node)
{
    return &recorder.table->nodes[node];
}

// 0 if the table is full.
static uint32_t add_node(uint32_t parent, uint64_t place)
{
    if (recorder.table->node_count >= ALLOC_MAX_NODES)
        return 0;
    uint32_t node = ++recorder.table->node_count;
    if (node > ALLOC_MAX_NODES)
        return 0;
    node_at(node)->parent = parent;
    node_at(node)->place = place;
    return node;
}

// Two threads may both add the same child. Its costs are then shared, and add up as they should.
static uint32_t find_child(uint32_t parent, uint64_t place)
{
    uint64_t hash = (place ^ (uint64_t)parent << 24) * 0x9e3779b97f4a7c15ULL;
    _Atomic uint32_t *bucket = &recorder.table->buckets[(hash >> 40) % ALLOC_BUCKETS];
    uint32_t first = *bucket;
    for (uint32_t node = first; node; node = node_at(node)->next) {
        if (node_at(node)->place == place && node_at(node)->parent == parent)
            return node;
    }
    uint32_t node = add_node(parent, place);
    if (!node)
        return 0;
    do
        node_at(node)->next = first;
    while (!atomic_compare_exchange_weak(bucket, &first, node));
    return node;
}

static uint32_t find_root(uint32_t window)
{
    uint32_t root = current_root;
    if (root && node_at(root)->place == window)
        return root;
    uint32_t added = add_node(0, window);
    return atomic_compare_exchange_strong(&current_root, &root, added) ? added : root;
}

static uint32_t find_stack(uint32_t root, Unwind *walk)
{
    bool crowded = recorder.table->node_count > CROWDED_NODES;
    if (crowded && !recorder.table->shortened_stacks)
        recorder.table->shortened_stacks = true;
    uint64_t places[MOST_FRAMES];
    int saved_errno = errno;
    size_t depth = walk(places, crowded ? CROWDED_DEPTH : MOST_FRAMES);
    errno = saved_errno;
    uint32_t node = root;
    while (node && depth > 0)
        node = find_child(node, places[--depth]);
    return node == root ? 0 : node;
}

static void change_live(AllocNode *node, const AllocNode *root, int64_t change)
{
    uint64_t epoch = root->epoch;
    if (node->epoch != epoch) {
        atomic_store_explicit(&node->live_at_peak, node->live, memory_order_relaxed);
        atomic_store_explicit(&node->epoch, epoch, memory_order_relaxed);
    }
    node->live += change;
}

static uint32_t count_under(uint32_t root, size_t size, Unwind *walk)
{
    uint32_t number = root ? find_stack(root, walk) : 0;
    if (number) {
        node_at(number)->allocations++;
        node_at(number)->bytes += size;
    }
    return number;
}

uint32_t stacks_count(uint32_t window, size_t size, Unwind *walk)
{
    return count_under(find_root(window), size, walk);
}

uint32_t stacks_book(uint32_t window, size_t size, uint64_t held)
{
    uint32_t root_number = find_root(window);
    uint32_t number = count_under(root_number, size, unwind);
    if (!number)
        return 0;
    AllocNode *root = node_at(root_number);
    change_live(node_at(number), root, size);
    if ((int64_t)held > root->live_at_peak) {
        atomic_store_explicit(&root->live_at_peak, held, memory_order_relaxed);
        root->epoch++;
    }
    return number;
}

void stacks_release(uint32_t node, size_t size)
{
    // An earlier node is in the tree of the process that this one was forked from.
    uint32_t root = current_root;
    if (root && node > root && node <= ALLOC_MAX_NODES)
        change_live(node_at(node), node_at(root), -(int64_t)size);
}

void stacks_start_over(void)
{
    current_root = 0;
}

// The mappings are a treap: a search tree by address that random priorities keep balanced, whatever
// order they come in. Nodes are shared between copies, and a change copies only those on its path.
#include "symbol/address_space.h"

typedef struct Node {
    Mapping mapping;
    struct Node *lower, *higher;
    uint32_t priority;
    uint32_t owner_count;
} Node;

struct AddressSpace {
    Node *root;
};

static Node *node_new(Mapping mapping)
{
    Node *node = g_new(Node, 1);
    *node = (Node){mapping, .priority = g_random_int(), .owner_count = 1};
    return node;
}

static Node *node_share(Node *node)
{
    if (node)
        node->owner_count++;
    return node;
}

static void node_release(Node *node)
{
    if (!node || --node->owner_count)
        return;
    node_release(node->lower);
    node_release(node->higher);
    g_free(node);
}

// Trades a share in the node for one that may be changed.
static Node *own_take(Node *node)
{
    if (node->owner_count == 1)
        return node;
    node->owner_count--;
    Node *copy = g_new(Node, 1);
    *copy = (Node){node->mapping, node_share(node->lower), node_share(node->higher), node->priority,
                   .owner_count = 1};
    return copy;
}

// All of `lower` lies below all of `higher`.
static Node *join_take(Node *lower, Node *higher)
{
    if (!lower || !higher)
        return lower ?: higher;
    if (lower->priority > higher->priority) {
        lower = own_take(lower);
        lower->higher = join_take(lower->higher, higher);
        return lower;
    }
    higher = own_take(higher);
    higher->lower = join_take(lower, higher->lower);
    return higher;
}

// Into the mappings that start below the address, and the rest.
static void split_take(Node *node, uint64_t address, Node **lower, Node **higher)
{
    *lower = *higher = NULL;
    if (!node)
        return;
    node = own_take(node);
    if (node->mapping.start < address) {
        *lower = node;
        split_take(node->higher, address, &node->higher, higher);
    } else {
        *higher = node;
        split_take(node->lower, address, lower, &node->lower);
    }
}

// Likewise, but a mapping across the address is cut in two.
static void cut_take(Node *node, uint64_t address, Node **lower, Node **higher)
{
    split_take(node, address, lower, higher);
    Node *last = *lower; // on the split's path, so not shared
    while (last && last->higher)
        last = last->higher;
    if (!last || last->mapping.end <= address)
        return;
    Mapping rest = last->mapping;
    rest.file_offset += address - rest.start;
    rest.start = last->mapping.end = address;
    *higher = join_take(node_new(rest), *higher);
}

AddressSpace *address_space_new(void)
{
    return g_new0(AddressSpace, 1);
}

AddressSpace *address_space_copy(AddressSpace *space)
{
    AddressSpace *copy = address_space_new();
    copy->root = node_share(space->root);
    return copy;
}

void address_space_free(AddressSpace *space)
{
    if (space)
        node_release(space->root);
    g_free(space);
}

void address_space_map(AddressSpace *space, Mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    Node *below, *rest, *replaced, *above;
    cut_take(space->root, mapping.start, &below, &rest);
    cut_take(rest, mapping.end, &replaced, &above);
    node_release(replaced);
    space->root = join_take(join_take(below, node_new(mapping)), above);
}

const Mapping *address_space_find(const AddressSpace *space, uint64_t runtime_address)
{
    for (const Node *node = space->root; node;) {
        if (runtime_address < node->mapping.start)
            node = node->lower;
        else if (runtime_address >= node->mapping.end)
            node = node->higher;
        else
            return &node->mapping;
    }
    return NULL;
}

uint64_t mapping_elf_address(const Mapping *mapping, uint64_t runtime_address)
{
    return module_address_of_offset(mapping->module,
                                    runtime_address - mapping->start + mapping->file_offset);
}

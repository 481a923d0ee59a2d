// The calling-context tree.
//
// A node is a link: the step from one context, at one site, to one target. Most links lead to a
// context of their own, so the node is that context too. A context made by a call is a *frame*;
// when the frame's code goes on in another sheet, it gets a further context there, a *part*.
//
// Recursion is folded by letting a link lead back to an earlier frame. That happens when the stack
// would end in the same sequence of functions twice, so `a b a b` is `a b`. No function leaves the
// stack that way, so every function's total is kept.
//
// Once the tree has been pruned (prune.h), a new link from a frame that was found cold is
// *provisional*: it leads to the callee's omitted frame, so that what was pruned does not grow
// back. If it is taken often, it gets a context after all.
#pragma once

#include "probes/places.h"

// Translated code compares `site` and `target` with constants. With NODE_ASLEEP added they match
// none, which says that the array of the context that a return or a call would enter may be gone.
enum { NODE_ASLEEP = 1 };

typedef struct {
    uint32_t site;   // a Place
    uint32_t target; // a Place, or for place_crossing a Sheet
    NodeId from, to;
    // The live arrays of those two while the link is awake. For a context, the first is its own,
    // or 0.
    uint32_t counters, from_counters;
    uint64_t calls;      // since the last settling
    uint64_t kept_calls; // or how often a provisional link has been taken
    NodeId next_in_bucket;
    uint32_t sheet;
    NodeId next_live; // in its sheet
    uint32_t kept;    // where its kept counts are
    uint16_t kept_count;
    uint16_t suspended; // how many threads are waiting to go on from here
    uint8_t repeats;    // how many frames, from this one outwards, are of functions seen before
    uint8_t jumps;      // grows with each tail call in a row
    bool is_call : 1, is_awake : 1, has_kept : 1, is_needed : 1, is_hot : 1, is_cold : 1;
    bool is_provisional : 1;
} Node;

enum { TREE_MAX_NODES = 1 << 20, TREE_BUCKETS = 1 << 18, TREE_TRIAL_CALLS = 4000 };

// A NodeId is an offset in bytes here. The first node is asleep for ever; the second is the root.
extern Node tree_nodes[TREE_MAX_NODES];
extern NodeId tree_buckets[TREE_BUCKETS];
#define TREE_ROOT (&tree_nodes[1])

// All nodes but those two, each after the ones that it leads from and to.
extern NodeId tree_order[TREE_MAX_NODES];
extern size_t tree_size;

static inline uint32_t low_address(const void *object)
{
    return (uint64_t)object;
}

static inline Node *node_at(NodeId id)
{
    return (Node *)((char *)tree_nodes + id);
}

static inline NodeId node_id(const Node *node)
{
    return (const char *)node - (const char *)tree_nodes;
}

static inline size_t node_index(const Node *node)
{
    return node - tree_nodes;
}

static inline Place *node_site(const Node *node)
{
    return (Place *)(uint64_t)(node->site & ~NODE_ASLEEP);
}

static inline Place *node_target(const Node *node)
{
    return (Place *)(uint64_t)(node->target & ~NODE_ASLEEP);
}

static inline Sheet *node_sheet(const Node *context)
{
    return (Sheet *)(uint64_t)context->sheet;
}

static inline Node *node_frame(Node *context)
{
    return node_site(context) == &place_crossing ? node_at(context->from) : context;
}

// The frame that a link starts from.
static inline Node *node_caller(const Node *link)
{
    return node_frame(node_at(link->from));
}

static inline NodeId *tree_bucket(NodeId from, uint32_t site, uint32_t target)
{
    uint64_t key = ((uint64_t)site << 32 | target) + (uint64_t)from * 0x2545f491;
    return &tree_buckets[(key * 0x9e3779b97f4a7c15 >> 40) % TREE_BUCKETS];
}

// NULL if there is no such link.
static inline Node *tree_find(NodeId from, uint32_t site, uint32_t target)
{
    for (NodeId id = *tree_bucket(from, site, target); id; id = node_at(id)->next_in_bucket) {
        Node *node = node_at(id);
        if (node->from == from && (node->site & ~NODE_ASLEEP) == site &&
            (node->target & ~NODE_ASLEEP) == target)
            return node;
    }
    return NULL;
}

// Whether links are made provisional, and stay so.
extern bool tree_is_crowded;

static inline bool node_is_on_trial(const Node *link)
{
    return tree_is_crowded && link->kept_calls < TREE_TRIAL_CALLS;
}

void tree_init(void);

// These give the link, which they make if need be.
Node *tree_call(Node *from, Place *site, Place *function);
Node *tree_tail_call(Node *from, Place *site, Place *function);
Node *tree_cross(Node *from, Sheet *sheet);
Node *tree_start(Place *function);
Node *tree_omit(Node *frame, Place *function);
// For a jump to the start of a function that is no call, and for a call whose frame is replaced.
Node *tree_jump_within(Node *from, Place *site, Place *function);
Node *tree_retarget(Node *frame, Place *function);

// Frees every node that is not needed, and that none which is needed leads from or to.
void tree_sweep(void);

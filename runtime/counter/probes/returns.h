// Finding the context that a return, or a jump to another stack, goes on in.
//
// There is no shadow stack to keep in step. Each call leaves its link in a shadow of the word that
// holds its return address, so longjmp, exceptions, coroutines and threads find the right link at
// whatever stack pointer they go on from. The rest is for code that moves or invents such words.
#pragma once

#include "probes/tree.h"

static inline NodeId *returns_shadow(uint64_t sp)
{
    return (NodeId *)(targets_shadow + (uint32_t)sp);
}

// The link that was left at `sp`. It may be stale, and is never NULL.
static inline Node *returns_link_at(uint64_t sp)
{
    NodeId id = *returns_shadow(sp);
    return node_at(id < sizeof tree_nodes && id % sizeof(Node) == 0 ? id : 0);
}

static inline void returns_leave_link(uint64_t sp, const Node *link)
{
    *returns_shadow(sp) = node_id(link);
}

// The link of the call that has just returned to `target`, or NULL.
static inline Node *returns_link_to(uint64_t target, uint64_t sp)
{
    Node *link = returns_link_at(sp - sizeof sp);
    return place_end(node_site(link)) == target && target ? link : NULL;
}

// Whether a jump with the stack at `sp` leaves nothing of its function there.
bool returns_is_tail_call(uint64_t sp);

typedef struct {
    uint64_t target, sp, frame_pointer;
    uint64_t former_sp; // if the stack pointer has just been loaded; else 0
} Arrival;

// The context may be in another sheet than the target.
Node *returns_find_context(Node *current, Arrival arrival);

// Every link in the shadow, stale or not.
void returns_visit(void (*visit)(Node *));

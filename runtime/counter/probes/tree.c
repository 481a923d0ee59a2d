#include "probes/tree.h"

#include "base/output.h"

enum {
    // After this many frames without a new function, any that recurs is folded.
    MOST_REPEATS = 48,
    // An interpreter may go from function to function by tail calls for ever. Such a chain is cut
    // after this many plain ones, or three computed ones.
    MOST_JUMPS = 24,
    COMPUTED_JUMP_WEIGHT = 8,
};

Node tree_nodes[TREE_MAX_NODES];
NodeId tree_buckets[TREE_BUCKETS];
NodeId tree_order[TREE_MAX_NODES];
size_t tree_size;
bool tree_is_crowded;

static size_t used = 2;
static NodeId first_free;

void tree_init(void)
{
    static Sheet nowhere = {.slot_count = 1, .capacity = 1};
    uint32_t nobody = low_address(&place_kernel) | NODE_ASLEEP;
    NodeId root = node_id(TREE_ROOT);
    tree_nodes[0] = *TREE_ROOT = (Node){nobody, nobody, root, root, .sheet = low_address(&nowhere)};
}

static void publish(Node *node)
{
    NodeId *bucket =
        tree_bucket(node->from, low_address(node_site(node)), low_address(node_target(node)));
    node->next_in_bucket = *bucket;
    *bucket = tree_order[tree_size++] = node_id(node);
}

// Without `to`, the link is a context in `sheet`.
static Node *add(const Node *from, const Place *site, const void *target, const Node *to,
                 const Sheet *sheet)
{
    if (!first_free && used == TREE_MAX_NODES)
        refuse("it has too many different call stacks in use to profile");
    Node *node = first_free ? node_at(first_free) : &tree_nodes[used++];
    first_free = node->next_in_bucket;
    *node = (Node){low_address(site) | NODE_ASLEEP, low_address(target) | NODE_ASLEEP,
                   node_id(from), node_id(to ?: node), .sheet = low_address(sheet)};
    publish(node);
    return node;
}

static Node *find(const Node *from, const Place *site, const void *target)
{
    return tree_find(node_id(from), low_address(site), low_address(target));
}

static Node *add_call(Node *from, Place *site, Place *function, const Node *to)
{
    site->function = node_target(node_frame(from));
    if (!site->resolves)
        site->callee = function;
    Node *link = add(from, site, function, to, function->sheet);
    link->is_call = true;
    return link;
}

// Virtual machines enter all their functions through a few routines, so there only the site tells
// whether a call is recursive.
static uint64_t identity(const Place *site, const Place *function)
{
    bool by_site = site->sheet && !site->sheet->is_function &&
                   (!site->at.module || (site->is_computed && !function->sheet->is_function));
    return (by_site ? (uint64_t)site << 32 : 0) | low_address(function);
}

static uint64_t identity_of(const Node *frame)
{
    return identity(node_site(frame), node_target(frame));
}

static bool repeats_itself(const uint64_t *identities, size_t period)
{
    for (size_t i = 0; i + 1 < period; i++)
        if (identities[i] != identities[i + period])
            return false;
    return true;
}

// The frame that a call from `top` folds into, or NULL.
static Node *find_fold(Node *top, uint64_t called)
{
    size_t reach = MINIMUM(top->repeats, MOST_REPEATS) + 1, depth = 0;
    uint64_t identities[2 * MOST_REPEATS + 2];
    Node *frames[COUNT_OF(identities)], *nearest = NULL;
    for (Node *frame = top; frame != TREE_ROOT && depth < 2 * reach; frame = node_caller(frame)) {
        frames[depth] = frame;
        identities[depth++] = identity_of(frame);
    }
    for (size_t period = 1; period <= MINIMUM(reach, depth); period++) {
        if (identities[period - 1] != called)
            continue;
        if (2 * period - 1 <= depth && repeats_itself(identities, period))
            return frames[period - 1];
        nearest = nearest ?: frames[period - 1];
    }
    return top->repeats >= MOST_REPEATS ? nearest : NULL;
}

static bool is_on_stack(Node *frame, const Place *function, uint64_t called)
{
    for (; frame != TREE_ROOT; frame = node_caller(frame))
        if (node_target(frame) == function && identity_of(frame) == called)
            return true;
    return false;
}

// Makes the link a context, unless it folds.
static void confirm(Node *link)
{
    Node *top = node_caller(link);
    uint64_t called = identity_of(link);
    bool recurs = is_on_stack(top, node_target(link), called);
    link->to = node_id((recurs ? find_fold(top, called) : NULL) ?: link);
    link->repeats = recurs ? MINIMUM(top->repeats + 1, MOST_REPEATS) : 0;
    link->is_call = true;
    link->is_provisional = link->is_cold = false;
    link->kept_calls = link->counters = 0;
}

static Node *add_folded_call(Node *from, Place *site, Place *function, unsigned jumps)
{
    Node *anchor = node_frame(from);
    bool is_provisional = tree_is_crowded && anchor->is_cold;
    while (is_provisional && !anchor->is_hot)
        anchor = node_caller(anchor);
    Node *link =
        add_call(from, site, function, is_provisional ? tree_omit(anchor, function) : NULL);
    link->jumps = jumps;
    link->is_call = false;
    link->is_provisional = is_provisional;
    if (!is_provisional)
        confirm(link);
    return link;
}

static Node *find_call(Node *from, Place *site, Place *function)
{
    Node *link = find(from, site, function);
    if (link && link->is_provisional && link->target & NODE_ASLEEP && !node_is_on_trial(link))
        confirm(link);
    return link;
}

Node *tree_call(Node *from, Place *site, Place *function)
{
    return find_call(from, site, function) ?: add_folded_call(from, site, function, 0);
}

Node *tree_retarget(Node *frame, Place *function)
{
    Node *from = node_at(frame->from);
    Place *site = node_site(frame);
    return find_call(from, site, function) ?: add_folded_call(from, site, function, frame->jumps);
}

Node *tree_start(Place *function)
{
    function->is_root = true;
    return find(TREE_ROOT, &place_kernel, function)
               ?: add_call(TREE_ROOT, &place_kernel, function, NULL);
}

Node *tree_omit(Node *frame, Place *function)
{
    Node *omitted =
        find(frame, &place_omitted, function) ?: add_call(frame, &place_omitted, function, NULL);
    omitted->is_cold = true;
    return omitted;
}

static Node *add_endless_jump(Node *from, Place *site, Place *function, Node *last_kept)
{
    Node *to = tree_omit(last_kept, function);
    to->jumps = MOST_JUMPS;
    to->is_cold = false;
    return add_call(from, site, function, to);
}

Node *tree_tail_call(Node *from, Place *site, Place *function)
{
    Node *link = find_call(from, site, function), *top = node_frame(from);
    if (link)
        return link;
    if (node_target(top)->resolves || (node_target(top) == function && !site->is_computed))
        return tree_jump_within(from, site, function);
    if (node_site(top) == &place_omitted && top->jumps)
        return add_endless_jump(from, site, function, node_caller(top));
    for (Node *frame = top;; frame = node_caller(frame)) {
        if (node_target(frame) == function)
            return add_call(from, site, function, frame);
        if (!frame->jumps)
            break;
    }
    if (top->jumps >= MOST_JUMPS)
        return add_endless_jump(from, site, function, top);
    return add_folded_call(from, site, function,
                           top->jumps + (site->is_computed ? COMPUTED_JUMP_WEIGHT : 1));
}

// The context that a jump to `sheet` goes back to, if what looked like a tail call from there was
// only a jump to a function's cold part.
static Node *find_jumper(Node *frame, const Sheet *sheet)
{
    Node *from = node_at(frame->from);
    return frame->jumps && sheet->is_function && node_sheet(from) == sheet ? from : NULL;
}

Node *tree_cross(Node *from, Sheet *sheet)
{
    Node *link = find(from, &place_crossing, sheet), *frame = node_frame(from);
    if (link)
        return link;
    Node *to = node_sheet(frame) == sheet ? frame : find_jumper(frame, sheet);
    if (!to && from != frame)
        to = node_at(tree_cross(frame, sheet)->to);
    return add(from, &place_crossing, sheet, to, sheet);
}

Node *tree_jump_within(Node *from, Place *site, Place *function)
{
    return find(from, site, function)
               ?: add(from, site, function, node_at(tree_cross(from, function->sheet)->to),
                      function->sheet);
}

void tree_sweep(void)
{
    for (size_t i = tree_size; i-- > 0;) {
        const Node *node = node_at(tree_order[i]);
        if (node->is_needed)
            node_at(node->from)->is_needed = node_at(node->to)->is_needed = true;
    }
    memset(tree_buckets, 0, sizeof tree_buckets);
    size_t count = tree_size;
    tree_size = 0;
    for (size_t i = 0; i < count; i++) {
        Node *node = node_at(tree_order[i]);
        if (node->is_needed) {
            node->is_needed = false;
            publish(node);
        } else {
            *node = tree_nodes[0];
            node->next_in_bucket = first_free;
            first_free = node_id(node);
        }
    }
}

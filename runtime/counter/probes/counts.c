#include "probes/counts.h"

#include <sys/mman.h>

#include "base/options.h"

// The live memory that may be used before settling: at first, and at most.
enum { FIRST_LIVE_WORDS = 7 << 18, MOST_LIVE_WORDS = 1 << 22 };
// Between two looks at its size, one sheet's arrays can be copied to ones that are half as large
// again.
enum { LIVE_ROOM_WORDS = MOST_LIVE_WORDS / 2 * 5 + (1 << 18), LEAST_GARBAGE_WORDS = 1 << 17 };

typedef struct {
    NodeId link;
    uint32_t next;
} User;

typedef struct {
    NodeId *ids;
    size_t count;
} NodeList;

// Unused words are zero.
static uint64_t live_words[LIVE_ROOM_WORDS];
static User *users;
static size_t user_count = 1;
static size_t live_size, live_limit;
static NodeList live_contexts, awake_links, holders;

// Each list of kept counts follows a word that has its context and its length.
static KeptCount *kept_words;
static size_t kept_end, kept_size;

static bool keeping;

static void append(NodeList *list, const Node *node)
{
    list->ids[list->count++] = node_id(node);
}

static void set_live_limit(size_t words)
{
    live_limit = MINIMUM(words, MOST_LIVE_WORDS);
    // A short process would only lose by clearing a huge page.
    KERNEL(madvise, page_ceiling((uint64_t)live_words + MEBIBYTE),
           live_limit * sizeof *live_words - MEBIBYTE, MADV_HUGEPAGE);
}

void counts_allow_more(void)
{
    set_live_limit(live_limit + live_limit / 4);
}

void counts_init(void)
{
    users = host_reserve((2 * TREE_MAX_NODES + 1) * sizeof *users, PAGE_BYTES);
    kept_words = host_reserve(4 * GIBIBYTE, PAGE_BYTES);
    live_contexts.ids = host_reserve(TREE_MAX_NODES * sizeof(NodeId), PAGE_BYTES);
    awake_links.ids = host_reserve(TREE_MAX_NODES * sizeof(NodeId), PAGE_BYTES);
    holders.ids = host_reserve(TREE_MAX_NODES * sizeof(NodeId), PAGE_BYTES);
    // The model's events take slots too.
    set_live_limit(options.cycles ? FIRST_LIVE_WORDS * 7 / 4 : FIRST_LIVE_WORDS);
    counts_set_current(TREE_ROOT);
}

static uint64_t *new_array(const Sheet *sheet)
{
    live_size += sheet->capacity;
    return live_words + live_size - sheet->capacity;
}

static uint64_t *counts_live_array(Node *context)
{
    if (context->counters)
        return counts_array_of(context);
    Sheet *sheet = node_sheet(context);
    uint64_t *array = new_array(sheet);
    __builtin_memcpy(array, &(CountsHeader){node_id(context), context->sheet},
                     sizeof(CountsHeader));
    context->counters = low_address(array);
    context->next_live = sheet->first_live;
    sheet->first_live = node_id(context);
    append(&live_contexts, context);
    return array;
}

void counts_set_current(Node *context)
{
    gate_probe_value = counts_live_array(context);
}

static void wake(Node *link)
{
    if (!link->is_awake)
        append(&awake_links, link);
    link->is_awake = true;
}

// Gives the address of the context's array, which the link will be told of again if it moves.
static uint32_t use_array(const Node *link, Node *context)
{
    Sheet *sheet = node_sheet(context);
    if (link != context) {
        users[user_count] = (User){node_id(link), sheet->first_user};
        sheet->first_user = user_count++;
    }
    return low_address(counts_live_array(context));
}

void counts_wake_call(Node *link)
{
    // The way out of a recorded stack is taken through the engine, which sees when it gets busy.
    if (link->is_provisional && node_site(node_caller(link)) != &place_omitted)
        link = node_at(link->to);
    if (link->target & NODE_ASLEEP)
        link->counters = use_array(link, node_at(link->to));
    link->target &= ~NODE_ASLEEP;
    wake(link);
}

void counts_wake_return(Node *link)
{
    if (link->site & NODE_ASLEEP)
        link->from_counters = use_array(link, node_at(link->from));
    link->site &= ~NODE_ASLEEP;
    wake(link);
}

void counts_follow_sheet(Sheet *sheet, uint32_t old_capacity)
{
    if (sheet->capacity == old_capacity)
        return;
    Node *current = counts_current();
    for (NodeId id = sheet->first_live; id; id = node_at(id)->next_live) {
        const uint64_t *old = counts_array_of(node_at(id));
        node_at(id)->counters =
            low_address(memcpy(new_array(sheet), old, old_capacity * sizeof *old));
    }
    for (uint32_t user = sheet->first_user; user; user = users[user].next) {
        Node *link = node_at(users[user].link);
        link->from_counters = node_at(link->from)->counters;
        if (!(link->target & NODE_ASLEEP))
            link->counters = node_at(link->to)->counters;
    }
    counts_set_current(current);
}

static void hold(Node *node)
{
    if (!node->has_kept)
        append(&holders, node);
    node->has_kept = true;
}

static void add_kept(const Node *context, uint64_t *counters)
{
    const KeptCount *kept = counts_kept(context);
    for (size_t i = 0; i < context->kept_count; i++)
        counters[kept_slot(kept[i])] += kept_value(kept[i]);
}

static void keep_array(Node *context)
{
    const Sheet *sheet = node_sheet(context);
    uint64_t *counters = counts_array_of(context);
    add_kept(context, counters);
    KeptCount *list = kept_words + kept_end + 1;
    size_t count = 0;
    for (size_t slot = 1; slot < sheet->slot_count; slot++) {
        if (counters[slot] && sheet->slots[slot].weight)
            list[count++] = counters[slot] << 16 | slot;
    }
    if (count <= context->kept_count) {
        for (size_t i = 0; i < count; i++)
            kept_words[context->kept + i] = list[i];
    } else {
        list[-1] = (uint64_t)node_id(context) << 16 | count;
        context->kept = kept_end + 1;
        kept_end += count + 1;
        hold(context);
    }
    kept_size += count - context->kept_count;
    context->kept_count = count;
}

static void compact(void)
{
    size_t end = 0;
    for (size_t at = 0, length; at < kept_end; at += 1 + length) {
        Node *context = node_at(kept_value(kept_words[at]));
        length = kept_slot(kept_words[at]);
        if (context->kept != at + 1 || !context->kept_count)
            continue;
        kept_words[end++] = (uint64_t)node_id(context) << 16 | context->kept_count;
        context->kept = end;
        for (size_t i = 0; i < context->kept_count; i++)
            kept_words[end++] = kept_words[at + 1 + i];
    }
    kept_end = end;
}

static void settle(bool keeps)
{
    Node *current = counts_current();
    for (size_t i = 0; i < awake_links.count; i++) {
        Node *link = node_at(awake_links.ids[i]);
        Node *counted = link->is_provisional ? node_at(link->to) : link;
        if (link->is_provisional)
            link->kept_calls += link->calls;
        if (keeps && counted->is_call && link->calls) {
            counted->kept_calls += link->calls;
            hold(counted);
        }
        link->calls = 0;
        link->site |= NODE_ASLEEP;
        link->target |= NODE_ASLEEP;
        link->is_awake = false;
    }
    for (size_t i = 0; i < live_contexts.count; i++) {
        Node *context = node_at(live_contexts.ids[i]);
        if (keeps)
            keep_array(context);
        context->counters = 0;
        node_sheet(context)->first_live = node_sheet(context)->first_user = 0;
    }
    memset(live_words, 0, live_size * sizeof *live_words);
    awake_links.count = live_contexts.count = live_size = 0;
    user_count = 1;
    if (kept_end > (kept_size + holders.count) * 5 / 4 + LEAST_GARBAGE_WORDS)
        compact();
    counts_set_current(current);
}

void counts_settle(void)
{
    settle(keeping);
}

void counts_set_keeping(bool keeps)
{
    if (keeps != keeping)
        counts_settle();
    keeping = keeps;
}

bool counts_need_settling(void)
{
    return live_size > live_limit;
}

const NodeId *counts_holders(size_t *count)
{
    *count = holders.count;
    return holders.ids;
}

const KeptCount *counts_kept(const Node *context)
{
    return kept_words + context->kept;
}

size_t counts_kept_size(void)
{
    return kept_size;
}

void counts_move_costs(Node *from, Node *to)
{
    if (counts_need_settling())
        settle(true);
    add_kept(from, counts_live_array(to));
    kept_size -= from->kept_count;
    from->kept_count = 0;
}

void counts_move_calls(Node *from, Node *to)
{
    to->kept_calls += from->kept_calls;
    from->kept_calls = 0;
    hold(to);
}

void counts_end_moves(void)
{
    settle(true);
    size_t count = holders.count;
    holders.count = 0;
    for (size_t i = 0; i < count; i++) {
        Node *node = node_at(holders.ids[i]);
        node->has_kept = false;
        if (node->kept_count || node->kept_calls)
            hold(node);
    }
    compact();
}

void counts_clear_kept(void)
{
    for (size_t i = 0; i < holders.count; i++) {
        Node *node = node_at(holders.ids[i]);
        node->kept_calls = node->kept_count = 0;
        node->has_kept = false;
    }
    holders.count = kept_end = kept_size = 0;
}

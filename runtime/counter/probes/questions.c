#include "probes/questions.h"

#include "probes/counts.h"
#include "probes/prune.h"
#include "probes/returns.h"

typedef struct {
    Place *site;
    void *target;
    uint32_t offset; // of the word that remembers the link, or 0
} Way;

static void *low_pointer(uint32_t address)
{
    return (void *)(uint64_t)address;
}

static inline Way way_of(const Exit *question)
{
    Place *site = low_pointer(gate_site);
    uint32_t subject = question->pending & ~QUESTION_MASK;
    switch (question->pending & QUESTION_MASK) {
    case QUESTION_EDGE:
        return (Way){low_pointer(question->target >> 32), low_pointer(question->target), subject};
    case QUESTION_JUMP:
        return (Way){&place_crossing, low_pointer(subject)};
    default:
        return (Way){site, low_pointer(subject), site->link_offset};
    }
}

static inline void follow(Node *link, uint32_t offset)
{
    if (offset)
        gate_probe_value[offset / sizeof(uint64_t)] = node_id(link);
    counts_follow(link);
}

// Whether an indirect jump may be more than a step within a call or a tail call.
static inline bool is_unusual(const Exit *jump, uint64_t sp)
{
    return ((Place *)low_pointer(gate_site))->switches_stack || returns_link_to(jump->target, sp);
}

static inline bool is_ready(const Node *link)
{
    if (link->is_provisional && link->target & NODE_ASLEEP)
        return node_is_on_trial(link) && !(node_at(link->to)->target & NODE_ASLEEP);
    return !(link->target & NODE_ASLEEP);
}

bool questions_answer_quickly(const Exit *question, uint64_t sp)
{
    Question kind = question->pending & QUESTION_MASK;
    if (kind == QUESTION_RETURN || (kind >= QUESTION_JUMP && is_unusual(question, sp)))
        return false;
    Way way = way_of(question);
    Node *link = node_at(gate_probe_value[way.offset / sizeof(uint64_t)]);
    if (!way.offset || node_target(link) != way.target)
        link = tree_find(counts_current_id(), low_address(way.site), low_address(way.target));
    if (!link || !is_ready(link))
        return false;
    if (kind == QUESTION_CALL)
        returns_leave_link(sp, link);
    follow(link, way.offset);
    return true;
}

void questions_move_to(uint64_t address)
{
    Sheet *sheet = sheet_at(address);
    if (node_sheet(counts_current()) != sheet)
        counts_set_current(node_at(tree_cross(counts_current(), sheet)->to));
}

static void arrive(uint64_t target, uint64_t sp, uint64_t frame_pointer)
{
    Place *site = low_pointer(gate_site);
    Arrival arrival = {target, sp, frame_pointer, site->switches_stack ? gate_former_sp : 0};
    counts_set_current(returns_find_context(counts_current(), arrival));
    gate_site = low_address(&place_kernel);
}

static Node *find_link(Question kind, Way way, uint64_t sp)
{
    Node *current = counts_current();
    if (kind == QUESTION_CALL)
        return tree_call(current, way.site, way.target);
    if (way.site == &place_crossing)
        return tree_cross(current, way.target);
    return returns_is_tail_call(sp) ? tree_tail_call(current, way.site, way.target)
                                    : tree_jump_within(current, way.site, way.target);
}

void questions_answer(const Exit *question, uint64_t sp, uint64_t frame_pointer)
{
    prune_make_room();
    Question kind = question->pending & QUESTION_MASK;
    if (kind == QUESTION_RETURN || (kind >= QUESTION_JUMP && is_unusual(question, sp))) {
        arrive(question->target, sp, frame_pointer);
        // What follows a translated call expects the call's sheet.
        uint32_t call = kind == QUESTION_RETURN ? question->pending & ~QUESTION_MASK : 0;
        questions_move_to(call ? ((Place *)low_pointer(call))->at.address : question->target);
        return;
    }
    Way way = way_of(question);
    Node *link = find_link(kind, way, sp);
    counts_wake_call(link);
    if (kind == QUESTION_CALL) {
        counts_wake_return(link);
        returns_leave_link(sp, link);
    }
    follow(link, way.offset);
}

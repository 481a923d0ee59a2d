#include "probes/callstack.h"

#include "linux/memory.h"
#include "probes/modules.h"

#define INLINE static inline __attribute__((always_inline))

struct Frame {
    uint64_t sp; // where its return address is; a tail call shares its caller's
    Edge *edge;
    uint64_t entered_at; // the first total, which is the only one that a profile uses
    uint32_t opens;      // the callee's Spot, if this is its outermost frame; 0 once it is closed
    uint32_t owner; // when skipping, the Spot that takes the cost and the calls of skipped code
};

_Static_assert(sizeof(Frame) == FRAME_BYTES && offsetof(Frame, edge) == FRAME_EDGE &&
                   offsetof(Frame, entered_at) == FRAME_ENTERED_AT &&
                   offsetof(Frame, opens) == FRAME_OPENS &&
                   offsetof(Edge, inclusive) == EDGE_INCLUSIVE,
               "hooks.h gives these layouts");

struct ParkedStack {
    ParkedStack *next;
    uint64_t former_sp; // its gate_former_sp
    size_t count;
    Frame frames[];
};

enum {
    PARKED_BUCKETS = 1 << 14,
    SIZE_CLASSES = 40,
    // A stack pointer this little below the former one is taken to be on the same stack.
    SAME_STACK_BYTES = 4096,
};

static Frame no_frame;
static Spot no_function = {.frame = &no_frame};
static Edge no_edge = {.callee = &no_function};

// The first frame is a sentinel that no stack pointer reaches.
static Frame *frames;
Frame *callstack_top;
static bool skipping;

// Coroutines, by the stack pointer from which they will return into their top frame's caller.
static ParkedStack *coroutines[PARKED_BUCKETS];
static ParkedStack *free_stacks[SIZE_CLASSES];
static char *unused_memory;

Edge *callstack_no_edge(void)
{
    return &no_edge;
}

Frame *callstack_no_frame(void)
{
    return &no_frame;
}

void callstack_init(void)
{
    callstack_top = frames = host_reserve(8 * GIBIBYTE, PAGE_BYTES);
    unused_memory = host_reserve(32 * GIBIBYTE, PAGE_BYTES);
    *callstack_top = (Frame){UINT64_MAX, &no_edge, .owner = (uint64_t)profile_kernel()};
}

INLINE Spot *owner_of(const Frame *frame)
{
    return (Spot *)(uint64_t)frame->owner;
}

INLINE void charge_skipped(void)
{
    if (skipping)
        owner_of(callstack_top)->cost += gate_skipped;
    gate_skipped = 0;
}

INLINE bool is_open(const Spot *function)
{
    return function->frame->opens == (uint64_t)function;
}

INLINE void push(uint64_t sp, Edge *edge, const Spot *owner)
{
    Spot *opens = is_open(edge->callee) ? NULL : edge->callee;
    *++callstack_top = (Frame){sp, edge, gate_totals[0], (uint64_t)opens, (uint64_t)owner};
    if (opens)
        opens->frame = callstack_top;
}

static void pop(void)
{
    Frame *frame = callstack_top--;
    if (frame->opens)
        frame->edge->inclusive += gate_totals[0] - frame->entered_at;
    frame->opens = 0;
}

static void pop_through(uint64_t sp)
{
    charge_skipped();
    while (callstack_top->sp <= sp)
        pop();
}

// Returns the edge to count the call on. A skipped function has none, unless there is nobody to
// take its cost.
static Edge *enter(Spot *site, Spot *callee, uint64_t sp)
{
    charge_skipped();
    bool has_owner = callstack_top > frames;
    Spot *caller = site->skipped && has_owner ? owner_of(callstack_top) : site;
    if (callee->skipped && has_owner) {
        push(sp, &no_edge, caller == profile_kernel() ? owner_of(callstack_top) : caller);
        return &no_edge;
    }
    Edge *edge = profile_edge(caller, callee);
    push(sp, is_open(callee) && !skipping ? &no_edge : edge, callee);
    return edge;
}

void callstack_enter(uint64_t function, uint64_t sp)
{
    enter(profile_kernel(), profile_spot(function), sp)->calls++;
}

static size_t size_class(size_t count)
{
    return 64 - __builtin_clzl(count);
}

ParkedStack *callstack_park(void)
{
    charge_skipped();
    uint64_t former_sp = gate_former_sp;
    gate_former_sp = 0;
    size_t count = callstack_top - frames;
    if (count == 0)
        return NULL;
    ParkedStack **free = &free_stacks[size_class(count)], *stack = *free;
    if (stack) {
        *free = stack->next;
    } else {
        stack = (ParkedStack *)unused_memory;
        unused_memory += sizeof *stack + (sizeof(Frame) << size_class(count));
    }
    stack->former_sp = former_sp;
    stack->count = count;
    memcpy(stack->frames, frames + 1, count * sizeof(Frame));
    while (callstack_top > frames)
        pop();
    return stack;
}

void callstack_free(ParkedStack *stack)
{
    if (!stack)
        return;
    stack->next = free_stacks[size_class(stack->count)];
    free_stacks[size_class(stack->count)] = stack;
}

static bool keeps_owner(const Frame *frame)
{
    return !owner_of(frame)->skipped && owner_of(frame) != &no_function;
}

void callstack_resume(ParkedStack *stack)
{
    gate_former_sp = stack ? stack->former_sp : 0;
    for (size_t i = 0; stack && i < stack->count; i++) {
        const Frame *frame = &stack->frames[i];
        if (!skipping)
            push(frame->sp, frame->edge, frame->edge->callee);
        else if (frame->edge != &no_edge) // more may be skipped than when it was entered
            enter(frame->edge->site, frame->edge->callee, frame->sp);
        else
            push(frame->sp, &no_edge, owner_of(keeps_owner(frame) ? frame : callstack_top));
    }
    callstack_free(stack);
}

void callstack_settle(void)
{
    callstack_resume(callstack_park());
}

void callstack_start_skipping(void)
{
    ParkedStack *stack = callstack_park();
    skipping = true;
    profile_refresh_skipped();
    callstack_resume(stack);
}

bool callstack_is_skipping(void)
{
    return skipping;
}

static ParkedStack **bucket_of(uint64_t sp)
{
    return &coroutines[(sp * 0x9e3779b97f4a7c15 >> 32) % PARKED_BUCKETS];
}

static ParkedStack *take_coroutine(uint64_t sp)
{
    ParkedStack **link = bucket_of(sp);
    while (*link && (*link)->frames[(*link)->count - 1].sp != sp)
        link = &(*link)->next;
    ParkedStack *stack = *link;
    if (stack)
        *link = stack->next;
    return stack;
}

static void park_coroutine(void)
{
    uint64_t sp = callstack_top->sp;
    ParkedStack *stack = callstack_park();
    if (!stack)
        return;
    callstack_free(take_coroutine(sp));
    ParkedStack **bucket = bucket_of(sp);
    stack->next = *bucket;
    *bucket = stack;
}

static bool are_on_one_stack(uint64_t sp, uint64_t other)
{
    const Region *region = memory_find(sp);
    return region && region->traits & (REGION_STACK | REGION_ONE_STACK) && other >= region->start &&
           other < region->end;
}

// Control goes to `target` as if by a return from `sp`, which is not the top frame's.
static void return_out_of_turn(uint64_t sp, uint64_t target)
{
    uint64_t former = gate_former_sp;
    gate_former_sp = 0;
    ParkedStack *coroutine = former ? take_coroutine(sp) : NULL;
    bool stays = !former || are_on_one_stack(sp, former) ||
                 (callstack_top > frames && sp + SAME_STACK_BYTES > former && sp < frames[1].sp);
    if (coroutine || !stays) {
        park_coroutine();
        callstack_resume(coroutine);
        if (!coroutine) {
            uint64_t function = modules_function_around(target);
            enter(profile_kernel(), profile_spot(function), sp + 8)->calls += function == target;
        }
    }
    pop_through(sp);
}

INLINE Spot *site_under_way(void)
{
    return (Spot *)(uint64_t)gate_site;
}

INLINE Spot *callee_under_way(void)
{
    return (Spot *)(uint64_t)gate_callee;
}

static void add_edge(void)
{
    site_under_way()->latest_edge = profile_edge(site_under_way(), callee_under_way());
}

HOOK void callstack_on_wrong_guess(void)
{
    Spot *site = site_under_way();
    // The call under way has been counted already, and may have seen the cache flushed.
    uint64_t counted = site->counter ? *site->counter : 0;
    site->latest_edge->calls += counted - 1 - site->attributed;
    site->attributed = counted;
    Edge *edge = profile_find_edge(site, callee_under_way());
    if (edge)
        site->latest_edge = edge;
    else
        hooks_call(add_edge);
    site->latest_edge->calls++;
    gate_edge = (uint64_t)site->latest_edge;
}

static void call_slowly(void)
{
    // Frames at or below a new one's place were abandoned unseen.
    pop_through(gate_guest_sp);
    enter(site_under_way(), callee_under_way(), gate_guest_sp)->calls++;
}

// A call within skipped code changes nothing, and needs no frame.
HOOK void callstack_on_call(void)
{
    if (!site_under_way()->skipped || !callee_under_way()->skipped || callstack_top == frames)
        hooks_call(call_slowly);
}

static void tail_call_slowly(void)
{
    Spot *site = site_under_way(), *callee = callee_under_way();
    charge_skipped();
    if (callstack_top->edge->callee->resolves) {
        if (callstack_top->sp != gate_guest_sp)
            return;
        site = callstack_top->edge->site;
        pop();
    } else if (callee->skipped && callstack_top->sp == gate_guest_sp &&
               callstack_top->edge == &no_edge) {
        callstack_top->owner = (uint64_t)site;
        return;
    }
    bool active = is_open(callee);
    enter(site, callee, gate_guest_sp)->calls++;
    // Functions that jump to each other for ever must not grow the stack.
    if (active && (!skipping || callstack_top[-1].sp == callstack_top->sp))
        pop();
}

// A jump with the frame still in place is to another part of the same function. Where there is no
// frame to compare with, the stack's alignment tells.
HOOK void callstack_on_tail_call(void)
{
    Spot *site = site_under_way(), *callee = callee_under_way();
    if ((callstack_top->sp != gate_guest_sp && gate_guest_sp % 16 != 8) ||
        (site->skipped && callee->skipped))
        return;
    Edge *edge = site->latest_edge;
    if (edge->callee != callee)
        edge = profile_find_edge(site, callee);
    if (UNLIKELY(!edge || skipping || callstack_top->edge->callee->resolves)) {
        hooks_call(tail_call_slowly);
        return;
    }
    site->latest_edge = edge;
    edge->calls++;
    if (!is_open(callee))
        push(gate_guest_sp, edge, callee);
}

static void return_slowly(void)
{
    if (callstack_top->sp == gate_guest_sp)
        pop_through(gate_guest_sp);
    else
        return_out_of_turn(gate_guest_sp, *(const uint64_t *)gate_guest_sp);
}

HOOK void callstack_on_return(void)
{
    if (callstack_top->sp <= gate_guest_sp || gate_former_sp)
        hooks_call(return_slowly);
}

static void jump_slowly(void)
{
    return_out_of_turn(gate_guest_sp - 8, gate_target);
}

HOOK void callstack_on_stack_jump(void)
{
    if (gate_guest_sp != callstack_top->sp)
        hooks_call(jump_slowly);
}

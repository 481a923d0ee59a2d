#include "callstack.h"

#include "memory.h"
#include "modules.h"
#include "tally.h"

#define INLINE static inline __attribute__((always_inline))

typedef struct {
    uint64_t sp; // where its return address is; a tail call shares its caller's
    Edge *edge;
    uint64_t entered_at; // the running total
    Spot *owner;         // takes the cost of skipped code run in this frame, and its calls
} Frame;

struct ParkedStack {
    ParkedStack *next;
    size_t count;
    Frame frames[];
};

enum {
    PARKED_BUCKETS = 1 << 14,
    SIZE_CLASSES = 40,
    // A stack pointer this little below the top frame is taken to be on the same stack.
    SAME_STACK_BYTES = 4096,
};

static Spot no_function;
static Edge no_edge = {.callee = &no_function};

// The first frame is a sentinel that no stack pointer reaches.
static Frame *frames, *top;
static bool skipping;

// Coroutines, by the stack pointer from which they will return into their top frame's caller.
static ParkedStack *coroutines[PARKED_BUCKETS];
static ParkedStack *free_stacks[SIZE_CLASSES];
static char *unused_memory;

Edge *callstack_no_edge(void)
{
    return &no_edge;
}

void callstack_init(void)
{
    top = frames = host_reserve(8 * GIBIBYTE, PAGE_BYTES);
    unused_memory = host_reserve(32 * GIBIBYTE, PAGE_BYTES);
    *top = (Frame){UINT64_MAX, &no_edge, 0, profile_kernel()};
}

// A profile uses only the first total.
INLINE uint64_t now(void)
{
    return tally_base + gate_totals[0];
}

INLINE void charge_skipped(void)
{
    top->owner->cost += gate_skipped;
    gate_skipped = 0;
}

INLINE void push(uint64_t sp, Edge *edge, Spot *owner)
{
    Frame *frame = top + 1;
    *frame = (Frame){sp, edge, now(), owner};
    edge->callee->depth++;
    top = frame;
}

INLINE void close_frame(const Frame *frame)
{
    Edge *edge = frame->edge;
    if (--edge->callee->depth == 0)
        edge->inclusive += now() - frame->entered_at;
}

static void pop_through(uint64_t sp)
{
    charge_skipped();
    while (top->sp <= sp)
        close_frame(top--);
}

// A skipped function has no edge, unless there is nobody to take its cost.
static Edge *enter(Spot *site, Spot *callee, uint64_t sp)
{
    charge_skipped();
    bool has_owner = top > frames;
    Spot *caller = site->skipped && has_owner ? top->owner : site;
    if (callee->skipped && has_owner) {
        push(sp, &no_edge, caller == profile_kernel() ? top->owner : caller);
    } else {
        push(sp, profile_edge(caller, callee), callee);
        if (caller == site)
            site->latest_edge = top->edge;
    }
    return top->edge;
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
    size_t count = top - frames;
    if (count == 0)
        return NULL;
    ParkedStack **free = &free_stacks[size_class(count)], *stack = *free;
    if (stack) {
        *free = stack->next;
    } else {
        stack = (ParkedStack *)unused_memory;
        unused_memory += sizeof *stack + (sizeof(Frame) << size_class(count));
    }
    stack->count = count;
    memcpy(stack->frames, frames + 1, count * sizeof(Frame));
    while (top > frames)
        close_frame(top--);
    return stack;
}

void callstack_free(ParkedStack *stack)
{
    if (!stack)
        return;
    stack->next = free_stacks[size_class(stack->count)];
    free_stacks[size_class(stack->count)] = stack;
}

void callstack_resume(ParkedStack *stack)
{
    for (size_t i = 0; stack && i < stack->count; i++) {
        const Frame *frame = &stack->frames[i];
        if (!skipping)
            push(frame->sp, frame->edge, frame->owner);
        else if (frame->edge != &no_edge) // more may be skipped than when it was entered
            enter(frame->edge->site, frame->edge->callee, frame->sp);
        else
            push(frame->sp, &no_edge, frame->owner->skipped ? top->owner : frame->owner);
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
    uint64_t sp = top->sp;
    ParkedStack *stack = callstack_park();
    if (!stack)
        return;
    callstack_free(take_coroutine(sp));
    ParkedStack **bucket = bucket_of(sp);
    stack->next = *bucket;
    *bucket = stack;
}

// Control goes to `target` as if by a return from `sp`, which is not the top frame's.
static void return_out_of_turn(uint64_t sp, uint64_t target)
{
    bool below = sp < top->sp;
    if (below ? top->sp - sp < SAME_STACK_BYTES : sp == top->sp) {
        pop_through(sp);
        return;
    }
    ParkedStack *coroutine = take_coroutine(sp);
    if (coroutine || below || sp >= frames[1].sp) {
        park_coroutine();
        callstack_resume(coroutine);
        if (!coroutine) {
            uint64_t function = modules_function_around(target);
            enter(profile_kernel(), profile_spot(function), sp + 8)->calls += function == target;
        }
    }
    pop_through(sp);
}

static void call_slowly(void)
{
    // Frames at or below a new one's place were abandoned unseen.
    if (top->sp <= gate_guest_sp)
        pop_through(gate_guest_sp);
    enter((Spot *)(uint64_t)gate_site, (Spot *)(uint64_t)gate_callee, gate_guest_sp)->calls++;
}

HOOK void callstack_on_call(void)
{
    Spot *site = (Spot *)(uint64_t)gate_site, *callee = (Spot *)(uint64_t)gate_callee;
    Edge *edge = site->latest_edge;
    if (UNLIKELY(skipping)) {
        bool inside = site->skipped && callee->skipped && top > frames;
        edge = inside ? &no_edge : NULL;
        callee = top->owner;
    } else if (UNLIKELY(edge->callee != callee)) {
        edge = profile_find_edge(site, callee);
        site->latest_edge = edge ?: &no_edge;
    }
    if (UNLIKELY(!edge || top->sp <= gate_guest_sp)) {
        gate_call_preserving(call_slowly);
        return;
    }
    edge->calls++;
    push(gate_guest_sp, edge, callee);
}

static void tail_call_slowly(void)
{
    Spot *site = (Spot *)(uint64_t)gate_site, *callee = (Spot *)(uint64_t)gate_callee;
    charge_skipped();
    if (top->edge->callee->resolves) {
        site = top->edge->site;
        close_frame(top--);
    } else if (callee->skipped && (site->skipped || top->edge == &no_edge)) {
        top->owner = site->skipped ? top->owner : site;
        return;
    }
    enter(site, callee, gate_guest_sp)->calls++;
    // Functions that jump to each other for ever must not grow the stack.
    if (callee->depth > 1 && top[-1].sp == top->sp)
        close_frame(top--);
}

// A jump with the frame still in place is to another part of the same function.
HOOK void callstack_on_tail_call(void)
{
    if (top->sp != gate_guest_sp)
        return;
    Spot *site = (Spot *)(uint64_t)gate_site, *callee = (Spot *)(uint64_t)gate_callee;
    Edge *edge = site->latest_edge;
    if (edge->callee != callee)
        edge = profile_find_edge(site, callee);
    if (UNLIKELY(!edge || skipping || top->edge->callee->resolves)) {
        gate_call_preserving(tail_call_slowly);
        return;
    }
    edge->calls++;
    if (callee->depth == 0)
        push(gate_guest_sp, edge, callee);
}

static void return_slowly(void)
{
    uint64_t target = 0;
    memory_read(&target, gate_guest_sp, sizeof target);
    return_out_of_turn(gate_guest_sp, target);
}

HOOK void callstack_on_return(void)
{
    Frame *frame = top;
    if (UNLIKELY(frame->sp != gate_guest_sp)) {
        gate_call_preserving(return_slowly);
        return;
    }
    if (UNLIKELY(skipping))
        charge_skipped();
    do
        close_frame(frame--);
    while (UNLIKELY(frame->sp == gate_guest_sp));
    top = frame;
}

static void jump_slowly(void)
{
    return_out_of_turn(gate_guest_sp - 8, gate_target);
}

HOOK void callstack_on_stack_jump(void)
{
    if (gate_guest_sp != top->sp)
        gate_call_preserving(jump_slowly);
}

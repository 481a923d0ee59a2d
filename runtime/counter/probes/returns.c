#include "probes/returns.h"

#include "base/options.h"
#include "core/memory.h"
#include "probes/counts.h"
#include "probes/modules.h"

enum {
    WORD = sizeof(uint64_t),
    // How far below its place a return address is looked for, when arguments have been dropped.
    ARGUMENT_WORDS = 32,
    SEARCHED_WORDS = 128,
    MOST_MOVED_FRAMES = 1 << 22,
};

// 0 if it cannot be read.
static uint64_t guest_word(uint64_t address)
{
    uint64_t word = 0;
    memory_read(&word, address, sizeof word);
    return word;
}

bool returns_is_tail_call(uint64_t sp)
{
    uint64_t expected = place_end(node_site(returns_link_at(sp)));
    return pattern_is_entry_sp(sp) || (expected && expected == guest_word(sp));
}

static Node *enter(Node *link)
{
    counts_wake_call(link);
    counts_follow(link);
    return node_at(link->to);
}

static Node *find_frame_by_site(Node *context, uint64_t target)
{
    for (Node *frame = node_frame(context); frame != TREE_ROOT; frame = node_caller(frame))
        if (place_end(node_site(frame)) == target)
            return frame;
    return NULL;
}

static Node *find_caller_by_site(Node *context, uint64_t target)
{
    Node *frame = find_frame_by_site(context, target);
    return frame ? node_at(frame->from) : NULL;
}

static Node *find_moved_return(Arrival arrival)
{
    for (size_t i = 1; i <= ARGUMENT_WORDS; i++) {
        const Node *link = returns_link_to(arrival.target, arrival.sp - i * WORD);
        if (link)
            return node_at(link->from);
    }
    return NULL;
}

static bool runs_in(Node *context, const Sheet *sheet)
{
    return node_sheet(context) == sheet || node_sheet(node_frame(context)) == sheet;
}

static bool is_caller_of(Node *context, Node *caller)
{
    Node *frame = node_frame(context);
    while (frame != TREE_ROOT && frame != node_frame(caller))
        frame = node_caller(frame);
    return frame != TREE_ROOT;
}

// After longjmp or an exception: the latest call that the function made with this stack pointer,
// or with arguments pushed below it.
static Node *find_catcher(Node *current, Arrival arrival, const Sheet *sheet)
{
    for (size_t i = 1; i <= ARGUMENT_WORDS; i++) {
        Node *from = node_at(returns_link_at(arrival.sp - i * WORD)->from);
        if (runs_in(from, sheet) && is_caller_of(current, from))
            return from;
    }
    Node *from = node_at(returns_link_at(arrival.sp - WORD)->from);
    return runs_in(from, sheet) ? from : NULL;
}

// Whether the return address at `sp` is that of the running frame.
static bool is_frame_at(Node *current, uint64_t sp)
{
    Node *frame = node_frame(current), *called = node_at(returns_link_at(sp)->to);
    while (frame != called && frame->jumps)
        frame = node_caller(frame);
    return frame == called;
}

// Whether the links in the shadow lead outwards from `context` as the frame pointers do.
static bool is_unmoved(Node *context, Arrival arrival)
{
    uint64_t frame = arrival.frame_pointer;
    for (uint64_t sp = arrival.sp; node_caller(node_frame(context)) != TREE_ROOT;) {
        uint64_t address = guest_word(sp);
        const Node *link = returns_link_to(address, sp + WORD);
        if (link && is_frame_at(context, sp))
            context = node_at(link->from);
        else if (sp != arrival.sp)
            return !place_returning_to(address); // a signal's, and such a stack is never moved
        if (frame < sp)
            break;
        sp = frame + WORD;
        frame = guest_word(frame);
    }
    return true;
}

typedef struct {
    Place *site;
    uint64_t sp;
} MovedCall;

// Go moves a stack to make it larger or smaller, and goes on in the copy. Its frame pointers lead
// to the return addresses, innermost first. Gives 0 unless they end where a stack has begun.
static size_t read_moved_calls(Arrival arrival, Place *function, MovedCall *calls)
{
    size_t count = 0;
    // A function asks for more stack before it sets its frame pointer.
    Place *site = place_returning_to(guest_word(arrival.sp));
    if (site && (site->is_computed || site->callee == function)) {
        calls[count++] = (MovedCall){site, arrival.sp};
        function = site->function;
    }
    for (uint64_t frame = arrival.frame_pointer, lowest = arrival.sp;
         frame >= lowest && count < MOST_MOVED_FRAMES; frame = guest_word(frame)) {
        lowest = frame + WORD;
        site = place_returning_to(guest_word(lowest));
        if (site) {
            calls[count++] = (MovedCall){site, lowest};
            function = site->function;
        }
    }
    return function->is_root ? count : 0;
}

static Node *follow_moved_stack(Arrival arrival)
{
    static MovedCall *calls;
    calls = calls ?: host_reserve(MOST_MOVED_FRAMES * sizeof *calls, PAGE_BYTES);
    const Place *innermost = place_returning_to(arrival.target);
    size_t count = innermost ? read_moved_calls(arrival, innermost->function, calls) : 0;
    if (!count)
        return innermost && innermost->function->is_root ? tree_start(innermost->function) : NULL;
    Node *context = tree_start(calls[count - 1].site->function);
    while (count--) {
        Place *site = calls[count].site,
              *callee = (count ? calls[count - 1].site : innermost)->function;
        if (node_sheet(context) != site->sheet)
            context = node_at(tree_cross(context, site->sheet)->to);
        Node *link = tree_call(context, site, callee);
        returns_leave_link(calls[count].sp, link);
        context = node_at(link->to);
    }
    return context;
}

static bool are_on_one_stack(uint64_t sp, uint64_t other)
{
    const Region *region = memory_find(sp);
    return region && region->traits & (REGION_STACK | REGION_ONE_STACK) && other >= region->start &&
           other < region->end;
}

// The JVM pops frames when it moves a method between its interpreter and compiled code, and then
// returns where nothing was called from. The innermost return address left says which call goes on.
static Node *find_open_call(Node *current, Arrival arrival)
{
    uint64_t words[SEARCHED_WORDS];
    bool is_in_generated_code = !node_sheet(current)->module && !modules_number_at(arrival.target);
    if (!is_in_generated_code || !memory_read(words, arrival.sp, sizeof words))
        return NULL;
    for (size_t i = 0; i < SEARCHED_WORDS; i++) {
        // Most words lead to no code, and reading there would cost a fault each.
        if (!memory_has_code_between(words[i], words[i] + 1) || !place_returning_to(words[i]))
            continue;
        const Node *link = returns_link_to(words[i], arrival.sp + (i + 1) * WORD);
        // Its interpreter moves return addresses, away from their links.
        Node *frame = link ? node_at(link->to) : find_frame_by_site(current, words[i]);
        if (frame)
            return frame;
    }
    return NULL;
}

// Stacks that began late come to return into callers that were never seen.
static Node *leave_outermost(Node *current, uint64_t target)
{
    if (!options.late || node_caller(node_frame(current)) != TREE_ROOT)
        return NULL;
    return enter(tree_start(place_function(
        sheet_at(target)->is_function ? modules_function_around(target).start : target)));
}

static Node *after_return(Node *current, Arrival arrival)
{
    Node *context = find_caller_by_site(current, arrival.target) ?: find_moved_return(arrival);
    Place *function = context ? NULL : place_starting_at(arrival.target);
    if (!function)
        return context ?: find_open_call(current, arrival) ?: leave_outermost(current, arrival.target) ?: current;
    // A retpoline calls by returning. So does setcontext, but on a new stack.
    Node *frame = node_frame(current);
    return enter(is_frame_at(current, arrival.sp - WORD) ? tree_retarget(frame, function)
                                                         : tree_start(function));
}

static Node *after_switch(Node *current, Arrival arrival)
{
    if (node_target(node_frame(current))->resolves)
        return enter(tree_retarget(node_frame(current), place_function(arrival.target)));
    bool stays = are_on_one_stack(arrival.sp, arrival.former_sp);
    Place *function = place_starting_at(arrival.target);
    if (function && function->sheet->is_function && stays && is_frame_at(current, arrival.sp))
        return enter(tree_tail_call(current, (Place *)(uint64_t)gate_site, function));
    if (function && (function->sheet->is_function || !stays))
        return enter(tree_start(function));
    Sheet *sheet = sheet_at(arrival.target);
    if (!stays)
        return follow_moved_stack(arrival)
                   ?: find_catcher(current, arrival, sheet)
                   ?: enter(tree_start(place_function(arrival.target)));
    Node *context = find_caller_by_site(current, arrival.target);
    Node *catcher = sheet->is_function ? find_catcher(current, arrival, sheet) : NULL;
    return catcher ?: context ?: current;
}

Node *returns_find_context(Node *current, Arrival arrival)
{
    Node *link = returns_link_to(arrival.target, arrival.sp);
    if (!link)
        return arrival.former_sp ? after_switch(current, arrival) : after_return(current, arrival);
    counts_wake_return(link);
    Node *context = node_at(link->from);
    // A moved stack may land where another has left the same call.
    if (arrival.former_sp && !node_sheet(context)->is_function &&
        !are_on_one_stack(arrival.sp, arrival.former_sp) && !is_unmoved(context, arrival))
        return follow_moved_stack(arrival) ?: context;
    return context;
}

void returns_visit(void (*visit)(Node *))
{
    enum { PAGES_AT_ONCE = 1 << 15 };
    static uint8_t is_resident[PAGES_AT_ONCE];
    for (uint64_t start = 0; start < 4 * GIBIBYTE; start += PAGES_AT_ONCE * PAGE_BYTES) {
        KERNEL(mincore, returns_shadow(start), PAGES_AT_ONCE * PAGE_BYTES, is_resident);
        for (size_t page = 0; page < PAGES_AT_ONCE; page++)
            for (size_t at = 0; is_resident[page] & 1 && at < PAGE_BYTES; at += WORD)
                visit(returns_link_at(start + page * PAGE_BYTES + at));
    }
}

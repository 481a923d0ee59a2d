// Turns the trees in the engine's records into a profile of stacks.
#include "instrument/count/cycle_columns.h"
#include "instrument/count/native_code.h"

// The engine bounds each tree, but a command may have thousands of processes. Once the profile has
// this many stacks, a call with less than one such part of its tree's cost is left out.
enum { CROWDED_STACKS = 1000000, CROWDED_PARTS = 200 };

typedef struct {
    RecordStack recorded;
    int64_t total;
    // The frames that lead to it. With `is_omitted`, they are those of an earlier caller.
    StackId callers;
    bool is_omitted;
    bool may_have_unnamed_caller;
} TreeStack;

typedef struct {
    Counts *counts;
    Profile *profile;
    NativeCode *code;
    GArray *stacks;      // of TreeStack, by number; the first stands for no caller
    GArray *cost_chunks; // of Cursor
    StackId latest_leaf;
} Reader;

// NULL if a damaged record has no such thing.
static CodeBlock *block_numbered(const Reader *reader, uint32_t number)
{
    const GArray *blocks = reader->code->blocks;
    return number - 1 < blocks->len ? &g_array_index(blocks, CodeBlock, number - 1) : NULL;
}

static TreeStack *stack_numbered(const Reader *reader, uint32_t number)
{
    return &g_array_index(reader->stacks, TreeStack, number < reader->stacks->len ? number : 0);
}

static const CodePiece *pieces_of(const Reader *reader, const CodeBlock *block)
{
    return &g_array_index(reader->code->pieces, CodePiece, block->first_piece);
}

// Pushes no more than `most` of the piece's frames.
static StackId push_piece(Reader *reader, StackId stack, const CodePiece *piece, size_t most)
{
    const FrameId *frames = &g_array_index(reader->code->frames, FrameId, piece->first_frame);
    for (size_t i = 0; i < MIN(piece->frame_count, most); i++)
        stack = profile_intern_stack(reader->profile, stack, frames[i]);
    return stack;
}

// Without debug information, all the blocks of a function have one piece.
static StackId push_leaf(Reader *reader, StackId callers, const CodePiece *piece)
{
    FrameId frame = g_array_index(reader->code->frames, FrameId, piece->first_frame);
    StackId latest = reader->latest_leaf;
    if (piece->frame_count > 1 || !latest ||
        profile_stack_frame(reader->profile, latest) != frame ||
        profile_stack_caller(reader->profile, latest) != callers)
        reader->latest_leaf = push_piece(reader, callers, piece, SIZE_MAX);
    return reader->latest_leaf;
}

static StackId push_omission(Reader *reader, StackId stack)
{
    return profile_push_function(reader->profile, stack, OMITTED_CALLS_NAME);
}

static void add_stacks(Reader *reader, Cursor body)
{
    for (TreeStack stack = {0}; record_read(&body, &stack.recorded, sizeof stack.recorded);) {
        if (stack.recorded.caller >= reader->stacks->len)
            stack.recorded.caller = 0;
        g_array_append_val(reader->stacks, stack);
    }
}

static int64_t cost_of(int64_t count, uint32_t instructions)
{
    int64_t cost = 0;
    return __builtin_mul_overflow(count, instructions, &cost) ? INT64_MAX : cost;
}

static void add_to_total(Reader *reader, RecordCost cost, CodeBlock *block)
{
    TreeStack *stack = stack_numbered(reader, cost.stack);
    stack->total = cost_add(stack->total, cost_of(cost.count, block->instructions));
}

static void add_modelled(Profile *profile, StackId stack, int64_t count, const CodeBlock *block,
                         const CodePiece *piece)
{
    if (block->system_call)
        stack = cycle_columns_push_call(profile, stack, block->system_call - 1);
    if (block->event == RECORD_SYSTEM_CALLS)
        profile_add_calls(profile, stack, count);
    profile_add_cost(profile, stack, cycle_column_of(block->event),
                     cost_of(count, piece->instructions));
    if (piece->ticks)
        profile_add_cost(profile, stack, cycle_column_of(RECORD_THROUGHPUT_TICKS),
                         cost_of(count, piece->ticks));
}

// A skipped object's cost goes to the call that entered it, if there is one.
static void charge(Reader *reader, RecordCost cost, CodeBlock *block)
{
    const TreeStack *tree_stack = stack_numbered(reader, cost.stack);
    StackId callers = tree_stack->callers;
    const CodePiece *pieces = pieces_of(reader, block);
    for (size_t i = 0; i < block->piece_count; i++) {
        StackId stack =
            block->is_skipped && callers ? callers : push_leaf(reader, callers, &pieces[i]);
        if (reader->counts->source->mode == MODE_CYCLES)
            add_modelled(reader->profile, stack, cost.count, block, &pieces[i]);
        else
            profile_add_cost(reader->profile, stack, 0,
                             cost_of(cost.count, pieces[i].instructions));
    }
    if (block->event != RECORD_INSTRUCTIONS)
        return;
    block->count = cost_add(block->count, cost.count);
    // A script may spend nearly all its time in the runtime's own functions.
    if (block->is_unnamed || tree_stack->may_have_unnamed_caller)
        reader->counts->unnamed_instructions = cost_add(reader->counts->unnamed_instructions,
                                                        cost_of(cost.count, block->instructions));
}

static void visit_costs(Reader *reader, void (*visit)(Reader *, RecordCost, CodeBlock *))
{
    for (size_t i = 0; i < reader->cost_chunks->len; i++) {
        Cursor body = g_array_index(reader->cost_chunks, Cursor, i);
        for (RecordCost cost; record_read(&body, &cost, sizeof cost);) {
            CodeBlock *block = block_numbered(reader, cost.block);
            if (block)
                visit(reader, cost, block);
        }
    }
}

// The least total that a stack needs for its callees to be told apart.
static int64_t find_least_total(Reader *reader)
{
    if (profile_stack_count(reader->profile) < CROWDED_STACKS)
        return 0;
    visit_costs(reader, add_to_total);
    for (size_t number = reader->stacks->len - 1; number > 0; number--) {
        const TreeStack *stack = stack_numbered(reader, number);
        TreeStack *caller = stack_numbered(reader, stack->recorded.caller);
        caller->total = cost_add(caller->total, stack->total);
    }
    return stack_numbered(reader, 0)->total / CROWDED_PARTS;
}

static void find_callers(Reader *reader, TreeStack *stack, int64_t least_total)
{
    const TreeStack *caller = stack_numbered(reader, stack->recorded.caller);
    const CodeBlock *site = block_numbered(reader, stack->recorded.site);
    stack->callers = caller->callers;
    stack->is_omitted = least_total && stack->total < least_total;
    stack->may_have_unnamed_caller = caller->may_have_unnamed_caller ||
                                     (site && site->is_unnamed) ||
                                     (stack->recorded.follows_omitted && reader->code->has_unnamed);
    if (!site || caller->is_omitted)
        return;
    bool omits = stack->recorded.follows_omitted || stack->is_omitted;
    if (!site->is_skipped)
        stack->callers =
            push_piece(reader, stack->callers, pieces_of(reader, site), omits ? 1 : SIZE_MAX);
    if (omits)
        stack->callers = push_omission(reader, stack->callers);
}

static void add_tree(Reader *reader)
{
    native_code_resolve(reader->code);
    int64_t least_total = find_least_total(reader);
    for (size_t number = 1; number < reader->stacks->len; number++) {
        TreeStack *stack = stack_numbered(reader, number);
        find_callers(reader, stack, least_total);
        const CodeBlock *callee = block_numbered(reader, stack->recorded.callee);
        if (callee && !callee->is_skipped && stack->recorded.calls)
            profile_add_calls(reader->profile,
                              push_piece(reader, stack->callers, pieces_of(reader, callee), 1),
                              MIN(stack->recorded.calls, INT64_MAX));
    }
    visit_costs(reader, charge);
    native_code_end_tree(reader->code);
    g_array_set_size(reader->cost_chunks, 0);
    g_array_set_size(reader->stacks, 1);
    *stack_numbered(reader, 0) = (TreeStack){0};
}

static bool add_part(Reader *reader, const Part *part, GError **error)
{
    g_auto(RecordFile) record = {0};
    if (!record_file_open(&record, part->path, error))
        return false;
    native_code_read_modules(reader->code, &record, part);
    record_file_seek(&record, part->start);
    RecordChunkType type;
    Cursor body;
    while (record_file_offset(&record) < part->end && record_file_next(&record, &type, &body)) {
        if (type == RECORD_TREE)
            add_tree(reader);
        else if (type == RECORD_BLOCKS)
            native_code_add_blocks(reader->code, body);
        else if (type == RECORD_STACKS)
            add_stacks(reader, body);
        else if (type == RECORD_COSTS)
            g_array_append_val(reader->cost_chunks, body);
    }
    add_tree(reader);
    return true;
}

Profile *native_profile(Counts *counts, const Region *region, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    bool has_cycles = counts->source->mode == MODE_CYCLES;
    if (has_cycles)
        cycle_columns_add(profile);
    else
        profile_add_column(profile, METRIC_INSTRUCTIONS, "count");
    g_autoptr(NativeCode) code = native_code_new(counts->source, profile);
    g_autoptr(GArray) stacks = g_array_set_size(g_array_new(false, true, sizeof(TreeStack)), 1);
    g_autoptr(GArray) cost_chunks = g_array_new(false, false, sizeof(Cursor));
    Reader reader = {counts, profile, code, stacks, cost_chunks};
    for (size_t i = 0; i < region->parts->len; i++) {
        if (!add_part(&reader, region->parts->pdata[i], error))
            return NULL;
    }
    native_code_finish(code);
    if (has_cycles)
        cycle_columns_finish(profile);
    return g_steal_pointer(&profile);
}

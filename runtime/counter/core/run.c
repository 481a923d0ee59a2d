#include "core/run.h"

#include "core/sources.h"
#include "core/watch.h"
#include "core/windows.h"

enum {
    // Translated code is copied again if that saves a jump and takes no more than this.
    MAX_COPIED_INSTRUCTIONS = 16,
    FLAG_LOOKAHEAD_INSTRUCTIONS = 24,
};

static bool is_call(Kind kind)
{
    return kind == KIND_CALL || kind == KIND_CALL_INDIRECT;
}

static bool is_direct_jump(Kind kind)
{
    return kind == KIND_BRANCH || kind == KIND_LOOP || kind == KIND_JUMP;
}

// The slot that a PLT stub at `stub` jumps through, or 0.
static uint64_t plt_slot(const Run *run, uint64_t stub)
{
    bool is_inside = stub >= run->span.start && stub + PLT_STUB_BYTES <= run->span.end;
    uint64_t slot = run->span.stability == CODE_FIXED && is_inside ? pattern_plt_slot(stub) : 0;
    if (slot)
        sources_note_code(stub, stub + PLT_STUB_BYTES);
    return slot;
}

// The block that follows the call's translation, or NULL if it has none.
static const Block *after_translated_call(const Instruction *call)
{
    const Block *continuation = cache_find(call->address + call->shape.length);
    return continuation && continuation->call_length ? continuation : NULL;
}

// A call through a slot that the loader has made read-only is a direct one, unless it shares a
// translation from before that.
static void bind_slot(Instruction *call, uint64_t slot)
{
    uint64_t target = call->shape.kind == KIND_CALL_INDIRECT ? memory_read_constant(slot) : 0;
    const Block *shared = target ? after_translated_call(call) : NULL;
    if (target && target != call->address + call->shape.length &&
        (!shared || shared->follows_direct_call)) {
        call->shape.kind = KIND_CALL;
        call->target = target;
        memory_note_code(slot, slot + sizeof target);
        sources_note_constant(slot, target);
    }
}

// A call or jump to a PLT stub becomes an indirect one of its own, which the processor predicts
// better and which gives the call graph its real callee. The loader's resolver may come between,
// so no flags are passed that way.
static void fold_plt_stub(const Run *run, Instruction *instruction)
{
    uint64_t slot = plt_slot(run, instruction->target);
    if (!slot)
        return;
    instruction->folded = pattern_plt_length(instruction->target);
    instruction->target = slot;
    instruction->shape.kind =
        instruction->shape.kind == KIND_CALL ? KIND_CALL_INDIRECT : KIND_JUMP_INDIRECT;
    instruction->shape.status_written = STATUS_ALL;
    bind_slot(instruction, slot);
}

uint64_t run_lazy_resolver(uint64_t address)
{
    CodeSpan span = memory_code_span(address);
    uint64_t slot = pattern_resolver_slot(address, span.start, span.end), resolver = 0;
    return slot && memory_read(&resolver, slot, sizeof resolver) ? resolver : 0;
}

static void read_instruction(const Run *run, Instruction *instruction, uint64_t address,
                             bool threaded)
{
    *instruction = (Instruction){
        .address = address, .shape = decode(address, run->span.end), .target_index = RUN_OUTSIDE};
    Shape *shape = &instruction->shape;
    if (shape->kind == KIND_PLAIN)
        return;
    if (is_direct_jump(shape->kind) || shape->kind == KIND_CALL) {
        instruction->target = decode_branch_target(address, *shape);
        cache_prefetch(instruction->target);
        if (shape->kind == KIND_CALL || shape->kind == KIND_JUMP)
            fold_plt_stub(run, instruction);
    } else if (shape->kind == KIND_CALL_INDIRECT && run->span.stability == CODE_FIXED) {
        bind_slot(instruction, pattern_branch_slot(address, *shape));
    } else if (shape->kind == KIND_PAUSE && threaded) {
        shape->kind = KIND_YIELD;
    } else if (shape->kind == KIND_ROTATE) {
        *shape = pattern_client_request(address, run->span.end, *shape);
    }
}

// Each call has one translation, so that its return goes where the processor predicts. Blocks that
// overlap share it; in code that may change, it is a block of its own.
static void read_instructions(Run *run, uint64_t address, bool threaded)
{
    bool fixed = run->span.stability == CODE_FIXED, boundary = true, after_call = false;
    uint64_t start = address, enough = fixed ? UINT64_MAX : page_floor(address) + PAGE_BYTES;
    int joined = -1;
    while (after_call || (run->count < RUN_MAX_INSTRUCTIONS && address < enough)) {
        Instruction *instruction = &run->instructions[run->count];
        read_instruction(run, instruction, address, threaded);
        Kind kind = instruction->shape.kind;
        if (kind >= KIND_USES_GS || run->count > RUN_MAX_INSTRUCTIONS)
            break;
        instruction->starts_block =
            boundary || (is_call(kind) && !fixed) || windows_has_request_at(address);
        if (joined < 0 && instruction->starts_block && cache_find(address))
            joined = run->count;
        if (joined >= 0 &&
            (!fixed || is_call(kind) || run->count - joined >= MAX_COPIED_INSTRUCTIONS))
            break;
        run->count++;
        address += instruction->shape.length;
        bool loops = kind == KIND_BRANCH && instruction->target - start < address - start;
        instruction->shares_call = is_call(kind) && fixed && after_translated_call(instruction);
        if (kind >= KIND_JUMP || instruction->shares_call || (joined >= 0 && loops)) {
            joined = -1;
            break;
        }
        boundary = kind >= KIND_BRANCH ||
                   (run->span.stability == CODE_CHECKED && instruction->shape.writes_memory);
        after_call = is_call(kind);
    }
    if (joined >= 0) {
        run->count = joined;
        address = run->instructions[joined].address;
    }
    run->instructions[run->count] = (Instruction){.address = address, .starts_block = true};
}

static void mark_inner_targets(Run *run)
{
    Instruction *instructions = run->instructions;
    for (Instruction *jump = instructions; jump < instructions + run->count; jump++) {
        if (!is_direct_jump(jump->shape.kind) || jump->target < instructions[0].address ||
            jump->target >= instructions[run->count].address)
            continue;
        Instruction *target = jump;
        while (target->address < jump->target)
            target++;
        while (target->address > jump->target)
            target--;
        if (target->address == jump->target) {
            target->starts_block = true;
            jump->target_index = target - instructions;
        }
    }
}

void run_plan(Run *run, uint64_t address, bool threaded)
{
    CodeSpan span = memory_code_span(address);
    if (span.stability != CODE_FIXED) {
        uint64_t page = page_floor(address);
        uint64_t next = page + PAGE_BYTES;
        bool may_straddle = next - address < LONGEST_INSTRUCTION, avoid = watch_has_given_up(next);
        span.end = MINIMUM(span.end, avoid && !may_straddle ? next : next + PAGE_BYTES);
        if (watch_has_given_up(page) || (avoid && may_straddle))
            span.stability = CODE_CHECKED;
    }
    if (span.stability == CODE_WATCHED && !cache_find(address))
        watch_revive(address, span.end);
    run->span = span;
    run->count = 0;
    read_instructions(run, address, threaded);
    mark_inner_targets(run);
    if (span.stability == CODE_FIXED && run->count)
        sources_note_code(address, run->instructions[run->count].address);
    uint64_t end = span.stability == CODE_WATCHED ? run->instructions[run->count].address : address;
    run->trusted_start = span.stability == CODE_FIXED ? span.start : address;
    run->trusted_end = span.stability == CODE_FIXED ? span.end : end;
}

static bool are_dead(const Run *run, uint64_t address, uint8_t flags, int budget)
{
    while (budget-- > 0 && address >= run->trusted_start && address < run->trusted_end) {
        Shape shape = decode(address, run->trusted_end);
        if (shape.status_read & flags)
            return false;
        if (run->span.stability == CODE_FIXED)
            sources_note_code(address, address + shape.length);
        flags &= ~shape.status_written;
        if (!flags)
            return true;
        if (shape.kind == KIND_JUMP || shape.kind == KIND_CALL) {
            address = decode_branch_target(address, shape);
            if (plt_slot(run, address))
                return true;
            continue;
        }
        if (is_direct_jump(shape.kind) &&
            !are_dead(run, decode_branch_target(address, shape), flags, budget /= 2))
            return false;
        address += shape.length;
    }
    return false;
}

bool run_flags_are_dead(const Run *run, uint64_t address)
{
    return are_dead(run, address, STATUS_ALL, FLAG_LOOKAHEAD_INSTRUCTIONS);
}

Kind run_first_kind(uint64_t address)
{
    return decode(address, memory_code_span(address).end).kind;
}

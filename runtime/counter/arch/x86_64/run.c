#include "arch/x86_64/run.h"

#include "core/watch.h"
#include "core/windows.h"

enum {
    // Translated code is copied again if that saves a jump and takes no more than this.
    MAX_COPIED_INSTRUCTIONS = 16,
    FLAG_LOOKAHEAD_INSTRUCTIONS = 24,
    PLT_STUB_BYTES = 16,
};

// rol $3, $13, $61 and $51 on %rdi, then xchg %rbx, %rbx.
static const uint8_t CLIENT_REQUEST[] = {0x48, 0xc1, 0xc7, 0x03, 0x48, 0xc1, 0xc7, 0x0d, 0x48, 0xc1,
                                         0xc7, 0x3d, 0x48, 0xc1, 0xc7, 0x33, 0x48, 0x87, 0xdb};
static const uint8_t ENDBR64[] = {0xf3, 0x0f, 0x1e, 0xfa};
enum { PREFIX_BND = 0xf2, OPCODE_PUSH = 0x68, OPCODE_JUMP = 0xe9 };

static bool is_call(Kind kind)
{
    return kind == KIND_CALL || kind == KIND_CALL_INDIRECT;
}

static bool is_direct_jump(Kind kind)
{
    return kind == KIND_BRANCH || kind == KIND_LOOP || kind == KIND_JUMP;
}

static const uint8_t *skip_endbr(const uint8_t *code)
{
    return code + (load_int32(code) == load_int32(ENDBR64) ? sizeof ENDBR64 : 0);
}

// The slot of a `jmp *slot(%rip)`, or 0. Moves `*code` past it.
static uint64_t read_jump_through_slot(const uint8_t **code)
{
    const uint8_t *jump = *code + (**code == PREFIX_BND);
    if (jump[0] != 0xff || jump[1] != 0x25)
        return 0;
    *code = jump + 6;
    return (uint64_t)*code + load_int32(jump + 2);
}

// The slot that a PLT stub at `stub` jumps through, or 0.
static uint64_t plt_slot(const Run *run, uint64_t stub)
{
    if (run->span.stability != CODE_FIXED || stub % 8 || stub < run->span.start ||
        stub + PLT_STUB_BYTES > run->span.end)
        return 0;
    const uint8_t *jump = skip_endbr((const uint8_t *)stub), *next = jump;
    uint64_t slot = read_jump_through_slot(&next);
    // What follows tells a stub from a function that is a single jump.
    bool marked = jump != (const uint8_t *)stub;
    return marked || next[0] == OPCODE_PUSH || (next[0] == 0x66 && next[1] == 0x90) ? slot : 0;
}

// A call or jump to a PLT stub becomes an indirect one of its own, which the processor predicts
// better and which gives the call graph its real callee. The loader's resolver may come between,
// so no flags are passed that way.
static void fold_plt_stub(const Run *run, Instruction *instruction)
{
    const uint8_t *stub = (const uint8_t *)instruction->target;
    uint64_t slot = plt_slot(run, instruction->target);
    if (!slot)
        return;
    instruction->target = slot;
    instruction->folded = skip_endbr(stub) == stub ? 1 : 2;
    instruction->shape.kind =
        instruction->shape.kind == KIND_CALL ? KIND_CALL_INDIRECT : KIND_JUMP_INDIRECT;
    instruction->shape.status_written = STATUS_ALL;
}

uint64_t run_lazy_resolver(uint64_t address)
{
    CodeSpan span = memory_code_span(address);
    if (address + PLT_STUB_BYTES > span.end && address + 10 != span.end)
        return 0;
    const uint8_t *push = skip_endbr((const uint8_t *)address);
    const uint8_t *jump = push + 5 + (push[5] == PREFIX_BND);
    if (*push != OPCODE_PUSH || *jump != OPCODE_JUMP)
        return 0;
    const uint8_t *head = jump + 5 + load_int32(jump + 1);
    if ((uint64_t)head < span.start || (uint64_t)head + PLT_STUB_BYTES > address ||
        head[0] != 0xff || head[1] != 0x35)
        return 0;
    head += 6;
    uint64_t slot = read_jump_through_slot(&head), resolver = 0;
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
        if (shape->kind == KIND_CALL || shape->kind == KIND_JUMP)
            fold_plt_stub(run, instruction);
    } else if (shape->kind == KIND_PAUSE && threaded) {
        shape->kind = KIND_YIELD;
    } else if (shape->kind == KIND_ROTATE && address + sizeof CLIENT_REQUEST <= run->span.end &&
               memcmp((const void *)address, CLIENT_REQUEST, sizeof CLIENT_REQUEST) == 0) {
        *shape = (Shape){.length = sizeof CLIENT_REQUEST,
                         .kind = KIND_CLIENT_REQUEST,
                         .status_read = STATUS_ALL};
    }
}

static bool is_translated_call(const Instruction *call)
{
    const Block *continuation = cache_find(call->address + call->shape.length);
    return continuation && continuation->call_length;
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
        instruction->shares_call = is_call(kind) && fixed && is_translated_call(instruction);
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
    run->trusted_start = span.start;
    run->trusted_end = span.end;
    if (span.stability != CODE_FIXED) {
        uint64_t page = page_floor(address);
        uint64_t next = page + PAGE_BYTES;
        bool may_straddle = next - address < LONGEST_INSTRUCTION, avoid = watch_has_given_up(next);
        span.end = MINIMUM(span.end, avoid && !may_straddle ? next : next + PAGE_BYTES);
        if (watch_has_given_up(page) || (avoid && may_straddle))
            span.stability = CODE_CHECKED;
        run->trusted_start = page;
        run->trusted_end = span.stability == CODE_CHECKED ? page : next;
    }
    run->span = span;
    run->count = 0;
    read_instructions(run, address, threaded);
    mark_inner_targets(run);
}

static bool are_dead(const Run *run, uint64_t address, uint8_t flags, int budget)
{
    while (budget-- > 0 && address >= run->trusted_start && address < run->trusted_end) {
        Shape shape = decode(address, run->trusted_end);
        if (shape.status_read & flags)
            return false;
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

bool run_is_undefined(uint64_t address)
{
    // New instructions come behind an escape, or a VEX, XOP, EVEX or REX2 prefix.
    static const uint8_t OPENINGS[] = {0x0f, 0xc4, 0xc5, 0x8f, 0x62, 0xd5, 0x66, 0xf2, 0xf3};
    uint8_t first = *(const uint8_t *)address;
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (first == OPENINGS[i])
            return false;
    return (first & 0xf0) != 0x40;
}

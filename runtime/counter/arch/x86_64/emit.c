#include "arch/x86_64/emit.h"

#include "arch/x86_64/repeat.h"
#include "probes/callstack.h"

enum {
    REX_W = 0x48,
    OPCODE_ADD = 0x01,
    OPCODE_STORE = 0x89,
    OPCODE_LOAD = 0x8b,
    OPCODE_LEA = 0x8d
};

#define EMIT(...) put_bytes((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void put_bytes(const void *bytes, size_t size)
{
    uint8_t *cursor = cache_cursor;
    __builtin_memcpy(cursor, bytes, size);
    cache_cursor = cursor + size;
}

static inline void put_int32(int32_t value)
{
    put_bytes(&value, sizeof value);
}

static bool fits_int8(int64_t value)
{
    return value == (int8_t)value;
}

static bool within_reach(uint64_t address)
{
    return address < 2 * GIBIBYTE;
}

// `following` is the size of the immediate after it.
static inline void put_offset(const void *target, size_t following)
{
    put_int32((uint64_t)target - ((uint64_t)cache_cursor + 4 + following));
}

static inline void put_with_memory(uint8_t opcode, Register name, const void *memory)
{
    EMIT(REX_W, opcode, name << 3 | 5);
    put_offset(memory, 0);
}

static void put_constant(Register name, uint64_t value)
{
    EMIT(REX_W, 0xb8 + name);
    put_bytes(&value, sizeof value);
}

void emit_spill(Register name)
{
    put_with_memory(OPCODE_STORE, name, &gate_spill);
}

void emit_unspill(Register name)
{
    put_with_memory(OPCODE_LOAD, name, &gate_spill);
}

void emit_store(void *memory, Register name)
{
    put_with_memory(OPCODE_STORE, name, memory);
}

void emit_store_constant(uint32_t *memory, const void *value)
{
    EMIT(0xc7, 0x05);
    put_offset(memory, 4);
    put_int32((uint64_t)value);
}

static void put_amount(int32_t amount)
{
    if (fits_int8(amount))
        EMIT(amount);
    else
        put_int32(amount);
}

void emit_add(void *memory, int32_t amount, Freedom freedom)
{
    if (amount == 0)
        return;
    bool small = fits_int8(amount);
    if (freedom == FREE_FLAGS) {
        EMIT(REX_W, small ? 0x83 : 0x81, 0x05); // add $amount, memory
        put_offset(memory, small ? 1 : 4);
        put_amount(amount);
        return;
    }
    if (freedom == FREE_NOTHING)
        emit_spill(RCX);
    put_with_memory(OPCODE_LOAD, RCX, memory);
    EMIT(REX_W, OPCODE_LEA, small ? 0x49 : 0x89); // lea amount(%rcx), %rcx
    put_amount(amount);
    put_with_memory(OPCODE_STORE, RCX, memory);
    if (freedom == FREE_NOTHING)
        emit_unspill(RCX);
}

void emit_add_repeat_cost(uint32_t weight, void *total, void *counter)
{
    emit_spill(RAX);
    put_with_memory(OPCODE_STORE, RDX, &gate_second_spill);
    EMIT(0x9f, 0x0f, 0x90, 0xc0); // lahf; seto %al
    EMIT(REX_W, 0x69, 0xd1);      // imul $weight, %rcx, %rdx
    put_int32(weight);
    EMIT(REX_W, 0xc1, 0xea, REPEAT_WEIGHT_SHIFT); // shr $REPEAT_WEIGHT_SHIFT, %rdx
    put_with_memory(OPCODE_ADD, RDX, total);
    if (counter)
        put_with_memory(OPCODE_ADD, RDX, counter);
    EMIT(0x04, 0x7f, 0x9e); // add $127, %al; sahf
    put_with_memory(OPCODE_LOAD, RDX, &gate_second_spill);
    emit_unspill(RAX);
}

void emit_move_sp(int32_t distance)
{
    EMIT(REX_W, OPCODE_LEA, fits_int8(distance) ? 0x64 : 0xa4, 0x24);
    put_amount(distance);
}

void emit_push(uint64_t value)
{
    if (value <= INT32_MAX) {
        EMIT(0x68);
        put_int32(value);
    } else {
        EMIT(0xff, 0x35);
        put_offset(cache_new_constant(value), 0);
    }
}

void emit_push_rcx(void)
{
    EMIT(0x50 + RCX);
}

uint8_t *emit_jump(int condition, const void *target)
{
    if (condition == ALWAYS)
        EMIT(0xe9);
    else
        EMIT(0x0f, 0x80 + condition);
    put_offset(target, 0);
    return cache_cursor - 4;
}

uint8_t *emit_call(const void *target)
{
    EMIT(0xe8);
    put_offset(target, 0);
    return cache_cursor - 4;
}

void emit_patch(uint8_t *offset, const void *target)
{
    store_int32(offset, (uint64_t)target - (uint64_t)(offset + 4));
}

void emit_final_jump(int condition, const void *target)
{
    int64_t distance = (uint64_t)target - (uint64_t)(cache_cursor + 2);
    if (fits_int8(distance))
        EMIT(condition == ALWAYS ? OPCODE_SHORT_JUMP : OPCODE_SHORT_BRANCH + condition, distance);
    else
        emit_jump(condition, target);
}

uint8_t *emit_skip(uint8_t opcode)
{
    EMIT(opcode, 0);
    return cache_cursor;
}

void emit_land(uint8_t *skip)
{
    skip[-1] = cache_cursor - skip;
}

bool emit_can_copy(uint64_t address, Shape shape)
{
    return !shape.rip_relative || within_reach(decode_rip_operand(address, shape));
}

static inline uint8_t *put_instruction(uint64_t address, Shape shape)
{
    uint8_t *copy = cache_cursor;
    if (address % PAGE_BYTES <= PAGE_BYTES - 16)
        __builtin_memcpy(copy, (const void *)address, 16);
    else
        memcpy(copy, (const void *)address, shape.length);
    cache_cursor = copy + shape.length;
    return copy;
}

void emit_copy(uint64_t address, Shape shape)
{
    uint8_t *copy = put_instruction(address, shape);
    if (shape.rip_relative)
        store_int32(copy + shape.modrm_offset + 1,
                    decode_rip_operand(address, shape) - (uint64_t)cache_cursor);
}

void emit_copy_borrowing(uint64_t address, Shape shape)
{
    // The register stands in for rip, so the displacement stays.
    put_constant(shape.borrowable, address + shape.length);
    uint8_t *copy = put_instruction(address, shape);
    copy[shape.modrm_offset] = 0x80 | (copy[shape.modrm_offset] & 0x38) | shape.borrowable;
    copy[shape.extension_offset] ^= shape.extension_mask;
}

void emit_copy_without_repeat(uint64_t address, Shape shape)
{
    const uint8_t *bytes = (const uint8_t *)address;
    for (size_t i = 0; i < shape.length; i++)
        if (bytes[i] != 0xf2 && bytes[i] != 0xf3)
            EMIT(bytes[i]);
}

void emit_decrement_rcx(void)
{
    EMIT(REX_W, OPCODE_LEA, 0x49, 0xff);
}

void emit_load_word(uint64_t address)
{
    if (within_reach(address)) {
        put_with_memory(OPCODE_LOAD, RCX, (const void *)address);
    } else {
        put_constant(RCX, address);
        EMIT(REX_W, OPCODE_LOAD, 0x09); // mov (%rcx), %rcx
    }
}

void emit_load_branch_operand(uint64_t address, Shape shape)
{
    if (shape.rip_relative) {
        emit_load_word(decode_rip_operand(address, shape));
        return;
    }
    const uint8_t *bytes = (const uint8_t *)address;
    uint8_t rex = 0;
    for (size_t i = 0; i + 1 < shape.modrm_offset; i++) {
        rex = (bytes[i] & 0xf0) == 0x40 ? bytes[i] : 0;
        if (bytes[i] == 0x64 || bytes[i] == 0x67) // fs, and 32-bit addressing
            EMIT(bytes[i]);
    }
    EMIT(REX_W | (rex & 3), OPCODE_LOAD, (bytes[shape.modrm_offset] & 0xc7) | RCX << 3);
    for (size_t i = shape.modrm_offset + 1; i < shape.length; i++)
        EMIT(bytes[i]);
}

void emit_load_return_address(void)
{
    EMIT(REX_W, OPCODE_LOAD, 0x0c, 0x24);
}

// `operation` is the reg field of opcode 0xff.
static void put_through_table(uint8_t operation, const uint64_t *entries)
{
    EMIT(0x65, 0x0f, 0xb7, 0x0c, 0x09);   // movzwl %gs:(%rcx,%rcx), %ecx
    EMIT(0xff, operation << 3 | 4, 0xcd); // OPERATION entries(,%rcx,8)
    put_int32((uint64_t)entries);
}

void emit_indirect_jump(void)
{
    EMIT(OPCODE_STORE, 0xc9); // mov %ecx, %ecx
    put_through_table(4, cache_jump_entries);
}

void emit_indirect_call(void)
{
    EMIT(OPCODE_STORE, 0xc9);
    put_through_table(2, cache_call_entries);
}

// A real `ret` keeps the processor's return predictor paired with the real `call`.
void emit_return(void)
{
    EMIT(OPCODE_LOAD, 0x0c, 0x24); // mov (%rsp), %ecx
    put_through_table(6, cache_return_entries);
    emit_unspill(RCX);
    EMIT(0xc2, 8, 0); // ret $8
}

static void put_with_memory32(uint8_t opcode, Register name, const void *memory)
{
    EMIT(opcode, name << 3 | 5);
    put_offset(memory, 0);
}

// Compares ecx without touching the flags.
static uint8_t *skip_if_equal(const void *value)
{
    EMIT(OPCODE_LEA, 0x89); // lea -value(%rcx), %ecx
    put_int32(-(uint64_t)value);
    return emit_skip(OPCODE_JRCXZ);
}

uint8_t *emit_guess_edge(const Spot *callee)
{
    put_with_memory32(OPCODE_LOAD, RCX, &gate_site);
    EMIT(OPCODE_LOAD, 0x49, offsetof(Spot, latest_edge)); // mov latest_edge(%rcx), %ecx
    put_with_memory32(OPCODE_STORE, RCX, &gate_edge);
    EMIT(OPCODE_LOAD, 0x49, offsetof(Edge, callee));
    return skip_if_equal(callee);
}

// Later loads wait for a store whose address takes a load to find, so there are few of those.
void emit_open_frame(Spot *callee, int8_t sp_offset)
{
    emit_spill(RCX);
    put_with_memory(OPCODE_LOAD, RCX, &callee->frame);
    EMIT(OPCODE_LOAD, 0x49, FRAME_OPENS);
    uint8_t *recursive = skip_if_equal(callee);
    put_with_memory(OPCODE_STORE, RAX, &gate_second_spill);
    put_with_memory(OPCODE_LOAD, RAX, &callstack_top);
    EMIT(REX_W, OPCODE_LEA, 0x40, FRAME_BYTES); // lea FRAME_BYTES(%rax), %rax
    put_with_memory(OPCODE_STORE, RAX, &callstack_top);
    put_with_memory(OPCODE_STORE, RAX, &callee->frame);
    EMIT(REX_W, OPCODE_LEA, 0x4c, 0x24, sp_offset); // lea sp_offset(%rsp), %rcx
    EMIT(REX_W, OPCODE_STORE, 0x48, FRAME_SP);      // mov %rcx, sp(%rax)
    EMIT(0xc7, 0x40, FRAME_OPENS);                  // movl $callee, opens(%rax)
    put_int32((uint64_t)callee);
    put_with_memory(OPCODE_LOAD, RCX, gate_totals);
    EMIT(REX_W, OPCODE_STORE, 0x48, FRAME_ENTERED_AT); // mov %rcx, entered_at(%rax)
    put_with_memory32(OPCODE_LOAD, RCX, &gate_edge);
    EMIT(REX_W, OPCODE_STORE, 0x48, FRAME_EDGE);
    put_with_memory(OPCODE_LOAD, RAX, &gate_second_spill);
    emit_land(recursive);
    emit_unspill(RCX);
}

void emit_hook(const void *hook)
{
    emit_store(&gate_guest_sp, RSP);
    EMIT(0xb8 + RSP);
    put_int32((uint64_t)gate_helper_stack + sizeof gate_helper_stack);
    emit_call(hook);
    put_with_memory(OPCODE_LOAD, RSP, &gate_guest_sp);
}

static void leave_unless_rcx_is_zero(const Exit *exit)
{
    uint8_t *skip = emit_skip(OPCODE_JRCXZ);
    emit_unspill(RCX);
    emit_jump(ALWAYS, exit);
    emit_land(skip);
}

// The turn is over when the first total outgrows 32 bits.
void emit_quantum_check(const Exit *exit, Freedom freedom)
{
    const uint32_t *high_half = (const uint32_t *)gate_totals + 1;
    if (freedom == FREE_FLAGS) {
        EMIT(0x83, 0x3d); // cmpl $0, high_half
        put_offset(high_half, 1);
        EMIT(0);
        emit_jump(CONDITION_NOT_EQUAL, exit);
        return;
    }
    emit_spill(RCX);
    put_with_memory32(OPCODE_LOAD, RCX, high_half);
    leave_unless_rcx_is_zero(exit);
    emit_unspill(RCX);
}

void emit_source_check(uint64_t address, size_t size, const Exit *exit)
{
    uint32_t expected = 0;
    memcpy(&expected, (const void *)address, size);
    put_constant(RCX, address);
    if (size == 4)
        EMIT(OPCODE_LOAD, 0x09); // mov (%rcx), %ecx
    else
        EMIT(0x0f, size == 2 ? 0xb7 : 0xb6, 0x09); // movzx (%rcx), %ecx
    EMIT(OPCODE_LEA, 0x89);                        // lea -expected(%rcx), %ecx
    put_int32(-expected);
    leave_unless_rcx_is_zero(exit);
}

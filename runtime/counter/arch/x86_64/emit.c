#include "arch/emit.h"

#include "encoding.h"

uint8_t *emit_cursor;
bool encoding_has_probe, encoding_restores_probe;
__attribute__((used)) bool encoding_may_set_direction;

void emit_init(bool has_probe)
{
    encoding_has_probe = has_probe;
}

void emit_begin_restoring(void)
{
    encoding_restores_probe = true;
}

void emit_restore_probe(void)
{
    if (encoding_restores_probe)
        put_with_memory(OPCODE_LOAD, R11, &gate_probe_value);
}

// The processor fetches from one line of 64 bytes at a time.
void emit_align_entry(void)
{
    size_t room = -(uint64_t)emit_cursor % 64;
    emit_cursor += room < 40 ? room : 0;
}

void emit_spill(void)
{
    put_with_memory(OPCODE_STORE, RCX, &gate_spill);
}

void emit_unspill(void)
{
    put_with_memory(OPCODE_LOAD, RCX, &gate_spill);
}

void emit_store_sp(uint64_t *memory)
{
    put_with_memory(OPCODE_STORE, RSP, memory);
}

void emit_store_constant(uint32_t *memory, const void *value)
{
    EMIT(0xc7, 0x05);
    put_offset(memory, 4);
    put_int32((uint64_t)value);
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
    if (freedom == FREE_NOTHING && encoding_has_probe) {
        put_with_memory(OPCODE_LOAD, R11, memory);
        put_with_probe(REX_W, OPCODE_LEA, R11, amount);
        put_with_memory(OPCODE_STORE, R11, memory);
        emit_restore_probe();
        return;
    }
    if (freedom == FREE_NOTHING)
        emit_spill();
    put_with_memory(OPCODE_LOAD, RCX, memory);
    EMIT(REX_W, OPCODE_LEA, small ? 0x49 : 0x89); // lea amount(%rcx), %rcx
    put_amount(amount);
    put_with_memory(OPCODE_STORE, RCX, memory);
    if (freedom == FREE_NOTHING)
        emit_unspill();
}

static void put_move_sp(int32_t distance)
{
    EMIT(REX_W, OPCODE_LEA, fits_int8(distance) ? 0x64 : 0xa4, 0x24);
    put_amount(distance);
}

bool emit_can_push(uint64_t value)
{
    return value <= INT32_MAX;
}

void emit_push(uint64_t value)
{
    EMIT(0x68);
    put_int32(value);
}

void emit_push_word(const uint64_t *memory)
{
    EMIT(0xff, 0x35);
    put_offset(memory, 0);
}

void emit_drop_return_address(void)
{
    put_move_sp(8);
}

static unsigned dropped_bytes(uint64_t address, Shape shape)
{
    const uint8_t *end = (const uint8_t *)address + shape.length;
    return shape.length >= 3 && end[-3] == 0xc2 ? end[-2] | end[-1] << 8 : 0;
}

bool emit_return_drops_arguments(uint64_t address, Shape shape)
{
    return dropped_bytes(address, shape);
}

// Moves the return address, and its shadow, up to where a plain `ret` would find it afterwards.
void emit_drop_arguments(uint64_t address, Shape shape)
{
    EMIT(REX_W, OPCODE_LOAD, 0x0c, 0x24); // mov (%rsp), %rcx
    if (encoding_has_probe)
        emit_probe_load_shadow(0);
    put_move_sp(dropped_bytes(address, shape) + 8);
    EMIT(0x50 + RCX); // push %rcx
    if (encoding_has_probe)
        emit_probe_store_shadow(0);
}

uint8_t *emit_jump(int condition, const void *target)
{
    if (condition == ALWAYS)
        EMIT(0xe9);
    else
        EMIT(0x0f, 0x80 + condition);
    put_offset(target, 0);
    return emit_cursor - 4;
}

uint8_t *emit_call(const void *target)
{
    EMIT(0xe8);
    put_offset(target, 0);
    return emit_cursor - 4;
}

void emit_patch(uint8_t *offset, const void *target)
{
    store_int32(offset, (uint64_t)target - (uint64_t)(offset + 4));
}

void emit_final_jump(int condition, const void *target)
{
    int64_t distance = (uint64_t)target - (uint64_t)(emit_cursor + 2);
    if (fits_int8(distance))
        EMIT(condition == ALWAYS ? OPCODE_SHORT_JUMP : OPCODE_SHORT_BRANCH + condition, distance);
    else
        emit_jump(condition, target);
}

uint8_t *emit_start_of_jump(uint8_t *offset)
{
    return offset - 1;
}

int emit_condition_of(uint64_t address, Shape shape)
{
    const uint8_t *end = (const uint8_t *)address + shape.length;
    return end[shape.short_offset ? -2 : -5] & 0xf;
}

void emit_exit_stub(uint8_t *stub, const void *gate)
{
    uint8_t *cursor = emit_cursor;
    emit_cursor = stub;
    emit_store_constant(&gate_exit, stub);
    emit_jump(ALWAYS, gate);
    emit_cursor = cursor;
}

static inline uint8_t *put_instruction(uint64_t address, Shape shape)
{
    uint8_t *copy = emit_cursor;
    if (address % PAGE_BYTES <= PAGE_BYTES - 16)
        __builtin_memcpy(copy, (const void *)address, 16);
    else
        memcpy(copy, (const void *)address, shape.length);
    emit_cursor = copy + shape.length;
    return copy;
}

uint8_t *emit_jump_unless_taken(uint64_t address, Shape shape)
{
    if (shape.kind == KIND_BRANCH)
        return emit_jump(emit_condition_of(address, shape) ^ 1, emit_cursor);
    put_instruction(address, shape);
    uint8_t *taken = emit_cursor, *not_taken = emit_jump(ALWAYS, emit_cursor);
    land_skip(taken);
    return not_taken;
}

// A register stands in for rip, so the displacement stays.
static void put_borrowing(uint64_t address, Shape shape)
{
    put_with_memory(OPCODE_STORE, shape.borrowable, &gate_spill);
    put_constant(shape.borrowable, address + shape.length);
    uint8_t *copy = put_instruction(address, shape);
    copy[shape.modrm_offset] = 0x80 | (copy[shape.modrm_offset] & 0x38) | shape.borrowable;
    copy[shape.extension_offset] ^= shape.extension_mask;
    put_with_memory(OPCODE_LOAD, shape.borrowable, &gate_spill);
}

static bool put_copy(uint64_t address, Shape shape)
{
    uint64_t operand = shape.rip_relative ? decode_rip_operand(address, shape) : 0;
    if (!within_reach(operand)) {
        put_borrowing(address, shape);
        return true;
    }
    uint8_t *copy = put_instruction(address, shape);
    if (shape.rip_relative)
        store_int32(copy + shape.modrm_offset + 1, operand - (uint64_t)emit_cursor);
    return false;
}

// With a probe, these go around an instruction that uses its register.
static void lend_r11(Shape shape)
{
    if (encoding_has_probe && shape.uses_r11)
        put_with_memory(OPCODE_LOAD, R11, &gate_displaced);
}

static void reclaim_r11(Shape shape)
{
    if (encoding_has_probe && shape.writes_r11)
        put_with_memory(OPCODE_STORE, R11, &gate_displaced);
    if (shape.uses_r11)
        emit_restore_probe();
}

static bool is_std_or_popf(const uint8_t *bytes, Shape shape)
{
    bool is_bare = shape.length == 1 || (shape.length == 2 && *bytes == 0x66);
    return is_bare && (bytes[shape.length - 1] == 0xfd || bytes[shape.length - 1] == 0x9d);
}

bool emit_instruction(uint64_t address, Shape shape)
{
    if (encoding_has_probe && is_std_or_popf((const uint8_t *)address, shape))
        encoding_may_set_direction = true;
    lend_r11(shape);
    bool borrows = put_copy(address, shape);
    reclaim_r11(shape);
    return borrows;
}

void emit_lower_operand(void)
{
    emit_cursor[-1] -= sizeof(uint64_t);
}

void emit_undo_spill(Registers *registers)
{
    registers->rcx = gate_spill;
}

void emit_undo_push(Registers *registers)
{
    registers->rsp += 8;
}

void emit_undo_borrowing(Registers *registers, Shape shape)
{
    registers->general[shape.borrowable] = gate_spill;
}

bool emit_operand_needs_scratch(Shape shape)
{
    return shape.uses_rcx;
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
    lend_r11(shape);
    uint8_t rex = 0;
    for (size_t i = 0; i + 1 < shape.modrm_offset; i++) {
        rex = (bytes[i] & 0xf0) == 0x40 ? bytes[i] : 0;
        if (bytes[i] == 0x64 || bytes[i] == 0x67) // fs, and 32-bit addressing
            EMIT(bytes[i]);
    }
    EMIT(REX_W | (rex & 3), OPCODE_LOAD, (bytes[shape.modrm_offset] & 0xc7) | RCX << 3);
    for (size_t i = shape.modrm_offset + 1; i < shape.length; i++)
        EMIT(bytes[i]);
    reclaim_r11(shape);
}

static void leave_unless_rcx_is_zero(const void *exit)
{
    uint8_t *skip = put_skip(OPCODE_JRCXZ);
    emit_unspill();
    emit_jump(ALWAYS, exit);
    land_skip(skip);
}

// The turn is over when the first total outgrows 32 bits.
void emit_quantum_check(const void *exit, Freedom freedom)
{
    const uint32_t *high_half = (const uint32_t *)gate_totals + 1;
    if (freedom == FREE_FLAGS) {
        EMIT(0x83, 0x3d); // cmpl $0, high_half
        put_offset(high_half, 1);
        EMIT(0);
        emit_jump(CONDITION_NOT_EQUAL, exit);
        return;
    }
    emit_spill();
    put_with_memory32(OPCODE_LOAD, RCX, high_half);
    leave_unless_rcx_is_zero(exit);
    emit_unspill();
}

void emit_source_check(uint64_t address, size_t size, const void *exit)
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

#include "arch/x86_64/emit.h"

#include "arch/x86_64/repeat.h"
#include "core/probe.h"

enum { REX_W = 0x48, REX_R = 0x44, REX_B = 0x41 };
enum { OPCODE_ADD = 0x01, OPCODE_STORE = 0x89, OPCODE_LOAD = 0x8b, OPCODE_LEA = 0x8d };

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
    EMIT(REX_W | (name & 8 ? REX_R : 0), opcode, (name & 7) << 3 | 5);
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

// The operand is `offset` past r11.
static void put_with_probe(uint8_t rex, uint8_t opcode, Register name, int32_t offset)
{
    EMIT(rex | REX_B | (name & 8 ? REX_R : 0), opcode,
         (fits_int8(offset) ? 0x40 : 0x80) | (name & 7) << 3 | (R11 & 7));
    put_amount(offset);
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

void emit_add_repeat_cost(uint32_t weight, void *total, int32_t offset)
{
    emit_spill(RAX);
    put_with_memory(OPCODE_STORE, RDX, &gate_second_spill);
    EMIT(0x9f, 0x0f, 0x90, 0xc0); // lahf; seto %al
    EMIT(REX_W, 0x69, 0xd1);      // imul $weight, %rcx, %rdx
    put_int32(weight);
    EMIT(REX_W, 0xc1, 0xea, REPEAT_WEIGHT_SHIFT); // shr $REPEAT_WEIGHT_SHIFT, %rdx
    put_with_memory(OPCODE_ADD, RDX, total);
    if (offset)
        put_with_probe(REX_W, OPCODE_ADD, RDX, offset);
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
    if (probe)
        EMIT(REX_W, 0xf7, 0xd1);          // not %rcx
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

void emit_probe_load(int32_t offset, size_t size)
{
    put_with_probe(size == sizeof(uint64_t) ? REX_W : 0, OPCODE_LOAD, R11, offset);
}

void emit_probe_publish(void)
{
    put_with_memory(OPCODE_STORE, R11, &gate_probe_value);
}

// The probe's code may come where rcx is already in gate_spill.
static void borrow_rcx(Freedom freedom)
{
    if (freedom == FREE_NOTHING)
        put_with_memory(OPCODE_STORE, RCX, &gate_second_spill);
}

static void return_rcx(Freedom freedom)
{
    if (freedom == FREE_NOTHING)
        put_with_memory(OPCODE_LOAD, RCX, &gate_second_spill);
}

void emit_probe_load_at(const uint32_t *object, int8_t field)
{
    borrow_rcx(FREE_NOTHING);
    put_with_memory32(OPCODE_LOAD, RCX, object);
    EMIT(OPCODE_LOAD, 0x49, field);               // mov field(%rcx), %ecx
    EMIT(REX_R | REX_B, OPCODE_LOAD, 0x1c, 0x0b); // mov (%r11,%rcx), %r11d
    return_rcx(FREE_NOTHING);
}

void emit_probe_increment(int32_t offset, Freedom freedom)
{
    if (freedom == FREE_FLAGS) {
        put_with_probe(REX_W, 0xff, 0, offset); // incq offset(%r11)
        return;
    }
    borrow_rcx(freedom);
    put_with_probe(REX_W, OPCODE_LOAD, RCX, offset);
    EMIT(REX_W, OPCODE_LEA, 0x49, 1); // lea 1(%rcx), %rcx
    put_with_probe(REX_W, OPCODE_STORE, RCX, offset);
    return_rcx(freedom);
}

void emit_probe_expect(int32_t offset, uint32_t value, const Exit *exit, Freedom freedom)
{
    if (freedom == FREE_FLAGS) {
        put_with_probe(0, 0x81, 7, offset); // cmpl $value, offset(%r11)
        put_int32(value);
        emit_jump(CONDITION_NOT_EQUAL, exit);
        return;
    }
    borrow_rcx(freedom);
    put_with_probe(0, OPCODE_LOAD, RCX, offset);
    EMIT(OPCODE_LEA, 0x89); // lea -value(%rcx), %ecx
    put_int32(-value);
    uint8_t *equal = emit_skip(OPCODE_JRCXZ);
    return_rcx(freedom);
    emit_jump(ALWAYS, exit);
    emit_land(equal);
    return_rcx(freedom);
}

static void put_with_shadow(uint8_t opcode, int8_t offset)
{
    EMIT(0x65, 0x67, REX_R, opcode, 0x5c, 0x24, offset); // %r11d and %gs:offset(%esp)
}

void emit_probe_store_shadow(int8_t offset)
{
    put_with_shadow(OPCODE_STORE, offset);
}

void emit_probe_load_shadow(int8_t offset)
{
    put_with_shadow(OPCODE_LOAD, offset);
}

void emit_lend_probe_register(Shape shape)
{
    if (probe && shape.uses_r11)
        put_with_memory(OPCODE_LOAD, R11, &gate_displaced);
}

void emit_reclaim_probe_register(Shape shape)
{
    if (probe && shape.writes_r11)
        put_with_memory(OPCODE_STORE, R11, &gate_displaced);
    if (probe && shape.uses_r11)
        put_with_memory(OPCODE_LOAD, R11, &gate_probe_value);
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

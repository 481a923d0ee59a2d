// The sequences that work on the probe's register.
#include "encoding.h"

void emit_probe_load(int32_t offset)
{
    put_with_probe(0, OPCODE_LOAD, R11, offset);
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

static void put_with_counter(uint8_t opcode, Register name, int32_t offset, bool is_long)
{
    if (!is_long) {
        put_with_probe(REX_W, opcode, name, offset);
        return;
    }
    EMIT(REX_W | REX_B, opcode, 0x80 | name << 3 | (R11 & 7));
    put_int32(offset);
}

static void put_addition(int32_t offset, int32_t amount, Freedom freedom, bool is_long)
{
    if (freedom == FREE_FLAGS) {
        put_with_counter(amount == 1 ? 0xff : 0x81, 0, offset, is_long); // incq or addq
        if (amount != 1)
            put_int32(amount);
        return;
    }
    borrow_rcx(freedom);
    put_with_counter(OPCODE_LOAD, RCX, offset, is_long);
    EMIT(REX_W, OPCODE_LEA, fits_int8(amount) ? 0x49 : 0x89); // lea amount(%rcx), %rcx
    put_amount(amount);
    put_with_counter(OPCODE_STORE, RCX, offset, is_long);
    return_rcx(freedom);
}

void emit_probe_increment(int32_t offset, Freedom freedom)
{
    put_addition(offset, 1, freedom, false);
}

void emit_probe_long_increment(int32_t offset, Freedom freedom)
{
    put_addition(offset, 1, freedom, true);
}

void emit_probe_add(int32_t offset, int32_t amount, Freedom freedom)
{
    put_addition(offset, amount, freedom, false);
}

void emit_probe_expect(int32_t offset, uint32_t value, const void *exit, Freedom freedom)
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
    uint8_t *equal = put_skip(OPCODE_JRCXZ);
    return_rcx(freedom);
    emit_jump(ALWAYS, exit);
    land_skip(equal);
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

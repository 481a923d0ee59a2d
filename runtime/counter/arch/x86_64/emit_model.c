#include "arch/emit_model.h"

#include "encoding.h"

enum { SIB_NONE = 4, SIB_NO_BASE = 5, CONDITION_NOT_SIGN = 9, GATE_FRAME_WORDS = 10 };

// In gate_model.S.
extern const char gate_on_access[], gate_on_outcome[], gate_on_target[], gate_on_repeat[];
extern const char gate_begin_stepping[];
extern uint64_t gate_model_way_back;

// Eleven words are pushed before the model is called, which needs a multiple of 16 bytes.
enum { STACK_WORDS = 32767 };
static _Alignas(16) uint64_t stack[STACK_WORDS];

static void put_r11d_with_memory(uint8_t opcode, const void *memory)
{
    EMIT(REX_R, opcode, (R11 & 7) << 3 | 5);
    put_offset(memory, 0);
}

static void put_rcx_into_r11(void)
{
    EMIT(REX_W | REX_B, OPCODE_STORE, 0xcb);
}

static void put_r11_into_rcx(void)
{
    EMIT(REX_W | REX_R, OPCODE_STORE, 0xd9);
}

// lea OPERAND, %r11 or %r11d; or a move, which takes no time
static void put_address(Operand operand, uint8_t width)
{
    bool has_base = operand.base != NO_REGISTER, has_index = operand.index != NO_REGISTER;
    if (operand.base == R11 || operand.index == R11)
        put_with_memory(OPCODE_LOAD, R11, &gate_displaced);
    if (has_base && !has_index && !operand.displacement) {
        EMIT(width | REX_R | (operand.base & 8 ? REX_B : 0), OPCODE_LOAD,
             0xc0 | (R11 & 7) << 3 | (operand.base & 7));
        return;
    }
    uint8_t base = has_base ? operand.base : SIB_NO_BASE;
    uint8_t index = has_index ? operand.index : SIB_NONE;
    uint8_t mode = !has_base ? 0 : fits_int8(operand.displacement) ? 0x40 : 0x80;
    EMIT(width | REX_R | (base & 8 ? REX_B : 0) | (index & 8 ? REX_X : 0), OPCODE_LEA);
    if (has_index || (base & 7) == RSP)
        EMIT(mode | (R11 & 7) << 3 | RSP, operand.scale_shift << 6 | (index & 7) << 3 | (base & 7));
    else
        EMIT(mode | (R11 & 7) << 3 | (base & 7));
    if (has_base)
        put_amount(operand.displacement);
    else
        put_int32(operand.displacement);
}

// A real call keeps the way back predicted, and the guest's stack is not ours to push on.
static void put_call(const char *gate, uint32_t subject)
{
    emit_store_sp(&gate_guest_sp);
    EMIT(0xb8 + RSP); // mov $TOP, %esp
    put_int32((uint64_t)(stack + STACK_WORDS));
    emit_push(subject);
    emit_call(gate);
    put_with_memory(OPCODE_LOAD, RSP, &gate_guest_sp);
}

void emit_call_on_access(uint32_t subject, Operand operand)
{
    put_address(operand, REX_W);
    put_call(gate_on_access, subject);
}

void emit_call_on_outcome(uint32_t subject)
{
    put_call(gate_on_outcome, subject);
}

void emit_call_on_target(uint32_t subject)
{
    put_rcx_into_r11();
    put_call(gate_on_target, subject);
}

void emit_begin_sweep(Sweep *sweep)
{
    put_with_memory(OPCODE_STORE, RDI, &sweep->first_destination);
}

void emit_call_on_repeat(uint32_t subject, Sweep *sweep)
{
    put_with_memory(OPCODE_STORE, RDI, &sweep->destination);
    put_with_memory(OPCODE_STORE, RSI, &sweep->source);
    put_call(gate_on_repeat, subject);
}

// jrcxz is the one branch that needs no flags. rcx is back from r11 on the way to the stub only.
static uint8_t *put_leave_unless_rcx_is_zero(const void *stub)
{
    uint8_t *skip = put_skip(OPCODE_JRCXZ);
    put_r11_into_rcx();
    emit_jump(ALWAYS, stub);
    land_skip(skip);
    return skip;
}

void emit_check_line(Operand operand, const uint8_t *grains, const void *stub, bool free)
{
    put_address(operand, 0);
    if (free) {
        EMIT(REX_B, 0xc1, 0xeb, GRAIN_SHIFT); // shr $GRAIN_SHIFT, %r11d
        EMIT(REX_B, 0x80, 0xbb);              // cmpb $0, grains(%r11)
        put_int32((uint64_t)grains);
        EMIT(0);
        emit_jump(CONDITION_NOT_SIGN, stub);
        return;
    }
    // A shift would change the flags, so this multiplies by 16 and drops a byte.
    EMIT(REX_W | REX_R | REX_X, OPCODE_LEA, 0x1c, 0xdd, 0, 0, 0, 0); // lea (,%r11,8), %r11
    EMIT(REX_W | REX_R | REX_X | REX_B, OPCODE_LEA, 0x1c, 0x1b);     // lea (%r11,%r11), %r11
    put_with_memory(OPCODE_STORE, R11, &gate_second_spill);
    put_rcx_into_r11();
    put_with_memory32(OPCODE_LOAD, RCX, (const char *)&gate_second_spill + 1);
    EMIT(0x0f, 0xbe, 0x89); // movsbl grains(%rcx), %ecx
    put_int32((uint64_t)grains);
    EMIT(0x0f, 0xb6, 0xcd); // movzbl %ch, %ecx
    // jrcxz cannot reach the stub, so it leads to a jump that is otherwise the operand of a nop.
    EMIT(OPCODE_JRCXZ, 3, 0x0f, 0x1f, 0x84);
    emit_jump(ALWAYS, stub);
    put_r11_into_rcx();
}

void emit_begin_line_stub(bool free)
{
    if (!free)
        put_r11_into_rcx();
}

void emit_log_outcome(OutcomeLog *log, uint32_t entry, const void *stub, const void *way_on,
                      bool free)
{
    if (free && !encoding_restores_probe) {
        put_r11d_with_memory(OPCODE_LOAD, &log->room);
        EMIT(REX_X, 0xc7, 0x04, 0x9d); // movl $entry, entries(,%r11,4)
        put_int32((uint64_t)log->entries);
        put_int32(entry);
        EMIT(REX_B, 0xff, 0xcb); // dec %r11d
        put_r11d_with_memory(OPCODE_STORE, &log->room);
        emit_jump(CONDITION_NOT_EQUAL, way_on);
        emit_jump(ALWAYS, stub);
        return;
    }
    put_with_memory(OPCODE_STORE, RCX, &gate_second_spill);
    put_with_memory32(OPCODE_LOAD, RCX, &log->room);
    if (encoding_restores_probe) {
        put_with_probe(0, OPCODE_LOAD, R11, 0);
        EMIT(REX_R, OPCODE_STORE, 0x1c, 0x8d); // mov %r11d, contexts(,%rcx,4)
        put_int32((uint64_t)log->contexts);
        emit_restore_probe();
    }
    EMIT(0xc7, 0x04, 0x8d); // movl $entry, entries(,%rcx,4)
    put_int32((uint64_t)log->entries);
    put_int32(entry);
    EMIT(OPCODE_LEA, 0x49, 0xff); // lea -1(%rcx), %ecx
    put_with_memory32(OPCODE_STORE, RCX, &log->room);
    uint8_t *is_full = put_skip(OPCODE_JRCXZ);
    put_with_memory(OPCODE_LOAD, RCX, &gate_second_spill);
    emit_jump(ALWAYS, way_on);
    land_skip(is_full);
    put_with_memory(OPCODE_LOAD, RCX, &gate_second_spill);
    emit_jump(ALWAYS, stub);
}

void emit_check_target(uint32_t expected, const void *stub, size_t size)
{
    uint8_t *start = emit_cursor;
    put_r11_into_rcx();
    emit_restore_probe();
    uint8_t *ending = start + size - (emit_cursor - start);
    emit_cursor = start;
    put_rcx_into_r11();
    EMIT(OPCODE_LEA, 0x89); // lea -expected(%rcx), %ecx
    put_int32(-expected);
    uint8_t *skip = put_leave_unless_rcx_is_zero(stub);
    emit_cursor = ending;
    land_skip(skip);
    put_r11_into_rcx();
    emit_restore_probe();
}

void emit_check_guess(uint32_t *current, const void *stub)
{
    put_rcx_into_r11();
    put_with_memory32(OPCODE_LOAD, RCX, current);
    EMIT(OPCODE_LOAD, 0x09);             // mov negated_target(%rcx), %ecx
    EMIT(REX_X, OPCODE_LEA, 0x0c, 0x19); // lea (%rcx,%r11), %ecx
    put_leave_unless_rcx_is_zero(stub);
    put_with_memory32(OPCODE_LOAD, RCX, current);
    EMIT(0xc6, 0x41, offsetof(Guess, was_right), true); // movb $true, was_right(%rcx)
    EMIT(OPCODE_LOAD, 0x49, offsetof(Guess, next));     // mov next(%rcx), %ecx
    put_with_memory32(OPCODE_STORE, RCX, current);
    put_r11_into_rcx();
    emit_restore_probe();
}

uint64_t emit_target_of_jump(const uint8_t *jump)
{
    return (uint64_t)jump + 5 + load_int32(jump + 1);
}

void emit_no_jump(void)
{
    EMIT(0x0f, 0x1f, 0x44, 0, 0); // nop
}

bool emit_defer_stepping(const Registers *registers)
{
    volatile uint64_t *way_back = &stack[STACK_WORDS - 2];
    if (registers->rsp < (uint64_t)stack ||
        registers->rsp >= (uint64_t)(way_back - GATE_FRAME_WORDS))
        return false;
    if (*way_back != (uint64_t)gate_begin_stepping)
        gate_model_way_back = *way_back;
    *way_back = (uint64_t)gate_begin_stepping;
    return true;
}

bool emit_repeat_has_source(uint64_t address, Shape shape)
{
    return (((const uint8_t *)address)[shape.length - 1] & 0xfc) == 0xa4; // movs or cmps
}

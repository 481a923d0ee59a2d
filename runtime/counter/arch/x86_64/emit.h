// The host instruction sequences that translations are made of. All write at cache_cursor, and
// none changes the flags unless it says so. `memory` operands are the engine's own, within reach.
#pragma once

#include "arch/x86_64/decode.h"
#include "core/cache.h"

// What an addition may overwrite.
typedef enum { FREE_FLAGS, FREE_RCX, FREE_NOTHING } Freedom;

enum { ALWAYS = -1, CONDITION_EQUAL = 4, CONDITION_NOT_EQUAL = 5, LONGEST_FLAG_ADDITION = 11 };

void emit_spill(Register name);
void emit_unspill(Register name);
void emit_store(void *memory, Register name);
void emit_store_constant(uint32_t *memory, const void *value);
void emit_add(void *memory, int32_t amount, Freedom freedom);
// Adds repeat_cost() of the iterations in rcx to `total`, and to the probe's word at `offset`
// unless that is 0.
void emit_add_repeat_cost(uint32_t weight, void *total, int32_t offset);
void emit_move_sp(int32_t distance);
void emit_push(uint64_t value);
void emit_push_rcx(void);

// These return the address of their 32-bit offset, for emit_patch().
uint8_t *emit_jump(int condition, const void *target);
uint8_t *emit_call(const void *target);
void emit_patch(uint8_t *offset, const void *target);

// The shortest form, which cannot be patched.
void emit_final_jump(int condition, const void *target);

// A short jump over what is emitted until emit_land().
uint8_t *emit_skip(uint8_t opcode);
void emit_land(uint8_t *skip);
enum { OPCODE_SHORT_BRANCH = 0x70, OPCODE_JRCXZ = 0xe3, OPCODE_SHORT_JUMP = 0xeb };

// Copies a guest instruction whose rip-relative operand, if any, is within reach.
bool emit_can_copy(uint64_t address, Shape shape);
void emit_copy(uint64_t address, Shape shape);
// Copies it with that operand at its borrowable register, which must have been spilled.
void emit_copy_borrowing(uint64_t address, Shape shape);
void emit_copy_without_repeat(uint64_t address, Shape shape);
void emit_decrement_rcx(void);

// Load rcx with where the guest's indirect jump or call goes, with a word, or with the top of
// the stack.
void emit_load_branch_operand(uint64_t address, Shape shape);
void emit_load_word(uint64_t address);
void emit_load_return_address(void);

// Go to the guest address in rcx.
void emit_indirect_jump(void);
void emit_indirect_call(void);
// Returns, with rcx spilled.
void emit_return(void);

// On the probe's register: load it from `offset` past where it points, copy it to gate_probe_value,
// add 1 to the 64 bits at `offset`, and go to `exit` unless the 32 bits there are `value`.
void emit_probe_load(int32_t offset, size_t size);
void emit_probe_publish(void);
void emit_probe_increment(int32_t offset, Freedom freedom);
void emit_probe_expect(int32_t offset, uint32_t value, const Exit *exit, Freedom freedom);
// Load 32 bits as far past it as the 32 bits at `field` of the object at `*object` say.
void emit_probe_load_at(const uint32_t *object, int8_t field);
// Move its low 32 bits to and from the shadow of the stack, `offset` past the stack pointer.
void emit_probe_store_shadow(int8_t offset);
void emit_probe_load_shadow(int8_t offset);

// With a probe, these go around an instruction that uses its register.
void emit_lend_probe_register(Shape shape);
void emit_reclaim_probe_register(Shape shape);

// Go to `exit` if the thread's turn is over, or if 1, 2 or 4 guest bytes differ from what they are
// now. The second needs rcx spilled, and reloads it if it leaves.
void emit_quantum_check(const Exit *exit, Freedom freedom);
void emit_source_check(uint64_t address, size_t size, const Exit *exit);

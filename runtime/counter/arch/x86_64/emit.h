// The host instruction sequences that translations are made of. All write at cache_cursor, and
// none changes the flags unless it says so. `memory` operands are the engine's own, within reach.
#pragma once

#include "arch/x86_64/decode.h"
#include "core/cache.h"
#include "probes/profile.h"

// What an addition may overwrite.
typedef enum { FREE_FLAGS, FREE_RCX, FREE_NOTHING } Freedom;

enum { ALWAYS = -1, CONDITION_EQUAL = 4, CONDITION_NOT_EQUAL = 5, LONGEST_FLAG_ADDITION = 11 };

void emit_spill(Register name);
void emit_unspill(Register name);
void emit_store(void *memory, Register name);
void emit_store_constant(uint32_t *memory, const void *value);
void emit_add(void *memory, int32_t amount, Freedom freedom);
// Adds repeat_cost() of the iterations in rcx to `total`, and to `counter` unless that is NULL.
void emit_add_repeat_cost(uint32_t weight, void *total, void *counter);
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

// With rcx spilled, sets gate_edge to the edge last taken from gate_site. Returns a skip, which is
// taken if that leads to `callee`.
uint8_t *emit_guess_edge(const Spot *callee);
// For the call along gate_edge, unless `callee` already has a frame. The guest's return address is
// at `sp_offset`.
void emit_open_frame(Spot *callee, int8_t sp_offset);

// Calls one of the hooks on the helper stack.
void emit_hook(const void *hook);

// Go to `exit` if the thread's turn is over, or if 1, 2 or 4 guest bytes differ from what they are
// now. The second needs rcx spilled, and reloads it if it leaves.
void emit_quantum_check(const Exit *exit, Freedom freedom);
void emit_source_check(uint64_t address, size_t size, const Exit *exit);

// The host instruction sequences that translations are made of. All write at emit_cursor, and none
// changes the flags unless it says so. `memory` operands are the engine's own, within reach.
//
// The guest's registers stay in the real ones. Where a sequence needs one, it takes the *scratch*
// register, whose value is *spilled* to gate_spill meanwhile. A probe has a register of its own.
#pragma once

#include "decode.h"
#include "gate.h"

// What a sequence may overwrite.
typedef enum { FREE_FLAGS, FREE_SCRATCH, FREE_NOTHING } Freedom;

enum { ALWAYS = -1, LONGEST_FLAG_ADDITION = 11, EXIT_STUB_BYTES = 15 };

extern uint8_t *emit_cursor;

void emit_init(bool has_probe);
// Until this is called, the probe's register holds nothing, and restoring it emits nothing.
void emit_begin_restoring(void);
void emit_restore_probe(void);

// Moves on to a good place for code that is only jumped to.
void emit_align_entry(void);

void emit_spill(void);
void emit_unspill(void);
void emit_store_sp(uint64_t *memory);
void emit_store_constant(uint32_t *memory, const void *value);
void emit_add(void *memory, int32_t amount, Freedom freedom);

// Copies a guest instruction that does not branch. Says whether that took borrowing a register.
bool emit_instruction(uint64_t address, Shape shape);

// Makes the instruction just copied, of pattern_names_word_below_call(), name the next word down.
// The word itself is where calls and returns put the host's address.
void emit_lower_operand(void);

// For the state at a fault, halfway through one of these sequences.
void emit_undo_spill(Registers *registers);
void emit_undo_push(Registers *registers);
void emit_undo_borrowing(Registers *registers, Shape shape);

// Repeated instructions add their cost to `total`, and to the probe's word at `offset` unless that
// is 0. For KIND_REPEAT this comes first, and an interruption must take back what was not run.
void emit_repeat_cost(uint64_t address, Shape shape, uint64_t *total, int32_t offset);
uint64_t emit_unrun_repeat_cost(const Registers *registers, uint64_t address, Shape shape);
// Returns the end of the part that can fault.
const uint8_t *emit_repeat_while(uint64_t address, Shape shape, uint64_t *total, int32_t offset);

// Direct branches. These return the address of their offset, for emit_patch().
uint8_t *emit_jump(int condition, const void *target);
uint8_t *emit_call(const void *target);
// Jumps unless the guest's KIND_BRANCH or KIND_LOOP is taken.
uint8_t *emit_jump_unless_taken(uint64_t address, Shape shape);
void emit_patch(uint8_t *offset, const void *target);
uint8_t *emit_start_of_jump(uint8_t *offset);
// The shortest form, which cannot be patched.
void emit_final_jump(int condition, const void *target);
// Of a KIND_BRANCH.
int emit_condition_of(uint64_t address, Shape shape);

// A call pushes the guest's return address, and the callee's entry drops the host's. A return pops
// the host's, and its entry drops the guest's.
bool emit_can_push(uint64_t value);
void emit_push(uint64_t value);
void emit_push_word(const uint64_t *memory);
void emit_drop_return_address(void);
// For a call, whose return will then not have to wait for the table of targets.
void emit_prefetch_return(uint64_t address);

// Indirect branches, with the scratch register spilled. The first two load it with the target.
bool emit_operand_needs_scratch(Shape shape);
void emit_load_branch_operand(uint64_t address, Shape shape);
void emit_load_word(uint64_t address);
void emit_indirect_jump(void);
void emit_indirect_call(void);

// A return takes the probe's register if there is one, and otherwise needs the scratch register
// spilled. One that also drops arguments does so first, and needs that in any case.
void emit_return(void);
bool emit_return_drops_arguments(uint64_t address, Shape shape);
void emit_drop_arguments(uint64_t address, Shape shape);

// Writes at `stub` code that puts its own address in gate_exit and goes to `gate`.
void emit_exit_stub(uint8_t *stub, const void *gate);

// Go to `exit` if the thread's turn is over, or if 1, 2 or 4 guest bytes differ from what they are
// now. The second needs the scratch register spilled, and reloads it if it leaves.
void emit_quantum_check(const void *exit, Freedom freedom);
void emit_source_check(uint64_t address, size_t size, const void *exit);

// On the probe's register: load it with the 32 bits at `offset` past where it points, copy it to
// gate_probe_value, add to the 64 bits at `offset`, and go to `exit` unless 32 there are `value`.
void emit_probe_load(int32_t offset);
void emit_probe_publish(void);
void emit_probe_increment(int32_t offset, Freedom freedom);
void emit_probe_long_increment(int32_t offset, Freedom freedom); // as long for any offset
void emit_probe_add(int32_t offset, int32_t amount, Freedom freedom);
void emit_probe_expect(int32_t offset, uint32_t value, const void *exit, Freedom freedom);
// Load 32 bits as far past it as the 32 bits at `field` of the object at `*object` say.
void emit_probe_load_at(const uint32_t *object, int8_t field);
// Move its low 32 bits to and from the shadow of the stack, `offset` past the stack pointer.
void emit_probe_store_shadow(int8_t offset);
void emit_probe_load_shadow(int8_t offset);

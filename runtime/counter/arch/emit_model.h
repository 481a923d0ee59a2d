// The sequences of the model of cycles. Each checks, in a few instructions, that nothing happened
// which has a price, and otherwise goes to a *stub*, which calls the model and comes back.
//
// They overwrite the probe's register, and the flags if those are `free`. Addresses of the model's
// own data fit 31 bits.
#pragma once

#include "arch/effects.h"
#include "arch/emit.h"

// In the byte that the model has for each grain of 16 bytes, by the low 32 bits of its address.
enum { GRAIN_SHIFT = 4, IN_L1 = 0x80 };

enum { OUTCOME_LOG_ENTRIES = 16384, OUTCOME_LOG_MARGIN = 96 };

// It fills from the highest index down to 1.
typedef struct {
    uint32_t room;                       // the next index
    uint32_t margin[OUTCOME_LOG_MARGIN]; // for reading ahead
    uint32_t entries[OUTCOME_LOG_ENTRIES + 1];
    // With a probe: the 32 bits that its register points to.
    uint32_t contexts[OUTCOME_LOG_ENTRIES + 1];
} OutcomeLog;

// What is expected of the next indirect branch, and the address of the Guess after that one.
typedef struct {
    uint32_t negated_target; // its low 32 bits
    uint32_t next;
    bool was_right;
} Guess;

// How far a repeated instruction went.
typedef struct {
    uint64_t first_destination, destination, source; // the last two as it left them
} Sweep;

// The model has these, for stubs to call. They run on a stack of their own, and may use neither
// vector registers nor libc. Signals are still the guest's meanwhile.
void model_on_access(uint32_t subject, uint64_t address);
void model_on_outcome(uint32_t subject);
void model_on_target(uint32_t subject, uint64_t target);
void model_on_repeat(uint32_t subject);

// The bodies of stubs, after which the probe's register is restored.
void emit_call_on_access(uint32_t subject, Operand operand);
void emit_call_on_outcome(uint32_t subject);
void emit_call_on_target(uint32_t subject);
// These two go around a repeated instruction.
void emit_begin_sweep(Sweep *sweep);
void emit_call_on_repeat(uint32_t subject, Sweep *sweep);

// The first jumps to the stub if the operand's byte in `grains` is not negative. The stub begins
// with the second, which gives back what the check borrowed.
void emit_check_line(Operand operand, const uint8_t *grains, const void *stub, bool free);
void emit_begin_line_stub(bool free);
// Jumps to `way_on`, or to the stub if that has filled the log. It restores the probe's register.
void emit_log_outcome(OutcomeLog *log, uint32_t entry, const void *stub, const void *way_on,
                      bool free);
// With the target in the scratch register; they restore the probe's. The first fills `size` bytes,
// as many as the second takes, which marks the Guess as right and moves on.
void emit_check_target(uint32_t expected, const void *stub, size_t size);
void emit_check_guess(uint32_t *current, const void *stub);

// Of the long form, which starts there.
uint64_t emit_target_of_jump(const uint8_t *jump);
// As long as that jump, and does nothing.
void emit_no_jump(void);

// The model may take too long to step through. If it is what a signal has interrupted, this makes
// stepping begin when it returns, and says so.
bool emit_defer_stepping(const Registers *registers);

bool emit_repeat_has_source(uint64_t address, Shape shape);

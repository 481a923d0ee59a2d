// How Linux passes things in this processor's registers: to a new program, to a system call and to
// a signal handler. Also the instructions whose result the engine gives.
#pragma once

#include <signal.h>
#include <ucontext.h>

#include "decode.h"
#include "gate.h"

// As AT_PLATFORM has it.
extern const char ABI_PLATFORM[];

// Sets the registers, and clears the thread's other state. libc cannot be used directly after this.
void abi_start_program(Registers *registers, uint64_t pc, uint64_t sp);

// pc is past the instruction. Rewinding leaves the call to be made again.
Syscall abi_begin_syscall(Registers *registers);
void abi_set_result(Registers *registers, long result);
void abi_rewind_syscall(Registers *registers);

// These fail where the guest's own access would fault.
typedef bool AbiReader(void *to, uint64_t address, size_t size);
typedef bool AbiWriter(uint64_t address, const void *from, size_t size);

// Deals with a system call that only this processor has, unless it can go straight to the kernel.
bool abi_answer_syscall(const Syscall *call, AbiWriter *write, long *result);

// With this, each instruction is followed by a SIGTRAP.
void abi_set_stepping(Registers *registers, bool steps);

// What a signal interrupted.
void abi_read_context(const mcontext_t *context, Registers *registers);
void abi_write_context(mcontext_t *context, const Registers *registers);

// A signal, with what else its handler is told of a fault.
typedef struct {
    siginfo_t info;
    uint64_t details[3];
} Signal;

Signal abi_caught_fault(const siginfo_t *info, const mcontext_t *context);
Signal abi_made_fault(int number, int code, uint64_t address);

typedef struct {
    uint64_t handler, restorer;
    uint64_t stack_top; // of another stack to run on, or 0
    // For the handler's return to restore.
    stack_t alternate_stack;
    uint64_t mask;
} HandlerFrame;

// Saves the guest's state on its stack and enters the handler. Returns the value that sp will have
// at the handler's rt_sigreturn, or 0 if the stack cannot take it.
uint64_t abi_push_handler(Registers *registers, const Signal *signal, const HandlerFrame *handler,
                          AbiWriter *write);
// Restores that state, as the handler left it, and gives back the last two fields.
bool abi_pop_handler(Registers *registers, HandlerFrame *handler, AbiReader *read);

// Where an emulated instruction's result comes from.
typedef struct {
    uint64_t (*read_clock)(uint64_t pc);
    uint64_t (*draw_random)(void);
    uint32_t (*processor)(void);
    uint64_t (*answer_request)(uint64_t address, uint64_t unanswered);
} Oracle;

// For a Kind that the engine carries out, other than a system call, a breakpoint or a yield. pc is
// past the instruction.
void abi_emulate(Registers *registers, Kind kind, size_t length, const Oracle *oracle);

// Why the program is refused if there is no translation at `address`, or NULL if it just faults.
const char *abi_refusal(Kind kind, uint64_t address);

// The guest's address for a return that has missed the table of targets.
uint64_t abi_missed_return(const Registers *registers);

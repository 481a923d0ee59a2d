// The border between translated code and the engine: the words they share, and gate.S's routines.
//
// Only one thread runs at a time, so these words need not be per thread.
#pragma once

#include "base/host.h"

typedef enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11 } Register;

typedef struct {
    union {
        struct {
            uint64_t rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15;
        };
        struct {
            uint64_t before_sp[4], sp, frame_pointer, before_probe_register[5], probe_register;
        };
        uint64_t general[16];
    };
    uint64_t flags;
    union {
        uint64_t rip, pc;
    };
} Registers;

enum {
    FLAG_CARRY = 1,
    FLAGS_STATUS = 0x8d5,
    FLAG_TRAP = 0x100,
    FLAG_DIRECTION = 0x400,
    FLAGS_INITIAL = 0x202
};

typedef struct {
    long number;
    uint64_t argument[6];
} Syscall;

// In place of a system call's result: it was not made, and is to be made again after a signal.
enum { SYSCALL_RESTART = -512 };

enum { GATE_TOTALS = 64 };

// Translated code adds the instructions it runs to these; several keep the additions independent.
extern uint64_t gate_totals[GATE_TOTALS];
extern uint64_t gate_spill; // the guest's value of a register that translated code has borrowed
extern uint64_t gate_second_spill;
extern uint64_t gate_former_sp; // before the guest last loaded rsp
extern uint64_t gate_target;    // of the indirect jump or call under way
extern uint64_t gate_guest_sp;  // while rsp is on one of the engine's stacks
extern uint32_t gate_exit;      // the Exit that was taken
extern uint32_t gate_site;      // the probe's note of the call or jump under way
// With a probe, r11 is the probe's, and the guest's is here.
extern uint64_t *gate_probe_value;
extern uint64_t gate_displaced;
extern uint64_t *gate_frame; // `rip` in the running thread's Registers, below which they are saved

// Jumped to by translated code. These save the registers and call dispatch_exit().
extern const char gate_leave[], gate_missed_jump[], gate_missed_call[], gate_missed_return[];

// For an EXIT_PROBE: goes where dispatch_quickly() says, without a full entry to the engine.
extern const char gate_ask[];

// Both continue in dispatch_begin() on the stack below `registers`; gate_clone() does so in the
// child.
_Noreturn void gate_start(Registers *registers);
long gate_clone(uint64_t flags, Registers *registers, uint64_t parent_tid, uint64_t child_tid,
                uint64_t tls);

// Makes the call unless `*interrupts` is set. A signal handler that interrupts it between the
// check and the instruction, inclusive, sends it to gate_syscall_abandon.
long gate_syscall(const volatile uint32_t *interrupts, const Syscall *call);
extern const char gate_syscall_check[], gate_syscall_instruction[], gate_syscall_abandon[];

// A fault at gate_copy_instruction is sent to gate_copy_failed, which returns false.
bool gate_copy(void *to, const void *from, size_t size);
extern const char gate_copy_instruction[], gate_copy_failed[];

extern const char gate_signal_return[];

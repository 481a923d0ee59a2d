// A guest thread. Each is a thread of the kernel's too, with the engine's stacks in front of it.
#pragma once

#include <poll.h>
#include <signal.h>

#include "arch/arch.h"

#define UNUSED __attribute__((unused))

enum { SIGNAL_COUNT = 64 };

// As the kernel has it.
typedef struct {
    uint64_t handler;
    uint64_t flags;
    uint64_t restorer;
    uint64_t mask;
} SignalAction;

typedef enum { THREAD_RUNNABLE, THREAD_WAITING, THREAD_IN_KERNEL } ThreadState;
typedef enum { WAKE_READY, WAKE_TIMEOUT, WAKE_SIGNAL } WakeReason;

typedef struct {
    uint64_t deadline;
    struct pollfd *descriptors;
    size_t descriptor_count;
    uint64_t futex; // its address, or 0
    uint32_t futex_bits;
    uint64_t futex_order; // the lowest is woken first
} Wait;

typedef struct Thread Thread;
struct Thread {
    _Alignas(64) char signal_stack[64 << 10];
    char stack[184 << 10];
    Registers registers; // the engine's stack grows down from here

    // Its signal handler writes these, or reads them.
    volatile union {
        struct {
            uint8_t signalled; // `signal` waits to be delivered, and the host blocks all others
            uint8_t kicked;    // out of idling, by another thread
        };
        uint32_t interrupts;
    };
    volatile bool in_guest;
    volatile bool stepping; // to a place where `signal` can be delivered
    volatile bool expects_kick;
    volatile uint64_t held_signals; // blocked by the guest, though the host cannot block them
    Signal signal;
    Signal fault;

    uint64_t signal_mask;
    uint64_t saved_mask; // while a system call has replaced the mask for the time of its wait
    bool restores_mask;
    stack_t alternate_stack;
    SignalAction *actions;
    SignalAction own_actions[SIGNAL_COUNT]; // for a child of vfork

    Thread *next; // in the ring of the process's threads
    volatile ThreadState state;
    Wait wait;
    WakeReason wake_reason;
    uint32_t turn;         // a futex, set to hand it the right to run
    uint64_t executed;     // before its present turn
    uint64_t preempted_at; // the address where its last full turn ended
    bool collecting;
    uint32_t probed; // its ProbeState

    int32_t pid, tid;
    uint64_t clear_tid;
    bool borrows_memory; // a child of vfork, until it calls exec or exits
    uint32_t started;    // a futex

    // These survive reuse.
    volatile uint32_t exists; // the kernel clears it
    struct pollfd *poll_buffer;
    Thread *next_allocated;
};

enum { THREAD_BYTES = 256 << 10, THREAD_POLL_CAPACITY = 1 << 18 };
_Static_assert(sizeof(Thread) <= THREAD_BYTES, "a thread is found by rounding an address down");

static inline Thread *thread_around(const void *address)
{
    return (Thread *)((uint64_t)address & -(uint64_t)THREAD_BYTES);
}

Thread *thread_new(void);

// On the new thread, before it runs.
void thread_begin(Thread *thread);

// clone() with CLONE_VM, for a thread or for vfork.
long thread_clone(Thread *parent, const Syscall *call);

// Returns only if a signal must be delivered first.
long thread_exit(Thread *thread, Syscall *call);
long thread_set_tid_address(Thread *thread, Syscall *call);

void thread_after_fork(Thread *thread);

struct pollfd *thread_poll_buffer(Thread *thread);

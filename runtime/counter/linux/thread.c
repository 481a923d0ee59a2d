#include "linux/thread.h"

#include <linux/futex.h>
#include <sched.h>

#include "base/directory.h"
#include "base/options.h"
#include "base/output.h"
#include "core/memory.h"
#include "core/probe.h"
#include "core/tally.h"
#include "core/translate.h"
#include "linux/descriptors.h"
#include "linux/futexes.h"
#include "linux/process.h"
#include "linux/reuse.h"
#include "linux/scheduler.h"
#include "linux/signals.h"

static Thread *allocated;
static SignalAction process_actions[SIGNAL_COUNT];

Thread *thread_new(void)
{
    Thread *thread = allocated;
    while (thread && thread->exists)
        thread = thread->next_allocated;
    if (!thread) {
        thread = host_reserve(THREAD_BYTES, THREAD_BYTES);
        thread->next_allocated = allocated;
        allocated = thread;
    }
    memset(&thread->registers, 0, offsetof(Thread, exists) - offsetof(Thread, registers));
    thread->exists = true;
    thread->next = thread;
    thread->actions = process_actions;
    thread->alternate_stack.ss_flags = SS_DISABLE;
    thread->collecting = true;
    return thread;
}

struct pollfd *thread_poll_buffer(Thread *thread)
{
    if (!thread->poll_buffer)
        thread->poll_buffer =
            host_reserve(THREAD_POLL_CAPACITY * sizeof(struct pollfd), PAGE_BYTES);
    return thread->poll_buffer;
}

static void identify(Thread *thread)
{
    thread->pid = KERNEL(getpid);
    thread->tid = KERNEL(set_tid_address, &thread->exists);
}

void thread_begin(Thread *thread)
{
    identify(thread);
    signals_begin_thread(thread);
    bool joins_others = thread->next != thread;
    __atomic_store_n(&thread->started, true, __ATOMIC_SEQ_CST);
    if (joins_others)
        KERNEL(futex, &thread->started, FUTEX_WAKE_PRIVATE, 1);
    scheduler_begin(thread, joins_others);
    if (probe)
        probe->begin_thread(thread->registers.pc);
}

static Thread *new_child(const Thread *parent, const Syscall *call)
{
    uint64_t flags = call->argument[0], stack = call->argument[1];
    Thread *child = thread_new();
    child->registers = parent->registers;
    abi_set_result(&child->registers, 0);
    child->registers.sp = stack ?: parent->registers.sp;
    child->signal_mask = parent->signal_mask;
    child->clear_tid = flags & CLONE_CHILD_CLEARTID ? call->argument[3] : 0;
    if (flags & CLONE_THREAD) {
        child->actions = parent->actions;
        return child;
    }
    child->actions = memcpy(child->own_actions, parent->actions, sizeof child->own_actions);
    child->alternate_stack = parent->alternate_stack;
    child->collecting = tally_is_collecting();
    child->borrows_memory = true;
    return child;
}

static long start(Thread *child, const Syscall *call)
{
    const uint64_t *argument = call->argument;
    long result = gate_clone(argument[0] & ~(uint64_t)CLONE_CHILD_CLEARTID, &child->registers,
                             argument[2], argument[3], argument[4]);
    if (result < 0)
        child->exists = false;
    return result;
}

static long start_thread(Thread *parent, Thread *child, const Syscall *call)
{
    reuse_end(true);
    translate_for_threads();
    tally_gather_totals();
    scheduler_add(parent, child);
    long result = start(child, call);
    if (result < 0) {
        scheduler_remove(child);
        return result;
    }
    while (!__atomic_load_n(&child->started, __ATOMIC_SEQ_CST))
        KERNEL(futex, &child->started, FUTEX_WAIT_PRIVATE, false, NULL);
    output_header()->threads++;
    return result;
}

// The child runs in the parent's turn and counts into the parent's record.
static long start_borrower(Thread *parent, Thread *child, const Syscall *call)
{
    process_note_child();
    int held = directory_held(); // the child's descriptors are its own
    long result = start(child, call);
    directory_adopt(held);
    scheduler_begin(parent, false);
    if (probe)
        probe->release(child->probed);
    child->exists = false;
    descriptors_forget_all();
    return result;
}

long thread_clone(Thread *parent, const Syscall *call)
{
    bool is_thread = call->argument[0] & CLONE_THREAD;
    if (is_thread ? parent->borrows_memory : !(call->argument[0] & CLONE_VFORK))
        refuse("it starts a process that shares its memory");
    if (signals_block_all(parent) < 0)
        return SYSCALL_RESTART;
    Thread *child = new_child(parent, call);
    long result = (is_thread ? start_thread : start_borrower)(parent, child, call);
    signals_apply_mask(parent);
    return result;
}

long thread_set_tid_address(Thread *thread, Syscall *call)
{
    thread->clear_tid = call->argument[0];
    return thread->tid;
}

long thread_exit(Thread *thread, Syscall *call)
{
    if (thread->next == thread)
        process_exit(thread, call);
    if (signals_block_all(thread) < 0)
        return SYSCALL_RESTART;
    futexes_release_robust(thread);
    if (thread->clear_tid && memory_write(thread->clear_tid, &(uint32_t){0}, sizeof(uint32_t)))
        futexes_wake_one(thread, thread->clear_tid);
    scheduler_leave(thread);
    for (;;)
        KERNEL(exit, call->argument[0]);
}

void thread_after_fork(Thread *thread)
{
    for (Thread *other = allocated; other; other = other->next_allocated)
        other->exists = other == thread;
    thread->borrows_memory = false;
    identify(thread);
    scheduler_after_fork(thread);
}

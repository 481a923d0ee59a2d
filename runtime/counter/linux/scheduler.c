#include "linux/scheduler.h"

#include <linux/futex.h>

#include "base/options.h"
#include "base/output.h"
#include "base/world.h"
#include "core/probe.h"
#include "core/tally.h"
#include "linux/clock.h"
#include "linux/forward.h"
#include "linux/shared.h"

enum { QUANTUM_INSTRUCTIONS = 1000000, SHORTEST_TIMEOUT_NS = 1000000 };

// Threads that all work through much code, as a compiler's do, empty the processor's caches for
// each other. So turns grow while one thread after another uses its whole turn, but not for a
// thread that is stopped at the same place twice: it may be spinning.
enum { FULL_TURNS_TO_DOUBLE = 8, MOST_DOUBLINGS = 3 };
static uint64_t full_turns; // in a row
static bool turn_was_full;

static Thread *latest; // to have run
static uint64_t turn_started_at;
static uint64_t freed_at; // the real time since which nobody has had the turn

// Threads that do not have the turn touch only these.
static uint32_t arrivals; // how often one has come back from the kernel or has had a signal
static bool turn_is_free; // because all are in the kernel
static Thread *idler;     // has the turn, and waits in the kernel on behalf of all

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define EXCHANGE(variable, value) __atomic_exchange_n(&(variable), value, __ATOMIC_SEQ_CST)

void scheduler_add(Thread *parent, Thread *child)
{
    Thread *last = parent;
    while (last->next != parent)
        last = last->next;
    child->next = parent;
    last->next = child;
}

void scheduler_remove(Thread *thread)
{
    Thread *previous = thread;
    while (previous->next != thread)
        previous = previous->next;
    previous->next = thread->next;
}

uint64_t scheduler_executed_by(const Thread *thread)
{
    return thread->executed + (thread == latest ? tally_executed() - turn_started_at : 0);
}

static void start_turn(Thread *thread)
{
    if (latest) {
        latest->executed = scheduler_executed_by(latest);
        latest->collecting = tally_is_collecting();
        latest->probed = probe ? probe->suspend() : 0;
    }
    full_turns = turn_was_full && latest && thread != latest ? full_turns + 1 : 0;
    turn_was_full = false;
    uint32_t quantum =
        QUANTUM_INSTRUCTIONS - world_offset(WORLD_QUANTUM, QUANTUM_INSTRUCTIONS / 4, 1);
    tally_start_quantum(quantum << MINIMUM(full_turns / FULL_TURNS_TO_DOUBLE, MOST_DOUBLINGS));
    latest = thread;
    turn_started_at = tally_executed();
    tally_set_collecting(thread->collecting);
    if (probe)
        probe->continue_from(thread->probed);
    thread->probed = 0;
}

static void announce_arrival(void)
{
    __atomic_add_fetch(&arrivals, 1, __ATOMIC_SEQ_CST);
    const Thread *asleep = EXCHANGE(idler, NULL);
    if (asleep)
        KERNEL(tgkill, asleep->pid, asleep->tid, SIGTRAP);
}

static void hand_turn_to(Thread *thread)
{
    __atomic_store_n(&thread->turn, true, __ATOMIC_SEQ_CST);
    KERNEL(futex, &thread->turn, FUTEX_WAKE_PRIVATE, 1);
}

static void await_turn(Thread *thread)
{
    static const uint32_t NO_INTERRUPTS = 0;
    const volatile uint32_t *interrupts = &thread->interrupts;
    const Syscall sleep = {SYS_futex, {(uint64_t)&thread->turn, FUTEX_WAIT_PRIVATE, false}};
    while (!EXCHANGE(thread->turn, false)) {
        if (*interrupts) {
            announce_arrival();
            interrupts = &NO_INTERRUPTS;
        }
        gate_syscall(interrupts, &sleep);
    }
}

static bool can_run(Thread *thread)
{
    if (thread->state != THREAD_WAITING)
        return thread->state == THREAD_RUNNABLE;
    const Wait *wait = &thread->wait;
    if (wait->descriptor_count && KERNEL(poll, wait->descriptors, wait->descriptor_count, 0) > 0)
        thread->wake_reason = WAKE_READY;
    else if (thread->signalled)
        thread->wake_reason = WAKE_SIGNAL;
    else if (wait->deadline <= clock_now())
        thread->wake_reason = WAKE_TIMEOUT;
    else
        return false;
    thread->state = THREAD_RUNNABLE;
    return true;
}

// The first round the ring from `first` that can run.
static Thread *pick(Thread *first)
{
    Thread *thread = first;
    do {
        if (can_run(thread))
            return thread;
    } while ((thread = thread->next) != first);
    return NULL;
}

// What all the waiting threads together are waiting for.
static Wait combine_waits(const Thread *first)
{
    static struct pollfd descriptors[THREAD_POLL_CAPACITY];
    Wait all = {CLOCK_NEVER, descriptors};
    const Thread *thread = first;
    do {
        if (thread->state != THREAD_WAITING)
            continue;
        size_t count =
            MINIMUM(thread->wait.descriptor_count, COUNT_OF(descriptors) - all.descriptor_count);
        memcpy(descriptors + all.descriptor_count, thread->wait.descriptors,
               count * sizeof *descriptors);
        all.descriptor_count += count;
        all.deadline = MINIMUM(all.deadline, thread->wait.deadline);
    } while ((thread = thread->next) != first);
    return all;
}

// Nobody could run when `arrivals` was `seen`: really waits, and then moves the clock on.
static void idle(Thread *thread, uint32_t seen)
{
    Wait all = combine_waits(thread);
    struct timespec timeout = clock_real_duration(clock_time_left(all.deadline));
    Syscall call = {SYS_ppoll,
                    {(uint64_t)all.descriptors, all.descriptor_count,
                     all.deadline == CLOCK_NEVER ? 0 : (uint64_t)&timeout}};
    uint64_t real_start = clock_real_now();
    thread->expects_kick = true;
    __atomic_store_n(&idler, thread, __ATOMIC_SEQ_CST);
    shared_add_busy(-1);
    long result = LOAD(arrivals) == seen ? forward(thread, &call) : SYSCALL_RESTART;
    shared_add_busy(1);
    if (!EXCHANGE(idler, NULL))
        while (!thread->kicked)
            KERNEL(sched_yield);
    thread->expects_kick = false;
    thread->kicked = false;

    if (result == 0)
        clock_end_sleep(all.deadline);
    else if (result == -EINVAL)
        refuse("its threads wait for more descriptors than one process may poll");
    else
        clock_note_outside_wait(real_start);
    if (result > 0)
        output_disturb(RECORD_MOVED_BY_IO);
}

// With the turn in hand, lets the others run until this thread can.
static void run_others(Thread *thread)
{
    for (;;) {
        uint32_t seen = LOAD(arrivals);
        Thread *next = pick(thread->next);
        if (!next) {
            idle(thread, seen);
            continue;
        }
        if (next != thread) {
            hand_turn_to(next);
            await_turn(thread);
        }
        if (thread->state == THREAD_RUNNABLE)
            break;
    }
    start_turn(thread);
}

static bool take_free_turn(void)
{
    bool taken = EXCHANGE(turn_is_free, false);
    shared_add_busy(taken);
    return taken;
}

// Passes the turn to a thread of the ring at `first`: to run or, failing that, to idle.
static void give_up_turn(Thread *first)
{
    for (;;) {
        uint32_t seen = LOAD(arrivals);
        Thread *next = pick(first), *thread = first;
        for (; !next; thread = thread->next) {
            if (thread->state == THREAD_WAITING)
                next = thread;
            else if (thread->next == first)
                break;
        }
        if (next) {
            hand_turn_to(next);
            return;
        }
        shared_add_busy(-1);
        freed_at = clock_real_now();
        __atomic_store_n(&turn_is_free, true, __ATOMIC_SEQ_CST);
        if (LOAD(arrivals) == seen || !take_free_turn())
            return;
    }
}

void scheduler_begin(Thread *thread, bool waits)
{
    if (waits)
        await_turn(thread);
    start_turn(thread);
}

void scheduler_leave(Thread *thread)
{
    latest = NULL;
    scheduler_remove(thread);
    give_up_turn(thread->next);
}

void scheduler_after_fork(Thread *thread)
{
    thread->next = thread;
}

void scheduler_yield(Thread *thread)
{
    run_others(thread);
}

void scheduler_preempt(Thread *thread)
{
    turn_was_full = thread->registers.pc != thread->preempted_at;
    thread->preempted_at = thread->registers.pc;
    run_others(thread);
}

WakeReason scheduler_wait(Thread *thread, Wait wait)
{
    thread->wait = wait;
    thread->state = THREAD_WAITING;
    uint64_t executed = tally_executed();
    run_others(thread);
    if (thread->wake_reason == WAKE_TIMEOUT && tally_executed() != executed)
        clock_note_timeout(executed);
    return thread->wake_reason;
}

bool scheduler_has_any_in_kernel(const Thread *running)
{
    for (const Thread *other = running->next; other != running; other = other->next)
        if (other->state == THREAD_IN_KERNEL)
            return true;
    return false;
}

void scheduler_wake(Thread *waiter)
{
    waiter->wake_reason = WAKE_READY;
    waiter->state = THREAD_RUNNABLE;
}

static long forward_blocking(Thread *thread, const Syscall *call, uint64_t real_start)
{
    if (!scheduler_has_others(thread)) {
        shared_add_busy(-1);
        long result = forward(thread, call);
        shared_add_busy(1);
        clock_note_outside_wait(real_start);
        return result;
    }
    output_disturb(RECORD_MOVED_BY_BLOCKING);
    thread->state = THREAD_IN_KERNEL;
    give_up_turn(thread->next);
    long result = gate_syscall(&thread->interrupts, call);
    __atomic_store_n(&thread->state, THREAD_RUNNABLE, __ATOMIC_SEQ_CST);
    announce_arrival();
    bool all_waited = take_free_turn();
    scheduler_begin(thread, !all_waited);
    if (all_waited)
        clock_note_outside_wait(freed_at);
    clock_catch_up_with_timers();
    return result;
}

long scheduler_forward_blocking(Thread *thread, const Syscall *call)
{
    uint64_t start = clock_now(), real_start = clock_real_now();
    long result = forward_blocking(thread, call, real_start);
    // A timeout that the kernel has kept, such as a socket's, must not seem to have come early.
    uint64_t waited = result == -EAGAIN || result == -ETIMEDOUT ? clock_real_now() - real_start : 0;
    if (waited >= SHORTEST_TIMEOUT_NS)
        clock_advance_to(start + waited);
    return result;
}

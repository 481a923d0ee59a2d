#include "linux/futexes.h"

#include <linux/futex.h>

#include "base/output.h"
#include "core/memory.h"
#include "linux/clock.h"
#include "linux/forward.h"
#include "linux/scheduler.h"
#include "linux/signals.h"
#include "linux/waits.h"

static uint64_t wait_count;

static bool is_shared(uint64_t address)
{
    const Region *region = memory_find(address);
    return region && region->traits & REGION_SHARED;
}

static Thread *first_waiter(const Thread *running, uint64_t address, uint32_t bits)
{
    Thread *first = NULL;
    for (Thread *thread = running->next; thread != running; thread = thread->next)
        if (thread->state == THREAD_WAITING && thread->wait.futex == address &&
            thread->wait.futex_bits & bits &&
            (!first || thread->wait.futex_order < first->wait.futex_order))
            first = thread;
    return first;
}

static long wake(const Thread *running, uint64_t address, int limit, uint32_t bits)
{
    long count = 0;
    for (Thread *waiter; count < limit && (waiter = first_waiter(running, address, bits)); count++)
        scheduler_wake(waiter);
    return count;
}

void futexes_wake_one(Thread *thread, uint64_t address)
{
    if (!wake(thread, address, 1, FUTEX_BITSET_MATCH_ANY) && is_shared(address))
        KERNEL(futex, address, FUTEX_WAKE, 1);
}

static long check_value(uint64_t address, uint32_t expected)
{
    uint32_t value;
    if (!memory_read(&value, address, sizeof value))
        return -EFAULT;
    return value == expected ? 0 : -EAGAIN;
}

static long wait(Thread *thread, const Syscall *call, uint64_t deadline, uint32_t bits)
{
    long result = bits ? check_value(call->argument[0], call->argument[2]) : -EINVAL;
    if (result < 0)
        return result;
    WakeReason reason = scheduler_wait(thread, (Wait){.deadline = deadline,
                                                      .futex = call->argument[0],
                                                      .futex_bits = bits,
                                                      .futex_order = wait_count++});
    if (reason == WAKE_SIGNAL)
        return deadline == CLOCK_NEVER ? signals_interruption(thread) : -EINTR;
    return reason == WAKE_TIMEOUT ? -ETIMEDOUT : 0;
}

static long requeue(const Thread *running, const uint64_t *argument)
{
    long count = wake(running, argument[0], argument[2], FUTEX_BITSET_MATCH_ANY);
    for (int moved = 0; moved < (int)argument[3] && argument[0] != argument[4]; moved++, count++) {
        Thread *waiter = first_waiter(running, argument[0], FUTEX_BITSET_MATCH_ANY);
        if (!waiter)
            break;
        waiter->wait.futex = argument[4];
    }
    return count;
}

// The kernel changes the word, and finds nobody to wake.
static long wake_with_operation(Thread *running, const Syscall *call)
{
    const uint64_t *argument = call->argument;
    int32_t old = 0, operand = (int32_t)(argument[5] << 20) >> 20;
    memory_read(&old, argument[4], sizeof old);
    long result = forward(running, call);
    if (result < 0)
        return result;
    const bool outcomes[16] = {
        [FUTEX_OP_CMP_EQ] = (old == operand), [FUTEX_OP_CMP_NE] = (old != operand),
        [FUTEX_OP_CMP_LT] = (old < operand),  [FUTEX_OP_CMP_LE] = (old <= operand),
        [FUTEX_OP_CMP_GT] = (old > operand),  [FUTEX_OP_CMP_GE] = (old >= operand)};
    result = wake(running, argument[0], argument[2], FUTEX_BITSET_MATCH_ANY);
    if (outcomes[argument[5] >> 24 & 15])
        result += wake(running, argument[4], argument[3], FUTEX_BITSET_MATCH_ANY);
    return result;
}

static long leave_to_kernel(Thread *thread, Syscall *call, int command, clockid_t clock)
{
    switch (command) {
    case FUTEX_WAIT:
        return scheduler_forward_blocking(thread, call);
    case FUTEX_LOCK_PI:
        return waits_forward_with_deadline(thread, call, 3, CLOCK_REALTIME);
    case FUTEX_LOCK_PI2:
    case FUTEX_WAIT_BITSET:
    case FUTEX_WAIT_REQUEUE_PI:
        return waits_forward_with_deadline(thread, call, 3, clock);
    default:
        return forward(thread, call);
    }
}

long futexes_syscall(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument;
    int command = argument[1] & FUTEX_CMD_MASK;
    clockid_t clock = argument[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    if (!(argument[1] & FUTEX_PRIVATE_FLAG) && is_shared(argument[0])) {
        output_disturb(RECORD_MOVED_BY_PROCESSES);
        return leave_to_kernel(thread, call, command, clock);
    }
    uint64_t deadline;
    switch (command) {
    case FUTEX_WAIT:
        return clock_read_timeout(argument[3], &deadline)
                   ?: wait(thread, call, deadline, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAIT_BITSET:
        return clock_read_deadline(argument[3], clock, &deadline)
                   ?: wait(thread, call, deadline, argument[5]);
    case FUTEX_WAKE:
        return wake(thread, argument[0], argument[2], FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET:
        return wake(thread, argument[0], argument[2], argument[5]);
    case FUTEX_REQUEUE:
        return requeue(thread, argument);
    case FUTEX_CMP_REQUEUE:
        return check_value(argument[0], argument[5]) ?: requeue(thread, argument);
    case FUTEX_WAKE_OP:
        return wake_with_operation(thread, call);
    default:
        return leave_to_kernel(thread, call, command, clock);
    }
}

void futexes_release_robust(Thread *thread)
{
    uint64_t address = 0, size = 0;
    struct robust_list_head head;
    if (KERNEL(get_robust_list, 0, &address, &size) < 0 ||
        !memory_read(&head, address, sizeof head))
        return;
    uint64_t entry = (uint64_t)head.list.next;
    for (int i = 0; i < ROBUST_LIST_LIMIT && entry != address; i++) {
        // The low bit marks a priority-inheriting mutex, whose waiters the kernel has.
        uint64_t futex = (entry & -2) + head.futex_offset;
        uint32_t value;
        if (!memory_read(&entry, entry & -2, sizeof entry) ||
            !memory_read(&value, futex, sizeof value))
            break;
        if ((int32_t)(value & FUTEX_TID_MASK) != thread->tid)
            continue;
        value = (value & FUTEX_WAITERS) | FUTEX_OWNER_DIED;
        memory_write(futex, &value, sizeof value);
        futexes_wake_one(thread, futex);
    }
    // By the time the kernel's thread exits, another may have reused the list's memory.
    KERNEL(set_robust_list, NULL, sizeof head);
}

#include "linux/waits.h"

#include <sys/time.h>
#include <sys/wait.h>

#include "core/memory.h"
#include "linux/clock.h"
#include "linux/descriptors.h"
#include "linux/forward.h"
#include "linux/pipes.h"
#include "linux/procfs.h"
#include "linux/scheduler.h"
#include "linux/signals.h"

#define MILLISECOND_NS (SECOND_NS / 1000)

enum { LOOK_AGAIN_MS = 10 };

static uint64_t deadline_after_ms(int milliseconds)
{
    return milliseconds < 0 ? CLOCK_NEVER : clock_deadline_after(milliseconds * MILLISECOND_NS);
}

static void give_time_left(uint64_t address, uint64_t deadline)
{
    struct timespec left = clock_timespec(clock_time_left(deadline));
    if (address)
        memory_write(address, &left, sizeof left);
}

long waits_sleep(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument;
    bool has_clock = call->number == SYS_clock_nanosleep;
    bool absolute = has_clock && argument[1] & TIMER_ABSTIME;
    const uint64_t *times = argument + (has_clock ? 2 : 0);
    clockid_t clock = has_clock ? (clockid_t)argument[0] : CLOCK_MONOTONIC;
    // The kernel knows which clocks can be slept on; the start of time has passed on all of them.
    long result = clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME
                      ? 0
                      : KERNEL(clock_nanosleep, clock, TIMER_ABSTIME, &(struct timespec){0}, NULL);
    if (result < 0)
        return result;
    uint64_t deadline;
    result = absolute ? clock_read_deadline(times[0], clock, &deadline)
                      : clock_read_timeout(times[0], &deadline);
    if (result < 0 || !times[0])
        return result ?: -EFAULT;
    if (scheduler_wait(thread, (Wait){.deadline = deadline}) == WAKE_TIMEOUT)
        return 0;
    if (!absolute)
        give_time_left(times[1], deadline);
    return -EINTR;
}

long waits_forward_with_deadline(Thread *thread, Syscall *call, int index, clockid_t clock)
{
    uint64_t deadline;
    long result = clock_read_deadline(call->argument[index], clock, &deadline);
    if (result < 0)
        return result;
    struct timespec real =
        clock_timespec(clock_real_time(clock) + clock_time_left(deadline) / options.clock_rate);
    if (deadline != CLOCK_NEVER)
        call->argument[index] = (uint64_t)&real;
    result = scheduler_forward_blocking(thread, call);
    if (result == -ETIMEDOUT)
        clock_advance_to(deadline);
    return result;
}

long waits_for_child(Thread *thread, Syscall *call)
{
    int flags = call->argument[call->number == SYS_wait4 ? 2 : 3];
    return flags & WNOHANG ? forward(thread, call) : scheduler_forward_blocking(thread, call);
}

long waits_yield(Thread *thread, Syscall *call)
{
    scheduler_yield(thread);
    return scheduler_has_others(thread) ? 0 : forward(thread, call);
}

long waits_for_signal(Thread *thread, Syscall *call)
{
    long result =
        signals_mask_during_wait(thread, call->number == SYS_pause ? 0 : call->argument[0]);
    if (result < 0)
        return result;
    scheduler_wait(thread, (Wait){.deadline = CLOCK_NEVER});
    return -EINTR;
}

// Returns what `probe`, which does not block, returns once that is not 0; or 0 at the deadline.
static long poll_until(Thread *thread, const Syscall *probe, Wait wait)
{
    static const uint32_t NO_INTERRUPTS = 0;
    for (;;) {
        long result = gate_syscall(&NO_INTERRUPTS, probe);
        if (result == SYSCALL_RESTART || (result == 0 && thread->signalled))
            return -EINTR;
        if (result == 0 && wait.descriptor_count && wait.deadline != CLOCK_NEVER)
            pipes_note_time_limit();
        if (result != 0 || wait.deadline <= clock_now())
            return result;
        if (scheduler_wait(thread, wait) == WAKE_SIGNAL)
            return -EINTR;
    }
}

long waits_poll(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument;
    bool plain = call->number == SYS_poll;
    Wait wait = {deadline_after_ms(argument[2]), thread_poll_buffer(thread), (uint32_t)argument[1]};
    long result = plain ? 0 : clock_read_timeout(argument[2], &wait.deadline);
    if (result < 0 || wait.descriptor_count > THREAD_POLL_CAPACITY)
        return result ?: -EINVAL;
    if (!memory_read(wait.descriptors, argument[0], wait.descriptor_count * sizeof(struct pollfd)))
        return -EFAULT;
    // Runtimes poll the standard streams for nothing, to see whether they are open.
    for (size_t i = 0; i < wait.descriptor_count; i++)
        if (wait.descriptors[i].events & POLLIN)
            descriptors_note_polled(wait.descriptors[i].fd);
    result = signals_mask_during_wait(thread, plain ? 0 : argument[3])
                 ?: poll_until(thread, &(Syscall){SYS_poll, {argument[0], argument[1]}}, wait);
    if (!plain && result != SYSCALL_RESTART)
        give_time_left(argument[2], wait.deadline);
    return result;
}

static long read_descriptor_sets(const uint64_t *argument, Wait *wait)
{
    static const short EVENTS[] = {POLLIN, POLLOUT, POLLPRI};
    int wanted_count = argument[0];
    if (wanted_count < 0)
        return -EINVAL;
    // Programs pass their limit on descriptors with sets of the usual size, since the kernel reads
    // no further than its table goes.
    size_t count = MINIMUM(wanted_count, THREAD_POLL_CAPACITY);
    if (count > FD_SETSIZE) {
        size_t room = procfs_descriptor_room() ?: count;
        count = MINIMUM(count, room);
    }
    for (size_t first = 0; first < count; first += 64) {
        uint64_t words[3] = {0};
        for (size_t set = 0; set < 3; set++)
            if (argument[1 + set] && !memory_read(&words[set], argument[1 + set] + first / 8, 8))
                return -EFAULT;
        for (size_t bit = 0; bit < 64 && first + bit < count; bit++) {
            struct pollfd wanted = {first + bit};
            for (size_t set = 0; set < 3; set++)
                wanted.events |= words[set] >> bit & 1 ? EVENTS[set] : 0;
            if (wanted.events)
                wait->descriptors[wait->descriptor_count++] = wanted;
            if (wanted.events & POLLIN)
                descriptors_note_polled(wanted.fd);
        }
    }
    return 0;
}

static long read_select_timeout(const Syscall *call, uint64_t *deadline)
{
    struct timeval time;
    if (call->number != SYS_select || !call->argument[4])
        return clock_read_timeout(call->argument[4], deadline);
    if (!memory_read(&time, call->argument[4], sizeof time))
        return -EFAULT;
    *deadline = clock_deadline_after(MINIMUM(time.tv_sec, INT32_MAX) * SECOND_NS +
                                     MINIMUM(time.tv_usec, INT32_MAX) * 1000);
    return time.tv_sec < 0 || time.tv_usec < 0 ? -EINVAL : 0;
}

// poll() reports a hang-up or an error unasked, which select() does not in all of its sets.
static bool is_selected(const struct pollfd *polled)
{
    int events = polled->events | POLLNVAL | (polled->events & POLLIN ? POLLHUP | POLLERR : 0) |
                 (polled->events & POLLOUT ? POLLERR : 0);
    return polled->revents & events;
}

// poll() passes over a negative descriptor.
static void mute_reported(Wait *wait, bool muted)
{
    for (size_t i = 0; i < wait->descriptor_count; i++) {
        struct pollfd *polled = &wait->descriptors[i];
        if (muted ? polled->revents != 0 : polled->fd < 0)
            polled->fd = ~polled->fd;
    }
}

static long await_selected(Thread *thread, Wait wait)
{
    const Syscall probe = {SYS_poll, {(uint64_t)wait.descriptors, wait.descriptor_count}};
    for (;;) {
        long result = poll_until(thread, &probe, wait);
        for (size_t i = 0; result > 0 && i < wait.descriptor_count; i++)
            if (is_selected(&wait.descriptors[i]))
                return result;
        if (result <= 0 || wait.deadline <= clock_now())
            return result;
        // Nothing would say that such a descriptor has come back to life, so look now and then.
        Wait short_wait = wait;
        short_wait.deadline = MINIMUM(wait.deadline, deadline_after_ms(LOOK_AGAIN_MS));
        mute_reported(&wait, true);
        WakeReason reason = scheduler_wait(thread, short_wait);
        mute_reported(&wait, false);
        if (reason == WAKE_SIGNAL)
            return -EINTR;
    }
}

long waits_select(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument;
    bool plain = call->number == SYS_select;
    Wait wait = {.descriptors = thread_poll_buffer(thread)};
    uint64_t mask_address = 0;
    if (!plain && argument[5] && !memory_read(&mask_address, argument[5], sizeof mask_address))
        return -EFAULT;
    long result =
        read_select_timeout(call, &wait.deadline) ?: read_descriptor_sets(argument, &wait);
    if (result < 0)
        return result;
    // select() overwrites the sets, so it is made only once.
    result = signals_mask_during_wait(thread, mask_address) ?: await_selected(thread, wait);
    if (result >= 0)
        result = KERNEL(select, argument[0], argument[1], argument[2], argument[3],
                        &(struct timeval){0});
    struct timespec left = clock_timespec(clock_time_left(wait.deadline));
    left.tv_nsec /= plain ? 1000 : 1;
    if (argument[4] && result != SYSCALL_RESTART)
        memory_write(argument[4], &left, sizeof left);
    return result;
}

long waits_epoll(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument;
    Wait wait = {deadline_after_ms(argument[3]), &(struct pollfd){argument[0], POLLIN}, 1};
    long result =
        call->number == SYS_epoll_pwait2 ? clock_read_timeout(argument[3], &wait.deadline) : 0;
    return result ?: signals_mask_during_wait(thread, call->number == SYS_epoll_wait ? 0 : argument[4])
               ?: poll_until(thread,
                             &(Syscall){SYS_epoll_wait, {argument[0], argument[1], argument[2]}},
                             wait);
}

#include "linux/clock_calls.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>

#include "base/output.h"
#include "core/memory.h"
#include "linux/calendar.h"
#include "linux/clock.h"
#include "linux/forward.h"

// Later than this, a time whose clock is not known is on the wall clock.
#define EARLIEST_DATE (UINT64_C(1) << 29)

enum { REPORTED_PEAK_KIB = 65536 };

// A negative clock holds the complement of an id, and below it these three bits.
enum { CLOCK_ID_SHIFT = 3, CLOCK_OF_THREAD = 4, CLOCK_OF_DEVICE = 3 };

static struct timeval timeval_of(uint64_t ns)
{
    return (struct timeval){ns / SECOND_NS, ns % SECOND_NS / 1000};
}

// timer_settime and timerfd_settime. The kernel rejects a setting that is left as it is.
long clock_calls_set_timer(Thread *thread, Syscall *call)
{
    clock_note_timer();
    uint64_t interval, value, address = call->argument[2];
    if (clock_read_timespec(address, &interval) < 0 ||
        clock_read_timespec(address + offsetof(struct itimerspec, it_value), &value) < 0)
        return forward(thread, call);
    if (call->argument[1] & TIMER_ABSTIME && value) {
        uint64_t deadline = value - (value / SECOND_NS > EARLIEST_DATE ? calendar_offset() : 0);
        value = MAXIMUM(clock_time_left(deadline), 1);
        call->argument[1] = 0;
    }
    struct itimerspec setting = {clock_real_duration(interval), clock_real_duration(value)};
    call->argument[2] = (uint64_t)&setting;
    return forward(thread, call);
}

static void hasten(struct timeval *time)
{
    if (time->tv_sec < 0 || (uint64_t)time->tv_usec >= SECOND_NS / 1000)
        return;
    uint64_t ns = MINIMUM(time->tv_sec, UINT32_MAX) * SECOND_NS + time->tv_usec * 1000;
    *time = timeval_of(ns / options.clock_rate + 999);
}

long clock_calls_set_interval_timer(Thread *thread, Syscall *call)
{
    clock_note_timer();
    struct itimerval setting;
    if (options.clock_rate > 1 && memory_read(&setting, call->argument[1], sizeof setting)) {
        hasten(&setting.it_interval);
        hasten(&setting.it_value);
        call->argument[1] = (uint64_t)&setting;
    }
    return forward(thread, call);
}

long clock_calls_set_alarm(Thread *thread, Syscall *call)
{
    struct itimerval setting = {.it_value.tv_sec = (uint32_t)call->argument[0]}, former = {0};
    *call = (Syscall){SYS_setitimer, {ITIMER_REAL, (uint64_t)&setting, (uint64_t)&former}};
    long result = clock_calls_set_interval_timer(thread, call);
    // The kernel rounds to the nearest second, but never down to none.
    uint64_t left_us =
        (former.it_value.tv_sec * 1000000 + former.it_value.tv_usec) * options.clock_rate;
    return result ?: left_us ? (long)MAXIMUM((left_us + 500000) / 1000000, 1) : 0;
}

// For a negative clock: the thread of this process that it times, or any if it times them all.
static const Thread *owner_of(const Thread *running, clockid_t clock)
{
    int32_t id = ~(clock >> CLOCK_ID_SHIFT);
    if ((clock & ((1 << CLOCK_ID_SHIFT) - 1)) == CLOCK_OF_DEVICE)
        return NULL;
    const Thread *thread = running;
    while (id && thread->tid != id && thread->next != running)
        thread = thread->next;
    return !id || thread->tid == id || running->pid == id ? thread : NULL;
}

long clock_calls_get_time(Thread *thread, Syscall *call)
{
    clockid_t clock = call->argument[0];
    long result = clock < 0 || clock > CLOCK_BOOTTIME ? KERNEL(clock_getres, clock, NULL) : 0;
    if (result < 0)
        return result;
    const Thread *owner = clock < 0 ? owner_of(thread, clock) : thread;
    if (!owner) {
        output_disturb(RECORD_MOVED_BY_PROCESSES);
        return forward(thread, call);
    }
    if (clock < 0)
        clock = clock & CLOCK_OF_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID;
    struct timespec time = clock_timespec(clock_read(owner, clock));
    return memory_give(call->argument[1], &time, sizeof time);
}

long clock_calls_get_seconds(Thread *thread, Syscall *call)
{
    long seconds = clock_read(thread, CLOCK_REALTIME) / SECOND_NS;
    return (call->argument[0] ? memory_give(call->argument[0], &seconds, sizeof seconds) : 0)
               ?: seconds;
}

long clock_calls_get_time_of_day(Thread *thread, Syscall *call)
{
    uint64_t address = call->argument[0], zone_address = call->argument[1];
    struct timeval time = timeval_of(clock_read(thread, CLOCK_REALTIME));
    struct timezone zone = {0};
    if (zone_address && !memory_write(zone_address, &zone, sizeof zone))
        return -EFAULT;
    return address ? memory_give(address, &time, sizeof time) : 0;
}

long clock_calls_get_usage(Thread *thread, Syscall *call)
{
    int who = call->argument[0];
    if (who != RUSAGE_SELF && who != RUSAGE_THREAD && who != RUSAGE_CHILDREN)
        return -EINVAL;
    uint64_t used = clock_read(thread, who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID
                                                            : CLOCK_PROCESS_CPUTIME_ID);
    struct rusage usage = {.ru_utime = timeval_of(who == RUSAGE_CHILDREN ? 0 : used),
                           .ru_maxrss = REPORTED_PEAK_KIB};
    return memory_give(call->argument[1], &usage, sizeof usage);
}

long clock_calls_get_ticks(Thread *thread, Syscall *call)
{
    uint64_t address = call->argument[0];
    struct tms ticks = {.tms_utime = clock_read(thread, CLOCK_PROCESS_CPUTIME_ID) /
                                     (SECOND_NS / CLOCK_TICKS_PER_SECOND)};
    if (address && !memory_write(address, &ticks, sizeof ticks))
        return -EFAULT;
    return clock_now() / (SECOND_NS / CLOCK_TICKS_PER_SECOND);
}

// Only the sizes of memory and swap are the machine's; the rest would follow its load.
long clock_calls_get_system_information(Thread *thread UNUSED, Syscall *call)
{
    struct sysinfo real = {0};
    KERNEL(sysinfo, &real);
    struct sysinfo shown = {.uptime = clock_now() / SECOND_NS,
                            .totalram = real.totalram,
                            .freeram = real.totalram / 2,
                            .totalswap = real.totalswap,
                            .freeswap = real.totalswap,
                            .procs = 1,
                            .mem_unit = real.mem_unit};
    return memory_give(call->argument[0], &shown, sizeof shown);
}

#include "linux/clock.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>

#include "core/tally.h"
#include "linux/memory.h"
#include "linux/scheduler.h"
#include "linux/syscall.h"

#define OUTSIDE_WAIT_STEP_NS (SECOND_NS / 10)
#define LONGEST_SECONDS (UINT64_C(1) << 33)
// Later than this, a time whose clock is not known is on the wall clock.
#define EARLIEST_DATE (UINT64_C(1) << 29)

enum { REPORTED_PEAK_KIB = 65536, CPU_CLOCK_OF_THREAD = 4 };

static uint64_t waited_ns, uncredited_ns;
static bool has_timers;
static int64_t lead_ns; // the most that it was ahead of real time when a timer was set

uint64_t clock_now(void)
{
    return options.start.clock_ns + tally_executed() + waited_ns;
}

void clock_advance_to(uint64_t deadline)
{
    waited_ns += clock_time_left(deadline);
}

uint64_t clock_deadline_after(uint64_t duration_ns)
{
    return clock_now() + duration_ns;
}

uint64_t clock_time_left(uint64_t deadline)
{
    uint64_t now = clock_now();
    return deadline > now ? deadline - now : 0;
}

static uint64_t nanoseconds(struct timespec time)
{
    return MINIMUM((uint64_t)time.tv_sec, LONGEST_SECONDS) * SECOND_NS + time.tv_nsec;
}

struct timespec clock_timespec(uint64_t ns)
{
    return (struct timespec){ns / SECOND_NS, ns % SECOND_NS};
}

static struct timeval timeval_of(uint64_t ns)
{
    return (struct timeval){ns / SECOND_NS, ns % SECOND_NS / 1000};
}

static uint64_t real_time(clockid_t clock)
{
    struct timespec time = {0};
    KERNEL(clock_gettime, clock, &time);
    return nanoseconds(time);
}

uint64_t clock_real_now(void)
{
    return real_time(CLOCK_MONOTONIC);
}

void clock_note_outside_wait(uint64_t real_start)
{
    uncredited_ns += clock_real_now() - real_start;
    waited_ns += uncredited_ns - uncredited_ns % OUTSIDE_WAIT_STEP_NS;
    uncredited_ns %= OUTSIDE_WAIT_STEP_NS;
    clock_catch_up_with_timers();
}

void clock_catch_up_with_timers(void)
{
    if (has_timers)
        clock_advance_to(clock_real_now() + lead_ns);
}

static bool is_wall_clock(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
           clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
}

// What to add to the monotonic clock.
static uint64_t offset_of(clockid_t clock)
{
    if (clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
        return tally_executed() - clock_now();
    return is_wall_clock(clock) ? options.start.date * SECOND_NS - CLOCK_START_NS : 0;
}

static uint64_t read_clock(const Thread *thread, clockid_t clock)
{
    if (clock == CLOCK_THREAD_CPUTIME_ID || (clock < 0 && clock & CPU_CLOCK_OF_THREAD))
        return scheduler_executed_by(thread);
    return clock_now() + offset_of(clock);
}

static long read_timespec(uint64_t address, uint64_t *ns)
{
    struct timespec time;
    if (!memory_read(&time, address, sizeof time))
        return -EFAULT;
    *ns = nanoseconds(time);
    return time.tv_sec < 0 || (uint64_t)time.tv_nsec >= SECOND_NS ? -EINVAL : 0;
}

long clock_read_timeout(uint64_t address, uint64_t *deadline)
{
    uint64_t duration = 0;
    long result = address ? read_timespec(address, &duration) : 0;
    *deadline = address ? clock_deadline_after(duration) : CLOCK_NEVER;
    return result;
}

long clock_read_deadline(uint64_t address, clockid_t clock, uint64_t *deadline)
{
    uint64_t time = 0, now = clock_now() + offset_of(clock);
    long result = address ? read_timespec(address, &time) : 0;
    *deadline = address ? clock_deadline_after(time > now ? time - now : 0) : CLOCK_NEVER;
    return result;
}

long clock_forward_with_deadline(Thread *thread, Syscall *call, int index, clockid_t clock)
{
    uint64_t deadline;
    long result = clock_read_deadline(call->argument[index], clock, &deadline);
    if (result < 0)
        return result;
    struct timespec real = clock_timespec(real_time(clock) + clock_time_left(deadline));
    if (deadline != CLOCK_NEVER)
        call->argument[index] = (uint64_t)&real;
    result = scheduler_forward_blocking(thread, call);
    if (result == -ETIMEDOUT)
        clock_advance_to(deadline);
    return result;
}

static long set_timer(Thread *thread, Syscall *call)
{
    int64_t lead = clock_now() - clock_real_now();
    lead_ns = has_timers ? MAXIMUM(lead_ns, lead) : lead;
    has_timers = true;

    struct itimerspec setting;
    bool absolute = (call->number == SYS_timer_settime || call->number == SYS_timerfd_settime) &&
                    call->argument[1] & TIMER_ABSTIME;
    if (absolute && memory_read(&setting, call->argument[2], sizeof setting) &&
        nanoseconds(setting.it_value)) {
        bool dated = (uint64_t)setting.it_value.tv_sec > EARLIEST_DATE;
        uint64_t deadline = nanoseconds(setting.it_value) - (dated ? offset_of(CLOCK_REALTIME) : 0);
        setting.it_value = clock_timespec(MAXIMUM(clock_time_left(deadline), 1));
        call->argument[1] = 0;
        call->argument[2] = (uint64_t)&setting;
    }
    return syscall_forward(thread, call);
}

static long get_time(const Thread *thread, clockid_t clock, uint64_t address)
{
    if (clock > CLOCK_TAI)
        return -EINVAL;
    struct timespec time = clock_timespec(read_clock(thread, clock));
    return memory_give(address, &time, sizeof time);
}

static long get_time_of_day(const Thread *thread, uint64_t address, uint64_t zone_address)
{
    struct timeval time = timeval_of(read_clock(thread, CLOCK_REALTIME));
    struct timezone zone = {0};
    if (zone_address && !memory_write(zone_address, &zone, sizeof zone))
        return -EFAULT;
    return address ? memory_give(address, &time, sizeof time) : 0;
}

static long get_usage(const Thread *thread, int who, uint64_t address)
{
    if (who != RUSAGE_SELF && who != RUSAGE_THREAD && who != RUSAGE_CHILDREN)
        return -EINVAL;
    uint64_t used = who == RUSAGE_THREAD ? scheduler_executed_by(thread) : tally_executed();
    struct rusage usage = {.ru_utime = timeval_of(who == RUSAGE_CHILDREN ? 0 : used),
                           .ru_maxrss = REPORTED_PEAK_KIB};
    return memory_give(address, &usage, sizeof usage);
}

static long get_ticks(uint64_t address)
{
    struct tms ticks = {.tms_utime = tally_executed() / (SECOND_NS / CLOCK_TICKS_PER_SECOND)};
    if (address && !memory_write(address, &ticks, sizeof ticks))
        return -EFAULT;
    return clock_now() / (SECOND_NS / CLOCK_TICKS_PER_SECOND);
}

// Only the sizes of memory and swap are the machine's; the rest would follow its load.
static long get_system_information(uint64_t address)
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
    return memory_give(address, &shown, sizeof shown);
}

long clock_syscall(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument;
    switch (call->number) {
    case SYS_clock_gettime:
        return get_time(thread, argument[0], argument[1]);
    case SYS_gettimeofday:
        return get_time_of_day(thread, argument[0], argument[1]);
    case SYS_time: {
        long seconds = read_clock(thread, CLOCK_REALTIME) / SECOND_NS;
        return !argument[0] || memory_write(argument[0], &seconds, sizeof seconds) ? seconds
                                                                                   : -EFAULT;
    }
    case SYS_getrusage:
        return get_usage(thread, argument[0], argument[1]);
    case SYS_times:
        return get_ticks(argument[0]);
    case SYS_sysinfo:
        return get_system_information(argument[0]);
    default:
        return set_timer(thread, call);
    }
}

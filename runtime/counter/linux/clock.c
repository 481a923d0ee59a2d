#include "linux/clock.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>

#include "core/output.h"
#include "core/tally.h"
#include "linux/calendar.h"
#include "linux/loader.h"
#include "linux/memory.h"
#include "linux/scheduler.h"
#include "linux/syscall.h"

#define OUTSIDE_WAIT_STEP_NS (SECOND_NS / 10)
#define LONGEST_SECONDS (UINT64_C(1) << 33)
// Later than this, a time whose clock is not known is on the wall clock.
#define EARLIEST_DATE (UINT64_C(1) << 29)

enum { REPORTED_PEAK_KIB = 65536, CPU_CLOCK_OF_THREAD = 4 };

static uint64_t waited_ns, uncredited_ns;
static uint64_t executed_before; // by the parent of a forked child
static uint64_t first_timed;     // tally_executed() at the first use of a clock or timer
static bool has_timers;
static int64_t lead_ns; // the most that it was ahead of real time when a timer was set

void clock_begin_process(void)
{
    executed_before = tally_executed();
    first_timed = UINT64_MAX;
    has_timers = false;
}

uint64_t clock_now(void)
{
    return options.start.clock_ns + tally_executed() * options.clock_rate + waited_ns;
}

static uint64_t process_time(void)
{
    return (tally_executed() - executed_before) * options.clock_rate;
}

static uint64_t thread_time(const Thread *thread)
{
    return MINIMUM(scheduler_executed_by(thread) * options.clock_rate, process_time());
}

static void note_use(RecordUse use, uint64_t since)
{
    output_note_use(use);
    first_timed = MINIMUM(first_timed, since);
    output_header()->timed_instructions = tally_executed() - first_timed;
    output_header()->clock_reads += use == RECORD_USES_CLOCK;
}

static void note_read(void)
{
    note_use(RECORD_USES_CLOCK, tally_executed());
}

void clock_note_timeout(uint64_t since)
{
    note_use(RECORD_USES_TIMER, since);
}

void clock_note_signal(void)
{
    if (has_timers)
        note_use(RECORD_USES_TIMER, tally_executed());
    clock_catch_up_with_timers();
}

uint64_t clock_read_counter(uint64_t address)
{
    // glibc's loader times itself in every program.
    const Extent *loader = &loader_image()->loader;
    if (address - loader->address >= loader->size)
        note_read();
    return clock_now();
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

uint64_t clock_real_time(clockid_t clock)
{
    struct timespec time = {0};
    KERNEL(clock_gettime, clock, &time);
    return nanoseconds(time);
}

uint64_t clock_real_now(void)
{
    return clock_real_time(CLOCK_MONOTONIC) * options.clock_rate;
}

struct timespec clock_real_duration(uint64_t ns)
{
    return clock_timespec(ns / options.clock_rate + (ns % options.clock_rate != 0));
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
        return process_time() - clock_now();
    return is_wall_clock(clock) ? calendar_offset() : 0;
}

static uint64_t read_clock(const Thread *thread, clockid_t clock)
{
    note_read();
    if (clock == CLOCK_THREAD_CPUTIME_ID || (clock < 0 && clock & CPU_CLOCK_OF_THREAD))
        return thread_time(thread);
    return is_wall_clock(clock) ? calendar_read() : clock_now() + offset_of(clock);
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
    struct timespec real =
        clock_timespec(clock_real_time(clock) + clock_time_left(deadline) / options.clock_rate);
    if (deadline != CLOCK_NEVER)
        call->argument[index] = (uint64_t)&real;
    result = scheduler_forward_blocking(thread, call);
    if (result == -ETIMEDOUT)
        clock_advance_to(deadline);
    return result;
}

static void note_timer(void)
{
    int64_t lead = clock_now() - clock_real_now();
    lead_ns = has_timers ? MAXIMUM(lead_ns, lead) : lead;
    has_timers = true;
    note_use(RECORD_USES_TIMER, tally_executed());
}

// timer_settime and timerfd_settime. The kernel rejects a setting that is left as it is.
static long set_timer(Thread *thread, Syscall *call)
{
    note_timer();
    uint64_t interval, value, address = call->argument[2];
    if (read_timespec(address, &interval) < 0 ||
        read_timespec(address + offsetof(struct itimerspec, it_value), &value) < 0)
        return syscall_forward(thread, call);
    if (call->argument[1] & TIMER_ABSTIME && value) {
        uint64_t deadline = value - (value / SECOND_NS > EARLIEST_DATE ? calendar_offset() : 0);
        value = MAXIMUM(clock_time_left(deadline), 1);
        call->argument[1] = 0;
    }
    struct itimerspec setting = {clock_real_duration(interval), clock_real_duration(value)};
    call->argument[2] = (uint64_t)&setting;
    return syscall_forward(thread, call);
}

static void hasten(struct timeval *time)
{
    if (time->tv_sec < 0 || (uint64_t)time->tv_usec >= SECOND_NS / 1000)
        return;
    uint64_t ns = nanoseconds((struct timespec){time->tv_sec, time->tv_usec * 1000});
    *time = timeval_of(ns / options.clock_rate + 999);
}

static long set_interval_timer(Thread *thread, Syscall *call)
{
    note_timer();
    struct itimerval setting;
    if (options.clock_rate > 1 && memory_read(&setting, call->argument[1], sizeof setting)) {
        hasten(&setting.it_interval);
        hasten(&setting.it_value);
        call->argument[1] = (uint64_t)&setting;
    }
    return syscall_forward(thread, call);
}

static long set_alarm(Thread *thread, Syscall *call)
{
    struct itimerval setting = {.it_value.tv_sec = (uint32_t)call->argument[0]}, former = {0};
    *call = (Syscall){SYS_setitimer, {ITIMER_REAL, (uint64_t)&setting, (uint64_t)&former}};
    long result = set_interval_timer(thread, call);
    // The kernel rounds to the nearest second, but never down to none.
    uint64_t left_us =
        (former.it_value.tv_sec * 1000000 + former.it_value.tv_usec) * options.clock_rate;
    return result ?: left_us ? (long)MAXIMUM((left_us + 500000) / 1000000, 1) : 0;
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
    note_read();
    uint64_t used = who == RUSAGE_THREAD ? thread_time(thread) : process_time();
    struct rusage usage = {.ru_utime = timeval_of(who == RUSAGE_CHILDREN ? 0 : used),
                           .ru_maxrss = REPORTED_PEAK_KIB};
    return memory_give(address, &usage, sizeof usage);
}

static long get_ticks(uint64_t address)
{
    note_read();
    struct tms ticks = {.tms_utime = process_time() / (SECOND_NS / CLOCK_TICKS_PER_SECOND)};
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
    case SYS_alarm:
        return set_alarm(thread, call);
    case SYS_setitimer:
        return set_interval_timer(thread, call);
    default:
        return set_timer(thread, call);
    }
}

#include "linux/clock.h"

#include "base/output.h"
#include "core/memory.h"
#include "core/tally.h"
#include "linux/calendar.h"
#include "linux/loader.h"
#include "linux/scheduler.h"
#include "linux/shared.h"

#define OUTSIDE_WAIT_STEP_NS (SECOND_NS / 10)
#define LONGEST_SECONDS (UINT64_C(1) << 33)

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
    clock_advance_to(__atomic_load_n(&shared->slept_until, __ATOMIC_RELAXED));
    clock_catch_up_with_timers();
}

void clock_end_sleep(uint64_t deadline)
{
    clock_advance_to(deadline);
    uint64_t latest = __atomic_load_n(&shared->slept_until, __ATOMIC_RELAXED);
    while (latest < deadline &&
           !__atomic_compare_exchange_n(&shared->slept_until, &latest, deadline, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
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

uint64_t clock_read(const Thread *thread, clockid_t clock)
{
    note_read();
    if (clock == CLOCK_THREAD_CPUTIME_ID)
        return thread_time(thread);
    return is_wall_clock(clock) ? calendar_read() : clock_now() + offset_of(clock);
}

long clock_read_timespec(uint64_t address, uint64_t *ns)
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
    long result = address ? clock_read_timespec(address, &duration) : 0;
    *deadline = address ? clock_deadline_after(duration) : CLOCK_NEVER;
    return result;
}

long clock_read_deadline(uint64_t address, clockid_t clock, uint64_t *deadline)
{
    uint64_t time = 0, now = clock_now() + offset_of(clock);
    long result = address ? clock_read_timespec(address, &time) : 0;
    *deadline = address ? clock_deadline_after(time > now ? time - now : 0) : CLOCK_NEVER;
    return result;
}

void clock_note_timer(void)
{
    int64_t lead = clock_now() - clock_real_now();
    lead_ns = has_timers ? MAXIMUM(lead_ns, lead) : lead;
    has_timers = true;
    note_use(RECORD_USES_TIMER, tally_executed());
}

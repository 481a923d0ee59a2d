#include "linux/calendar.h"

#include "base/output.h"
#include "linux/clock.h"
#include "linux/shared.h"

#define TOLERATED_LEAD_NS (SECOND_NS / 10)

static CalendarState calendar;

void calendar_start(const CalendarState *state)
{
    calendar = *state;
}

CalendarState calendar_bequeath(void)
{
    return calendar;
}

uint64_t calendar_offset(void)
{
    return calendar.offset_ns;
}

uint64_t calendar_read(void)
{
    uint64_t events = __atomic_load_n(&shared->file_events, __ATOMIC_RELAXED), now = clock_now();
    if (events != calendar.events_seen) {
        calendar.events_seen = events;
        calendar.offset_ns = MAXIMUM(clock_real_time(CLOCK_REALTIME), calendar.latest_ns) - now;
    }
    if (events)
        output_disturb(RECORD_MOVED_BY_DATE);
    return calendar.latest_ns = now + calendar.offset_ns;
}

void calendar_note_write(void)
{
    if (!calendar.is_imaginary)
        __atomic_add_fetch(&shared->file_events, 1, __ATOMIC_RELAXED);
}

// A file from the future looks so natively too.
bool calendar_is_new(uint64_t time_ns)
{
    return time_ns > calendar.start_ns && time_ns <= clock_real_time(CLOCK_REALTIME);
}

void calendar_note_new_file(bool may_wait)
{
    calendar_note_write();
    if (may_wait && calendar.latest_ns > clock_real_time(CLOCK_REALTIME) + TOLERATED_LEAD_NS) {
        struct timespec until = clock_timespec(calendar.latest_ns);
        KERNEL(clock_nanosleep, CLOCK_REALTIME, TIMER_ABSTIME, &until, NULL);
    }
}

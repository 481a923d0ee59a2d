// Marks a window for every instrument at once. Those that are not attached ignore it.
#include "alloc/window.h"
#include "common/clock.h"
#include "common/queued.h"
#include "counter/record.h"
#include "stopwatch.h"

#include <dlfcn.h>
#include <instrument-hooks/core.h>
#include <stdio.h>

static AllocControl *control_recorder;
static bool is_toggling;
static StopwatchWindow window;
static uint64_t opened_ns, resumed_ns, resumed_cpu_ns, paused_ns;

__attribute__((constructor)) static void find_recorder(void)
{
    control_recorder = (AllocControl *)dlsym(RTLD_DEFAULT, ALLOC_CONTROL_SYMBOL);
}

static uint64_t now_ns(clockid_t clock)
{
    struct timespec time = {0};
    true_clock(clock, &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static uint64_t queued_ns(void)
{
    return table->plan.is_timed ? read_queued_ns() : 0;
}

static uint64_t children_cpu_ns(void)
{
    return table->plan.is_timed ? read_children_cpu_ns() : 0;
}

static uint64_t other_cpu_ns(void)
{
    uint64_t own_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    return now_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns + children_cpu_ns();
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

void tare_window_expect(void)
{
    TARE_REQUEST(RECORD_REQUEST_BEGIN);
}

void tare_window_open(void)
{
    window = (StopwatchWindow){
        .first_span = table->span_count, .queued_ns = queued_ns(), .other_cpu_ns = other_cpu_ns()};
    if (control_recorder) {
        window.recorder_window = control_recorder(ALLOC_OPEN_WINDOW);
        control_recorder(ALLOC_PAUSE);
    }
    if (table->plan.toggles && table->plan.threads == 1 && !is_toggling) {
        is_toggling = true;
        TARE_REQUEST(TARE_REQUEST_START_INSTRUMENTATION);
        TARE_REQUEST(TARE_REQUEST_TOGGLE_COLLECT);
    }
    TARE_REQUEST(TARE_REQUEST_ZERO_STATS);
    opened_ns = paused_ns = now_ns(CLOCK_MONOTONIC);
}

void tare_window_resume(void)
{
    window.resume_count++;
    if (control_recorder)
        control_recorder(ALLOC_RESUME);
    resumed_cpu_ns = children_cpu_ns();
    resumed_cpu_ns += now_ns(CLOCK_PROCESS_CPUTIME_ID);
    resumed_ns = now_ns(CLOCK_MONOTONIC);
    if (is_toggling)
        TARE_REQUEST(TARE_REQUEST_TOGGLE_COLLECT);
    else
        TARE_REQUEST(TARE_REQUEST_START_INSTRUMENTATION);
}

// When the table is full, the last span grows over the pauses.
static void add_span(void)
{
    if (table->span_count < STOPWATCH_MOST_SPANS) {
        table->spans[table->span_count++] = (StopwatchSpan){resumed_ns, paused_ns};
        window.span_count++;
    } else if (window.span_count) {
        table->spans[STOPWATCH_MOST_SPANS - 1].end_ns = paused_ns;
    }
}

// Out of line, so that its prologue is not counted.
__attribute__((noinline)) static void end_span(void)
{
    paused_ns = now_ns(CLOCK_MONOTONIC);
    window.cpu_ns += now_ns(CLOCK_PROCESS_CPUTIME_ID) - resumed_cpu_ns;
    window.cpu_ns += children_cpu_ns();
    window.wall_ns += paused_ns - resumed_ns;
    if (control_recorder)
        control_recorder(ALLOC_PAUSE);
    if (table->plan.wants_spans)
        add_span();
}

void tare_window_pause(void)
{
    if (is_toggling)
        TARE_REQUEST(TARE_REQUEST_TOGGLE_COLLECT);
    else
        TARE_REQUEST(TARE_REQUEST_STOP_INSTRUMENTATION);
    end_span();
}

int tare_window_close(uint64_t iterations, bool is_wanted)
{
    if (!is_wanted) {
        table->span_count = window.first_span;
        window.span_count = 0;
    }
    uint32_t index = table->window_count++;
    if (index >= STOPWATCH_MOST_WINDOWS)
        return -1;
    char name[32];
    snprintf(name, sizeof name, STOPWATCH_DUMP_FORMAT, index);
    tare_request_with_text(TARE_REQUEST_DUMP_STATS_AT, name);
    window.iterations = iterations;
    window.is_wanted = is_wanted;
    window.elapsed_ns = paused_ns - opened_ns;
    window.queued_ns = growth(window.queued_ns, queued_ns());
    window.other_cpu_ns = growth(window.other_cpu_ns, other_cpu_ns());
    table->windows[index] = window;
    return (int)index;
}

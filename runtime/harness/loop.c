#include "loop.h"

#include "alloc/window.h"
#include "common/clock.h"
#include "common/keep_errno.h"
#include "common/queued.h"
#include "values.h"

#include <dlfcn.h>
#include <instrument-hooks/core.h>
#include <stdarg.h>
#include <stdlib.h>
#include <tare.h>
#include <unistd.h>

enum { BATCH_TARGET_NS = 10 * 1000 * 1000, WARM_UP_DIVISOR = 8, MAX_GROWTH = 10 };

typedef enum { STAGE_SET_UP, STAGE_WARM_UP, STAGE_SIZING, STAGE_MEASURING, STAGE_DONE } Stage;

typedef struct {
    Measurement *measurement; // NULL outside a benchmark
    Stage stage;
    bool is_counting; // a batch is under way for METER_COUNTER
    bool is_paused;
    uintptr_t pause_request[6], resume_request[6];
    uint64_t counted_iterations;
    size_t batches_done;
    AllocControl *control_recorder; // for METER_ALLOCATIONS

    uint64_t batch_size;
    Timing at_batch_start;
    uint64_t wall_start_ns, cpu_start_ns; // since the last pause
    Timing timing;
} Loop;

static Loop loop;

uint64_t tare_now_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

void tare_fail(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (loop.measurement)
        loop.measurement->report_failure(message);
    else
        fprintf(stderr, "%s\n", message);
    // The program's exit handlers would meet a benchmark half done.
    fflush(NULL);
    _Exit(EXIT_BENCHMARK_FAILED);
}

static void await_runner(void)
{
    KEEP_ERRNO;
    const Channel *runner = loop.measurement->runner;
    if (runner && loop.stage == STAGE_MEASURING && !tare_channel_tell(runner, TAG_START))
        tare_fail("tare stopped answering");
}

static void tell_recorder(AllocRequest request)
{
    if (loop.control_recorder && loop.stage == STAGE_MEASURING)
        loop.measurement->allocation_window = loop.control_recorder(request);
}

// The running totals that pauses do not stop.
static Timing read_totals(void)
{
    uint64_t own_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t all_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) + read_children_cpu_ns();
    uint64_t queued_ns = read_queued_ns();
    return (Timing){
        .elapsed_ns = tare_now_ns(), .queued_ns = queued_ns, .other_threads_ns = all_ns - own_ns};
}

static uint64_t growth_from(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

// The wall clock is cheap to read and the CPU clock is not, so the wall clock is the inner one.
static void start_clocks(void)
{
    loop.cpu_start_ns = read_children_cpu_ns();
    loop.cpu_start_ns += read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    loop.wall_start_ns = tare_now_ns();
}

static void stop_clocks(void)
{
    uint64_t now_ns = tare_now_ns();
    loop.timing.cpu_ns += read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - loop.cpu_start_ns;
    loop.timing.cpu_ns += read_children_cpu_ns();
    loop.timing.wall_ns += now_ns - loop.wall_start_ns;

    Measurement *measurement = loop.measurement;
    if (loop.stage == STAGE_MEASURING && measurement->span_count < measurement->span_capacity)
        measurement->spans[measurement->span_count++] = (Span){loop.wall_start_ns, now_ns};
}

static bool is_in_batch(void)
{
    return loop.measurement && loop.stage != STAGE_SET_UP && loop.stage != STAGE_DONE;
}

// Out of line here and below, so that what is counted holds no prologue.
__attribute__((noinline)) static void set_paused(bool paused)
{
    if (!is_in_batch() || loop.is_paused == paused)
        return;
    loop.is_paused = paused;
    tell_recorder(paused ? ALLOC_PAUSE : ALLOC_RESUME);
    if (loop.measurement->meter == METER_CLOCKS)
        (paused ? stop_clocks : start_clocks)();
}

void tare_pause(void)
{
    if (loop.is_counting && !loop.is_paused)
        tare_send_request(loop.pause_request);
    set_paused(true);
}

void tare_resume(void)
{
    bool counts_again = loop.is_counting && loop.is_paused;
    set_paused(false);
    if (counts_again)
        tare_send_request(loop.resume_request);
}

static void end_batch(void)
{
    Measurement *measurement = loop.measurement;
    if (measurement->meter == METER_CLOCKS) {
        if (!loop.is_paused)
            stop_clocks();
        Timing start = loop.at_batch_start;
        Timing end = read_totals();
        loop.timing.elapsed_ns = growth_from(start.elapsed_ns, end.elapsed_ns);
        loop.timing.queued_ns = growth_from(start.queued_ns, end.queued_ns);
        loop.timing.other_threads_ns = growth_from(start.other_threads_ns, end.other_threads_ns);
    }
    tell_recorder(ALLOC_PAUSE);
    if (loop.stage == STAGE_MEASURING)
        measurement->timings[loop.batches_done++] = loop.timing;
    loop.is_counting = false;
    loop.is_paused = false;
}

static void begin_batch(Stage stage, uint64_t size)
{
    loop.stage = stage;
    loop.batch_size = size;
    loop.timing = (Timing){0};
    loop.is_counting = stage == STAGE_MEASURING && loop.measurement->meter == METER_COUNTER;
    tare_values_accept(stage == STAGE_MEASURING);
    await_runner();
    tell_recorder(ALLOC_OPEN_WINDOW);
    if (loop.measurement->meter == METER_CLOCKS) {
        loop.at_batch_start = read_totals();
        start_clocks();
    }
}

static void begin_warm_up(void)
{
    Measurement *measurement = loop.measurement;
    if (measurement->meter != METER_CLOCKS)
        measurement->iterations = loop.counted_iterations;
    begin_batch(STAGE_WARM_UP, measurement->iterations / WARM_UP_DIVISOR + 1);
}

static void continue_sizing(void)
{
    double growth = (double)BATCH_TARGET_NS / (double)(loop.timing.elapsed_ns + 1);
    if (growth > MAX_GROWTH) {
        begin_batch(STAGE_SIZING, loop.batch_size * MAX_GROWTH);
        return;
    }
    loop.measurement->iterations = (uint64_t)((double)loop.batch_size * growth) + 1;
    begin_batch(STAGE_MEASURING, loop.measurement->iterations);
}

// Reached by a tail call, so that it returns straight to the loop.
__attribute__((noinline)) static uint64_t start_counting(uint64_t batch_size)
{
    TARE_REQUEST(TARE_REQUEST_ZERO_STATS);
    TARE_REQUEST(TARE_REQUEST_START_INSTRUMENTATION);
    return batch_size;
}

__attribute__((noinline)) static uint64_t advance(void)
{
    const Measurement *measurement = loop.measurement;
    if (!measurement)
        tare_fail("TARE_LOOP was used outside a benchmark");
    if (loop.stage == STAGE_DONE)
        tare_fail("it ran TARE_LOOP a second time; give each loop a benchmark of its own");
    if (is_in_batch())
        end_batch();

    if (loop.stage == STAGE_SET_UP) {
        begin_warm_up();
    } else if (loop.stage == STAGE_SIZING) {
        continue_sizing();
    } else if (measurement->iterations == 0) {
        begin_batch(STAGE_SIZING, 1);
    } else if (loop.batches_done < measurement->batch_count) {
        begin_batch(STAGE_MEASURING, measurement->iterations);
    } else {
        loop.stage = STAGE_DONE;
        return 0;
    }

    return loop.is_counting ? start_counting(loop.batch_size) : loop.batch_size;
}

uint64_t tare_next_batch(void)
{
    if (loop.is_counting)
        TARE_REQUEST(TARE_REQUEST_STOP_INSTRUMENTATION);
    return advance();
}

void tare_set_bytes(uint64_t bytes)
{
    if (loop.measurement)
        loop.measurement->bytes = bytes;
}

void tare_set_items(uint64_t items)
{
    if (loop.measurement)
        loop.measurement->items = items;
}

void tare_set_counted_iterations(uint64_t iterations)
{
    loop.counted_iterations = iterations ? iterations : 1;
}

void tare_loop_run(const Declared *benchmark, Measurement *measurement)
{
    bool stops = measurement->pauses_all_threads;
    loop = (Loop){
        .measurement = measurement,
        .pause_request = {stops ? TARE_REQUEST_STOP_INSTRUMENTATION : TARE_REQUEST_TOGGLE_COLLECT},
        .resume_request = {stops ? TARE_REQUEST_START_INSTRUMENTATION
                                 : TARE_REQUEST_TOGGLE_COLLECT},
        .counted_iterations = 1};
    if (measurement->meter == METER_ALLOCATIONS)
        loop.control_recorder = (AllocControl *)dlsym(RTLD_DEFAULT, ALLOC_CONTROL_SYMBOL);
    tare_values_begin();
    if (benchmark->run)
        benchmark->run();
    else if (benchmark->run_with_parameter)
        benchmark->run_with_parameter(benchmark->parameter);
    else
        benchmark->run_with_data(benchmark->data);
    tare_values_accept(false);

    if (loop.stage == STAGE_SET_UP)
        tare_fail("it never ran TARE_LOOP; put the code to measure inside one");
    if (loop.stage != STAGE_DONE)
        tare_fail("it left TARE_LOOP early, by break, goto or return");
    loop.measurement = NULL;
}

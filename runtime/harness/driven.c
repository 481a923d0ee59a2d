#include "driven.h"

#include "code_pages.h"
#include "loop.h"
#include "values.h"

#include <errno.h>
#include <fcntl.h>
#include <instrument-hooks/core.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>
#include <unistd.h>

enum { MAX_SPANS = 1 << 18 };

static int report_fd = -1;

static void report(Frame *frame)
{
    if (!tare_frame_write(frame, report_fd)) {
        fprintf(stderr, "cannot report to tare: %s\n", strerror(errno));
        _Exit(EXIT_FAILURE);
    }
}

static void report_text(ReportTag tag, const char *text)
{
    Frame frame;
    tare_frame_begin(&frame, tag);
    tare_frame_add_text(&frame, text);
    report(&frame);
}

static void report_numbers(ReportTag tag, const uint64_t *numbers, size_t count)
{
    Frame frame;
    tare_frame_begin(&frame, tag);
    for (size_t i = 0; i < count; i++)
        tare_frame_add_u64(&frame, numbers[i]);
    report(&frame);
}

static void report_failure(const char *message)
{
    report_text(REPORT_FAILURE, message);
}

static void report_value(const Value *value)
{
    Frame frame;
    tare_frame_begin(&frame, REPORT_VALUE);
    tare_frame_add_text(&frame, value->id);
    tare_frame_add_text(&frame, value->unit);
    tare_frame_add_double(&frame, value->minimum);
    tare_frame_add_double(&frame, value->maximum);
    report(&frame);

    ValueBucket bucket;
    for (size_t position = 0; tare_values_next_bucket(value, &position, &bucket);) {
        tare_frame_begin(&frame, REPORT_BUCKET);
        tare_frame_add_double(&frame, bucket.low);
        tare_frame_add_double(&frame, bucket.high);
        tare_frame_add_u64(&frame, bucket.count);
        report(&frame);
    }
}

// Unlike getrusage(), this does not inherit the peak of whatever started the program.
static uint64_t peak_resident_bytes(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    uint64_t kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            kibibytes = strtoull(line + strlen("VmHWM:"), NULL, 10);
    }
    fclose(status);
    return kibibytes * 1024;
}

static void report_measurement(const Measurement *measurement)
{
    const Timing *timing = measurement->timings;
    const uint64_t result[RESULT_FIELD_COUNT] = {
        [RESULT_ITERATIONS] = measurement->iterations,
        [RESULT_WALL_NS] = timing->wall_ns,
        [RESULT_CPU_NS] = timing->cpu_ns,
        [RESULT_ELAPSED_NS] = timing->elapsed_ns,
        [RESULT_QUEUED_NS] = timing->queued_ns,
        [RESULT_OTHER_THREADS_NS] = timing->other_threads_ns,
        [RESULT_PEAK_RSS_BYTES] = peak_resident_bytes(),
        [RESULT_BYTES] = measurement->bytes,
        [RESULT_ITEMS] = measurement->items,
        [RESULT_ALLOCATION_WINDOW] = measurement->allocation_window,
    };
    report_numbers(REPORT_RESULT, result, RESULT_FIELD_COUNT);
    for (size_t i = 0; i < measurement->span_count; i++) {
        const Span *span = &measurement->spans[i];
        report_numbers(REPORT_SPAN, (uint64_t[]){span->start_ns, span->end_ns}, 2);
    }
    Value value;
    for (size_t position = 0; tare_values_next(&position, &value);)
        report_value(&value);
    report_numbers(REPORT_DROPPED, (uint64_t[]){tare_values_dropped()}, 1);
}

static bool is_action(const char *name)
{
    const char *action = getenv(VARIABLE_ACTION);
    return action && strcmp(action, name) == 0;
}

static Meter requested_meter(void)
{
    if (is_action(ACTION_COUNT))
        return METER_COUNTER;
    if (is_action(ACTION_MEMORY))
        return METER_ALLOCATIONS;
    if (!is_action(ACTION_TIME) && !is_action(ACTION_SAMPLE))
        tare_fail("this program's libtare is older than tare; link it again");
    return METER_CLOCKS;
}

static void run(const Declared *benchmark, const char *directory)
{
    const char *iterations = getenv(VARIABLE_ITERATIONS);
    Timing timing = {0};
    Measurement measurement = {
        .meter = requested_meter(),
        .pauses_all_threads = strcmp(getenv(VARIABLE_PAUSES) ?: "", PAUSES_ALL) == 0,
        .iterations = iterations ? strtoull(iterations, NULL, 10) : 0,
        .timings = &timing,
        .batch_count = 1,
        .report_failure = report_failure,
    };
    Channel runner = {-1, -1};
    if (measurement.meter == METER_CLOCKS) {
        if (!tare_channel_open(&runner, directory))
            tare_fail("cannot reach tare through the FIFOs in %s", directory);
        measurement.runner = &runner;
    }
    if (is_action(ACTION_SAMPLE) && (measurement.spans = calloc(MAX_SPANS, sizeof(Span))))
        measurement.span_capacity = MAX_SPANS;
    if (is_action(ACTION_TIME))
        tare_code_pages_renew();
    // Programs that the benchmark starts are not to answer in its place.
    unsetenv(VARIABLE_DIRECTORY);

    tare_loop_run(benchmark, &measurement);
    if (measurement.meter == METER_COUNTER)
        tare_request_with_text(TARE_REQUEST_DUMP_STATS_AT, benchmark->name);
    report_measurement(&measurement);
    free(measurement.spans);
    tare_channel_close(&runner);
}

int tare_driven_main(void)
{
    const char *directory = getenv(VARIABLE_DIRECTORY);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PROTOCOL_REPORT, directory);
    report_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (report_fd < 0)
        tare_fail("cannot write %s: %s", path, strerror(errno));

    bool runs = getenv(VARIABLE_BENCHMARK) != NULL;
    for (const Declared *benchmark = tare_registry_first(); benchmark;
         benchmark = benchmark->next) {
        if (runs)
            run(benchmark, directory);
        else
            report_text(REPORT_DECLARED, benchmark->name);
    }
    close(report_fd);
    return EXIT_SUCCESS;
}

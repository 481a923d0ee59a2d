#include "standalone.h"

#include "loop.h"
#include "values.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH_COUNT = 15, EXIT_USAGE = 2 };

static const char USAGE[] = "usage: %s [--list] [GLOB]...\n"
                            "Times the benchmarks that match a GLOB, or all of them.\n"
                            "For counts, profiles and comparisons: tare run --suite -- %s\n";

typedef struct {
    char **globs;
    int glob_count;
} Selection;

typedef struct {
    char text[64];
} Quantity;

// Three figures and a prefix. The point is written by hand, as the program may have set a locale.
static Quantity quantity(double number, const char *unit)
{
    static const char *const TIMES[] = {"ns", "us", "ms", "s"};
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T", "P", "E"};
    bool is_time = strcmp(unit, "ns") == 0;
    size_t last_step = is_time ? 3 : 6;
    double size = number < 0 ? -number : number;
    size_t step = 0;
    for (; size >= 999.5 && step < last_step; step++)
        size /= 1000;
    int decimals = size < 9.995 ? 2 : size < 99.95 ? 1 : 0;
    int scale = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;
    uint64_t scaled = size < 1e18 ? (uint64_t)(size * scale + 0.5) : UINT64_MAX;

    Quantity result;
    snprintf(result.text, sizeof result.text, "%s%" PRIu64 "%s%.*d %s%s", number < 0 ? "-" : "",
             scaled / scale, decimals ? "." : "", decimals, (int)(scaled % scale),
             is_time ? TIMES[step] : PREFIXES[step],
             is_time || strcmp(unit, "count") == 0 ? "" : unit);
    size_t length = strlen(result.text);
    if (result.text[length - 1] == ' ')
        result.text[length - 1] = '\0';
    return result;
}

static double percentile(const Value *value, uint64_t count, double fraction)
{
    ValueBucket bucket = {0};
    uint64_t seen = 0;
    size_t position = 0;
    while ((double)seen < fraction * (double)count &&
           tare_values_next_bucket(value, &position, &bucket))
        seen += bucket.count;
    return bucket.high <= 0 ? bucket.high : bucket.low;
}

static void print_value(const Value *value)
{
    uint64_t count = 0;
    ValueBucket bucket;
    for (size_t position = 0; tare_values_next_bucket(value, &position, &bucket);)
        count += bucket.count;
    printf("    %s: min %s, p1 %s, median %s, p99 %s, max %s, %" PRIu64 " values\n", value->id,
           quantity(value->minimum, value->unit).text,
           quantity(percentile(value, count, 0.01), value->unit).text,
           quantity(percentile(value, count, 0.5), value->unit).text,
           quantity(percentile(value, count, 0.99), value->unit).text,
           quantity(value->maximum, value->unit).text, count);
}

// In a child, the pipe through which it says that it has printed its outcome. Its exit status
// cannot, since a benchmark may call exit() half way.
static int outcome_fd = -1;

static bool mark_outcome_printed(void)
{
    return outcome_fd >= 0 && write(outcome_fd, "", 1) == 1;
}

static void print_failure(const char *message)
{
    printf("failed: %s\n", message);
    mark_outcome_printed();
}

static int by_wall_time(const void *left, const void *right)
{
    uint64_t a = ((const Timing *)left)->wall_ns;
    uint64_t b = ((const Timing *)right)->wall_ns;
    return (a > b) - (a < b);
}

static void time_and_print(const Declared *benchmark)
{
    Timing timings[BATCH_COUNT];
    Measurement measurement = {
        .meter = METER_CLOCKS,
        .timings = timings,
        .batch_count = BATCH_COUNT,
        .report_failure = print_failure,
    };
    tare_loop_run(benchmark, &measurement);

    qsort(timings, BATCH_COUNT, sizeof *timings, by_wall_time);
    const Timing *median = &timings[BATCH_COUNT / 2];
    double iterations = (double)measurement.iterations;
    double median_ns = (double)median->wall_ns / iterations;
    printf("%9s  %9s  %9s", quantity(median_ns, "ns").text,
           quantity((double)timings[0].wall_ns / iterations, "ns").text,
           quantity((double)timings[BATCH_COUNT - 1].wall_ns / iterations, "ns").text);
    if (measurement.bytes && median_ns > 0)
        printf("  %s", quantity((double)measurement.bytes * 1e9 / median_ns, "B/s").text);
    if (measurement.items && median_ns > 0)
        printf("  %s", quantity((double)measurement.items * 1e9 / median_ns, "items/s").text);
    putchar('\n');

    Value value;
    for (size_t position = 0; tare_values_next(&position, &value);)
        print_value(&value);
    if (tare_values_dropped())
        printf("    %" PRIu64 " observed values could not be kept\n", tare_values_dropped());
}

// A directory has a link for each one in it, and two more.
static bool has_other_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3;
}

static bool await_child(pid_t child, int fd)
{
    int status = 0;
    char byte;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    bool has_printed = read(fd, &byte, 1) == 1;
    if (WIFSIGNALED(status))
        print_failure(strsignal(WTERMSIG(status)));
    else if (!has_printed)
        printf("failed: it exited with status %d\n", WEXITSTATUS(status));
    return has_printed && status == 0;
}

// So that a crash loses no other benchmark.
static bool run_in_child(const Declared *benchmark)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
        print_failure(strerror(errno));
        return false;
    }
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        outcome_fd = ends[1];
        time_and_print(benchmark);
        fflush(NULL);
        _Exit(mark_outcome_printed() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    if (child < 0)
        print_failure(strerror(errno));
    bool succeeded = child > 0 && await_child(child, ends[0]);
    close(ends[0]);
    close(ends[1]);
    return succeeded;
}

static const Declared *next_selected(const Declared *benchmark, const Selection *selection)
{
    for (; benchmark && selection->glob_count > 0; benchmark = benchmark->next) {
        for (int i = 0; i < selection->glob_count; i++) {
            if (strcmp(selection->globs[i], benchmark->name) == 0 ||
                fnmatch(selection->globs[i], benchmark->name, 0) == 0)
                return benchmark;
        }
    }
    return benchmark;
}

static int run_selected(const Declared *first, const Selection *selection)
{
    size_t width = strlen("benchmark");
    size_t count = 0;
    for (const Declared *at = first; at; at = next_selected(at->next, selection), count++)
        width = strlen(at->name) > width ? strlen(at->name) : width;
    printf("%-*s  %9s  %9s  %9s\n", (int)width, "benchmark", "median", "fastest", "slowest");

    // A lone benchmark stays in this process, where a debugger is; and fork() would leave a pool of
    // threads behind.
    bool forks = count > 1 && !has_other_threads();
    int status = EXIT_SUCCESS;
    for (const Declared *at = first; at; at = next_selected(at->next, selection)) {
        printf("%-*s  ", (int)width, at->name);
        fflush(stdout);
        if (!forks)
            time_and_print(at);
        else if (!run_in_child(at))
            status = EXIT_BENCHMARK_FAILED;
    }
    return status;
}

int tare_standalone_main(int argc, char **argv)
{
    const char *program = argc > 0 ? argv[0] : "benchmark";
    bool lists = argc > 1 && strcmp(argv[1], "--list") == 0;
    Selection selection = {argv + 1 + lists, argc - 1 - lists};
    for (int i = 0; i < selection.glob_count; i++) {
        const char *word = selection.globs[i];
        if (word[0] == '-') {
            bool asked = strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
            fprintf(asked ? stdout : stderr, USAGE, program, program);
            return asked ? EXIT_SUCCESS : EXIT_USAGE;
        }
    }

    const Declared *first = next_selected(tare_registry_first(), &selection);
    if (!first) {
        fprintf(stderr, "%s: no benchmark matches; --list names them\n", program);
        return EXIT_USAGE;
    }
    if (!lists)
        return run_selected(first, &selection);
    for (const Declared *at = first; at; at = next_selected(at->next, &selection))
        puts(at->name);
    return EXIT_SUCCESS;
}

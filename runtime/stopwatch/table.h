// The stopwatch: a library that marks the measured part of a benchmark in a program that knows
// nothing of tare. This is the file that the two share.
//
// Every harness starts a timer before the measured part and stops it after. The stopwatch is
// preloaded, sees those reads of the clock, and marks a window between them for whichever
// instrument is attached: by client requests, through the allocation recorder, and with times of
// its own.
//
// A harness also decides by that timer how many iterations to run. So the stopwatch answers it with
// the times that lead to the number which tare asks for, and both sides do the same work. Other
// reads of the clock get the truth.
//
// There is one rule for each harness, in a file of its name. Python and Node need none: their
// plugins call the library's functions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STOPWATCH_VARIABLE "TARE_STOPWATCH" // the path of the file
#define STOPWATCH_DUMP_FORMAT "window %u"   // with its index
#define CATCH2_VTABLE_PREFIX "_ZTVN5Catch9Benchmark6Detail16ChronometerModelI"

enum {
    STOPWATCH_MOST_RANGES = 16384,
    STOPWATCH_MOST_WINDOWS = 65536,
    STOPWATCH_MOST_SPANS = 65536,
};

typedef enum {
    RULE_NONE,
    RULE_GOOGLE_BENCHMARK,
    RULE_CATCH2,
    RULE_CRITERION,
    RULE_LIBTEST,
    RULE_JMH,
} StopwatchRule;

typedef enum {
    ROLE_NONE,
    ROLE_CLOCK,   // reads the clock for its caller
    ROLE_TIMER,   // its reads are the harness's
    ROLE_AWAITER, // all reads below it may be, since the timer is inlined into an executor
} CodeRole;

// In ELF addresses of the program.
typedef struct {
    uint64_t start, end;
    uint64_t role; // CodeRole
} CodeRange;

typedef struct {
    uint32_t rule;          // StopwatchRule
    uint32_t threads;       // that run the benchmark at once
    uint32_t ordinal;       // Catch2: benchmarks before it in its test case. JMH: cold batches
    bool uses_process_time; // Google Benchmark
    // Callgrind empties its caches whenever it starts counting, so it is only told to look away.
    bool toggles;
    bool is_timed, wants_spans;
    uint64_t iterations;
    uint64_t inode;      // of the program that the addresses are for, or 0 for any program
    uint64_t vtable;     // Catch2: the ELF address of its chronometer's, or 0
    char thread_name[8]; // JMH: how its worker's begins
    uint32_t range_count;
    CodeRange ranges[STOPWATCH_MOST_RANGES]; // sorted
} StopwatchPlan;

// In CLOCK_MONOTONIC time.
typedef struct {
    uint64_t start_ns, end_ns;
} StopwatchSpan;

typedef struct {
    uint64_t iterations;      // as far as the rule knows them; 0 until it is closed
    uint64_t wall_ns, cpu_ns; // while the timer ran
    uint64_t elapsed_ns;      // with the pauses
    uint64_t queued_ns;       // of that: ready to run, while another process had the core
    uint64_t
        other_cpu_ns; // in that time, by children, and threads other than the one that opened it
    uint64_t resume_count;
    uint32_t first_span, span_count;
    uint32_t recorder_window;
    bool is_wanted; // and not one of those that lead up to it
} StopwatchWindow;

typedef struct {
    StopwatchPlan plan; // from tare; the rest is from the program
    bool is_attached;
    bool is_lost; // the program read the clock in a way that the rule does not know
    _Atomic int32_t owner;
    _Atomic uint32_t window_count, span_count;
    StopwatchWindow windows[STOPWATCH_MOST_WINDOWS];
    StopwatchSpan spans[STOPWATCH_MOST_SPANS];
} StopwatchTable;

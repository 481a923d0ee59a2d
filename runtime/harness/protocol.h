// What passes between tare and a program that names its own benchmarks. One side of a comparison
// may be linked with an older libtare, so nothing here may change its meaning.
//
// A frame is a u32 length and that many bytes: a u32 tag, then the tag's fields. All is
// little-endian, and `str` is a u64 length and the bytes. Requests go over one FIFO and each gets a
// reply over another. That much is CodSpeed's protocol; the variables and the report are libtare's.
#pragma once

#define PROTOCOL_SHARED_DIRECTORY "/tmp"
#define PROTOCOL_REQUEST_FIFO "runner.ctl.fifo"
#define PROTOCOL_REPLY_FIFO "runner.ack.fifo"

enum { PROTOCOL_VERSION = 2 };

typedef enum {
    TAG_BENCHMARK_NAME, // i32 pid, str name: of the window that closed last
    TAG_START,
    TAG_STOP,
    TAG_ACKNOWLEDGE, // a reply
    TAG_PING,        // the handshake of old clients
    TAG_INTEGRATION, // str name, str version
    TAG_REFUSE,      // a reply
    TAG_MARKER,      // i32 pid, u32 type, u64 CLOCK_MONOTONIC in ns
    TAG_VERSION,     // u64
    TAG_ASK_MODE,
    TAG_MODE, // the reply to that: u32 RunnerMode
} Tag;

typedef enum { RUNNER_WALL_TIME, RUNNER_SIMULATION, RUNNER_MEMORY } RunnerMode;

// Set by any runner of CodSpeed clients.
#define VARIABLE_RUNNER "CODSPEED_ENV"
#define VARIABLE_PROFILE_FOLDER "CODSPEED_PROFILE_FOLDER"
// In the profile folder: the paths given to instrument_hooks_callgrind_add_obj_skip(), a line each.
#define PROTOCOL_SKIPPED_OBJECTS "skipped-objects"

// A libtare program started with this variable appends frames to the file PROTOCOL_REPORT in the
// directory that it names. Its FIFOs, if it needs any, are there too. Without VARIABLE_BENCHMARK
// it only declares its benchmarks; with it, it runs that one if it has it.
#define VARIABLE_DIRECTORY "TARE_SUITE_DIRECTORY"
#define VARIABLE_BENCHMARK "TARE_SUITE_BENCHMARK"
#define VARIABLE_ACTION "TARE_SUITE_ACTION"
#define VARIABLE_ITERATIONS "TARE_SUITE_ITERATIONS" // to time; without it, enough for 10 ms
#define VARIABLE_PAUSES "TARE_SUITE_PAUSES"         // which threads' counts a pause stops
#define PROTOCOL_REPORT "report"

#define PAUSES_ALL "all"
#define PAUSES_OWN "own" // as without the variable

#define ACTION_COUNT "count"   // in a region of Callgrind requests, dumped under its name
#define ACTION_MEMORY "memory" // in a window of the allocation recorder
#define ACTION_TIME "time"     // by its own clocks, once TAG_START is acknowledged
#define ACTION_SAMPLE "sample" // the same, and it reports spans

// A reader passes over tags and trailing fields that it does not know.
typedef enum {
    REPORT_DECLARED = 512, // str name
    REPORT_FAILURE,        // str message
    REPORT_RESULT,         // a u64 for each ResultField
    REPORT_SPAN,           // u64 start, u64 end: a measured stretch of CLOCK_MONOTONIC
    REPORT_VALUE,          // str id, str unit, f64 minimum, f64 maximum
    REPORT_BUCKET,         // of the value before it, ascending: f64 low, f64 high, u64 count
    REPORT_DROPPED,        // u64: observations that could not be kept
} ReportTag;

// Times are over all iterations.
typedef enum {
    RESULT_ITERATIONS,
    RESULT_WALL_NS,
    RESULT_CPU_NS,
    RESULT_ELAPSED_NS,       // wall time with the pauses, as are the next two
    RESULT_QUEUED_NS,        // ready to run, while something else had the core
    RESULT_OTHER_THREADS_NS, // CPU time, with that of child processes
    RESULT_PEAK_RSS_BYTES,
    RESULT_BYTES, // of one iteration
    RESULT_ITEMS, // likewise
    RESULT_ALLOCATION_WINDOW,
    RESULT_FIELD_COUNT,
} ResultField;

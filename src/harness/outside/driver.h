// Runs the benchmarks of a harness that knows nothing of tare.
//
// All such harnesses are run the same way. The user's command stands for one or more programs, such
// as the executables that `cargo bench` builds. Each program lists its benchmarks. A trial then
// orders one of them, or several where starting is slow, with a number of iterations. What differs
// between harnesses is a Dialect, and each has a file of its own.
//
// The number of iterations is found here, once for all sides, since the cost of an iteration often
// depends on how many there are. A first trial runs the fewest that the harness can, and is void if
// more would fit. The number is a power of two or ten, so that small changes leave it as it was.
#pragma once

#include "harness/harness.h"
#include "stopwatch/table.h"

typedef struct Dialect Dialect;

typedef struct {
    const Dialect *dialect;
    Command *command; // that runs all of its benchmarks; flags may be added at its end
    char *path;       // of the executable that holds the harness, or NULL
    char *label;      // tells its benchmarks from their namesakes in other programs, or NULL
    void *data;       // the dialect's own
    GDestroyNotify free_data;
} Program;

// Where what is found on one side goes.
typedef struct Listing Listing;

// A copy of the command becomes a program, whose benchmarks will be listed.
Program *listing_add_program(Listing *listing, const Dialect *dialect, const Command *command);
// A private directory that lasts as long as the suite.
const char *listing_directory(Listing *listing, GError **error);

typedef struct {
    const Program *program;
    char *name;
    char *id;          // what the program is asked for
    unsigned ordinal;  // its place among those that have this id
    double last_count; // of an iteration, as its own clock had it in the last trial for totals
    char *failure;     // why it cannot be measured, or NULL
} Member;

Member *listing_add(Listing *listing, const Program *program, const char *name, const char *id);

// One benchmark in one trial.
typedef struct {
    Member *member;
    uint64_t iterations;
    bool is_first; // nothing is known yet of what an iteration costs

    // From the dialect, after the run.
    Window *window;
    double cost_ns;    // of an iteration, with a share of its pauses
    bool is_estimate;  // the first trial ran as many iterations as it liked, and cannot be kept
    bool hides_pauses; // they may be long, and are not in `cost_ns`
} Order;

typedef struct {
    Trial *trial;
    const Program *program;
    Order *orders;
    size_t count;
    const char *common_directory; // one for all sides, if the benchmarks run together
    StopwatchTable *stopwatch;    // once it is attached
} Batch;

// Adds its window, which the dialect fills in.
Window *order_add_window(Batch *batch, Order *order);
// In place of any figure. The first failure stands.
void order_fail(Batch *batch, Order *order, const char *format, ...) G_GNUC_PRINTF(3, 4);

struct Dialect {
    const char *title;  // as its users call it
    unsigned radix;     // iterations are a power of this
    double window_size; // as a multiple of what compiled code needs, for a steady figure
    bool runs_together; // it has one program, which is slow to start
    bool times_set_up;  // what a benchmark does before its loop is in each window

    // Adds the programs that a command stands for. NULL if the command is the program.
    bool (*find_programs)(const Command *command, Listing *listing, GError **error);
    bool (*list)(Program *program, Listing *listing, GError **error);
    // The trial's command is the program's. Fails only for what must stop tare.
    bool (*prepare)(Batch *batch, GError **error);
    // An order that gets no window has failed as the trial did.
    void (*read)(Batch *batch);
};

// The parts of a Harness. Its `open` calls driver_open().
void driver_open(Suite *suite, const Dialect *dialect);
void driver_close(Suite *suite);
bool driver_list(Suite *suite, size_t side, GError **error);
bool driver_prepare(Suite *suite, Trial *trial, GError **error);
void driver_read(Suite *suite, Trial *trial);

#define DRIVEN                                                                                     \
    .close = driver_close, .list = driver_list, .prepare = driver_prepare, .read = driver_read

#include "harness/outside/stopwatch.h"

#include "base/companion.h"
#include "base/error.h"

#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAUSE_SHARE = 10,       // pauses may take this many times as long as the window
    COUNTED_PAUSE_NS = 4000 // what each costs the engine, which its own clock does not show
};

StopwatchTable *stopwatch_new(Command *command, StopwatchRule rule, const char *directory,
                              GError **error)
{
    g_autofree char *library = companion_path("runtime/stopwatch/libtare-stopwatch.so", error);
    if (!library)
        return NULL;
    g_autofree char *path = g_build_filename(directory, "stopwatch", NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    StopwatchTable *table = MAP_FAILED;
    if (fd >= 0 && ftruncate(fd, sizeof *table) == 0)
        table = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (table == MAP_FAILED)
        fail_errno(error, "cannot make %s", path);
    if (fd >= 0)
        close(fd);
    if (table == MAP_FAILED)
        return NULL;

    madvise(table, sizeof *table, MADV_RANDOM);
    table->plan.rule = rule;
    table->plan.threads = 1;
    command_setenv(command, STOPWATCH_VARIABLE, path);
    if (rule == RULE_NONE)
        command_setenv(command, STOPWATCH_LIBRARY_VARIABLE, library);
    else
        command_prepend_env(command, "LD_PRELOAD", library, ':');
    return table;
}

void stopwatch_free(StopwatchTable *table)
{
    if (table)
        munmap(table, sizeof *table);
}

StopwatchPlan *stopwatch_attach(Batch *batch, StopwatchRule rule, GError **error)
{
    Trial *trial = batch->trial;
    const char *directory = trial_directory(trial, error);
    batch->stopwatch = directory ? stopwatch_new(trial->command, rule, directory, error) : NULL;
    if (!batch->stopwatch)
        return NULL;
    StopwatchPlan *plan = &batch->stopwatch->plan;
    plan->iterations = batch->orders[0].iterations;
    plan->wants_spans = trial->marking == MARK_BY_SPANS;
    plan->toggles = trial->marking == MARK_BY_REQUESTS && !trial->clock_is_virtual;
    plan->is_timed = trial->marking == MARK_BY_CLOCK;
    return plan;
}

void stopwatch_restrict(StopwatchPlan *plan, const char *path)
{
    struct stat status;
    plan->inode = stat(path, &status) == 0 ? status.st_ino : UINT64_MAX;
}

static size_t count_windows(const StopwatchTable *table)
{
    return MIN(table->window_count, STOPWATCH_MOST_WINDOWS);
}

ptrdiff_t stopwatch_find_wanted(const StopwatchTable *table, unsigned skipped)
{
    for (size_t i = 0; i < count_windows(table); i++) {
        if (table->windows[i].is_wanted && skipped-- == 0)
            return (ptrdiff_t)i;
    }
    return -1;
}

static ptrdiff_t find_dump(const Trial *trial, size_t index)
{
    g_autofree char *name = g_strdup_printf(STOPWATCH_DUMP_FORMAT, (unsigned)index);
    for (size_t i = 0; i < trial->dumps->len; i++) {
        if (g_str_equal(g_array_index(trial->dumps, Dump, i).name, name))
            return (ptrdiff_t)i;
    }
    return NO_DUMP;
}

// Queueing and other threads are known only for the window with its pauses. Queueing cannot exceed
// the time off the core, and other threads are taken to have run evenly.
static Timing timing_of(const StopwatchWindow *seen, double iterations)
{
    double wall_ns = (double)seen->wall_ns, cpu_ns = (double)seen->cpu_ns;
    double other_ns = (double)seen->other_cpu_ns * wall_ns / fmax(1, (double)seen->elapsed_ns);
    bool is_solitary = other_ns <= cpu_ns / 20;
    // CPU time also holds the reads of its own clock, which are system calls.
    cpu_ns = is_solitary ? fmin(cpu_ns, wall_ns) : cpu_ns;
    return (Timing){
        .wall_ns = wall_ns / iterations,
        .cpu_ns = cpu_ns / iterations,
        .queued_ns = fmin((double)seen->queued_ns, fmax(0, wall_ns - cpu_ns)) / iterations,
        .thread_cpu_ns = other_ns / iterations,
        .is_solitary = is_solitary,
    };
}

static GArray *spans_of(const StopwatchTable *table, const StopwatchWindow *seen)
{
    GArray *spans = g_array_new(false, false, sizeof(TimeWindow));
    size_t end = MIN((size_t)seen->first_span + seen->span_count, STOPWATCH_MOST_SPANS);
    for (size_t i = seen->first_span; i < end; i++) {
        TimeWindow span = {table->spans[i].start_ns, table->spans[i].end_ns};
        g_array_append_val(spans, span);
    }
    return spans;
}

static bool check_window(Batch *batch, Order *order, ptrdiff_t index)
{
    const StopwatchTable *table = batch->stopwatch;
    const char *title = batch->program->dialect->title;
    if (!table->is_attached)
        order_fail(batch, order,
                   "tare's library could not be preloaded into it; link it dynamically with the C "
                   "library, and keep LD_PRELOAD and " STOPWATCH_VARIABLE " in its environment");
    else if (table->is_lost)
        order_fail(batch, order,
                   "tare could not tell %s's reads of the clock from the benchmark's own; move the "
                   "code that reads the clock into a function that is not inlined",
                   title);
    else if (index < 0 || (size_t)index >= count_windows(table) ||
             !table->windows[index].iterations)
        order_fail(batch, order,
                   "tare did not see it start and stop %s's timer; it measures nothing, or uses a "
                   "version or a clock that tare does not know",
                   title);
    else if (batch->trial->marking == MARK_BY_REQUESTS && find_dump(batch->trial, index) == NO_DUMP)
        order_fail(batch, order, "it ran in a process that was not counted");
    else
        return true;
    return false;
}

void stopwatch_read(Batch *batch, Order *order, ptrdiff_t index, double iterations)
{
    if (!check_window(batch, order, index))
        return;
    const StopwatchWindow *seen = &batch->stopwatch->windows[index];
    Window *window = order_add_window(batch, order);
    window->iterations = iterations ?: (double)seen->iterations;
    window->dump = find_dump(batch->trial, index);
    window->recorder_window = seen->recorder_window;
    window->timing = timing_of(seen, window->iterations);
    if (batch->trial->marking == MARK_BY_SPANS)
        window->spans = spans_of(batch->stopwatch, seen);

    double cost_ns = fmax((double)seen->wall_ns, (double)seen->elapsed_ns / PAUSE_SHARE);
    if (batch->trial->clock_is_virtual && seen->resume_count > 1)
        cost_ns += (double)seen->resume_count * COUNTED_PAUSE_NS;
    order->cost_ns = cost_ns / window->iterations;
}

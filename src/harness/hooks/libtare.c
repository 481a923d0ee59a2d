// A libtare benchmark. Each trial is a process of its own, which sets up, warms up and then runs
// the same number of iterations on every side.
#include "harness/hooks/hooks.h"

#include <math.h>

// Several of the scheduler's slices, so that the sides of a duet really alternate.
static const double TIMED_ROUND_NS = 25e6;

void libtare_prepare(Hooks *hooks, Trial *trial)
{
    static const char *const ACTIONS[] = {[MARK_BY_REQUESTS] = ACTION_COUNT,
                                          [MARK_BY_RECORDER] = ACTION_MEMORY,
                                          [MARK_BY_CLOCK] = ACTION_TIME,
                                          [MARK_BY_SPANS] = ACTION_SAMPLE,
                                          [MARK_NOTHING] = ACTION_COUNT};
    const double *slowest_ns = g_hash_table_lookup(hooks->slowest_ns, trial->benchmarks[0]);
    double round_ns = trial->marking == MARK_BY_SPANS ? SAMPLED_WINDOW_NS : TIMED_ROUND_NS;
    double count = is_timed(trial) && slowest_ns ? fmax(1, floor(round_ns / *slowest_ns)) : 0;
    g_autofree char *iterations = g_strdup_printf("%.0f", count);
    command_setenv(trial->command, VARIABLE_BENCHMARK, trial->benchmarks[0]);
    command_setenv(trial->command, VARIABLE_ACTION, ACTIONS[trial->marking]);
    command_setenv(trial->command, VARIABLE_ITERATIONS, iterations);
    command_setenv(trial->command, VARIABLE_PAUSES,
                   trial->clock_is_virtual ? PAUSES_ALL : PAUSES_OWN);
    ((Exchange *)trial->harness_data)->calibrates = is_timed(trial) && !slowest_ns;
    if (is_timed(trial))
        trial->attendant = &FIFO_ATTENDANT;
}

// Returns how many dumps have the benchmark's name.
static size_t find_dump(const Trial *trial, ptrdiff_t *found)
{
    size_t count = 0;
    for (size_t i = 0; i < trial->dumps->len; i++) {
        // Callgrind mangles a name that holds a line break.
        if (trial->dumps->len == 1 ||
            g_str_equal(g_array_index(trial->dumps, Dump, i).name, trial->benchmarks[0])) {
            *found = (ptrdiff_t)i;
            count++;
        }
    }
    return count;
}

static Timing timing_of(const uint64_t *result)
{
    double iterations = (double)result[RESULT_ITERATIONS];
    // Two figures were read across the pauses. Queueing explains what it can of the time off the
    // core, and other threads are taken to have run evenly.
    double off_core_ns = fmax(0, (double)result[RESULT_WALL_NS] - (double)result[RESULT_CPU_NS]);
    double share = (double)result[RESULT_WALL_NS] / fmax(1, (double)result[RESULT_ELAPSED_NS]);
    return (Timing){
        .is_solitary = result[RESULT_OTHER_THREADS_NS] <= result[RESULT_CPU_NS] / 20,
        .wall_ns = (double)result[RESULT_WALL_NS] / iterations,
        .cpu_ns = (double)result[RESULT_CPU_NS] / iterations,
        .peak_rss_bytes = (double)result[RESULT_PEAK_RSS_BYTES],
        .queued_ns = fmin((double)result[RESULT_QUEUED_NS], off_core_ns) / iterations,
        .thread_cpu_ns = (double)result[RESULT_OTHER_THREADS_NS] * share / iterations,
    };
}

// libtare keeps only so many spans, so their length says how many iterations they cover.
static void add_spans(Window *window, GArray *spans)
{
    double length_ns = 0;
    for (size_t i = 0; i < spans->len; i++) {
        const TimeWindow *span = &g_array_index(spans, TimeWindow, i);
        length_ns += (double)(span->end_ns - span->start_ns);
    }
    window->spans = g_array_ref(spans);
    if (window->timing.wall_ns > 0)
        window->iterations = length_ns / window->timing.wall_ns;
}

static void learn_speed(Hooks *hooks, const char *name, const uint64_t *result)
{
    const double *known = g_hash_table_lookup(hooks->slowest_ns, name);
    double slowest_ns = fmax((double)result[RESULT_ELAPSED_NS] / (double)result[RESULT_ITERATIONS],
                             known ? *known : 0.01);
    g_hash_table_insert(hooks->slowest_ns, g_strdup(name),
                        g_memdup2(&slowest_ns, sizeof slowest_ns));
}

void libtare_read(Hooks *hooks, Trial *trial)
{
    const Exchange *exchange = trial->harness_data;
    const HarnessReport *report = exchange->report;
    if (report->failure) {
        g_clear_error(&trial->failure);
        trial_fail(trial, "%s", report->failure);
    }
    if (report->result_count == 0)
        trial_fail(trial, "ended before the benchmark was done");
    ptrdiff_t dump = NO_DUMP;
    size_t runs =
        trial->marking == MARK_BY_REQUESTS ? find_dump(trial, &dump) : report->result_count;
    if (runs > 1)
        trial_fail(trial, "is the name of %zu benchmarks; give each its own", runs);
    if (runs == 0)
        trial_fail(trial,
                   "ran out of the counter's sight; start it directly, not through a server");
    if (trial->failure)
        return;
    if (exchange->calibrates) {
        learn_speed(hooks, trial->benchmarks[0], report->result);
        trial->is_void = true;
        return;
    }

    Window *window = trial_add_window(trial, trial->benchmarks[0]);
    window->iterations = (double)report->result[RESULT_ITERATIONS];
    window->dump = dump;
    window->recorder_window = report->result[RESULT_ALLOCATION_WINDOW];
    window->timing = timing_of(report->result);
    window->bytes = (double)report->result[RESULT_BYTES];
    window->items = (double)report->result[RESULT_ITEMS];
    window->values = g_ptr_array_ref(report->values);
    if (trial->marking == MARK_BY_SPANS)
        add_spans(window, report->spans);
    if (report->dropped_values > 0 && trial->marking == MARK_BY_CLOCK)
        diagnostics_warn(trial->diagnostics, "values-dropped", window->name,
                         "use finite numbers, and at most 256 ids of up to 127 bytes",
                         "some observed values could not be kept");
}

#include "harness/outside/printed.h"

#include "base/error.h"
#include "harness/outside/outside.h"

void printed_prepare(Trial *trial)
{
    if (!trial->capture)
        trial->capture = g_string_new(NULL);
    trial->reports_allocations = true;
    trial->no_duets_because = "its harness reports only wall time";
}

static double figure(const Benchmark *reported, const char *name)
{
    const Metric *metric = benchmark_metric(reported, name);
    return metric ? metric_value(metric) : -1;
}

void printed_fill(const Trial *trial, Window *window, const Benchmark *reported)
{
    window->timing.wall_ns = figure(reported, "wall_time");
    window->bytes = MAX(0, figure(reported, "bytes_per_second") * window->timing.wall_ns / 1e9);
    window->allocations = figure(reported, "allocations");
    window->allocated_bytes = figure(reported, "allocated_bytes");
    window->has_allocations = window->allocated_bytes >= 0;

    GError **failure = &window->failure;
    if (reported->status != STATUS_OK)
        fail(failure, TARE_ERROR_FAILED, "%s", reported->failure);
    else if (trial->marking != MARK_BY_RECORDER && window->timing.wall_ns <= 0)
        fail(failure, TARE_ERROR_FAILED, "it reports no time; print ns/op, or a latency");
}

// The object may follow other output, if it starts a line.
static Run *read_output(const GString *output)
{
    Run *run = results_read_as(RESULTS_GO, output->str, output->len, NULL);
    if (run && run->benchmarks->len)
        return run;
    run_free(run);
    const char *object = output->str[0] == '{' ? output->str : g_strrstr(output->str, "\n{");
    return object && results_recognise(object, strlen(object))
               ? results_read_as(RESULTS_BMF, object, strlen(object), NULL)
               : NULL;
}

bool printed_read(Trial *trial)
{
    g_autoptr(Run) run = trial->capture ? read_output(trial->capture) : NULL;
    for (size_t i = 0; run && i < run->benchmarks->len; i++) {
        const Benchmark *reported = run->benchmarks->pdata[i];
        Window *window = trial_add_window(trial, reported->name);
        printed_fill(trial, window, reported);
    }
    return run && run->benchmarks->len;
}

static void open_suite(Suite *suite)
{
    for (size_t side = 0; side < suite->side_count; side++)
        suite->catalogues[side].has_unlisted = true;
}

static bool prepare(G_GNUC_UNUSED Suite *suite, Trial *trial, G_GNUC_UNUSED GError **error)
{
    printed_prepare(trial);
    // Samples of the whole process would be those of all its benchmarks.
    trial->has_windows = trial->marking == MARK_BY_SPANS;
    return true;
}

static void read_trial(G_GNUC_UNUSED Suite *suite, Trial *trial)
{
    if (!printed_read(trial))
        trial_fail(trial,
                   "printed no result; expected lines like 'BenchmarkParse 1000 52.5 ns/op', "
                   "or Bencher's JSON");
}

const Harness HARNESS_PRINTED = {"printed", .open = open_suite, .prepare = prepare,
                                 .read = read_trial};

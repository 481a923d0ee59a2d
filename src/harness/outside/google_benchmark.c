// Google Benchmark. The stopwatch leads it to a power of ten iterations, in every version.
#include "base/error.h"
#include "format/results/readers.h"
#include "harness/outside/outside.h"
#include "harness/outside/stopwatch.h"
#include "harness/outside/words.h"

#include <math.h>

enum { LARGEST_RESULTS_BYTES = 64 << 20 };

// CodSpeed's copy of it marks its benchmarks itself.
static bool recognises(const Command *command)
{
    if (words_executable_links(command, "_ZN8codspeed"))
        return false;
    return words_executable_links(command, "_ZN9benchmark5State16StartKeepRunningEv") ||
           words_executable_links(command, "_ZN9benchmark22RunSpecifiedBenchmarks");
}

static bool list(Program *program, Listing *listing, GError **error)
{
    g_autoptr(Command) command = command_copy(program->command);
    words_add(command, "--benchmark_list_tests=true");
    words_add(command, "--benchmark_format=console");
    words_drop(command, "--benchmark_out", false);
    g_auto(GStrv) names = words_run(command, error);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = names; name && *name; name++) {
        if (!**name)
            continue;
        unsigned ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(uses, *name));
        g_hash_table_insert(uses, *name, GUINT_TO_POINTER(ordinal + 1));
        Member *member = listing_add(listing, program, *name, *name);
        if (ordinal)
            member->failure = g_strdup("an earlier benchmark has its name, so it cannot be chosen; "
                                       "rename one of them");
    }
    return names != NULL;
}

static unsigned count_threads(const char *name)
{
    const char *suffix = g_strrstr(name, "/threads:");
    return suffix ? MAX(1, g_ascii_strtoull(suffix + strlen("/threads:"), NULL, 10)) : 1;
}

// The stopwatch has no say in how long such a benchmark says that it took.
static bool times_itself(const char *name)
{
    return strstr(name, "/manual_time") != NULL;
}

// A benchmark that runs once would be measured cold.
static bool needs_repeating(const Order *order)
{
    const char *name = order->member->id;
    return (order->iterations == 1 || strstr(name, "/iterations:")) && !strstr(name, "/repeats:");
}

static char *results_path(const Trial *trial)
{
    return g_build_filename(trial->directory, "results.json", NULL);
}

static bool prepare(Batch *batch, GError **error)
{
    StopwatchPlan *plan = stopwatch_attach(batch, RULE_GOOGLE_BENCHMARK, error);
    if (!plan)
        return false;
    const Order *order = batch->orders;
    const char *name = order->member->id;
    plan->threads = count_threads(name);
    plan->uses_process_time = strstr(name, "/process_time") != NULL;

    Command *command = batch->trial->command;
    g_autofree char *pattern = words_exact_pattern(name);
    g_autofree char *path = results_path(batch->trial);
    words_drop(command, "--benchmark_dry_run", false);
    words_drop(command, "--benchmark_min_warmup_time", false);
    words_drop(command, "--benchmark_enable_random_interleaving", false);
    words_add(command, "--benchmark_filter=%s", pattern);
    // Without a unit, which old versions refuse and new ones only warn of.
    words_add(command, "--benchmark_min_time=%s",
              times_itself(name)       ? "0.002"
              : order->iterations == 1 ? "1e-9"
                                       : "10");
    words_add(command, "--benchmark_repetitions=%d", needs_repeating(order) ? 2 : 1);
    words_add(command, "--benchmark_report_aggregates_only=false");
    words_add(command, "--benchmark_out=%s", path);
    words_add(command, "--benchmark_out_format=json");
    return true;
}

static const json_t *find_abandoned(const json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        if (json_is_true(json_object_get(entry, "error_occurred")) ||
            json_is_true(json_object_get(entry, "skipped")))
            return entry;
    }
    return NULL;
}

// A rate is work over the steered time, which gives the work back.
static double work_per_iteration(const json_t *entry, const char *name, const char *rate)
{
    bool by_wall = strstr(name, "/real_time") || times_itself(name);
    double ns = json_amount_member(entry, by_wall ? "real_time" : "cpu_time", 0) *
                results_time_scale(json_text_member(entry, "time_unit") ?: "ns");
    return count_threads(name) == 1 ? json_amount_member(entry, rate, 0) * ns / 1e9 : 0;
}

// Where the benchmark sets its own number of iterations, the stopwatch's numbers mean nothing.
static ptrdiff_t choose_window(const Batch *batch, double iterations_each)
{
    const Order *order = batch->orders;
    const StopwatchTable *table = batch->stopwatch;
    if (strstr(order->member->id, "/iterations:"))
        return MIN(table->window_count, 2) - (ptrdiff_t)1;
    if (times_itself(order->member->id) || iterations_each != (double)order->iterations)
        return table->window_count - (ptrdiff_t)1;
    ptrdiff_t second = stopwatch_find_wanted(table, 1);
    return order->iterations == 1 && second >= 0 ? second : stopwatch_find_wanted(table, 0);
}

static void read_entry(Batch *batch, const json_t *entry)
{
    Order *order = batch->orders;
    const char *name = order->member->id;
    double iterations = json_amount_member(entry, "iterations", 0);
    // Where it reports only statistics, their "iterations" are the repetitions.
    if (g_strcmp0(json_text_member(entry, "run_type"), "aggregate") == 0) {
        const char *fixed = strstr(name, "/iterations:");
        iterations =
            count_threads(name) * (fixed ? g_ascii_strtod(fixed + strlen("/iterations:"), NULL)
                                         : (double)order->iterations);
    }
    if (!(iterations >= 1))
        return;
    stopwatch_read(batch, order, choose_window(batch, iterations / count_threads(name)),
                   iterations);
    Window *window = order->window;
    window->bytes = work_per_iteration(entry, name, "bytes_per_second");
    window->items = work_per_iteration(entry, name, "items_per_second");
    order->cost_ns *= count_threads(name);
    if (times_itself(name))
        window_note(window, "it reports a time of its own, but is measured over its whole loop");
    if (times_itself(name) || strstr(name, "/iterations:"))
        order->cost_ns = INFINITY;
}

static void read_batch(Batch *batch)
{
    g_autofree char *path = results_path(batch->trial);
    g_autofree char *text = file_read_text(path, LARGEST_RESULTS_BYTES, NULL);
    g_autoptr(json_t) document = text ? results_parse_json(text, NULL) : NULL;
    const json_t *entries = json_object_get(document, "benchmarks");
    const json_t *abandoned = find_abandoned(entries);
    const char *cause = json_text_member(abandoned, "error_message");
    if (abandoned)
        order_fail(batch, batch->orders, "it %s: %s", cause ? "failed" : "was skipped",
                   cause ?: json_text_member(abandoned, "skip_message") ?: "no reason given");
    else if (!batch->trial->failure)
        read_entry(batch, json_array_get(entries, 0));
}

static const Dialect DIALECT = {
    .title = "Google Benchmark",
    .radix = 10,
    .window_size = 2,
    .list = list,
    .prepare = prepare,
    .read = read_batch,
};

static void open_suite(Suite *suite)
{
    driver_open(suite, &DIALECT);
}

const Harness HARNESS_GOOGLE_BENCHMARK = {"google-benchmark", recognises, open_suite, DRIVEN};

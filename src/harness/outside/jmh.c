// JMH, in its single-shot mode, where an iteration of its own is a batch of a fixed size. Counts
// are its own figures, since under the engine a nanosecond is an instruction. The stopwatch is
// there for CPU time, profiles and cycles.
#include "base/text.h"
#include "harness/outside/driver.h"
#include "harness/outside/outside.h"
#include "harness/outside/plugin.h"
#include "harness/outside/printed.h"
#include "harness/outside/stopwatch.h"
#include "harness/outside/words.h"

#include <math.h>
#include <sys/stat.h>

enum {
    LARGEST_FILE_BYTES = 256 << 20,
    MOST_COMBINATIONS = 10000, // of one benchmark's parameters
    WARM_UP_BATCHES = 12,
    MEASURED_BATCHES = 5,
};

// The generated method that holds the loop.
static const char STUB[] = "*_jmhStub(*";

// Code is compiled as soon as it is hot, so a warm-up does as much however busy the machine is.
#define COMPILE_AT_ONCE "-Xbatch"

// JMH's own JVM is started through this. The instruments' flags would slow it, and have it leave a
// map of its code, so they are put by for the fork.
static const char HOST_SCRIPT[] = "export TARE_JAVA_OPTIONS=\"$JAVA_TOOL_OPTIONS\" "
                                  "JAVA_TOOL_OPTIONS=\"$TARE_USERS_OPTIONS\"; exec \"$@\"";

// JMH starts several JVMs, of which only the fork need be slowed by that flag or by the engine. The
// loader's variables are renamed as counter/record.h asks.
static const char FORK_SCRIPT[] =
    "#!/bin/sh\n"
    "case $* in *ForkedMain*) ;; *) exec \"$TARE_JAVA\" \"$@\" ;; esac\n"
    "for name in ${TARE_WRAPPER:+$(env | sed -n 's/^\\(LD_[A-Z_]*\\)=.*/\\1/p')}; do\n"
    "    eval \"export TARE_GUEST_$name=\\\"\\$$name\\\"; unset $name\"\n"
    "done\n"
    "export JAVA_TOOL_OPTIONS=\"$TARE_JAVA_OPTIONS\"\n"
    "set -f; IFS='\n'\n"
    "exec $TARE_WRAPPER \"$TARE_JAVA\" " COMPILE_AT_ONCE " \"$@\"\n";

// An archive's directory has its files' names as they are.
static bool is_jmh_archive(const Command *command, const char *name)
{
    static const char LIST[] = "META-INF/BenchmarkList";
    g_autofree char *path = g_canonicalize_filename(name, command->directory);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    return file && g_mapped_file_get_length(file) &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), LIST,
                  strlen(LIST));
}

// The index of the first of JMH's own words, or 0.
static size_t find_own_words(const Command *command)
{
    size_t jar = words_find(command, "-jar"), main = words_find(command, "org.openjdk.jmh.Main");
    return main ? main + 1 : jar && command->argv[jar + 1] ? jar + 2 : 0;
}

static bool recognises(const Command *command)
{
    size_t first = find_own_words(command);
    return word_names(command->argv[0], "java") && first &&
           (!words_find(command, "-jar") || is_jmh_archive(command, command->argv[first - 1]));
}

// Each way to choose one value from every line like: param "size" = {1, 100}
static GPtrArray *combine(char *const *lines)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(choices, g_strdup(""));
    for (; *lines && g_str_has_prefix(*lines, "  param \""); lines++) {
        g_auto(GStrv) parts =
            g_regex_split_simple("^  param \"(.*?)\" = \\{(.*)\\}$", *lines, 0, 0);
        g_auto(GStrv) values = g_strsplit(g_strv_length(parts) > 2 ? parts[2] : "", ", ", -1);
        GPtrArray *longer = g_ptr_array_new_with_free_func(g_free);
        for (size_t i = 0; i < choices->len && longer->len < MOST_COMBINATIONS; i++) {
            for (char **value = values; *value; value++)
                g_ptr_array_add(longer, g_strdup_printf("%s\n%s=%s", (char *)choices->pdata[i],
                                                        parts[1], *value));
        }
        g_ptr_array_unref(choices);
        choices = longer;
    }
    return choices;
}

// An id is the method and each parameter's NAME=VALUE, on lines of their own.
static void add_members(Program *program, Listing *listing, char *const *lines)
{
    g_autoptr(GPtrArray) choices = combine(lines + 1);
    for (size_t i = 0; i < choices->len; i++) {
        g_autofree char *id = g_strconcat(lines[0], choices->pdata[i], NULL);
        g_autofree char *name = g_strdup(id);
        if (name[strlen(lines[0])])
            name[strlen(lines[0])] = ':';
        listing_add(listing, program, g_strdelimit(name, "\n", ','), id);
    }
}

// Leaves the options that say how the JVM runs, and none that choose or repeat benchmarks.
static void keep_jvm_options(Command *command)
{
    size_t index = find_own_words(command);
    while (index && command->argv[index]) {
        const char *word = command->argv[index];
        if (g_str_has_prefix(word, "-jvm"))
            index += !strchr(word, '=') && command->argv[index + 1] ? 2 : 1;
        else
            words_remove(command, index, 1);
    }
}

static bool list(Program *program, Listing *listing, GError **error)
{
    g_autoptr(Command) command = command_copy(program->command);
    words_add(command, "-lp");
    g_auto(GStrv) lines = words_run(command, error);
    bool has_begun = false;
    for (char **line = lines; line && *line; line++) {
        if (has_begun && **line && !strchr(*line, ' '))
            add_members(program, listing, line);
        has_begun |= g_str_has_prefix(*line, "Benchmarks:");
    }
    keep_jvm_options(program->command);
    // Two sides may run at once, and so may two users of one machine.
    if (word_names(program->command->argv[0], "java"))
        command_insert(program->command, 1, (const char *[]){"-Djmh.ignoreLock=true", NULL});
    return lines != NULL;
}

static char *results_path(const Trial *trial)
{
    return g_build_filename(trial->directory, "results.json", NULL);
}

G_GNUC_PRINTF(2, 3)
static void add_words(Command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    strv_extend(&command->argv, (const char *const *)words);
}

// The worker thread is named after the benchmark.
static bool mark_batches(Batch *batch, const char *method, GError **error)
{
    StopwatchPlan *plan = stopwatch_attach(batch, RULE_JMH, error);
    if (!plan)
        return false;
    g_strlcpy(plan->thread_name, method, sizeof plan->thread_name);
    plan->ordinal = WARM_UP_BATCHES - 1;
    batch->trial->asks_for_details = true;
    if (batch->trial->detail == DETAIL_TOTALS)
        return true;
    batch->trial->detail = DETAIL_NAMED_PROFILE;
    // The JVM's map of its code names nothing that was inlined.
    if (batch->trial->clock_is_virtual)
        command_prepend_env(batch->trial->command, "JAVA_TOOL_OPTIONS", "-XX:-Inline", ' ');
    return true;
}

static bool fork_through_script(Trial *trial, const char *java, GError **error)
{
    g_autofree char *script = plugin_install(trial->directory, "java", FORK_SCRIPT, error);
    if (!script)
        return false;
    chmod(script, 0700);
    command_setenv(trial->command, "TARE_JAVA", java);
    strv_extend(&trial->command->argv, (const char *[]){"-jvm", script, NULL});
    command_insert(trial->command, 0, (const char *[]){"/bin/sh", "-c", HOST_SCRIPT, "sh", NULL});
    trial->wrapper_variable = trial->clock_is_virtual ? "TARE_WRAPPER" : NULL;
    return true;
}

// Cold code is too slow to tell how large a batch should be. And what JMH itself allocates vanishes
// only beside very many iterations.
static bool runs_freely(const Batch *batch)
{
    return batch->orders->is_first || batch->trial->marking == MARK_BY_RECORDER;
}

static bool prepare(Batch *batch, GError **error)
{
    Trial *trial = batch->trial;
    const Order *order = batch->orders;
    if (!trial_directory(trial, error))
        return false;
    g_auto(GStrv) parts = g_strsplit(order->member->id, "\n", -1);
    g_autofree char *pattern = words_exact_pattern(parts[0]);
    g_autofree char *path = results_path(trial);
    strv_extend(&trial->command->argv, (const char *[]){pattern, "-rff", path, NULL});
    for (char **parameter = parts + 1; *parameter; parameter++)
        strv_extend(&trial->command->argv, (const char *[]){"-p", *parameter, NULL});
    add_words(trial->command, "-rf json -f 1 -wf 0 -t 1 -tu ns -opi 1 -foe true");
    if (trial->marking == MARK_BY_RECORDER)
        add_words(trial->command, "-prof gc");
    if (runs_freely(batch))
        add_words(trial->command, "-bm avgt -wi 2 -w 200ms -i 1 -r 50ms");
    else
        add_words(trial->command, "-bm ss -wi %d -wbs %d -i %d -bs %d",
                  trial->marking == MARK_BY_SPANS   ? 2
                  : trial->marking == MARK_BY_CLOCK ? WARM_UP_BATCHES / 2
                                                    : WARM_UP_BATCHES,
                  (int)order->iterations, MEASURED_BATCHES, (int)order->iterations);
    printed_prepare(trial);
    trial->has_windows = !runs_freely(batch) && trial->marking != MARK_NOTHING &&
                         (trial->detail != DETAIL_TOTALS || !trial->clock_tells_all);
    command_setenv(trial->command, "TARE_USERS_OPTIONS",
                   g_environ_getenv(batch->program->command->environment, "JAVA_TOOL_OPTIONS")
                       ?: "");
    if (trial->has_windows && !mark_batches(batch, parts[0], error))
        return false;
    const char *java = batch->program->path;
    if (word_names(java, "java") && !words_find(trial->command, "-jvm"))
        return fork_through_script(trial, java, error);
    command_prepend_env(trial->command, "JAVA_TOOL_OPTIONS", COMPILE_AT_ONCE, ' ');
    return true;
}

// Compilations and collections only ever add to a batch.
static double least_of(const Metric *metric)
{
    double least = INFINITY;
    for (size_t i = 0; i < metric->rounds->len; i++)
        least = fmin(least, g_array_index(metric->rounds, double, i));
    return least;
}

// The stretch that took as long as that batch, or -1. A benchmark that reads the clock has none.
static ptrdiff_t find_stretch(const StopwatchTable *table, double batch_ns)
{
    static const double AGREEMENT = 0.01;
    for (ptrdiff_t i = MIN(table->window_count, STOPWATCH_MOST_WINDOWS); i-- > 0;) {
        if (fabs((double)table->windows[i].wall_ns / batch_ns - 1) < AGREEMENT)
            return i;
    }
    return -1;
}

static void read_batch(Batch *batch)
{
    Trial *trial = batch->trial;
    Order *order = batch->orders;
    g_autofree char *path = results_path(trial);
    g_autofree char *text = trial->failure ? NULL : file_read_text(path, LARGEST_FILE_BYTES, NULL);
    g_autoptr(Run) run = text ? results_read_as(RESULTS_JMH, text, strlen(text), NULL) : NULL;
    const char *thrown = strstr(trial->capture->str, "<failure>");
    if (thrown) {
        g_autofree char *cause = g_utf8_make_valid(thrown + strspn(thrown + 9, "\n") + 9, -1);
        order_fail(batch, order, "it failed: %.*s", (int)strcspn(cause, "\n"), cause);
    }
    if (thrown || !run || run->benchmarks->len != 1)
        return;
    const Benchmark *reported = run->benchmarks->pdata[0];
    Window *window = order_add_window(batch, order);
    printed_fill(trial, window, reported);
    window->allocated_bytes = round(window->allocated_bytes);
    window->function = STUB;
    order->cost_ns = INFINITY;
    if (window->failure || trial->marking == MARK_BY_RECORDER)
        return;
    window->iterations = order->is_first ? 1 : (double)order->iterations;
    const Metric *batches = benchmark_metric(reported, "wall_time");
    double batch_ns =
        batches && trial->clock_is_virtual ? least_of(batches) : window->timing.wall_ns;
    order->cost_ns = window->timing.wall_ns = batch_ns / window->iterations;
    ptrdiff_t stretch = batch->stopwatch ? find_stretch(batch->stopwatch, batch_ns) : -1;
    if (stretch >= 0) {
        stopwatch_read(batch, order, stretch, window->iterations);
        trial->no_duets_because = NULL;
    }
    order->is_estimate = order->is_first;
    window->inexact_because = "its JIT compiler";
}

static const Dialect DIALECT = {
    .title = "JMH",
    .radix = 2,
    .window_size = 8,
    .list = list,
    .prepare = prepare,
    .read = read_batch,
};

static void open_suite(Suite *suite)
{
    driver_open(suite, &DIALECT);
}

static bool tidy_profiles(G_GNUC_UNUSED Suite *suite, G_GNUC_UNUSED Marking marking,
                          Profile **profiles, size_t count)
{
    profiles_keep_under(profiles, count, STUB);
    return false;
}

const Harness HARNESS_JMH = {"jmh", recognises, open_suite, DRIVEN, .tidy_profiles = tidy_profiles};

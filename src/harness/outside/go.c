// `go test -bench`. Each package's test program is built once and then run directly. Times and
// allocations are its own figures.
#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "harness/outside/driver.h"
#include "harness/outside/go_code.h"
#include "harness/outside/outside.h"
#include "harness/outside/printed.h"
#include "harness/outside/words.h"

enum { LARGEST_SOURCE_BYTES = 64 << 20, WINDOWS_WITH_PAUSES = 3 };

static const Dialect DIALECT;

static bool is_go_test(const Command *command)
{
    return word_names(command->argv[0], "go") && g_strcmp0(command->argv[1], "test") == 0;
}

static bool recognises(const Command *command)
{
    if (is_go_test(command))
        return words_find(command, "-bench") || words_find(command, "--bench");
    return words_find(command, "-test.bench") &&
           words_executable_mentions(command, "test.benchtime");
}

// Under any of the names that `go test` or a test program has for it.
static char *take_test_flag(Command *command, const char *name, bool has_value)
{
    static const char *const PREFIXES[] = {"-", "--", "-test.", "--test."};
    char *value = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
        g_autofree char *flag = g_strconcat(PREFIXES[i], name, NULL);
        char *given = words_take(command, flag, has_value);
        if (given)
            g_free(value);
        value = given ?: value;
    }
    return value;
}

// Removes the flags about running, and returns those that still apply, as a test program has them.
static GStrv take_test_flags(Command *command)
{
    static const char *const VALUED[] = {"run",        "benchtime",  "count",       "timeout",
                                         "cpuprofile", "memprofile", "shuffle",     "parallel",
                                         "trace",      "outputdir",  "coverprofile"};
    static const char *const BARE[] = {"benchmem", "v", "json", "failfast"};
    static const char *const KEPT[] = {"bench", "cpu", "skip", "short"};
    for (size_t i = 0; i < G_N_ELEMENTS(VALUED); i++)
        g_free(take_test_flag(command, VALUED[i], true));
    for (size_t i = 0; i < G_N_ELEMENTS(BARE); i++)
        g_free(take_test_flag(command, BARE[i], false));
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(KEPT); i++) {
        g_autofree char *value = take_test_flag(command, KEPT[i], !g_str_equal(KEPT[i], "short"));
        g_autofree char *flag =
            value ? g_strdup_printf("-test.%s%s%s", KEPT[i], *value ? "=" : "", value) : NULL;
        if (flag)
            g_strv_builder_add(kept, flag);
    }
    return g_strv_builder_end(kept);
}

// Leaves `go test` and the flags of the build. The test's own go to `passed`.
static GStrv take_packages(Command *go, GStrv *passed)
{
    static const char *const VALUED[] = {
        "-tags", "-gcflags", "-ldflags",   "-asmflags", "-mod", "-modfile", "-p",
        "-pgo",  "-overlay", "-buildmode", "-toolexec", "-vet", NULL};
    static const char *const BARE[] = {"-a",     "-race", "-trimpath", "-buildvcs",
                                       "-cover", "-x",    NULL};
    g_autoptr(GStrvBuilder) packages = g_strv_builder_new();
    bool is_passing = false;
    for (size_t i = 2; go->argv[i];) {
        const char *word = go->argv[i];
        g_autofree char *flag = g_strndup(word + g_str_has_prefix(word, "--"), strcspn(word, "="));
        g_strdelimit(flag, "=", '\0');
        bool is_valued = g_strv_contains(VALUED, flag);
        if (!is_passing && (is_valued || g_strv_contains(BARE, flag))) {
            i += is_valued && !strchr(word, '=') && go->argv[i + 1] ? 2 : 1;
            continue;
        }
        // As for `go test`, no package is named after a flag that it does not know.
        is_passing |= word[0] == '-';
        if (!is_passing)
            g_strv_builder_add(packages, word);
        else if (!g_str_equal(flag, "-args"))
            strv_extend(passed, (const char *[]){word, NULL});
        words_remove(go, i, 1);
    }
    return g_strv_builder_end(packages);
}

static bool any_has_benchmarks(const char *directory, char *const *files)
{
    for (; *files; files++) {
        g_autofree char *path = g_build_filename(directory, *files, NULL);
        g_autofree char *text = file_read_text(path, LARGEST_SOURCE_BYTES, NULL);
        if (text && strstr(text, "func Benchmark"))
            return true;
    }
    return false;
}

static char *label_of(const Command *go, const char *directory, const char *import_path)
{
    g_autofree char *here = realpath(go->directory ?: ".", NULL);
    g_autofree char *there = realpath(directory, NULL);
    const char *below = here && there ? path_below(here, there) : NULL;
    return below && !*below ? NULL : g_strdup(below ?: import_path);
}

// `fields` are its directory, its import path and its test files.
static bool add_package(const Command *go, GStrv fields, GStrv passed, Listing *listing,
                        GError **error)
{
    const char *scratch = listing_directory(listing, error);
    if (!scratch)
        return false;
    g_autofree char *folder = g_compute_checksum_for_string(G_CHECKSUM_SHA1, fields[1], -1);
    g_autofree char *name = g_path_get_basename(fields[1]);
    g_autofree char *path = g_strdup_printf("%s/%.8s/%s.test", scratch, folder, name);
    g_autoptr(Command) command = command_copy(go);
    strv_extend(&command->argv, (const char *[]){"-vet=off", "-c", "-o", path, fields[1], NULL});
    g_auto(GStrv) output = words_build(command, error);
    if (!output) {
        g_prefix_error(error, "building %s ", fields[1]);
        return false;
    }
    words_remove(command, 0, g_strv_length(command->argv));
    words_add(command, "%s", path);
    strv_extend(&command->argv, (const char *const *)passed);
    g_free(command->directory);
    command->directory = g_strdup(fields[0]);
    listing_add_program(listing, &DIALECT, command)->label = label_of(go, fields[0], fields[1]);
    return true;
}

static bool find_programs(const Command *command, Listing *listing, GError **error)
{
    g_autoptr(Command) go = command_copy(command);
    g_auto(GStrv) passed = take_test_flags(go);
    if (!is_go_test(go)) {
        strv_extend(&go->argv, (const char *const *)passed);
        listing_add_program(listing, &DIALECT, go);
        return true;
    }
    g_auto(GStrv) packages = take_packages(go, &passed);
    words_drop(go, "-vet", true);
    g_autoptr(Command) ask = command_copy(go);
    words_remove(ask, 1, 1);
    command_insert(ask, 1,
                   (const char *[]){"list", "-f",
                                    "{{.Dir}}\t{{.ImportPath}}{{range .TestGoFiles}}\t{{.}}{{end}}"
                                    "{{range .XTestGoFiles}}\t{{.}}{{end}}",
                                    NULL});
    strv_extend(&ask->argv, (const char *const *)packages);
    g_auto(GStrv) lines = words_build(ask, error);
    if (!lines)
        g_prefix_error(error, "`go list` ");
    for (char **line = lines; line && *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        if (g_strv_length(fields) > 2 && any_has_benchmarks(fields[0], fields + 2) &&
            !add_package(go, fields, passed, listing, error))
            return false;
    }
    return lines != NULL;
}

static void add_member(Program *program, Listing *listing, const char *id)
{
    g_autofree char *name =
        program->label ? g_strconcat(program->label, ".", id, NULL) : g_strdup(id);
    listing_add(listing, program, name, id);
}

// Sub-benchmarks are named only as they run: with -test.v, each on a line before it does. A failure
// is left for the trial of the benchmark that has it.
static bool list_children(Program *program, Listing *listing, const char *parent,
                          const char *child_pattern, GError **error)
{
    g_autoptr(Command) command = command_copy(program->command);
    words_add(command, "-test.bench=^%s$%s", parent, child_pattern);
    strv_extend(&command->argv,
                (const char *[]){"-test.run=^$", "-test.benchtime=1x", "-test.v", NULL});
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(Process) process =
        process_start(command, &(ProcessOptions){.capture = output}, error);
    if (!process || !process_wait(&process, 1, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(output->str, "\n", -1);
    const char *last = parent;
    for (char **line = lines; *line; line++) {
        if (!path_below(parent, *line) || strpbrk(*line, " \t") || g_str_equal(*line, last))
            continue;
        if (!path_below(last, *line))
            add_member(program, listing, last);
        last = *line;
    }
    if (last != parent || !*child_pattern)
        add_member(program, listing, last);
    return true;
}

static bool list(Program *program, Listing *listing, GError **error)
{
    GoCode *code = program->data = go_code_read(program->path);
    program->free_data = (GDestroyNotify)go_code_free;
    g_autofree char *pattern = words_take(program->command, "-test.bench", true) ?: g_strdup(".");
    const char *child_pattern = pattern + strcspn(pattern, "/");
    g_autoptr(Command) command = command_copy(program->command);
    words_add(command, "-test.list=%.*s", (int)(child_pattern - pattern), pattern);
    g_auto(GStrv) names = words_run(command, error);
    for (char **name = names; name && *name; name++) {
        if (!g_str_has_prefix(*name, "Benchmark") || strchr(*name, ' '))
            continue;
        if (!*child_pattern && !go_code_may_be_in(code->parents, *name))
            add_member(program, listing, *name);
        else if (!list_children(program, listing, *name, child_pattern, error))
            return false;
    }
    return names != NULL;
}

static char *pattern_for(const char *id)
{
    g_auto(GStrv) parts = g_strsplit(id, "/", -1);
    for (char **part = parts; *part; part++) {
        char *pattern = words_exact_pattern(*part);
        g_free(*part);
        *part = pattern;
    }
    return g_strjoinv("/", parts);
}

static void set_default(Command *command, const char *name, const char *value)
{
    if (!g_environ_getenv(command->environment, name))
        command_setenv(command, name, value);
}

// Whether a collection falls inside the window is luck, and worth several per cent. An idle
// processor's search for work would be counted too, and so would what the runtime allocates for a
// new thread.
static void quieten_runtime(Trial *trial)
{
    set_default(trial->command, "GOGC", "off");
    set_default(trial->command, "GOMEMLIMIT", "2GiB");
    set_default(trial->command, "GOMAXPROCS", "1");
}

// Go's heap profile samples allocations at random, and each sample walks the stack.
static void prepare_for_counting(Trial *trial, const GoCode *code)
{
    set_default(trial->command, "GODEBUG", "memprofilerate=0");
    trial->requests_at = g_strdupv(code->requests);
    trial->has_windows = code->requests != NULL;
    quieten_runtime(trial);
}

// Go's runtime wakes now and then, which is much of a count if pauses keep the window short. So the
// least of several is taken. A benchmark may also have had no iteration yet to warm it.
static unsigned count_windows(const Batch *batch)
{
    const Order *order = batch->orders;
    const GoCode *code = batch->program->data;
    if (batch->trial->clock_is_virtual && go_code_may_be_in(code->pausers, order->member->id))
        return WINDOWS_WITH_PAUSES;
    return order->iterations == 1 || code->has_loop ? 2 : 1;
}

static bool prepare(Batch *batch, G_GNUC_UNUSED GError **error)
{
    Trial *trial = batch->trial;
    const Order *order = batch->orders;
    const GoCode *code = batch->program->data;
    if (trial->marking == MARK_BY_RECORDER)
        quieten_runtime(trial);
    g_autofree char *pattern = pattern_for(order->member->id);
    words_add(trial->command, "-test.bench=%s", pattern);
    words_add(trial->command, "-test.benchtime=%" G_GUINT64_FORMAT "x", order->iterations);
    words_add(trial->command, "-test.count=%u", count_windows(batch));
    strv_extend(&trial->command->argv,
                (const char *[]){"-test.run=^$", "-test.benchmem", "-test.v", NULL});
    printed_prepare(trial);
    trial->has_windows = false;
    if (trial->clock_is_virtual)
        prepare_for_counting(trial, code);
    else if (trial->marking == MARK_BY_REQUESTS) // Callgrind does not survive those signals
        set_default(trial->command, "GODEBUG", "asyncpreemptoff=1");
    return true;
}

// What the benchmark logged, which follows its name on lines that are indented.
static char *find_log(const char *output)
{
    g_autoptr(GRegex) logged =
        g_regex_new("^ +(\\S+\\.go:\\d+: .*)$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *log = NULL;
    for (g_regex_match(logged, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_free(log);
        log = g_match_info_fetch(match, 1);
    }
    return g_utf8_make_valid(log ?: "no reason given", -1);
}

// Of Run, one for each window, the last first.
static GPtrArray *read_results(const Batch *batch)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    g_auto(GStrv) lines = g_strsplit(batch->trial->capture->str, "\n", -1);
    for (size_t i = g_strv_length(lines); i-- > 0 && runs->len < count_windows(batch);) {
        Run *run = results_read_as(RESULTS_GO, lines[i], strlen(lines[i]), NULL);
        if (run && run->benchmarks->len == 1)
            g_ptr_array_add(runs, run);
        else
            run_free(run);
    }
    return runs;
}

static double time_of(const Run *run)
{
    const Metric *wall = benchmark_metric(run->benchmarks->pdata[0], METRIC_WALL_TIME);
    return wall ? metric_value(wall) : 0;
}

static void read_window(Batch *batch)
{
    Trial *trial = batch->trial;
    Order *order = batch->orders;
    const GoCode *code = batch->program->data;
    g_autoptr(GPtrArray) runs = read_results(batch);
    if (runs->len == 0)
        return;
    size_t chosen = 0;
    for (size_t i = 1; trial->clock_is_virtual && i < runs->len; i++)
        chosen = time_of(runs->pdata[i]) < time_of(runs->pdata[chosen]) ? i : chosen;
    Window *window = order_add_window(batch, order);
    printed_fill(trial, window, ((const Run *)runs->pdata[chosen])->benchmarks->pdata[0]);
    window->iterations = (double)order->iterations;
    if (trial->requests_at && chosen < trial->dumps->len)
        window->dump = (ptrdiff_t)(trial->dumps->len - 1 - chosen);
    order->cost_ns = window->timing.wall_ns;
    order->hides_pauses = go_code_may_be_in(code->pausers, order->member->id);
}

static void read_batch(Batch *batch)
{
    const char *output = batch->trial->capture->str;
    bool has_failed = strstr(output, "--- FAIL") != NULL;
    if (has_failed || strstr(output, "--- SKIP")) {
        g_autofree char *log = find_log(output);
        order_fail(batch, batch->orders, "it %s: %s", has_failed ? "failed" : "was skipped", log);
    } else if (!batch->trial->failure) {
        read_window(batch);
    }
}

static const Dialect DIALECT = {
    .title = "Go",
    .radix = 2,
    .window_size = 4,
    .times_set_up = true,
    .find_programs = find_programs,
    .list = list,
    .prepare = prepare,
    .read = read_batch,
};

static void open_suite(Suite *suite)
{
    driver_open(suite, &DIALECT);
}

// Samples are of the whole process, and with so many iterations little else shows in them.
const Harness HARNESS_GO = {"go", recognises, open_suite, DRIVEN};

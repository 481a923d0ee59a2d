// Catch2 2 and 3. It names a test case's benchmarks only as it runs them, and cannot be asked for
// one alone, so the others of that test case each run twice.
#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "format/results/results.h"
#include "harness/outside/outside.h"
#include "harness/outside/stopwatch.h"
#include "harness/outside/words.h"
#include "symbol/symbol_list.h"

// What a bare run has, and the hidden test cases that say that they are benchmarks.
#define DEFAULT_TEST_CASES "~[.],[!benchmark],[benchmark],[Benchmark],[bench]"

enum { LARGEST_RESULTS_BYTES = 256 << 20 };

static bool imports_benchmarks(const Command *command)
{
    return words_executable_links(command, "_ZN5Catch9Benchmark");
}

static bool recognises(const Command *command)
{
    return !words_find(command, "--skip-benchmarks") &&
           (words_executable_links(command, "5Catch9Benchmark6Detail16ChronometerModel") ||
            imports_benchmarks(command));
}

static uint64_t find_vtable(const char *path)
{
    g_autoptr(SymbolList) list = path ? symbol_list_open(path) : NULL;
    const GArray *symbols = list ? symbol_list_all(list) : NULL;
    for (size_t i = 0; symbols && i < symbols->len; i++) {
        const NamedSymbol *symbol = &g_array_index(symbols, NamedSymbol, i);
        if (text_matches(CATCH2_VTABLE_PREFIX "*steady_clock*", symbol->name))
            return symbol->elf_address;
    }
    return 0;
}

static void drop_own_flags(Command *command)
{
    static const char *const FLAGS[] = {"-r",
                                        "--reporter",
                                        "-o",
                                        "--out",
                                        "-v",
                                        "--verbosity",
                                        "--benchmark-samples",
                                        "--benchmark-warmup-time",
                                        "--benchmark-resamples"};
    for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++)
        words_drop(command, FLAGS[i], true);
    words_drop(command, "--benchmark-no-analysis", false);
}

// Removes the words that choose test cases, and returns whether there were any.
static bool drop_test_specs(Command *command)
{
    static const char *const BARE_FLAGS[] = {"-s",
                                             "--success",
                                             "-b",
                                             "--break",
                                             "-e",
                                             "--nothrow",
                                             "-i",
                                             "--invisibles",
                                             "-a",
                                             "--abort",
                                             "-#",
                                             "--filenames-as-tags",
                                             "--allow-running-no-tests",
                                             NULL};
    size_t index = words_find_executable_index(command) + 1;
    bool had_specs = false;
    while (command->argv[index]) {
        const char *word = command->argv[index];
        if (word[0] != '-') {
            words_remove(command, index, 1);
            had_specs = true;
            continue;
        }
        bool has_value = !g_strv_contains(BARE_FLAGS, word) && !strchr(word, '=');
        index += has_value && command->argv[index + 1] ? 2 : 1;
    }
    return had_specs;
}

static GStrv list_test_cases(Program *program, GError **error)
{
    drop_own_flags(program->command);
    g_autoptr(Command) command = command_copy(program->command);
    if (!drop_test_specs(program->command))
        words_add(command, DEFAULT_TEST_CASES);
    bool is_version_2 = words_executable_mentions(command, "list-test-names-only");
    if (is_version_2)
        words_add(command, "--list-test-names-only");
    else
        strv_extend(&command->argv, (const char *[]){"--list-tests", "--verbosity", "quiet", NULL});

    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(Process) process =
        process_start(command, &(ProcessOptions){.capture = output}, error);
    if (!process || !process_wait(&process, 1, error))
        return NULL;
    // Version 2 exits with the number of test cases.
    bool has_listed =
        is_version_2 && output->len && process_outcome(process)->ending == ENDING_EXITED;
    return has_listed || process_check(process, error) ? g_strsplit(output->str, "\n", -1) : NULL;
}

static char *results_path(const char *directory)
{
    return g_build_filename(directory, "results.xml", NULL);
}

static void ask_for(Command *command, const char *test_case, const char *directory)
{
    g_autoptr(GString) spec = g_string_new(NULL);
    for (const char *at = test_case; *at; at++) {
        if (strchr("\\,[]\"", *at) || (at == test_case && strchr("~-", *at)))
            g_string_append_c(spec, '\\');
        g_string_append_c(spec, *at);
    }
    g_autofree char *path = results_path(directory);
    strv_extend(&command->argv,
                (const char *[]){spec->str, "--reporter", "xml", "--out", path,
                                 "--benchmark-samples", "1", "--benchmark-warmup-time", "0",
                                 "--benchmark-no-analysis", NULL});
    // It would draw a new one for each run.
    if (!words_find(command, "--rng-seed"))
        strv_extend(&command->argv, (const char *[]){"--rng-seed", "1", NULL});
}

static void plan_for(StopwatchPlan *plan, const Program *program, unsigned ordinal)
{
    plan->vtable = *(const uint64_t *)program->data;
    plan->ordinal = ordinal;
    stopwatch_restrict(plan, program->path);
}

static Run *read_results(const char *directory)
{
    g_autofree char *path = results_path(directory);
    g_autoptr(GBytes) bytes = file_read(path, LARGEST_RESULTS_BYTES, NULL);
    return bytes ? results_read_as(RESULTS_CATCH2, g_bytes_get_data(bytes, NULL),
                                   g_bytes_get_size(bytes), NULL)
                 : NULL;
}

// Catch2 gives an exception's message. Of a crash or a failed check only the process can tell.
static char *cause_of(const Benchmark *benchmark, const GError *ending)
{
    const char *message = strstr(benchmark->failure, ": ");
    return g_strconcat("it failed: ",
                       message  ? message + 2
                       : ending ? ending->message
                                : "no reason given",
                       NULL);
}

static bool list_test_case(Program *program, Listing *listing, const char *test_case,
                           GError **error)
{
    g_autoptr(ScratchDirectory) directory = scratch_directory_new(error);
    g_autoptr(Command) command = command_copy(program->command);
    g_autoptr(StopwatchTable) table =
        directory ? stopwatch_new(command, RULE_CATCH2, directory, error) : NULL;
    if (!table)
        return false;
    plan_for(&table->plan, program, UINT32_MAX);
    ask_for(command, test_case, directory);
    g_autoptr(GError) failure = NULL;
    if (!command_run(command, NULL, &failure) && !error_is_users(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }

    g_autoptr(Run) run = read_results(directory);
    unsigned ordinal = 0;
    for (size_t i = 0; run && i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        Member *member = listing_add(listing, program, benchmark->name, test_case);
        if (benchmark->status == STATUS_OK)
            member->ordinal = ordinal++;
        else
            member->failure = cause_of(benchmark, failure);
    }
    // It may have ended before it came to its benchmarks.
    if (failure && (!run || run->benchmarks->len == 0))
        listing_add(listing, program, test_case, test_case)->failure = g_strdup(failure->message);
    return true;
}

static bool list(Program *program, Listing *listing, GError **error)
{
    uint64_t vtable = find_vtable(program->path);
    if (!vtable && !imports_benchmarks(program->command))
        return fail(error, TARE_ERROR_FAILED,
                    "%s has no symbol for Catch2's chronometer; name the executable itself, and "
                    "do not strip it",
                    program->path ?: program->command->argv[0]);
    program->data = g_memdup2(&vtable, sizeof vtable);
    program->free_data = g_free;
    g_auto(GStrv) test_cases = list_test_cases(program, error);
    for (char **name = test_cases; name && *name; name++) {
        if (**name && !list_test_case(program, listing, *name, error))
            return false;
    }
    return test_cases != NULL;
}

static bool prepare(Batch *batch, GError **error)
{
    StopwatchPlan *plan = stopwatch_attach(batch, RULE_CATCH2, error);
    if (!plan)
        return false;
    const Member *member = batch->orders[0].member;
    plan_for(plan, batch->program, member->ordinal);
    ask_for(batch->trial->command, member->id, batch->trial->directory);
    return true;
}

// The program also fails when a later benchmark of the test case does.
static void read_batch(Batch *batch)
{
    Order *order = batch->orders;
    g_autoptr(Run) run = read_results(batch->trial->directory);
    const Benchmark *benchmark = run ? run_find(run, order->member->name) : NULL;
    g_autofree char *cause = benchmark && benchmark->status != STATUS_OK
                                 ? cause_of(benchmark, batch->trial->failure)
                                 : NULL;
    if (cause)
        order_fail(batch, order, "%s", cause);
    else if (benchmark)
        stopwatch_read(batch, order, stopwatch_find_wanted(batch->stopwatch, 0), 0);
    if (order->window)
        g_clear_error(&batch->trial->failure);
}

static const Dialect DIALECT = {
    .title = "Catch2",
    .radix = 2,
    .window_size = 1,
    .list = list,
    .prepare = prepare,
    .read = read_batch,
};

static void open_suite(Suite *suite)
{
    driver_open(suite, &DIALECT);
}

const Harness HARNESS_CATCH2 = {"catch2", recognises, open_suite, DRIVEN};

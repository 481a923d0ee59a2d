// Criterion, in the mode that it has for profilers, where it neither analyses nor writes anything.
#include "harness/outside/outside.h"
#include "harness/outside/rust.h"
#include "harness/outside/stopwatch.h"
#include "harness/outside/words.h"

// `cargo bench` may stand for programs of libtest too. CodSpeed's copy of Criterion marks its
// benchmarks itself.
static bool recognises(const Command *command)
{
    return rust_is_cargo_bench(command) ||
           (rust_has_criterion(command) && !words_executable_mentions(command, "CODSPEED_"));
}

static CodeRole role_of(const char *function, G_GNUC_UNUSED const Program *program)
{
    if (g_regex_match_simple("^<?criterion::(bencher::)?AsyncBencher.*::iter", function, 0, 0))
        return ROLE_AWAITER;
    return g_regex_match_simple("^<?criterion::(bencher::)?Bencher.*::iter", function, 0, 0)
               ? ROLE_TIMER
               : ROLE_NONE;
}

static bool list(Program *program, Listing *listing, GError **error)
{
    if (!rust_find_timers(program, (const char *[]){"Bencher", NULL}, role_of, error))
        return false;
    // Otherwise it runs `cargo metadata` to learn where its files would go.
    const char *directory = listing_directory(listing, error);
    if (!directory)
        return false;
    command_setenv(program->command, "CRITERION_HOME", directory);
    command_setenv(program->command, "CARGO_TARGET_DIR", directory);
    g_auto(GStrv) names = rust_list(program, error);
    for (char **name = names; name && *name; name++)
        listing_add(listing, program, *name, *name);
    return names != NULL;
}

// It lists a long name cut short, and a namesake with a number, but matches the name as it is.
static char *pattern_for(const char *title)
{
    bool is_cut = strlen(title) > 100 && g_str_has_suffix(title, "...");
    g_autofree char *start = g_strndup(title, strlen(title) - (is_cut ? strlen("...") : 0));
    char *pattern = words_exact_pattern(start);
    if (is_cut)
        pattern[strlen(pattern) - 1] = '\0';
    return pattern;
}

static bool prepare(Batch *batch, GError **error)
{
    if (!rust_attach_stopwatch(batch, RULE_CRITERION, error))
        return false;
    // The stopwatch needs the first round to learn from.
    batch->stopwatch->plan.iterations = MAX(batch->orders[0].iterations, 2);
    g_autofree char *pattern = pattern_for(batch->orders[0].member->id);
    words_add(batch->trial->command, "--profile-time=1");
    words_add(batch->trial->command, "%s", pattern);
    return true;
}

static void read_batch(Batch *batch)
{
    if (!batch->trial->failure)
        stopwatch_read(batch, batch->orders, stopwatch_find_wanted(batch->stopwatch, 0), 0);
}

const Dialect DIALECT_CRITERION = {
    .title = "Criterion",
    .radix = 2,
    .window_size = 1,
    .find_programs = rust_find_programs,
    .list = list,
    .prepare = prepare,
    .read = read_batch,
};

static void open_suite(Suite *suite)
{
    driver_open(suite, &DIALECT_CRITERION);
}

const Harness HARNESS_CRITERION = {"criterion", recognises, open_suite, DRIVEN};

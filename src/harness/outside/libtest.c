// The #[bench] functions of Rust's own test harness.
#include "harness/outside/outside.h"
#include "harness/outside/rust.h"
#include "harness/outside/stopwatch.h"
#include "harness/outside/words.h"

static bool recognises(const Command *command)
{
    return words_find(command, "--bench") && rust_has_libtest(command);
}

// Executables are named CRATE-HASH.
static char *crate_of(const Program *program)
{
    char *crate = g_path_get_basename(program->path);
    char *hash = strrchr(crate, '-');
    if (hash)
        *hash = '\0';
    return g_strdelimit(crate, "-", '_');
}

// The loop that reads the clock may be inlined into the benchmark, and that into its caller.
static CodeRole role_of(const char *function, const Program *program)
{
    g_autofree char *crate = crate_of(program);
    const char *path = function + (function[0] == '<');
    bool is_own = g_str_has_prefix(path, crate) && g_str_has_prefix(path + strlen(crate), "::");
    return is_own || g_str_has_prefix(path, "test::bench::") ||
                   g_str_equal(path, "core::ops::function::FnOnce::call_once")
               ? ROLE_TIMER
               : ROLE_NONE;
}

static bool list(Program *program, Listing *listing, GError **error)
{
    g_auto(GStrv) names = rust_list(program, error);
    if (!names || !*names)
        return names != NULL;
    g_auto(GStrv) ignored = NULL;
    if (!words_find(program->command, "--ignored") &&
        !words_find(program->command, "--include-ignored")) {
        words_add(program->command, "--ignored");
        ignored = rust_list(program, error);
        if (!ignored)
            return false;
    }
    for (char **name = names; *name; name++) {
        if (!ignored || !g_strv_contains((const char *const *)ignored, *name))
            listing_add(listing, program, *name, *name);
    }
    g_autofree char *crate = crate_of(program);
    return rust_find_timers(program, (const char *[]){"5bench", "call_once", crate, NULL}, role_of,
                            error);
}

static bool prepare(Batch *batch, GError **error)
{
    if (!rust_attach_stopwatch(batch, RULE_LIBTEST, error))
        return false;
    words_add(batch->trial->command, "--include-ignored");
    words_add(batch->trial->command, "--exact");
    words_add(batch->trial->command, "%s", batch->orders[0].member->id);
    return true;
}

static void read_batch(Batch *batch)
{
    Order *order = batch->orders;
    if (batch->trial->failure)
        return;
    stopwatch_read(batch, order, stopwatch_find_wanted(batch->stopwatch, 0), 0);
    // Its timer stops a hundred times at most, however many iterations there are.
    order->cost_ns = order->window->timing.wall_ns;
}

const Dialect DIALECT_LIBTEST = {
    .title = "libtest",
    .radix = 2,
    .window_size = 1,
    .find_programs = rust_find_programs,
    .list = list,
    .prepare = prepare,
    .read = read_batch,
};

static void open_suite(Suite *suite)
{
    driver_open(suite, &DIALECT_LIBTEST);
}

const Harness HARNESS_LIBTEST = {"libtest", recognises, open_suite, DRIVEN};

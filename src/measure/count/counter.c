#include "measure/count/counter.h"

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "measure/count/quantity.h"
#include "measure/count/source.h"
#include "measure/node_inlining.h"
#include "measure/rounds.h"

static const char *const CPU_PROFILES[] = {"x86-64-v2", "x86-64-v3", "x86-64-v4", NULL};

// One try at counting every side.
typedef struct {
    Counter *counter;
    const Command *const *commands;
    Engine engine;
    GPtrArray *unreadable[MAX_SIDES]; // of paths, for callgrind_prepare()
    Counts *counts[MAX_SIDES];
    Process *processes[MAX_SIDES];
} Attempt;

static void attempt_forget(Attempt *attempt)
{
    for (size_t side = 0; side < MAX_SIDES; side++) {
        g_clear_pointer(&attempt->processes[side], process_free);
        g_clear_pointer(&attempt->counts[side], counts_free);
    }
}

static void attempt_clear(Attempt *attempt)
{
    attempt_forget(attempt);
    for (size_t side = 0; side < MAX_SIDES; side++)
        g_ptr_array_unref(attempt->unreadable[side]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

static bool was_counted_by_callgrind(const Job *job)
{
    for (size_t side = 0; side < job->side_count; side++) {
        const GPtrArray *benchmarks = job->sides[side].run->benchmarks;
        for (size_t i = 0; i < benchmarks->len; i++) {
            const Benchmark *benchmark = benchmarks->pdata[i];
            const Metric *metric = benchmark_metric(benchmark, "instructions");
            if (metric && g_strcmp0(metric->engine, "callgrind") == 0 &&
                g_strcmp0(benchmark->suite ?: benchmark->name, job->spec->name) == 0)
                return true;
        }
    }
    return false;
}

Counter counter_for(Job *job, Mode mode)
{
    return (Counter){
        .job = job,
        .mode = mode,
        .engine = was_counted_by_callgrind(job) ? ENGINE_CALLGRIND : job->engine,
        .in_turn = job->spec->service_run || job->spec->pairing == PAIRING_IN_TURN,
        .skip_objects = (const char *const *)job->spec->skip_objects,
    };
}

// The program's own failure goes into its counts; any other stops tare.
static bool keep_failure(Counts *counts, GError *cause, GError **error)
{
    if (!error_is_users(cause)) {
        g_propagate_error(error, cause);
        return false;
    }
    counts->failure = cause;
    return true;
}

static Process *start_counted(Attempt *attempt, size_t side, GError **error)
{
    const Counter *counter = attempt->counter;
    Counts *counts = attempt->counts[side];
    g_autoptr(Command) command = command_copy(attempt->commands[side]);
    g_autofree char *program = command_find_program(command, error);
    if (!program)
        return NULL;
    if (counter->call_graph || counter->by_region)
        counts->source->jit_files = counter->names_generated_code
                                        ? jit_files_request(command, JIT_MAPS)
                                        : jit_files_expect(command);
    if (counter->names_generated_code && counter->job->side_count > 1 &&
        !node_inlining_turn_off(command, counts->source->directory, error))
        return NULL;
    bool prepared =
        attempt->engine == ENGINE_NATIVE
            ? native_prepare(counter, counts, command, error)
            : callgrind_prepare(counter, counts, command, attempt->unreadable[side], error);
    return prepared ? process_start(command, NULL, error) : NULL;
}

static bool start(Attempt *attempt, size_t side, GError **error)
{
    attempt->counts[side] = counts_new(attempt->counter, side, attempt->engine, error);
    if (!attempt->counts[side])
        return false;
    GError *cause = NULL;
    attempt->processes[side] = start_counted(attempt, side, &cause);
    return attempt->processes[side] || keep_failure(attempt->counts[side], cause, error);
}

static void explain_timeout(Engine engine, GError **failure)
{
    g_autoptr(GError) plain = g_steal_pointer(failure);
    int length = strcspn(plain->message, "\n");
    fail(failure, TARE_ERROR_TIMEOUT, "%.*s %s%s", length, plain->message,
         engine == ENGINE_NATIVE ? "while being counted, which takes a few times longer"
                                 : "under Callgrind, which takes about 50 times longer",
         plain->message + length);
}

static bool collect(Attempt *attempt, size_t side, GError **error)
{
    Counts *counts = attempt->counts[side];
    process_check(attempt->processes[side], &counts->failure);
    if (g_error_matches(counts->failure, TARE_ERROR, TARE_ERROR_TIMEOUT))
        explain_timeout(attempt->engine, &counts->failure);
    bool collected = attempt->engine == ENGINE_NATIVE
                         ? native_collect(attempt->counter, counts, error)
                         : callgrind_collect(attempt->counter, counts, error);
    if (!collected || attempt->counter->by_region)
        return collected;
    if (!counts->failure && counts->regions->len == 0)
        fail(&counts->failure, TARE_ERROR_FAILED, "ended without leaving a count");
    if (counts->failure)
        g_ptr_array_set_size(counts->regions, 0);
    return true;
}

// Counts the sides from `first` up to `end` at the same time.
static bool run_at_once(Attempt *attempt, size_t first, size_t end, GError **error)
{
    Process *running[MAX_SIDES] = {0};
    size_t count = 0;
    for (size_t side = first; side < end; side++) {
        if (attempt->commands[side] && !start(attempt, side, error))
            return false;
        if (attempt->processes[side])
            running[count++] = attempt->processes[side];
    }
    if (!process_wait(running, count, error))
        return false;
    for (size_t side = first; side < end; side++) {
        if (attempt->processes[side] && !collect(attempt, side, error))
            return false;
    }
    return true;
}

static bool goes_at_once(const Attempt *attempt)
{
    const Command *const *commands = attempt->commands;
    return attempt->counter->job->side_count == 2 && !attempt->counter->in_turn && commands[0] &&
           commands[1] && g_strcmp0(commands[0]->directory, commands[1]->directory) != 0 &&
           g_get_num_processors() > 1;
}

static const char *find_refusal(const Attempt *attempt)
{
    for (size_t side = 0; side < MAX_SIDES; side++) {
        if (attempt->counts[side] && attempt->counts[side]->source->refusal)
            return attempt->counts[side]->source->refusal;
    }
    return NULL;
}

static bool run_sides(Attempt *attempt, GError **error)
{
    size_t side_count = attempt->counter->job->side_count;
    if (goes_at_once(attempt))
        return run_at_once(attempt, 0, side_count, error);
    for (size_t side = 0; side < side_count && !find_refusal(attempt); side++) {
        if (!run_at_once(attempt, side, side + 1, error))
            return false;
    }
    return true;
}

// `cause` is a clause about the program or the machine, such as "it traces a process".
static bool fall_back(Attempt *attempt, const char *cause, GError **error)
{
    Counter *counter = attempt->counter;
    const char *name = counter->job->spec->name;
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (counter->engine == ENGINE_NATIVE || !valgrind)
        return fail(error, TARE_ERROR_UNSUPPORTED, "the native engine cannot count %s, as %s; %s",
                    name, cause,
                    valgrind ? "use --engine auto or callgrind"
                             : "install valgrind, and use --engine auto or callgrind");
    g_autofree char *subject =
        g_strconcat("the native engine cannot count a benchmark, as ", cause, NULL);
    diagnostics_warn(counter->job->diagnostics, "engine-fallback", subject,
                     "--engine callgrind chooses that outright, with no warning",
                     "%s was counted by Callgrind on every side, which is much slower", name);
    counter->engine = attempt->engine = ENGINE_CALLGRIND;
    return true;
}

static bool add_new_path(GPtrArray *paths, const char *path)
{
    if (g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
        return false;
    g_ptr_array_add(paths, g_strdup(path));
    return true;
}

// Running from a copy changes a count slightly, so the other side's file gets one too.
static void add_counterpart(Attempt *attempt, size_t side, const char *path)
{
    const Job *job = attempt->counter->job;
    size_t other = job->side_count - 1 - side;
    const char *root = job->sides[side].root;
    const char *other_root = job->sides[other].root;
    if (!root || !other_root || !g_str_has_prefix(path, root))
        return;
    g_autofree char *counterpart = g_strconcat(other_root, path + strlen(root), NULL);
    if (g_file_test(counterpart, G_FILE_TEST_IS_REGULAR))
        add_new_path(attempt->unreadable[other], counterpart);
}

static bool learn_unreadable(Attempt *attempt)
{
    bool learnt = false;
    for (size_t side = 0; side < MAX_SIDES; side++) {
        const char *path = attempt->counts[side] ? attempt->counts[side]->source->unreadable : NULL;
        if (path && add_new_path(attempt->unreadable[side], path)) {
            add_counterpart(attempt, side, path);
            learnt = true;
        }
    }
    return learnt;
}

// The sides may have met at a fixed port, a lock or a file outside their trees.
static bool may_have_collided(const Attempt *attempt)
{
    return goes_at_once(attempt) &&
           (g_error_matches(attempt->counts[0]->failure, TARE_ERROR, TARE_ERROR_FAILED) ||
            g_error_matches(attempt->counts[1]->failure, TARE_ERROR, TARE_ERROR_FAILED));
}

static bool choose_engine(Attempt *attempt, GError **error)
{
    const Counter *counter = attempt->counter;
    if (counter->mode == MODE_CACHE && counter->engine == ENGINE_NATIVE &&
        !(counter->job->spec->modes & 1 << MODE_INSTRUCTIONS))
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "the native engine does not simulate caches; leave out --engine native");
    const char *cpu = counter->job->cpu_profile;
    if (cpu && text_choose(cpu, "CPU profile", CPU_PROFILES, error) < 0)
        return false;
    // Where there is no other engine, using Callgrind is no news.
    bool installed = native_is_installed();
    if (counter->mode == MODE_CACHE || counter->engine == ENGINE_CALLGRIND ||
        (counter->engine == ENGINE_AUTO && !installed)) {
        attempt->engine = ENGINE_CALLGRIND;
        return true;
    }
    attempt->engine = ENGINE_NATIVE;
    if (!installed)
        return fall_back(attempt, "tare was built without Zydis or not for x86-64", error);
    return native_has_room(counter) ||
           fall_back(attempt, "its address space is limited (ulimit -v or -d)", error);
}

bool counter_run(Counter *counter, const Command *const *commands, Counts **results, GError **error)
{
    g_auto(Attempt) attempt = {.counter = counter, .commands = commands};
    for (size_t side = 0; side < MAX_SIDES; side++)
        attempt.unreadable[side] = g_ptr_array_new_with_free_func(g_free);
    if (!choose_engine(&attempt, error))
        return false;

    for (;; attempt_forget(&attempt)) {
        if (!run_sides(&attempt, error))
            return false;
        const char *refusal = find_refusal(&attempt);
        if (refusal && !fall_back(&attempt, refusal, error))
            return false;
        if (refusal || learn_unreadable(&attempt))
            continue;
        if (!may_have_collided(&attempt))
            break;
        counter->in_turn = true;
    }
    for (size_t side = 0; side < counter->job->side_count; side++)
        results[side] = g_steal_pointer(&attempt.counts[side]);
    return true;
}

void counter_add_round(const Counter *counter, size_t side, const char *name, const Counts *counts,
                       const Region *region, double iterations)
{
    Job *job = counter->job;
    Benchmark *benchmark = job_benchmark(job, side, name);
    Quantities quantities = quantities_of(counter->mode);
    for (size_t i = 0; i < quantities.count; i++) {
        const Quantity *quantity = &quantities.items[i];
        Metric *earlier = benchmark_metric(benchmark, quantity->name);
        if (earlier && g_strcmp0(earlier->engine, counts->engine) != 0)
            g_array_set_size(earlier->rounds, 0);
        double value = (double)quantity_value(quantity, region->events) / iterations;
        Metric *metric = rounds_add(job, side, name, quantity->name, "count", counter->mode, value,
                                    !region->unsteady);
        metric->informative = i > 0 && !spec_find_threshold(job->spec, quantity->name);
        g_free(metric->engine);
        g_free(metric->conditions);
        metric->engine = g_strdup(counts->engine);
        metric->conditions = g_strdup(counts->conditions);
    }
    if (region->unsteady)
        benchmark_note(benchmark, "The count is not exact, because of %s.", region->unsteady);
}

void counter_end_rounds(const Counter *counter, const char *name)
{
    if (counter->job->side_count > 1)
        return;
    Benchmark *benchmark = job_benchmark(counter->job, 0, name);
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        Metric *metric = benchmark->metrics->pdata[i];
        if (metric->mode != counter->mode || metric->rounds->len != 1)
            continue;
        if (g_strcmp0(metric->engine, "callgrind") == 0)
            metric->sampling = SAMPLING_COUNTED;
        if (metric->sampling == SAMPLING_COUNTED)
            benchmark_note(benchmark,
                           "It was counted once; `tare compare` measures how far the count moves.");
    }
}

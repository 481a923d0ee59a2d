// Counts instructions, on tare's own engine or on Callgrind. Only the first estimates cycles, and
// only the second simulates caches.
#include "base/error.h"
#include "base/text.h"
#include "instrument/count/quantity.h"
#include "model/profile_edit.h"
#include "symbol/elf_file.h"
#include "symbol/python.h"
#include "trial/node_inlining.h"

enum {
    // Less generated code than this is not worth another run to learn its names.
    UNNAMED_PERCENT = 1,
    // With no verdict at stake, only a program that reads the clock this often is worth another run
    // to see whether it fills a time. Python and Node read it a few hundred times unasked.
    SUSPICIOUS_INSTRUCTIONS_PER_READ = 50000,
};

typedef struct {
    Instrument instrument;
    InstrumentOptions options;
    Engine engine; // never ENGINE_AUTO
    // Binaries whose debug information Valgrind cannot read, relative to a side's root if they are
    // under it. Running from a copy changes a count slightly, so every side gets one.
    GPtrArray *unreadable;
    bool is_go; // a side's program is
} Counter;

static void use_engine(Counter *counter, Engine engine)
{
    counter->engine = engine;
    counter->instrument.clock_is_virtual = engine == ENGINE_NATIVE;
    counter->instrument.clock_tells_all =
        engine == ENGINE_NATIVE && counter->options.mode == MODE_INSTRUCTIONS;
    counter->instrument.service_use = engine == ENGINE_NATIVE ? SERVICE_WRAPPED : SERVICE_UNSEEN;
}

// `cause` is a clause about the program or the machine, such as "it traces a process".
static bool fall_back(Counter *counter, const char *cause, GError **error)
{
    const char *name = counter->options.spec->name;
    if (counter->options.mode == MODE_CYCLES)
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "the cycles of %s cannot be estimated, as %s; only tare's own engine can do "
                    "that, so use --mode cache, which runs on Callgrind",
                    name, cause);
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (counter->options.settings->engine == ENGINE_NATIVE || !valgrind)
        return fail(error, TARE_ERROR_UNSUPPORTED, "the native engine cannot count %s, as %s; %s",
                    name, cause,
                    valgrind ? "use --engine auto or callgrind"
                             : "install valgrind, and use --engine auto or callgrind");
    g_autofree char *subject =
        g_strconcat("the native engine cannot count a benchmark, as ", cause, NULL);
    diagnostics_warn(counter->options.diagnostics, "engine-fallback", subject,
                     "--engine callgrind chooses that outright, with no warning",
                     "%s was counted by Callgrind on every side, which is much slower", name);
    use_engine(counter, ENGINE_CALLGRIND);
    return true;
}

static void mark(Trial *trial)
{
    g_autoptr(GError) cause = NULL;
    if (!native_mark(trial->instrument_data, &cause))
        trial_fail(trial, "its service could not be counted: %s", cause->message);
}

static uint32_t open_window(Trial *trial)
{
    mark(trial);
    return 0;
}

static GPtrArray *unreadable_on(const Counter *counter, const Trial *trial)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < counter->unreadable->len; i++) {
        g_autofree char *path = g_canonicalize_filename(counter->unreadable->pdata[i], trial->root);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

static bool is_written_in_go(const char *program)
{
    g_autoptr(Elf) elf = elf_file_open(program);
    return elf && elf_file_section(elf, ".go.buildinfo", &(GElf_Shdr){0});
}

static bool attach(Instrument *instrument, Trial *trial, GError **error)
{
    Counter *counter = (Counter *)instrument;
    if (counter->engine == ENGINE_NATIVE && !native_has_room(trial)) {
        trial->is_void = true;
        return fall_back(counter, "its address space is limited (ulimit -v or -d)", error);
    }
    Counts *counts = counts_new(trial, counter->options.mode, counter->engine, error);
    trial->instrument_data = counts;
    trial->free_instrument_data = (GDestroyNotify)counts_free;
    g_autofree char *program =
        counts ? command_find_program(trial->command, &trial->failure) : NULL;
    if (!program)
        return counts != NULL;

    counter->is_go |= trial->world.layout > 0 && is_written_in_go(program) &&
                      g_strcmp0(g_environ_getenv(trial->command->environment, "GOGC"), "off") != 0;
    bool names_code = trial->detail == DETAIL_NAMED_PROFILE;
    if (names_code)
        counts->source->jit_files = jit_files_request(trial->command, JIT_MAPS_AND_DUMPS);
    else if (trial->detail == DETAIL_PROFILE || trial->has_windows)
        counts->source->jit_files = jit_files_expect(trial->command);
    if (names_code && trial->side_count > 1 && !node_inlining_turn_off(trial, error))
        return false;
    if (trial->is_service) {
        trial->open_window = open_window;
        trial->close_window = mark;
    }
    g_autoptr(GPtrArray) unreadable = unreadable_on(counter, trial);
    return counter->engine == ENGINE_NATIVE
               ? native_prepare(counts, trial, counter->options.settings, error)
               : callgrind_prepare(counts, trial, unreadable, error);
}

static void explain_timeout(Engine engine, GError **failure)
{
    g_autoptr(GError) plain = g_steal_pointer(failure);
    int length = (int)strcspn(plain->message, "\n");
    fail(failure, TARE_ERROR_TIMEOUT, "%.*s %s%s", length, plain->message,
         engine == ENGINE_NATIVE ? "while being counted, which takes a few times longer"
                                 : "under Callgrind, which takes about 50 times longer",
         plain->message + length);
}

static void learn_unreadable(Counter *counter, Trial *trial, const char *path)
{
    path = path_below(trial->root, path) ?: path;
    if (g_ptr_array_find_with_equal_func(counter->unreadable, path, g_str_equal, NULL))
        return;
    g_ptr_array_add(counter->unreadable, g_strdup(path));
    trial->is_void = true;
}

static bool heed_refusal(Counter *counter, Trial *trial, const char *refusal, GError **error)
{
    trial->is_void = true;
    if (!trial->is_service)
        return counter->engine == ENGINE_CALLGRIND || fall_back(counter, refusal, error);
    counter->instrument.service_use = SERVICE_UNSEEN;
    diagnostics_warn(trial->diagnostics, "service-not-counted", trial->spec->name, NULL,
                     "the engine cannot count its service, as %s", refusal);
    return true;
}

static bool collect(Instrument *instrument, Trial *trial, GError **error)
{
    Counts *counts = trial->instrument_data;
    const CountSource *source = counts->source;
    if (g_error_matches(trial->failure, TARE_ERROR, TARE_ERROR_TIMEOUT))
        explain_timeout(source->engine, &trial->failure);
    counts->failure = g_steal_pointer(&trial->failure);
    bool collected = source->engine == ENGINE_NATIVE ? native_collect(counts, error)
                                                     : callgrind_collect(counts, error);
    trial->failure = g_steal_pointer(&counts->failure);
    if (!collected)
        return false;
    if (source->refusal)
        return heed_refusal((Counter *)instrument, trial, source->refusal, error);
    if (source->unreadable)
        learn_unreadable((Counter *)instrument, trial, source->unreadable);

    if (source->extent == EXTENT_WHOLE && counts->regions->len == 0)
        trial_fail(trial, "ended without leaving a count");
    for (size_t i = 0; source->extent == EXTENT_REGIONS && i < counts->regions->len; i++) {
        const Region *region = counts->regions->pdata[i];
        Dump dump = {region->name, region->events[EVENT_INSTRUCTIONS] == 0};
        g_array_append_val(trial->dumps, dump);
    }
    trial->has_undumped = counts->undumped_instructions > 0;
    return true;
}

static bool add_profile(Trial *trial, const Window *window, const Region *region,
                        Observation *observation, GError **error)
{
    if (window->profile) {
        observation->profile = profile_copy(window->profile);
        return true;
    }
    Counts *counts = trial->instrument_data;
    g_autoptr(Profile) whole = counts_profile(counts, region, error);
    if (!whole)
        return false;
    bool lacks_python = python_lacks_names(whole, counts->source->modules);
    if (trial->detail == DETAIL_NAMED_PROFILE)
        whole = python_fold_take(whole);
    observation->profile = window->iterations == 1 ? g_steal_pointer(&whole)
                                                   : profile_scaled(whole, 1 / window->iterations);
    observation->lacks_names =
        lacks_python ||
        counts->unnamed_instructions > region->events[EVENT_INSTRUCTIONS] / 100 * UNNAMED_PERCENT;
    if (trial->detail == DETAIL_NAMED_PROFILE)
        observation_note(observation,
                         "The profile is of a run that also named its generated code%s, so its "
                         "total is not quite the count.",
                         trial->side_count > 1 ? " and may have inlined less" : "");
    return true;
}

static void add_readings(const Counter *counter, const Window *window, const Region *region,
                         Observation *observation)
{
    const char *unsteady = window->inexact_because ?: region->unsteady;
    Quantities quantities = quantities_of(counter->options.mode);
    for (size_t i = 0; i < quantities.count; i++) {
        double value = (double)quantity_value(&quantities.items[i], region->events);
        observation_add(observation, quantities.items[i].name, value / window->iterations,
                        unsteady);
    }
    if (counter->options.mode == MODE_CYCLES &&
        !(counter->options.spec->modes & 1 << MODE_INSTRUCTIONS))
        observation_add(observation, METRIC_INSTRUCTIONS,
                        (double)region->events[EVENT_INSTRUCTIONS] / window->iterations, unsteady);
}

static bool observe(Instrument *instrument, Trial *trial, const Window *window,
                    Observation *observation, GError **error)
{
    const Counts *counts = trial->instrument_data;
    bool is_native = counts->source->engine == ENGINE_NATIVE;
    observation->engine = is_native ? "native" : "callgrind";
    observation->conditions = g_strdup(counts->conditions);
    observation->trust = is_native ? TRUST_FIXED_WORLD : TRUST_NOT_ALONE;
    if (trial->spec->service_run && instrument->service_use == SERVICE_UNSEEN)
        observation_note(observation, "Its service was not counted: only tare's own engine can.");

    ptrdiff_t index = window->is_whole_process ? 0 : window->dump;
    if (index == NO_DUMP || (size_t)index >= counts->regions->len) {
        if (instrument->clock_tells_all && window->timing.wall_ns > 0)
            observation_add(observation, METRIC_INSTRUCTIONS, window->timing.wall_ns,
                            window->inexact_because ?: "being read from its own clock");
        else
            observation_note(observation, "Its harness marks no measured part, so only tare's own "
                                          "engine can count it.");
        return true;
    }
    const Region *region = counts->regions->pdata[index];
    add_readings((Counter *)instrument, window, region, observation);
    if (counts->source->mode == MODE_CYCLES && counts->hidden_extensions)
        observation_note(observation,
                         "It asked what the processor offers, and the model hid %s; it may run "
                         "other code outside the model.",
                         counts->hidden_extensions);
    observation->drew_random_bytes = region->drew_random_bytes;
    observation->luck = ((Counter *)instrument)->is_go ? "Go's garbage collector" : NULL;
    observation->may_fill_time =
        window->is_whole_process && counts->may_fill_time && !trial->spec->service_run &&
        (trial->side_count > 1 || counts->clock_reads * SUSPICIOUS_INSTRUCTIONS_PER_READ >=
                                      (uint64_t)region->events[EVENT_INSTRUCTIONS]);
    return trial->detail == DETAIL_TOTALS || add_profile(trial, window, region, observation, error);
}

static void counter_free(Instrument *instrument)
{
    g_ptr_array_unref(((Counter *)instrument)->unreadable);
}

static bool choose_engine(Counter *counter, GError **error)
{
    static const char *const CPU_PROFILES[] = {"x86-64-v2", "x86-64-v3", "x86-64-v4", NULL};
    const InstrumentSettings *settings = counter->options.settings;
    bool simulates = counter->options.mode == MODE_CACHE;
    if (simulates && settings->engine == ENGINE_NATIVE &&
        !(counter->options.spec->modes & 1 << MODE_INSTRUCTIONS))
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "the native engine does not simulate caches; leave out --engine native");
    bool models = counter->options.mode == MODE_CYCLES;
    if (models && settings->engine == ENGINE_CALLGRIND)
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "Callgrind does not estimate cycles; leave out --engine callgrind, or use "
                    "--mode cache");
    if (settings->cpu_profile &&
        text_choose(settings->cpu_profile, "CPU profile", CPU_PROFILES, error) < 0)
        return false;
    bool is_native = !simulates && settings->engine != ENGINE_CALLGRIND && native_is_installed();
    use_engine(counter, is_native ? ENGINE_NATIVE : ENGINE_CALLGRIND);
    // Where there is no other engine, using Callgrind is no news.
    return is_native || simulates || (!models && settings->engine != ENGINE_NATIVE) ||
           fall_back(counter, "tare was built without Zydis or not for x86-64", error);
}

Instrument *counter_new(const InstrumentOptions *options, GError **error)
{
    Counter counter = {{options->mode, MARK_BY_REQUESTS, .ignores_load = true, .attach = attach,
                        .collect = collect, .observe = observe, .free = counter_free},
                       *options};
    if (!choose_engine(&counter, error))
        return NULL;
    counter.unreadable = g_ptr_array_new_with_free_func(g_free);
    return g_memdup2(&counter, sizeof counter);
}

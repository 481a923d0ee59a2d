// How often a program calls each function of a library, and with which constants.
#include "base/error.h"
#include "instrument/instrument.h"
#include "trace/tally.h"

typedef struct {
    Instrument instrument;
    InstrumentOptions options;
    Tracer *tracers[MOST_SIDES];
} Calls;

static bool has_all(const char *root, char *const *paths, const char *reference_root)
{
    for (; *paths; paths++) {
        g_autofree char *here = g_canonicalize_filename(*paths, root);
        g_autofree char *there = g_canonicalize_filename(*paths, reference_root);
        if (g_file_test(there, G_FILE_TEST_EXISTS) && !g_file_test(here, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

// Each side is read by its own header, which must match the library that it runs, unless it has
// none yet. Mappings are the head's, like tare.yml.
static Tracer *tracer_for(const InstrumentOptions *given, const Trial *trial, GError **error)
{
    const Spec *spec = given->spec;
    g_auto(GStrv) mappings = g_new0(char *, g_strv_length(spec->mappings) + 1);
    for (size_t i = 0; spec->mappings[i]; i++)
        mappings[i] = g_canonicalize_filename(spec->mappings[i], given->head_root);
    g_autofree char *cache = g_build_filename(given->settings->cache_directory, "shims", NULL);
    bool is_head = trial->side == trial->side_count - 1;
    TraceOptions options = {
        .headers = (const char *const *)spec->headers,
        .mappings = (const char *const *)mappings,
        .directory =
            has_all(trial->root, spec->headers, given->head_root) ? trial->root : given->head_root,
        .cache_directory = cache,
        .forgives_mappings = !is_head,
        .string_limit = 1,
    };
    return tracer_new(&options, is_head ? trial->diagnostics : NULL, error);
}

static bool attach(Instrument *instrument, Trial *trial, GError **error)
{
    Calls *calls = (Calls *)instrument;
    Tracer **tracer = &calls->tracers[trial->side];
    if (!*tracer && !(*tracer = tracer_for(&calls->options, trial, error)))
        return false;
    trial->free_instrument_data = (GDestroyNotify)call_recording_free;
    if (!(trial->instrument_data = call_recording_new(*tracer, error)))
        return false;
    call_recording_attach(trial->instrument_data, trial->command);
    return true;
}

static bool observe(G_GNUC_UNUSED Instrument *instrument, Trial *trial, const Window *window,
                    Observation *observation, GError **error)
{
    CallRecording *recording = trial->instrument_data;
    g_autoptr(Run) scratch = run_new("tare");
    Benchmark *tallied = run_benchmark(scratch, window->name);
    int64_t total = 0;
    call_recording_stop(recording);
    if (!call_recording_check(recording, trial->command, trial->diagnostics, error) ||
        !calls_tally(recording, tallied, &total, error))
        return false;
    observation->trust = TRUST_REPEAT;
    observation->calls = g_ptr_array_ref(tallied->calls);
    observation_add(observation, "calls", (double)total, NULL);
    if (trial->benchmarks)
        observation_note(
            observation,
            "Calls are those of the whole process: set-up, warm-up and the counted loop.");
    return true;
}

static void calls_free(Instrument *instrument)
{
    for (size_t side = 0; side < MOST_SIDES; side++)
        tracer_free(((Calls *)instrument)->tracers[side]);
}

Instrument *calls_new(const InstrumentOptions *options, GError **error)
{
    if (!*options->spec->headers) {
        fail(error, TARE_ERROR_USAGE,
             "the calls mode needs the library's header: add `header:` to '%s' in tare.yml, or use "
             "--header",
             options->spec->name);
        return NULL;
    }
    Calls calls = {{MODE_CALLS, MARK_NOTHING, .needs_own_process = true, .attach = attach,
                    .observe = observe, .free = calls_free},
                   *options};
    return g_memdup2(&calls, sizeof calls);
}

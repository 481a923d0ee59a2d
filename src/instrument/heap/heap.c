// Allocations, through the recorder that is preloaded into the program.
#include "instrument/heap/recording.h"
#include "instrument/instrument.h"
#include "model/profile_edit.h"
#include "symbol/python.h"

typedef struct {
    Instrument instrument;
    bool has_warned[MOST_SIDES][2]; // of what the recorder cannot see, in a program and its service
} Heap;

static uint32_t open_window(Trial *trial)
{
    return recording_open_window(trial->instrument_data);
}

static void close_window(Trial *trial)
{
    recording_close_window(trial->instrument_data);
}

static bool attach(G_GNUC_UNUSED Instrument *instrument, Trial *trial, GError **error)
{
    RecordingOptions options = {.windowed = trial->has_windows,
                                .names_generated_code = trial->detail == DETAIL_NAMED_PROFILE,
                                .objects =
                                    !trial->reports_allocations || trial->detail != DETAIL_TOTALS,
                                .stacks = trial->detail != DETAIL_TOTALS};
    // Python's own allocator would hide its small objects from the recorder.
    if (!g_environ_getenv(trial->command->environment, "PYTHONMALLOC"))
        command_setenv(trial->command, "PYTHONMALLOC", "malloc");
    trial->open_window = open_window;
    trial->close_window = close_window;
    trial->free_instrument_data = (GDestroyNotify)recording_free;
    trial->instrument_data = recording_new(trial->command, options, error);
    return trial->instrument_data != NULL;
}

static bool is_visible(Heap *heap, const Trial *trial)
{
    bool *has_warned = &heap->has_warned[trial->side][trial->is_service];
    bool visible = recording_check(trial->instrument_data, *has_warned ? NULL : trial->diagnostics);
    *has_warned = true;
    return visible;
}

// The recorder saw the whole process, so it gives only the shares of what the harness reports.
static Profile *profile_of_shares(const Trial *trial, const Window *window)
{
    g_autoptr(Profile) all =
        recording_profile(trial->instrument_data, WINDOW_WHOLE, trial->root, trial->diagnostics);
    g_autoptr(Profile) under = profile_under(all, window->function);
    size_t column = 0;
    profile_find_column(under, "allocated_bytes", &column, NULL);
    g_autoptr(Profile) bytes = profile_only_column(under, column);
    return profile_scaled(bytes, window->allocated_bytes / (double)MAX(profile_total(bytes, 0), 1));
}

static bool observe(Instrument *instrument, Trial *trial, const Window *window,
                    Observation *observation, G_GNUC_UNUSED GError **error)
{
    Recording *recording = trial->instrument_data;
    observation->trust = TRUST_USUALLY;
    if (window->has_allocations) {
        if (window->allocations >= 0)
            observation_add(observation, "allocations", window->allocations, NULL);
        observation_add(observation, "allocated_bytes", window->allocated_bytes, NULL);
        if (window->function && trial->detail != DETAIL_TOTALS)
            observation->profile = profile_of_shares(trial, window);
        return true;
    }
    WindowId id = window->is_whole_process ? WINDOW_WHOLE : window->recorder_window;
    bool is_seen = window->has_collected_heap || is_visible((Heap *)instrument, trial);
    if (!is_seen || !recording_totals(recording, id)) {
        observation_note(observation, "%s allocations cannot be seen, so it has no memory figures.",
                         trial->is_service ? "Its service's" : "Its");
        return true;
    }
    const AllocWindow *totals = recording_totals(recording, id);
    const char *unsteady = totals->has_objects ? "its JIT compiler" : NULL;
    observation_add(observation, "allocations", (double)totals->allocations / window->iterations,
                    unsteady);
    observation_add(observation, "allocated_bytes",
                    (double)totals->bytes / window->iterations + window->collected_bytes, unsteady);
    if (!totals->has_objects)
        observation_add(observation, "peak_heap", (double)totals->peak,
                        totals->threaded ? "the order in which its threads run" : NULL);
    if (trial->detail == DETAIL_TOTALS)
        return true;
    g_autoptr(Profile) all = recording_profile(recording, id, trial->root, trial->diagnostics);
    observation->lacks_names = recording_lacks_names(recording, all);
    if (trial->detail == DETAIL_NAMED_PROFILE)
        all = python_fold_take(all);
    g_autoptr(Profile) kept = profile_skip_objects(all, (const char *const *)trial->skip_objects);
    observation->profile = profile_scaled(kept, 1 / window->iterations);
    return true;
}

Instrument *heap_new(G_GNUC_UNUSED const InstrumentOptions *options, G_GNUC_UNUSED GError **error)
{
    Heap heap = {{MODE_MEMORY, MARK_BY_RECORDER, .service_use = SERVICE_WRAPPED, .attach = attach,
                  .observe = observe}};
    return g_memdup2(&heap, sizeof heap);
}

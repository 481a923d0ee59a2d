// Time. A harness that marks windows reads the clocks itself; a whole command is timed by a
// launcher; a service's own CPU time and memory are read from outside.
#include "instrument/clock/family.h"
#include "instrument/clock/launcher.h"
#include "instrument/clock/program_pages.h"
#include "instrument/instrument.h"

typedef struct {
    Instrument instrument;
    Launchers *launchers;
    ProgramPages *pages;
} Clock;

static uint32_t open_window(Trial *trial)
{
    family_forget_peak(trial->pid);
    ((Timing *)trial->instrument_data)->cpu_ns = family_usage(trial->pid).cpu_ns;
    return 0;
}

static void close_window(Trial *trial)
{
    Timing *timing = trial->instrument_data;
    FamilyUsage usage = family_usage(trial->pid);
    timing->cpu_ns = usage.cpu_ns - timing->cpu_ns;
    timing->peak_rss_bytes = usage.peak_rss_bytes;
}

static bool attach(G_GNUC_UNUSED Instrument *instrument, Trial *trial, G_GNUC_UNUSED GError **error)
{
    trial->instrument_data = g_new0(Timing, 1);
    trial->free_instrument_data = g_free;
    if (trial->is_service) {
        trial->open_window = open_window;
        trial->close_window = close_window;
    }
    return true;
}

// A launcher runs one command again and again, so not one that a harness makes anew for each trial.
static bool is_launched(const Trial *trial)
{
    return !trial->has_windows && !trial->capture && !trial->directory && !trial->benchmarks &&
           !trial->is_warm_up;
}

static void begin_round(Instrument *instrument, Trial *const *trials, size_t count)
{
    Clock *clock = (Clock *)instrument;
    if (count < 2 || trials[0]->is_warm_up)
        return;
    clock->pages = clock->pages ?: program_pages_new(trials, count);
    program_pages_renew(clock->pages, trials, count);
    uint64_t layout = (uint64_t)g_random_int() << 32 | g_random_int();
    for (size_t i = 0; i < count && trials[i]->core >= 0; i++)
        trials[i]->layout = layout;
    launchers_begin_round(clock->launchers, trials[0]->core < 0);
}

static bool run(Instrument *instrument, Trial *const *trials, size_t count, GError **error)
{
    return is_launched(trials[0])
               ? launchers_run(((Clock *)instrument)->launchers, trials, count, error)
               : trials_run(trials, count, error);
}

static bool observe(G_GNUC_UNUSED Instrument *instrument, Trial *trial, const Window *window,
                    Observation *observation, G_GNUC_UNUSED GError **error)
{
    observation->timing =
        window->is_whole_process ? *(Timing *)trial->instrument_data : window->timing;
    if (trial->is_service && observation->timing.cpu_ns <= 0)
        observation_note(observation,
                         "Its service has no CPU time, as it does not wait for its children.");
    observation->bytes = window->bytes;
    observation->items = window->items;
    observation->values = window->values ? g_ptr_array_ref(window->values) : NULL;
    return true;
}

static void clock_free(Instrument *instrument)
{
    launchers_free(((Clock *)instrument)->launchers);
    program_pages_free(((Clock *)instrument)->pages);
}

Instrument *clock_new(G_GNUC_UNUSED const InstrumentOptions *options, GError **error)
{
    Clock clock = {{MODE_TIME, MARK_BY_CLOCK, .is_easily_disturbed = true,
                    .service_use = SERVICE_WATCHED, .attach = attach, .begin_round = begin_round,
                    .run = run, .observe = observe, .free = clock_free},
                   launchers_new(error)};
    return clock.launchers ? g_memdup2(&clock, sizeof clock) : NULL;
}

// Sampled profiles. One run gives too few samples, so each side's add up over all its trials.
#include "instrument/instrument.h"
#include "instrument/sampler/sampler.h"
#include "model/profile_edit.h"
#include "trial/node_inlining.h"

// Primes, so as not to fall in step with a program's own timers.
static const unsigned RATES_HZ[] = {SAMPLER_DEFAULT_HZ, 1999, 4999, 9973};

// Where one benchmark ran, over all trials.
typedef struct {
    GArray *spans; // of TimeWindow; empty for whole processes
    double iterations;
} Coverage;

// A side's program, or its service.
typedef struct {
    Sampler *sampler;
    GHashTable *coverage; // by the benchmark's name
    GStrv skip_objects;
} Subject;

typedef struct {
    Instrument instrument;
    InstrumentOptions options;
    unsigned frequency_hz;
    Subject subjects[2][MOST_SIDES]; // by is_service and side
} Profiler;

// What one trial adds.
typedef struct {
    Sampler *sampler;
    size_t samples_before;
    TimeWindow span; // if it is marked from outside
} Take;

static void coverage_free(void *coverage)
{
    g_array_unref(((Coverage *)coverage)->spans);
    g_free(coverage);
}

static bool before_exec(pid_t pid, Trial *trial, G_GNUC_UNUSED GError **error)
{
    // The times have been measured, and are not to be lost for want of a profile.
    g_autoptr(GError) cause = NULL;
    if (!sampler_attach(pid, ((Take *)trial->instrument_data)->sampler, &cause))
        diagnostics_warn(trial->diagnostics, "sampling-failed", NULL, NULL,
                         "times have no profile: %s", cause->message);
    return true;
}

static void after_exit(Trial *trial)
{
    sampler_finish(((Take *)trial->instrument_data)->sampler);
}

static uint32_t open_window(Trial *trial)
{
    ((Take *)trial->instrument_data)->span.start_ns = g_get_monotonic_time() * 1000;
    return 0;
}

static void close_window(Trial *trial)
{
    ((Take *)trial->instrument_data)->span.end_ns = g_get_monotonic_time() * 1000;
}

static bool attach(Instrument *instrument, Trial *trial, GError **error)
{
    Profiler *profiler = (Profiler *)instrument;
    Subject *subject = &profiler->subjects[trial->is_service][trial->side];
    if (!subject->sampler) {
        subject->sampler = sampler_new(trial->root, profiler->frequency_hz, trial->diagnostics);
        subject->coverage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, coverage_free);
    }
    if ((trial->side_count > 1 || trial->has_windows) && !node_inlining_turn_off(trial, error))
        return false;
    sampler_prepare(subject->sampler, trial->command);
    Take take = {subject->sampler, sampler_sample_count(subject->sampler)};
    trial->instrument_data = g_memdup2(&take, sizeof take);
    trial->free_instrument_data = g_free;
    trial->before_exec = before_exec;
    trial->after_exit = after_exit;
    if (trial->is_service) {
        trial->open_window = open_window;
        trial->close_window = close_window;
    }
    return true;
}

static bool observe(Instrument *instrument, Trial *trial, const Window *window,
                    Observation *observation, G_GNUC_UNUSED GError **error)
{
    Subject *subject = &((Profiler *)instrument)->subjects[trial->is_service][trial->side];
    const Take *take = trial->instrument_data;
    if (trial->has_windows && !trial->is_service && !(window->spans && window->spans->len)) {
        diagnostics_warn(trial->diagnostics, "no-profile", window->name, NULL,
                         "its harness did not say when it ran, so it has no profile");
        observation->samples = G_MAXINT;
        return true;
    }
    Coverage *coverage = g_hash_table_lookup(subject->coverage, window->name);
    if (!coverage) {
        coverage = g_new0(Coverage, 1);
        coverage->spans = g_array_new(false, false, sizeof(TimeWindow));
        g_hash_table_insert(subject->coverage, g_strdup(window->name), coverage);
    }
    if (trial->is_service)
        g_array_append_val(coverage->spans, take->span);
    else if (window->spans)
        g_array_append_vals(coverage->spans, window->spans->data, window->spans->len);
    coverage->iterations += window->iterations;
    g_strfreev(subject->skip_objects);
    subject->skip_objects = g_strdupv(trial->skip_objects);
    observation->samples =
        (sampler_sample_count(subject->sampler) - take->samples_before) / trial->windows->len;
    return true;
}

static Profile *profile_of(const Subject *subject, const Coverage *coverage, double repetitions)
{
    const GArray *spans = coverage->spans;
    g_autoptr(Profile) profile =
        sampler_profile(subject->sampler, spans->len ? (const TimeWindow *)spans->data : NULL,
                        spans->len, repetitions);
    return *subject->skip_objects
               ? profile_skip_objects(profile, (const char *const *)subject->skip_objects)
               : g_steal_pointer(&profile);
}

static bool has_generated_code(const Profile *profile)
{
    for (FunctionId function = 0; function < profile_function_count(profile); function++) {
        if (g_strcmp0(profile_function(profile, function)->module, GENERATED_CODE_MODULE) == 0)
            return true;
    }
    return false;
}

static void gather(Instrument *instrument, const char *name, bool of_service, const double *cpu_ns,
                   Profile **profiles)
{
    const Profiler *profiler = (Profiler *)instrument;
    const Subject *subjects = profiler->subjects[of_service];
    const Coverage *coverage[MOST_SIDES] = {NULL};
    bool times_apply = true;
    for (size_t side = 0; side < profiler->options.side_count; side++) {
        if (subjects[side].coverage)
            coverage[side] = g_hash_table_lookup(subjects[side].coverage, name);
        if (!coverage[side])
            continue;
        profiles[side] = profile_of(&subjects[side], coverage[side], coverage[side]->iterations);
        // A runtime that names its code does work that the timed runs did not.
        times_apply &= cpu_ns[side] > 0 && !has_generated_code(profiles[side]);
    }
    for (size_t side = 0; times_apply && side < profiler->options.side_count; side++) {
        if (!coverage[side])
            continue;
        double sampled_ns = (double)profile_total(profiles[side], 0) * coverage[side]->iterations;
        profile_free(profiles[side]);
        profiles[side] = profile_of(&subjects[side], coverage[side], sampled_ns / cpu_ns[side]);
    }
}

static void profiler_free(Instrument *instrument)
{
    Subject *subjects = &((Profiler *)instrument)->subjects[0][0];
    for (Subject *subject = subjects; subject < subjects + 2 * (size_t)MOST_SIDES; subject++) {
        sampler_free(subject->sampler);
        g_clear_pointer(&subject->coverage, g_hash_table_unref);
        g_strfreev(subject->skip_objects);
    }
}

// The lowest at which one trial gives enough samples.
static unsigned frequency_for(double cpu_ns, size_t side_count)
{
    size_t rate = 0;
    while (cpu_ns > 0 && rate + 1 < G_N_ELEMENTS(RATES_HZ) &&
           RATES_HZ[rate] * cpu_ns / 1e9 < (double)samples_wanted(side_count))
        rate++;
    return RATES_HZ[rate];
}

Instrument *profiler_new(const InstrumentOptions *options, double cpu_ns)
{
    if (!sampler_available(options->diagnostics))
        return NULL;
    Profiler profiler = {{MODE_TIME, MARK_BY_SPANS, .service_use = SERVICE_WRAPPED,
                          .attach = attach, .observe = observe, .gather = gather,
                          .free = profiler_free},
                         *options,
                         frequency_for(cpu_ns, options->side_count)};
    return g_memdup2(&profiler, sizeof profiler);
}

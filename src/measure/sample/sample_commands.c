#include "measure/sample/sample_commands.h"

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "measure/node_inlining.h"

// A difference needs many more samples than a profile, and both sides bear their cost alike.
enum { PROFILE_SAMPLES = 500, COMPARISON_SAMPLES = 12000, SHORT_COMMAND_SAMPLES = 10 };
// Primes, so as not to fall in step with a program's own timers.
enum { FASTEST_HZ = 9973 };
static const unsigned SLOWER_HZ[] = {SAMPLER_DEFAULT_HZ, 1999, 4999};

typedef struct {
    SampledCommand *subject;
    Sampler *sampler;
    const char *scratch; // set if it is one side of a comparison
    size_t runs;
} Progress;

static bool run_once(Progress *progress, GError **error)
{
    g_autoptr(Command) command = command_copy(progress->subject->command);
    ProcessOptions options = {.before_exec = sampler_attach, .data = progress->sampler};
    GError *cause = NULL;
    if (progress->scratch && !node_inlining_turn_off(command, progress->scratch, error))
        return false;
    sampler_prepare(progress->sampler, command);
    bool succeeded = command_run(command, &options, &cause);
    sampler_finish(progress->sampler);
    progress->runs++;
    if (succeeded)
        return true;
    bool goes_on = error_is_users(cause);
    g_propagate_error(goes_on ? &progress->subject->failure : error, cause);
    return goes_on;
}

static size_t fewest_samples(const Progress *progress, size_t count)
{
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        fewest = MIN(fewest, sampler_sample_count(progress[i].sampler));
    return fewest;
}

// Every other round goes backwards, so that a steady drift favours no side.
static bool run_rounds(Progress *progress, size_t count, int64_t budget_ms, GError **error)
{
    int64_t started_us = g_get_monotonic_time();
    for (int64_t round = 1;; round++) {
        bool has_failed = false;
        for (size_t i = 0; i < count; i++) {
            Progress *next = &progress[round % 2 ? i : count - 1 - i];
            if (!run_once(next, error))
                return false;
            has_failed |= next->subject->failure != NULL;
        }
        size_t samples = fewest_samples(progress, count);
        int64_t spent_us = g_get_monotonic_time() - started_us;
        if (has_failed || samples >= (count > 1 ? COMPARISON_SAMPLES : PROFILE_SAMPLES) ||
            (spent_us + spent_us / round / 2) / 1000 >= budget_ms)
            return true;
        for (size_t i = 0; round == 1 && samples < SHORT_COMMAND_SAMPLES && i < count; i++)
            sampler_set_frequency(progress[i].sampler, FASTEST_HZ);
    }
}

static bool has_generated_code(const Profile *profile)
{
    for (FunctionId function = 0; function < profile_function_count(profile); function++) {
        if (g_strcmp0(profile_function(profile, function)->module, GENERATED_CODE_MODULE) == 0)
            return true;
    }
    return false;
}

static void make_profiles(Progress *progress, size_t count)
{
    // A runtime that names its code does work that the timed runs did not.
    bool times_apply = true;
    for (size_t i = 0; i < count; i++) {
        SampledCommand *subject = progress[i].subject;
        subject->profile = sampler_profile(progress[i].sampler, NULL, 0, (double)progress[i].runs);
        times_apply &= subject->cpu_ns > 0 && !has_generated_code(subject->profile);
    }
    for (size_t i = 0; times_apply && i < count; i++) {
        SampledCommand *subject = progress[i].subject;
        double sampled_ns = (double)profile_total(subject->profile, 0) * (double)progress[i].runs;
        profile_free(subject->profile);
        subject->profile =
            sampler_profile(progress[i].sampler, NULL, 0, sampled_ns / subject->cpu_ns);
    }
}

// The lowest at which one run gives enough samples.
static unsigned comparison_frequency(double cpu_ns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SLOWER_HZ); i++) {
        if (SLOWER_HZ[i] * cpu_ns / 1e9 >= COMPARISON_SAMPLES)
            return SLOWER_HZ[i];
    }
    return FASTEST_HZ;
}

bool sample_commands(SampledCommand *commands, size_t count, int64_t budget_ms,
                     Diagnostics *diagnostics, GError **error)
{
    if (!sampler_available(diagnostics))
        return true;
    unsigned frequency_hz = count > 1 ? comparison_frequency(commands[0].cpu_ns) : 0;
    g_autoptr(ScratchDirectory) scratch = NULL;
    if (count > 1 && !(scratch = scratch_directory_new(error)))
        return false;
    g_autofree Progress *progress = g_new(Progress, count);
    for (size_t i = 0; i < count; i++)
        progress[i] = (Progress){&commands[i],
                                 sampler_new(commands[i].root, frequency_hz, diagnostics), scratch};

    g_autoptr(GError) cause = NULL;
    if (run_rounds(progress, count, budget_ms, &cause))
        make_profiles(progress, count);
    for (size_t i = 0; i < count; i++)
        sampler_free(progress[i].sampler);
    // The times have been measured, and are not to be lost for want of a profile.
    if (g_error_matches(cause, TARE_ERROR, TARE_ERROR_SYSTEM))
        diagnostics_warn(diagnostics, "sampling-failed", NULL, NULL, "times have no profile: %s",
                         cause->message);
    else if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return true;
}

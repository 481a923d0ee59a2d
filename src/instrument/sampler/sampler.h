// Samples the call stacks of a process, with all its threads and children, through
// perf_event_open. Profiles have the columns "cpu" (ns, the default) and "samples".
#pragma once

#include "base/command.h"
#include "base/diagnostics.h"
#include "model/profile.h"
#include "trial/window.h"

#include <sys/types.h>

enum { SAMPLER_DEFAULT_HZ = 997 };

// Whether this process may sample. If not, adds one diagnostic that gives the fix. Ask first, and
// go on without a profile.
bool sampler_available(Diagnostics *diagnostics);

// One side's samples, over any number of runs:
//     sampler_prepare(sampler, command);
//     ProcessOptions options = {.before_exec = sampler_attach, .data = sampler};
//     ... start the command and wait for it; a thread of the sampler's keeps up meanwhile ...
//     sampler_finish(sampler);
typedef struct Sampler Sampler;

// Files under `root`, which may be NULL, are named relative to it. `frequency_hz` may be 0, for the
// default.
Sampler *sampler_new(const char *root, unsigned frequency_hz, Diagnostics *diagnostics);
// Only now does it add to the diagnostics.
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

// For the runs to come.
void sampler_set_frequency(Sampler *sampler, unsigned frequency_hz);

// Sets what JIT runtimes need to name their code. Give it a fresh copy of the command each run.
void sampler_prepare(Sampler *sampler, Command *command);
// Sampling starts when `pid` next calls exec. A ProcessOptions.before_exec.
bool sampler_attach(pid_t pid, void *sampler, GError **error);
// After each run, however it ended: names its samples and removes the runtimes' files.
void sampler_finish(Sampler *sampler);

// The finished samples that lie in any of the windows, or all of them if `windows` is NULL. The
// "cpu" column is divided by `repetitions`: the runs or iterations that those samples cover.
Profile *sampler_profile(const Sampler *sampler, const TimeWindow *windows, size_t window_count,
                         double repetitions);
size_t sampler_sample_count(const Sampler *sampler);

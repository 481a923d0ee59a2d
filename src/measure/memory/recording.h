// Records the allocations of one run of one command, in all its threads and processes, whole or in
// numbered windows. The caller starts the command and waits for it.
#pragma once

#include "measure/job.h"

// Counts from 1. A recording that is not `windowed` has only the first, open from the start.
typedef uint32_t WindowId;
enum { WINDOW_WHOLE = 1 };

typedef struct {
    bool windowed; // nothing is counted until a window opens, here or through alloc/window.h
    bool stacks;   // needed for recording_profile()
} RecordingOptions;

typedef struct Recording Recording;

// Changes the environment of `command` so that it loads the recorder.
Recording *recording_new(Command *command, RecordingOptions options, GError **error);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

// Both take effect at once in every process. Opening closes the window before it, and returns 0
// after 65,535 windows.
WindowId recording_open_window(Recording *recording);
void recording_close_window(Recording *recording);

// Call once the command has ended. Warns of each program that the recorder could not see into, and
// returns false if that leaves no figure worth reporting.
bool recording_check(const Recording *recording, Diagnostics *diagnostics);

// For a benchmark to which that leaves none.
#define RECORDING_BLIND_NOTE "Its allocations cannot be seen, so it has no memory figures."

// Adds the window, with count and bytes divided by `iterations`, as one more round of the memory
// metrics of job_benchmark(job, side, name). See rounds_wanted(). Window 0 adds nothing.
void recording_add_round(const Recording *recording, WindowId window, Job *job, size_t side,
                         const char *name, double iterations);
// The window's allocation stacks, with names, less the job's skipped objects. The columns are
// those of the metrics, not divided by any iterations.
Profile *recording_profile(Recording *recording, WindowId window, Job *job, size_t side);

// Records the allocations of one run of one command, in all its threads and processes, whole or in
// numbered windows. The caller starts the command and waits for it.
#pragma once

#include "alloc/table.h"
#include "base/command.h"
#include "base/diagnostics.h"
#include "model/profile.h"

// Counts from 1. A recording that is not `windowed` has only the first, open from the start.
typedef uint32_t WindowId;
enum { WINDOW_WHOLE = 1 };

typedef struct {
    bool windowed; // nothing is counted until a window opens, here or through alloc/window.h
    bool names_generated_code; // in stacks, which changes what a runtime allocates
    bool objects;              // those of a JVM too, which slows it down severalfold
    bool stacks;               // needed for recording_profile()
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

// NULL for a number that no window has, such as 0.
const AllocWindow *recording_totals(const Recording *recording, WindowId window);
// After recording_profile(): whether it has code that `names_generated_code` would name.
bool recording_lacks_names(const Recording *recording, const Profile *profile);
// The window's allocation stacks, with files under `root` named relative to it. The columns are
// those of the metrics, not divided by any iterations.
Profile *recording_profile(Recording *recording, WindowId window, const char *root,
                           Diagnostics *diagnostics);

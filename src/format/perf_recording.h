// Turns the kernel's records into samples with named stacks, whether they come from a live process
// or from a file: follows processes and their mappings, unwinds, and names.
#pragma once

#include "format/perf_event.h"
#include "model/profile.h"
#include "symbol/jit_files.h"

typedef struct PerfRecording PerfRecording;

// All is borrowed.
typedef struct {
    const PerfEvents *events;
    ModuleSet *modules;
    JitFiles *jit_files;
    Profile *profile; // receives stacks, but no costs
    Diagnostics *diagnostics;
    bool is_live; // made just now on this machine, so that the files it names are those that ran
} PerfSetting;

PerfRecording *perf_recording_new(PerfSetting setting);
void perf_recording_free(PerfRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfRecording, perf_recording_free)

// The build that a path stands for in mappings that do not say.
void perf_recording_set_build_id(PerfRecording *recording, const char *path, BuildId id);

// Takes any record of the kernel's, in the order of its buffer.
void perf_recording_add(PerfRecording *recording, const PerfRecord *record);
// Says that every buffer has been read once more.
void perf_recording_end_round(PerfRecording *recording);

typedef struct {
    uint64_t time, period;
    StackId stack;
    uint32_t event; // its index
} NamedSample;

typedef struct {
    uint64_t samples;
    uint64_t lost;      // which the kernel had no room for
    uint64_t malformed; // records that were too short
} PerfTally;

typedef void PerfSampleVisitor(const NamedSample *sample, void *context);

// Call it once, when the processes have ended.
PerfTally perf_recording_finish(PerfRecording *recording, PerfSampleVisitor *visit, void *context);

// One traced run of a command: the files that its processes write, until they have been read.
#pragma once

#include "base/command.h"
#include "trace/tracer.h"

typedef struct {
    const Tracer *tracer;
    char *directory;
    Control *control;
    size_t control_size;
    int shim_fd;
    uint64_t start_ticks, start_ns;
    double ns_per_tick; // once stopped
} CallRecording;

CallRecording *call_recording_new(const Tracer *tracer, GError **error);
void call_recording_free(CallRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallRecording, call_recording_free)

// Sets up the command's environment so that it and its children record here.
void call_recording_attach(CallRecording *recording, Command *command);
// Call once the command has ended. Processes that it left running record no more.
void call_recording_stop(CallRecording *recording);

// Fails if calls were lost, as on a full disk, or if `command` cannot be traced at all. Warns if no
// call was seen for some other reason. What was recorded can be decoded either way.
bool call_recording_check(const CallRecording *recording, const Command *command,
                          Diagnostics *diagnostics, GError **error);
// Fails unless a call's absence from the recording shows that it was not made. That takes at least
// one call that reached a wrapper, even if a filter left it out.
bool call_recording_is_evidence(const CallRecording *recording, GError **error);

// Asks Node, Python 3.12 or later and the JVM to name their generated code, finds the files in
// which they do, and removes those afterwards.
#pragma once

#include "base/command.h"
#include "symbol/jit_code.h"

#include <sys/types.h>

typedef enum {
    JIT_MAPS,           // perf maps only: the cheapest, and enough where samples have no time
    JIT_MAPS_AND_DUMPS, // also jitdumps, which say when code was made
} JitDetail;

typedef struct JitFiles JitFiles;

// Adds variables to the environment of `command`, so that runtimes behind a script or a launcher
// get them too. Call it before the command starts.
JitFiles *jit_files_request(Command *command, JitDetail detail);
// For the files that the command writes unasked, where asking would change what is measured.
JitFiles *jit_files_expect(const Command *command);
// For processes that tare did not start: nothing is ever removed.
JitFiles *jit_files_existing(void);
// Removes the dumps, maps and logs that the noted processes wrote since the request.
void jit_files_free(JitFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitFiles, jit_files_free)

// Note every process that the command started, so that nothing is left behind.
void jit_files_note_process(JitFiles *files, pid_t pid);
// A file that the process mapped, which is how it announces a jitdump. Returns whether it is one.
bool jit_files_note_mapping(JitFiles *files, pid_t pid, const char *path);

// Reads the names of a process that has ended, and notes it. Borrowed; never NULL.
JitCode *jit_files_code(JitFiles *files, pid_t pid, Diagnostics *diagnostics);

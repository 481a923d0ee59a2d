// The files that a process and its descendants use, learnt from their system calls.
//
// A seccomp filter stops each call that names a file until a thread of tare has noted the name. No
// instruction of the program changes, so such a run can be counted; it cannot be timed. Unlike a
// search for changed files, this finds them anywhere and is not misled by other processes.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    FILE_READ = 1,
    FILE_WRITTEN = 2,
    FILE_REMOVED = 4,
    FILE_CREATED = 8,
    FILE_MISSED = 16, // it was looked for when it was not there
    // It was written from the start before anything had looked for it, so the run owed nothing to
    // it. Only the counting engine can tell.
    FILE_UNSOUGHT = 32,
    FILE_INHERITED = 64, // it was first used with what it held before the run
} FileUse;

typedef struct FileLog FileLog;

// For ProcessOptions, and for one process. It notes all changes, and of FILE_READ and FILE_MISSED,
// which cost far more, those in `also`.
FileLog *file_log_new(FileUse also);
void file_log_free(FileLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileLog, file_log_free)

// These may be asked once the process has ended.

// From a path to its FileUse bits. Paths are absolute, and those written are free of links. A port
// that was bound counts as the written file "port N". Devices and pipes are left out.
GHashTable *file_log_uses(FileLog *log);
// False where the kernel or a container allows neither such filters nor ptrace, and nothing is
// known.
bool file_log_is_kept(const FileLog *log);
// Whether it may have run a program such as sudo, which the filter keeps from gaining its
// privileges.
bool file_log_hindered(const FileLog *log);

// For spawn.c and process.c only.

// In the child, after fork. Returns a descriptor for file_log_start_take(), or -1.
int file_log_install(const FileLog *log);
void file_log_start_take(FileLog *log, int listener);
void file_log_stop(FileLog *log);

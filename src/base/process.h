// Child processes that never outlive tare's interest in them. Each starts in a session of its own,
// with default signal handling and no descriptor but the standard three and those passed on
// purpose. Use from the main thread only.
#pragma once

#include "base/command.h"
#include "base/file_log.h"
#include "base/output_digest.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

enum { PROCESS_FIRST_PASSED_FD = 3 };

typedef struct {
    // Become descriptors 3, 4, ... in the child.
    const int *passed_fds;
    size_t passed_count;
    // Runs in tare while the child is held before exec: the place to pin it or attach to it.
    bool (*before_exec)(pid_t pid, void *data, GError **error);
    void *data;
    // Runs in the child just before exec, so it may call only what is safe in a signal handler.
    void (*in_child)(void);
    // Receives all of standard output. Otherwise it joins standard error, of which the end is kept.
    GString *capture;
    // Is told all of standard output, whose end is kept all the same. Not together with `capture`.
    OutputDigest *output_digest;
    // Notes the files that it uses. Not together with `may_leave_children`.
    FileLog *file_log;
    // For builds and set-up steps, which may start daemons. Otherwise a process left behind is a
    // failure, and is ended.
    bool may_leave_children;
    // For builds and services. Otherwise more than 1 GiB of output is a failure.
    bool may_flood;
    // Its whole group is ended even if tare is killed. That costs another process.
    bool ends_with_tare;
    // Not cut short by Ctrl-C: for steps that clean up.
    bool uninterruptible;
} ProcessOptions;

typedef enum {
    ENDING_RUNNING,
    ENDING_EXITED,
    ENDING_SIGNALLED,
    ENDING_TIMED_OUT,
    ENDING_FLOODED,
} Ending;

typedef struct {
    Ending ending;
    int code; // the exit status or the signal
    bool left_children;
    struct rusage usage; // ru_maxrss is at least tare's own, as fork passes it on
} Outcome;

typedef struct Process Process;

// `options` may be NULL. A program that cannot be started is a TARE_ERROR_FAILED.
Process *process_start(const Command *command, const ProcessOptions *options, GError **error);
// Kills the process and its group if they still run.
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

pid_t process_id(const Process *process);
const Outcome *process_outcome(const Process *process);
// The last lines that it wrote, after a compiler's error that came before them, as valid UTF-8 and
// with secrets masked.
char *process_last_output(const Process *process);
// The same in two steps, for output that is seldom shown: masking takes milliseconds.
char *process_unmasked_tail(const Process *process);
char *last_output_of(const char *tail, char *const *environment);
// For a process that runs many things in turn: drains its output and forgets it, for the flood
// limit too. Returns how many bytes that was.
uint64_t process_forget_output(Process *process);

// Drains the output of `processes` and enforces their limits until all have ended. Fails only when
// interrupted: see process_check().
bool process_wait(Process *const *processes, size_t count, GError **error);
// The same, but also returns when any one ends, `fd` (unless negative) is readable, or
// `timeout_ms` (unless negative) has passed.
bool process_poll(Process *const *processes, size_t count, int fd, int timeout_ms, GError **error);
// SIGTERM to its group, and SIGKILL after `grace_ms`.
void process_stop(Process *process, int grace_ms);

// Succeeds if it exited with 0 and left nothing behind. Otherwise a TARE_ERROR_FAILED or
// TARE_ERROR_TIMEOUT: one line such as "exited with status 1", then its last output.
bool process_check(const Process *process, GError **error);
// The same for an outcome learnt some other way, such as from a launcher.
bool outcome_check(const Outcome *outcome, int64_t timeout_ms, const char *last_output,
                   GError **error);

// Starts, waits and checks.
bool command_run(const Command *command, const ProcessOptions *options, GError **error);
// The standard output of a tool such as git or cc. Its failure is a TARE_ERROR_SYSTEM.
GString *command_output(const Command *command, GError **error);

// One start of one process on one side, which is where a harness and an instrument meet.
//
// Neither knows the other. The loop hands a trial to each in turn, and each fills in its part:
//
//     harness prepares     the command, and whether it marks windows
//     instrument attaches  by wrapping the command
//     the process runs
//     instrument collects  the regions that it saw
//     harness reads        which window was which benchmark
//     instrument observes  each window
#pragma once

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/process.h"
#include "model/spec.h"
#include "schedule/schedule.h"
#include "trial/window.h"

#include <sys/types.h>

// How the instrument needs a program to mark the part that is measured.
typedef enum {
    MARK_BY_REQUESTS, // Callgrind's client requests around it, and a dump after it
    MARK_BY_RECORDER, // a window of the allocation recorder
    MARK_BY_CLOCK,    // the program times it, and reports that
    MARK_BY_SPANS,    // likewise, and also reports when it ran
    MARK_NOTHING,     // the whole process is observed, so it should do a fixed amount of work
    MARK_NAMES,       // nothing is measured: the program is only to name its benchmarks
} Marking;

// What was counted up to one dump request.
typedef struct {
    const char *name; // the request's text, or ""
    bool is_empty;
} Dump;

typedef struct Trial Trial;

// For a harness that talks to its program while it runs.
typedef struct {
    // Just before the start. Gives a descriptor that is readable when the program has spoken.
    bool (*begin)(Trial *trial, int *fd, GError **error);
    // Returns whether the program now waits for an answer. Setting the failure stops it.
    bool (*hear)(Trial *trial);
    // In a duet, first answers are held back until every side waits for one.
    void (*answer)(Trial *trial);
    // After a `begin` that succeeded, however the run ended.
    void (*end)(Trial *trial);
} Attendant;

struct Trial {
    // From the loop.
    const Spec *spec;
    size_t side, side_count;
    const char *root;       // of the side's tree: source files under it are named relative to it
    GHashTable *used_files; // as file_log_uses() gave them for an earlier run; or NULL
    // The listed benchmarks to run. NULL stands for the unlisted ones, which all run together.
    const char *const *benchmarks;
    Marking marking;
    bool clock_is_virtual; // the program's nanosecond is one instruction
    bool clock_tells_all;  // so its own timing gives all the figures that are wanted
    Detail detail;
    World world;
    int64_t date_us;                // where a virtual wall clock starts
    ProcessOptions process_options; // to which running it adds
    int core;                       // to pin it to, or -1
    uint64_t layout;                // that a duet shares (launch/layout.h), or 0
    bool is_only_instrument;        // so that a program which cannot serve it has failed
    bool is_warm_up;                // its figures will not be used
    bool is_service;                // it is the server that another trial talks to
    Diagnostics *diagnostics;
    void (*show_progress)(const char *activity);
    Command *command;

    // From the harness, before the run.
    bool has_windows;         // otherwise the whole process is measured
    bool prints_result;       // so that sides which print different things are worth a word
    bool reports_allocations; // by itself, so that they must not be disturbed
    bool asks_for_details;  // once it has started up, so that stacks and cycles can wait until then
    bool counts_from_start; // it dumps, but never asks for counting to start
    // Only its workers are measured, so the engine's command line goes to it in this variable, a
    // word a line, and it starts them under that itself. Or NULL.
    const char *wrapper_variable;
    GStrv requests_at;  // for the engine's --request-at, in a program that makes none; or NULL
    GStrv skip_objects; // globs; the spec's at first
    const char *no_duets_because;
    const Attendant *attendant;
    GString *capture; // if set, it receives standard output; freed with the trial
    void *harness_data;
    GDestroyNotify free_harness_data;

    // From the instrument, before the run. Each may be NULL.
    bool (*before_exec)(pid_t pid, Trial *trial, GError **error);
    void (*after_exit)(Trial *trial);
    uint32_t (*open_window)(Trial *trial); // for a window that is marked from outside the process
    void (*close_window)(Trial *trial);
    void *instrument_data;
    GDestroyNotify free_instrument_data;

    // From the run.
    pid_t pid;
    GError
        *failure; // the program's own: TARE_ERROR_FAILED or _TIMEOUT. Windows may stand beside it
    char *unmasked_tail; // of its output, for trial_fail()
    int64_t duration_ms, cpu_ms;

    // From the instrument, after the run.
    GArray *dumps;      // of Dump, in order
    bool has_undumped;  // something was counted after the last one
    GPtrArray *windows; // of Window, from the harness

    // Either has learnt how to do better, so that the round is to be run again on every side.
    bool is_void;

    ScratchDirectory *directory;
};

// With a copy of `command`. The loop sets its other members.
Trial *trial_new(const Spec *spec, const Command *command);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

// An empty directory, made on first use and removed with the trial.
const char *trial_directory(Trial *trial, GError **error);
// `name` is NULL for the entry itself.
Window *trial_add_window(Trial *trial, const char *name);
// Sets the failure, with the program's last output after it, unless there is one already.
void trial_fail(Trial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Runs them all at once. What a program does wrong is its trial's failure, and no error here.
bool trials_run(Trial *const *trials, size_t count, GError **error);
// The ProcessOptions.before_exec for a trial whose process is started elsewhere, as a service is.
bool trial_before_exec(pid_t pid, void *trial, GError **error);

// What surrounds one benchmark on one side: its command, set-up, service and teardown.
#pragma once

#include "base/process.h"
#include "workspace/workspace.h"

typedef struct Stage {
    const Spec *spec;
    const Side *side;   // as side_for() gives it: its root is the one that the command runs in
    GHashTable *values; // for {port}
    int port;
    Command *command;         // to be measured
    Command *service_command; // or NULL
    Process *service;         // while it runs
    bool needs_teardown;
    Period set_up;
    FileLog *files; // of the watched run: see leftovers.h
    int64_t watched_from_ns;
    GHashTable *left_before; // the shapes of the names that earlier watched runs created, or NULL
    bool has_shared_a_file;  // an earlier watched run read what another side's wrote too
    bool is_service_watched;
    FileLog *service_files; // of that start, until they join `files`
    char *own_home;         // once that has been tried: see own_home.h
    // The same set-up in a spare tree, or NULL: see remaking.h.
    struct Stage *repeated;
    Side *repeated_side;
} Stage;

// Runs the set-up, but starts no service. `argv` replaces the spec's, unless it is NULL. `others`
// are the benchmark's stages on other sides, whose ports this one avoids. Once this is called, so
// must stage_leave() be.
bool stage_enter(Stage *stage, const Spec *spec, const Side *side, const char *const *argv,
                 const Stage *others, size_t other_count, GError **error);
// Stops the service and runs the teardown, even after Ctrl-C. Gives the first error.
bool stage_leave(Stage *stage, GError **error);

// Returns once the service is ready, or at once if there is none. `command` is a wrapped copy of
// `service_command`, or NULL for that itself. `options` may be NULL.
bool stage_start_service(Stage *stage, const Command *command, const ProcessOptions *options,
                         GError **error);
// Fails if it had ended by itself, since measurements made since are void. `outcome` may be NULL.
// The service can then be started again.
bool stage_stop_service(Stage *stage, Outcome *outcome, GError **error);

// Runs the command once, unmeasured, and returns whether it passed. A service is started for it,
// and none is left running.
bool stage_run_plainly(Stage *stage);

// For ProcessOptions. The side's own paths and port make no difference to it.
OutputDigest *stage_output_digest(const Stage *stage);

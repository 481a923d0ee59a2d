// What surrounds one benchmark on one side: its command, set-up, service and teardown.
#pragma once

#include "base/process.h"
#include "model/run.h"
#include "model/spec.h"

// Where one side is measured.
typedef struct {
    const char *root;            // of its files
    const char *directory;       // that holds tare.yml, at or under `root`
    const char *work_tree;       // the user's, if `root` is a copy of it; otherwise NULL
    const GError *build_failure; // or NULL
    const char *const *argv;     // replaces every benchmark's command, or NULL
    const char *python_path;     // to add to PYTHONPATH, or NULL
    Run *run;
} Site;

typedef struct {
    const Spec *spec;
    const Site *site;
    GHashTable *values; // for {port}
    int port;
    Command *command; // to be measured
    Process *service;
    bool needs_teardown;
} Stage;

// `other_port` is the other side's, or 0. Once this is called, so must stage_leave() be.
bool stage_enter(Stage *stage, const Spec *spec, const Site *site, int other_port, GError **error);
// Stops the service and runs the teardown, even after Ctrl-C. Gives the first error.
bool stage_leave(Stage *stage, GError **error);

// The first file that the command names which this side lacks and `other` has, or NULL.
const char *stage_missing_file(const Spec *spec, const Site *site, const char *other);

// What the files of this module share about the user's project.
#pragma once

#include "workspace/dependencies.h"
#include "workspace/slots.h"

struct Workspace {
    char *store;
    char *work_tree;
    char *subdirectory; // that holds tare.yml, relative to the work tree
    bool is_repository;
    const Config *config;
    Diagnostics *diagnostics;
    void (*show_progress)(const char *activity);
    // Both are NULL until the first tree is needed.
    Slots *slots;
    Dependencies *dependencies;
    GHashTable *fresh;      // the keys of the trees that this process has built, to their places
    const GPtrArray *built; // while workspace_build() runs: its sides so far
    bool builds_alone;      // the last workspace_build() was asked for one side
};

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
    GHashTable *fresh; // the keys of the trees that this process has built, to their places
    // While workspace_build() runs: its sides so far, and whether there will be only one.
    const GPtrArray *built;
    bool builds_alone;
};

// What the files of this module share about the user's project.
#pragma once

#include "workspace/workspace.h"

struct Workspace {
    char *store;
    char *trees_directory;
    char *work_tree;
    char *subdirectory; // that holds tare.yml, relative to the work tree
    bool is_repository;
    const Config *config;
    Diagnostics *diagnostics;
    void (*show_progress)(const char *activity);
    // Found for the first tree, since node_modules takes long to walk.
    GStrv shared; // see dependencies.h
    char *shared_digest;
};

// What the measuring commands share: from flags and tare.yml to a plan.
#pragma once

#include "cli/project.h"
#include "measure/measure.h"

typedef struct {
    const Arguments *arguments;
    const Project *project;
    Config *config; // with the flags applied to its specs
    Selection *selection;
    Plan plan;
    Workspace *workspace;
    char *cache_directory, *secret_path, *definition;
    GStrv overlay;
} Invocation;

// Takes `config`. Checks all the flags, and from here on Ctrl-C unwinds.
Invocation *invocation_new(const Arguments *arguments, const Project *project, Config *config,
                           GError **error);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

// From here on measures only `benchmark`, a result of this plan, and only in `mode`.
void invocation_narrow(Invocation *invocation, const Benchmark *benchmark, Mode mode);

// A Config of one benchmark, for a command that comes from the command line.
Config *config_for_command(const char *name, const char *const *argv, bool is_suite);

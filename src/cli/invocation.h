// What the measuring commands share: from flags and tare.yml to a plan, and from revisions or
// commands to a record. The record is not yet stored.
#pragma once

#include "cli/project.h"
#include "measure/session.h"

typedef struct {
    const Arguments *arguments;
    const Project *project;
    Config *config; // with the flags applied to its specs
    Selection *selection;
    Plan plan;
    Workspace *workspace;
    unsigned shard, shard_count;
    char *cache_directory;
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

typedef struct {
    const char *commit; // NULL for the work tree
    const char *label;
} Revision;

// Builds and measures the head, and the base beside it unless that is NULL. To compare the work
// tree with itself, give it as both.
Record *invocation_measure_revisions(Invocation *invocation, const Revision *base,
                                     const Revision *head, GError **error);
// Measures in the current directory, building nothing. With `base_argv`, that runs as the base of
// the plan's only benchmark; `labels` has one for each side.
Record *invocation_measure_here(Invocation *invocation, const char *const *base_argv,
                                const char *const *labels, GError **error);
// Makes the commit's tree, if there is one, the last to be replaced.
void invocation_renew_tree(Invocation *invocation, const char *commit);
// Builds the work tree only if a suite has to be asked.
GPtrArray *invocation_list(Invocation *invocation, GError **error);

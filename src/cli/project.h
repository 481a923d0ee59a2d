// Where tare was started: the repository, tare.yml and the store around the current directory.
#pragma once

#include "cli/subcommand.h"
#include "config/config.h"
#include "model/record.h"

typedef struct {
    char *root;        // of the git work tree, or NULL
    char *config_path; // the nearest tare.yml, or NULL
    char *home;        // the directory that holds it, else the root, else the current one
    char *store;       // the store's directory
} Project;

// Starts no process and writes nothing.
Project *project_find(const Arguments *arguments);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

bool project_expect_repository(const Project *project, const char *alternative, GError **error);
// The tare.yml of `commit` or, if that is NULL or has none, of the work tree.
Config *project_config(const Project *project, const char *commit, GError **error);
// Of `commit` alone. NULL with no error if it has none.
Config *project_config_at(const Project *project, const char *commit, GError **error);

// Adds the record's runs to the history, unless it is a shard.
bool project_store(const Project *project, Record *record, GError **error);
// Stores the record, unless it is a shard, and writes it where --save says. Tries both even if one
// fails.
bool project_keep(const Project *project, const Arguments *arguments, Record *record,
                  GError **error);
// Keeps the record and reports it; returns the exit status. Results that cannot be kept are still
// reported.
int project_conclude(const Project *project, const Arguments *arguments, Record *record,
                     GError **error);
// The same for `tare run`, where it is no regression that one variant is slower than another.
int project_conclude_run(const Project *project, const Arguments *arguments, Record *record,
                         GError **error);

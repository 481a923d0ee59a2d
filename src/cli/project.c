#include "cli/project.h"

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/output.h"
#include "compare/gate.h"
#include "git/git.h"
#include "store/saved.h"
#include "store/store.h"
#include "workspace/sources.h"

#include <unistd.h>

Project *project_find(const Arguments *arguments)
{
    Project *project = g_new0(Project, 1);
    g_autofree char *here = getcwd(NULL, 0) ?: g_strdup("/");
    project->root = git_find_root();
    project->config_path = file_find_above("tare.yml", project->root ?: here);
    project->home = project->config_path ? g_path_get_dirname(project->config_path)
                                         : g_strdup(project->root ?: here);
    const char *store = arguments_value(arguments, "store");
    project->store = g_canonicalize_filename(store ?: ".tare", store ? here : project->home);
    return project;
}

void project_free(Project *project)
{
    if (!project)
        return;
    g_free(project->root);
    g_free(project->config_path);
    g_free(project->home);
    g_free(project->store);
    g_free(project);
}

bool project_expect_repository(const Project *project, const char *alternative, GError **error)
{
    return project->root ||
           fail(error, TARE_ERROR_USAGE, "this is not in a git repository; %s", alternative);
}

Config *project_config_at(const Project *project, const char *commit, GError **error)
{
    g_autofree char *object = g_strconcat(commit, ":./tare.yml", NULL);
    g_autoptr(Command) command = git_command(project->home, GIT_WORDS("cat-file", "blob", object));
    g_autoptr(GString) bytes = command_output(command, NULL);
    if (!bytes)
        return NULL;
    g_autofree char *text = text_decode(bytes->str, bytes->len, NULL);
    g_autofree char *name = g_strdup_printf("%.7s:tare.yml", commit);
    return config_parse(text, name, error);
}

Config *project_config(const Project *project, const char *commit, GError **error)
{
    g_autoptr(GError) cause = NULL;
    Config *config = commit ? project_config_at(project, commit, &cause) : NULL;
    if (config || cause) {
        if (cause)
            g_propagate_error(error, g_steal_pointer(&cause));
        return config;
    }
    if (project->config_path)
        return config_read(project->config_path, error);
    g_autofree char *misnamed = file_find_above("tare.yaml", project->home);
    fail(error, TARE_ERROR_USAGE, "there is no tare.yml in %s; %s", project->home,
         misnamed ? "rename tare.yaml to tare.yml"
                  : "`tare init` writes one, and `tare run -- COMMAND` needs none");
    return NULL;
}

bool project_store(const Project *project, Record *record, GError **error)
{
    if (record->shard_count > 1)
        return true;
    g_autoptr(Store) store = store_open(project->store, true, error);
    // Variants of one commit must not pass for steps in one benchmark's history.
    record_name_by_variant(record, true);
    bool stored = store && store_add(store, record->runs, record->run_count, error);
    record_name_by_variant(record, false);
    return stored;
}

bool project_keep(const Project *project, const Arguments *arguments, Record *record,
                  GError **error)
{
    const char *path = arguments_value(arguments, "save");
    if (path)
        sources_find_edits(record);
    g_autoptr(GString) text = path ? saved_write(record) : NULL;
    bool saved = !path || file_write(path, text->str, text->len, error);
    return project_store(project, record, saved ? error : NULL) && saved;
}

int project_conclude(const Project *project, const Arguments *arguments, Record *record,
                     GError **error)
{
    bool kept = project_keep(project, arguments, record, error);
    return output_record(arguments, record, kept ? error : NULL);
}

int project_conclude_run(const Project *project, const Arguments *arguments, Record *record,
                         GError **error)
{
    int status = project_conclude(project, arguments, record, error);
    bool is_over_limit = false;
    for (size_t side = 0; side < record->run_count; side++)
        is_over_limit |= gate_run_is_over_limit(record->runs[side]);
    return status > EXIT_REGRESSED ? status : is_over_limit ? EXIT_REGRESSED : EXIT_DONE;
}

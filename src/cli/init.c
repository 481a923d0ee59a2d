// tare init
#include "base/error.h"
#include "base/files.h"
#include "cli/project.h"
#include "cli/terminal.h"
#include "config/codspeed.h"
#include "config/starter.h"

#include <string.h>

// Where a repository that holds tare as a submodule would keep it.
static const char DEFAULT_ACTION[] = "./.github/actions/tare";

static bool write_new(const Arguments *arguments, const char *path, const char *text,
                      GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !arguments_has(arguments, "force"))
        return fail(error, TARE_ERROR_USAGE,
                    "%s exists already; edit it, or replace it with --force", path);
    g_autofree char *directory = g_path_get_dirname(path);
    return directory_make(directory, error) && file_write(path, text, strlen(text), error);
}

static bool write_config(const Arguments *arguments, GError **error)
{
    g_autofree char *original = codspeed_find(".");
    g_autofree char *text = original ? codspeed_convert_file(original, error) : starter_config(".");
    if (!text || !write_new(arguments, "tare.yml", text, error))
        return false;
    if (original)
        terminal_say("wrote tare.yml from %s; check its `build`, then try `tare run`", original);
    else
        terminal_say("wrote tare.yml; put your own commands in it, then try `tare run`");
    return true;
}

static bool write_workflow(const Arguments *arguments, GError **error)
{
    g_autoptr(Project) project = project_find(arguments);
    if (!project_expect_repository(project, "a workflow needs one", error))
        return false;
    const char *action = arguments_value(arguments, "action");
    g_autofree char *path = g_build_filename(project->root, ".github/workflows/tare.yml", NULL);
    g_autofree char *text =
        starter_workflow(action ?: DEFAULT_ACTION, path_below(project->root, project->home));
    if (!write_new(arguments, path, text, error))
        return false;
    terminal_say("wrote .github/workflows/tare.yml");
    if (!action)
        terminal_say("it expects tare as a submodule: git submodule add URL %s\n"
                     "or write it again with --force --action OWNER/REPOSITORY@TAG",
                     DEFAULT_ACTION + 2);
    return true;
}

static int init(const Arguments *arguments, GError **error)
{
    g_autoptr(Project) project = project_find(arguments);
    bool github = arguments_has(arguments, "github") || arguments_has(arguments, "action");
    bool done = ((github && project->config_path) || write_config(arguments, error)) &&
                (!github || write_workflow(arguments, error));
    return done ? EXIT_DONE : EXIT_UNABLE;
}

const Subcommand SUBCOMMAND_INIT = {
    .name = "init",
    .summary = "write a tare.yml, converting a codspeed.yml if there is one",
    .examples = "tare init             a tare.yml to start from\n"
                "tare init --github    and a workflow for pull requests\n",
    .usage = "",
    .flags = (const Flag[]){{"github", NULL, "also write .github/workflows/tare.yml"},
                            {"action", "USES", "where that gets tare, as OWNER/REPOSITORY@TAG"},
                            {"force", NULL, "replace the file if it exists"},
                            {0}},
    .run = init,
};

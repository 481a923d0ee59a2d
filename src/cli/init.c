// tare init
#include "base/error.h"
#include "base/files.h"
#include "cli/project.h"
#include "cli/terminal.h"
#include "config/codspeed.h"
#include "config/starter.h"
#include "git/revisions.h"

#include <string.h>

// Where a repository that holds tare as a submodule would keep it.
static const char DEFAULT_ACTION[] = "./.github/actions/tare";
#define PIPELINE ".gitlab/tare.yml"

// GitLab starts merge request pipelines only for a rule in .gitlab-ci.yml itself. As a rule of the
// workflow it brings the project's other jobs along, which would otherwise stop gating the request.
static const char PIPELINE_INCLUSION[] =
    "include:\n"
    "  - local: " PIPELINE "\n"
    "workflow:\n"
    "  rules:\n"
    "    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"\n"
    "    - if: $CI_PIPELINE_SOURCE == \"push\" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_BRANCH != "
    "$CI_DEFAULT_BRANCH\n"
    "      when: never\n"
    "    - when: always\n";

static bool check_new(const Arguments *arguments, const char *path, GError **error)
{
    return !g_file_test(path, G_FILE_TEST_EXISTS) || arguments_has(arguments, "force") ||
           fail(error, TARE_ERROR_USAGE, "%s exists already; edit it, or replace it with --force",
                path);
}

static bool write_new(const Arguments *arguments, const char *path, const char *text,
                      GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    return check_new(arguments, path, error) && directory_make(directory, error) &&
           file_write(path, text, strlen(text), error);
}

static void say_each(const GPtrArray *messages)
{
    for (size_t i = 0; i < messages->len; i++)
        terminal_say("%s", (char *)messages->pdata[i]);
}

static void say_findings(const Detection *detection)
{
    for (size_t i = 0; i < detection->entries->len; i++) {
        const Entry *entry = detection->entries->pdata[i];
        terminal_say("found %s%s%s: %s", entry->harness ?: "a benchmark",
                     entry->directory ? " in " : "", entry->directory ?: "", entry->command);
    }
    say_each(detection->remarks);
    say_each(detection->obstacles);
}

static bool write_config(const Arguments *arguments, GError **error)
{
    g_autofree char *original = codspeed_find(".");
    g_autofree char *converted = original ? codspeed_convert_file(original, error) : NULL;
    if ((original && !converted) || !check_new(arguments, "tare.yml", error))
        return false;
    g_autoptr(Detection) detection = detect_benchmarks(terminal_progress, error);
    terminal_progress(NULL);
    if (!detection)
        return false;
    say_findings(detection);
    if (!converted && detection->entries->len == 0 && detection->obstacles->len > 0)
        return fail(error, TARE_ERROR_USAGE,
                    "wrote no tare.yml; mend that, and run `tare init` again");
    g_autofree char *text =
        converted ? starter_extend(converted, detection) : starter_config(detection);
    if (!write_new(arguments, "tare.yml", text, error))
        return false;
    if (converted)
        terminal_say("wrote tare.yml from %s; check its `build`, then try `tare run`", original);
    else if (detection->entries->len > 0)
        terminal_say("wrote tare.yml; try `tare run`, or change something and try `tare compare`");
    else
        terminal_say(
            "found no benchmarks of Google Benchmark, Catch2, Criterion, libtest, go test, "
            "pytest-benchmark, Vitest or JMH\n"
            "wrote a tare.yml with none; add a command of your own to it, then try `tare run`");
    return true;
}

static bool write_ci_file(const Arguments *arguments, const Project *project, const char *name,
                          char *(*describe)(const CiSettings *settings), const char *source,
                          GError **error)
{
    g_autofree char *path = g_build_filename(project->root, name, NULL);
    g_autofree char *branch = git_default_branch(project->root);
    g_autofree char *text =
        describe(&(CiSettings){source, branch ?: "main", path_below(project->root, project->home)});
    if (!write_new(arguments, path, text, error))
        return false;
    terminal_say("wrote %s", name);
    return true;
}

static bool write_workflow(const Arguments *arguments, const Project *project, GError **error)
{
    const char *action = arguments_value(arguments, "action");
    if (!write_ci_file(arguments, project, ".github/workflows/tare.yml", starter_workflow,
                       action ?: DEFAULT_ACTION, error))
        return false;
    if (!action)
        terminal_say("it expects tare as a submodule: git submodule add URL %s\n"
                     "or write it again with --force --action OWNER/REPOSITORY@TAG",
                     DEFAULT_ACTION + 2);
    return true;
}

// The project's own pipeline is never replaced, even with --force: it only has to include this one.
static bool write_pipeline(const Arguments *arguments, const Project *project, GError **error)
{
    const char *url = arguments_value(arguments, "url");
    if (!write_ci_file(arguments, project, PIPELINE, starter_pipeline, url ?: "", error))
        return false;
    if (!url)
        terminal_say(
            "unless your image has tare, set TARE_URL in it to where tare can be cloned from");
    g_autofree char *path = g_build_filename(project->root, ".gitlab-ci.yml", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        terminal_say("add this to .gitlab-ci.yml, where `stages` must have `test`:\n%s",
                     PIPELINE_INCLUSION);
        return true;
    }
    if (!write_new(arguments, path, PIPELINE_INCLUSION, error))
        return false;
    terminal_say("wrote .gitlab-ci.yml, which includes it");
    return true;
}

static int init(const Arguments *arguments, GError **error)
{
    bool github = arguments_has(arguments, "github") || arguments_has(arguments, "action");
    bool gitlab = arguments_has(arguments, "gitlab") || arguments_has(arguments, "url");
    if (!github && !gitlab)
        return write_config(arguments, error) ? EXIT_DONE : EXIT_UNABLE;
    g_autoptr(Project) before = project_find(arguments);
    if (!project_expect_repository(before, "a CI job needs one", error) ||
        (!before->config_path && !write_config(arguments, error)))
        return EXIT_UNABLE;
    g_autoptr(Project) project = project_find(arguments);
    bool done = (!github || write_workflow(arguments, project, error)) &&
                (!gitlab || write_pipeline(arguments, project, error));
    return done ? EXIT_DONE : EXIT_UNABLE;
}

const Subcommand SUBCOMMAND_INIT = {
    .name = "init",
    .summary = "find the project's benchmarks, and write a tare.yml for them",
    .examples =
        "tare init             for a CMake, Meson, Cargo, Go, Python, npm or Maven project\n"
        "tare init --github    and a workflow for pull requests\n"
        "tare init --gitlab    and a pipeline for merge requests\n",
    .usage = "",
    .details =
        "A CMake or Meson project is configured, in a copy, to learn its targets. A codspeed.yml\n"
        "is converted too, if there is one.",
    .flags = (const Flag[]){{"github", NULL, "also write .github/workflows/tare.yml"},
                            {"action", "USES", "where that gets tare, as OWNER/REPOSITORY@TAG"},
                            {"gitlab", NULL, "also write " PIPELINE},
                            {"url", "URL", "where that clones tare from"},
                            {"force", NULL, "replace the file if it exists"},
                            {0}},
    .run = init,
};

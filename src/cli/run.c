// tare run
#include "base/error.h"
#include "cli/invocation.h"
#include "cli/output.h"
#include "cli/run_history.h"
#include "format/format.h"
#include "model/profile_edit.h"

static Record *run_command(const Arguments *arguments, const Project *project, GError **error)
{
    const char *const *argv = arguments_command(arguments);
    g_autofree char *line = command_line(argv);
    Config *config = config_for_command(arguments_value(arguments, "name") ?: line, argv,
                                        arguments_has(arguments, "suite"));
    ((Spec *)config->specs->pdata[0])->stdin_path = g_strdup(arguments_value(arguments, "stdin"));
    g_autoptr(Invocation) invocation = invocation_new(arguments, project, config, error);
    return invocation ? measure_commands(&invocation->plan, &(CommandSide){line, argv}, 1, error)
                      : NULL;
}

static Invocation *plan_revisions(const Arguments *arguments, const Project *project,
                                  const char *tip, GError **error)
{
    if (arguments_has(arguments, "suite") || arguments_has(arguments, "name") ||
        arguments_has(arguments, "stdin")) {
        fail(error, TARE_ERROR_USAGE,
             "--suite, --name and --stdin need a command after --, as in: "
             "tare run --suite -- ./bench");
        return NULL;
    }
    Config *config = project_config(project, project->config_path ? NULL : tip, error);
    return config ? invocation_new(arguments, project, config, error) : NULL;
}

static Record *run_work_tree(const Arguments *arguments, const Project *project, GError **error)
{
    g_autoptr(Invocation) invocation = plan_revisions(arguments, project, NULL, error);
    return invocation ? measure_revisions(&invocation->plan, invocation->workspace,
                                          &(Revision){NULL, "work tree"}, 1, error)
                      : NULL;
}

static int run_commits(const Arguments *arguments, const Project *project, GError **error)
{
    const char *name = arguments_operands(arguments)[0];
    if (*arguments_command(arguments) || arguments_has(arguments, "profile") ||
        arguments_has(arguments, "shard") ||
        (arguments_has(arguments, "save") && strstr(name, ".."))) {
        fail(error, TARE_ERROR_USAGE,
             "past commits are measured by tare.yml into the history; leave out %s",
             *arguments_command(arguments) ? "the command, or the revision"
                                           : "--profile, --shard and --save");
        return EXIT_UNABLE;
    }
    g_auto(GStrv) commits = history_commits(project, name, error);
    g_autoptr(Invocation) invocation =
        commits ? plan_revisions(arguments, project, commits[g_strv_length(commits) - 1], error)
                : NULL;
    return invocation ? history_measure(invocation, name, (const char **)commits, error)
                      : EXIT_UNABLE;
}

// Several benchmarks' profiles are added up; the store keeps them apart.
static bool write_profile(Run *run, const char *path, OutputFormat format, GError **error)
{
    const Profile *only = NULL;
    g_autoptr(Profile) sum = NULL;
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Profile *profile = benchmark_first_profile(run->benchmarks->pdata[i]);
        if (profile && only)
            profile_merge(sum ?: (sum = profile_copy(only)), profile);
        only = only ?: profile;
    }
    if (only)
        return format_write(sum ?: only, format, path, run->diagnostics, error);
    diagnostics_warn(run->diagnostics, "no-profile", path, NULL,
                     "not written, since no benchmark gave a profile");
    return true;
}

static int run(const Arguments *arguments, GError **error)
{
    const char *path = arguments_value(arguments, "profile");
    const char *to = arguments_value(arguments, "to");
    OutputFormat format = OUTPUT_PPROF;
    if (to && !output_format_named(to, &format, error))
        return EXIT_UNABLE;
    if (path && !to && !output_format_of_path(path, &format))
        format = OUTPUT_PPROF;

    g_autoptr(Project) project = project_find(arguments);
    if (*arguments_operands(arguments))
        return run_commits(arguments, project, error);
    g_autoptr(Record) record = *arguments_command(arguments)
                                   ? run_command(arguments, project, error)
                                   : run_work_tree(arguments, project, error);
    if (!record)
        return EXIT_UNABLE;
    bool written = !path || write_profile(record_head(record), path, format, error);
    return project_conclude_run(project, arguments, record, written ? error : NULL);
}

const Subcommand SUBCOMMAND_RUN = {
    .name = "run",
    .summary = "measure the work tree, past commits or one command, and store the runs",
    .examples = "tare run                               the benchmarks in tare.yml\n"
                "tare run v1.2..main                    each commit after v1.2, into the history\n"
                "tare run -- ./parse big.json           one command, measured whole\n"
                "tare run --suite -- ./bench            a program that names its own benchmarks\n"
                "tare run --profile p.pb.gz -- ./parse  with a profile for `tare show`\n",
    .usage = "[REVISION | A..B | -- COMMAND...]",
    .details =
        "A command gets a fixed environment, which --env adds to, and no input but --stdin.\n"
        "A range follows first parents and skips the commits that are stored, so after Ctrl-C\n"
        "the same command goes on. The work tree's tare.yml says what to run.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_MEASURE | FLAGS_THRESHOLD |
              FLAGS_PROFILE | FLAGS_RECORD | FLAGS_REVISIONS,
    .max_operands = 1,
    .flags = (const Flag[]){{"suite", NULL, "the command names its own benchmarks"},
                            {"name", "NAME", "what to call the command's benchmark"},
                            {"stdin", "FILE", "the command's standard input"},
                            {"profile", "FILE", "also write a profile of the first mode"},
                            {"again", NULL, "measure commits that are stored already, too"},
                            {"to", "FORMAT", "of that profile: pprof, callgrind or folded"},
                            OUTPUT_FLAG_RANK,
                            {0}},
    .takes_command = true,
    .run = run,
};

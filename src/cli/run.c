// tare run
#include "base/error.h"
#include "cli/invocation.h"
#include "cli/output.h"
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
    return invocation ? invocation_measure_here(invocation, NULL, (const char *[]){line}, error)
                      : NULL;
}

static Record *run_work_tree(const Arguments *arguments, const Project *project, GError **error)
{
    if (arguments_has(arguments, "suite") || arguments_has(arguments, "name") ||
        arguments_has(arguments, "stdin")) {
        fail(error, TARE_ERROR_USAGE,
             "--suite, --name and --stdin need a command after --, as in: "
             "tare run --suite -- ./bench");
        return NULL;
    }
    Config *config = project_config(project, NULL, error);
    g_autoptr(Invocation) invocation =
        config ? invocation_new(arguments, project, config, error) : NULL;
    return invocation ? invocation_measure_revisions(invocation, NULL,
                                                     &(Revision){NULL, "work tree"}, error)
                      : NULL;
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
    g_autoptr(Record) record = *arguments_command(arguments)
                                   ? run_command(arguments, project, error)
                                   : run_work_tree(arguments, project, error);
    if (!record)
        return EXIT_UNABLE;
    bool written = !path || write_profile(record_head(record), path, format, error);
    return project_conclude(project, arguments, record, written ? error : NULL);
}

const Subcommand SUBCOMMAND_RUN = {
    .name = "run",
    .summary = "measure the work tree's benchmarks, or one command, and store the run",
    .examples = "tare run                               the benchmarks in tare.yml\n"
                "tare run -- ./parse big.json           one command, measured whole\n"
                "tare run --suite -- ./bench            a program that names its own benchmarks\n"
                "tare run --profile p.pb.gz -- ./parse  with a profile for `tare show`\n",
    .usage = "[-- COMMAND...]",
    .details = "A command gets a fixed environment, which --env adds to, and no input but --stdin.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_MEASURE | FLAGS_THRESHOLD |
              FLAGS_PROFILE | FLAGS_RECORD,
    .flags = (const Flag[]){{"suite", NULL, "the command names its own benchmarks"},
                            {"name", "NAME", "what to call the command's benchmark"},
                            {"stdin", "FILE", "the command's standard input"},
                            {"profile", "FILE", "also write a profile of the first mode"},
                            {"to", "FORMAT", "of that profile: pprof, callgrind or folded"},
                            {0}},
    .takes_command = true,
    .run = run,
};

// tare compare
#include "base/error.h"
#include "cli/invocation.h"
#include "config/words.h"
#include "git/git.h"

static Record *compare_commands(const Arguments *arguments, const Project *project, GError **error)
{
    const char *const *lines = arguments_operands(arguments);
    if (!lines[0] || !lines[1]) {
        fail(error, TARE_ERROR_USAGE,
             "--commands takes two commands, each in quotes, as in: "
             "tare compare --commands './old input' './new input'");
        return NULL;
    }
    // If one needs the shell both get it, so that its cost cancels out.
    bool shell = words_syntax(lines[0]) != SYNTAX_WORDS || words_syntax(lines[1]) != SYNTAX_WORDS;
    g_auto(GStrv) base = words_split(lines[0], shell, error);
    g_auto(GStrv) head = base ? words_split(lines[1], shell, error) : NULL;
    if (!head)
        return NULL;
    Config *config = config_for_command(arguments_value(arguments, "name") ?: lines[1],
                                        (const char **)head, arguments_has(arguments, "suite"));
    g_autoptr(Invocation) invocation = invocation_new(arguments, project, config, error);
    return invocation ? invocation_measure_here(invocation, (const char **)base, lines, error)
                      : NULL;
}

static Record *compare_revisions(const Arguments *arguments, const Project *project, GError **error)
{
    const char *const *names = arguments_operands(arguments);
    if (!project_expect_repository(project, "to compare two commands, use --commands 'A' 'B'",
                                   error))
        return NULL;
    if (arguments_has(arguments, "suite") || arguments_has(arguments, "name")) {
        fail(error, TARE_ERROR_USAGE,
             "--suite and --name go with --commands; for revisions, "
             "tare.yml says what to run");
        return NULL;
    }
    g_autofree char *default_label = NULL;
    g_autofree char *base = names[0] ? git_resolve(project->root, names[0], error)
                                     : git_default_base(project->root, &default_label, error);
    const char *head_name = names[0] ? names[1] : NULL;
    g_autofree char *head = base && head_name ? git_resolve(project->root, head_name, error) : NULL;
    Config *config = base && (head || !head_name) ? project_config(project, head, error) : NULL;
    g_autoptr(Invocation) invocation =
        config ? invocation_new(arguments, project, config, error) : NULL;
    if (!invocation)
        return NULL;
    Record *record =
        invocation_measure_revisions(invocation, &(Revision){base, names[0] ?: default_label},
                                     &(Revision){head, head_name ?: "work tree"}, error);
    if (record && !record->head->dirty && g_strcmp0(base, record->head->commit) == 0)
        diagnostics_warn(record->head->diagnostics, "same-revision", NULL,
                         "to judge the last commit, run `tare compare HEAD~1`",
                         "base and head are the same files");
    return record;
}

static int compare(const Arguments *arguments, GError **error)
{
    g_autoptr(Project) project = project_find(arguments);
    g_autoptr(Record) record = arguments_has(arguments, "commands")
                                   ? compare_commands(arguments, project, error)
                                   : compare_revisions(arguments, project, error);
    return record ? project_conclude(project, arguments, record, error) : EXIT_UNABLE;
}

const Subcommand SUBCOMMAND_COMPARE = {
    .name = "compare",
    .summary = "build and measure two revisions, judge the change and explain it",
    .examples =
        "tare compare                           the work tree against where it branched off\n"
        "tare compare main                      the work tree against main\n"
        "tare compare v1.2 v1.3 --mode memory   two revisions, by their allocations\n"
        "tare compare --commands './a' './b'    two commands; needs no repository\n",
    .usage = "[BASE [HEAD]]",
    .details =
        "BASE defaults to the merge base with the default branch, and HEAD to the work tree.\n"
        "Both are built in copies under the store; your files are not touched.\n"
        "Exits with 1 on a regression, and with 3 if a build or benchmark failed.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_MEASURE | FLAGS_THRESHOLD |
              FLAGS_PROFILE | FLAGS_RECORD,
    .flags = (const Flag[]){{"commands", NULL, "BASE and HEAD are commands, not revisions"},
                            {"suite", NULL, "those commands name their own benchmarks"},
                            {"name", "NAME", "what to call the two commands' benchmark"},
                            {0}},
    .max_operands = 2,
    .run = compare,
};

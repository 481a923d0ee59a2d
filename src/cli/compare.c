// tare compare
#include "base/error.h"
#include "cli/invocation.h"
#include "config/words.h"
#include "git/git.h"
#include "git/revisions.h"

#include <string.h>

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

// What the operands stand for. Each member is owned, and `head` is NULL for the work tree.
typedef struct {
    char *base, *base_label;
    char *head, *head_label;
} Ends;

static void ends_clear(Ends *ends)
{
    g_free(ends->base);
    g_free(ends->base_label);
    g_free(ends->head);
    g_free(ends->head_label);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ends, ends_clear)

// As for `git diff`: A..B is A and B, A...B starts from their merge base, and a gap is HEAD.
static bool resolve_ends(const char *root, const char *const *names, Ends *ends, GError **error)
{
    if (!names[0])
        return (ends->base = git_default_base(root, &ends->base_label, error)) != NULL;
    if (g_regex_match_simple("^\\.{0,2}/|^[^:{]* [^:{}]*$", names[0], G_REGEX_RAW, 0))
        return fail(error, TARE_ERROR_USAGE,
                    "'%s' is not a revision; to compare two commands, add --commands", names[0]);
    const char *dots = names[1] ? NULL : strstr(names[0], "..");
    const char *after = dots ? dots + (dots[2] == '.' ? 3 : 2) : names[1];
    ends->base_label = !dots             ? g_strdup(names[0])
                       : dots > names[0] ? g_strndup(names[0], dots - names[0])
                                         : g_strdup("HEAD");
    ends->head_label = g_strdup(dots && !*after ? "HEAD" : after);
    if (!(ends->base = git_resolve(root, ends->base_label, error)) ||
        (after && !(ends->head = git_resolve(root, ends->head_label, error))))
        return false;
    if (!dots || dots[2] != '.')
        return true;
    g_autofree char *tip = ends->base;
    ends->base = git_ask(root, GIT_WORDS("merge-base", tip, ends->head), NULL);
    return ends->base ||
           fail(error, TARE_ERROR_USAGE,
                "%s has no merge base; in a shallow clone, run `git fetch --unshallow`", names[0]);
}

static Record *compare_revisions(const Arguments *arguments, const Project *project, GError **error)
{
    if (!project_expect_repository(project, "to compare two commands, use --commands 'A' 'B'",
                                   error))
        return NULL;
    if (arguments_has(arguments, "suite") || arguments_has(arguments, "name")) {
        fail(error, TARE_ERROR_USAGE,
             "--suite and --name go with --commands; for revisions, "
             "tare.yml says what to run");
        return NULL;
    }
    g_auto(Ends) ends = {0};
    if (!resolve_ends(project->root, arguments_operands(arguments), &ends, error))
        return NULL;
    Config *config = project_config(project, ends.head, error);
    g_autoptr(Invocation) invocation =
        config ? invocation_new(arguments, project, config, error) : NULL;
    if (!invocation)
        return NULL;
    Record *record =
        invocation_measure_revisions(invocation, &(Revision){ends.base, ends.base_label},
                                     &(Revision){ends.head, ends.head_label ?: "work tree"}, error);
    if (record && !record_head(record)->dirty &&
        g_strcmp0(ends.base, record_head(record)->commit) == 0)
        diagnostics_warn(record_head(record)->diagnostics, "same-revision", NULL,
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

// tare compare
#include "base/error.h"
#include "cli/invocation.h"
#include "cli/output.h"
#include "config/words.h"
#include "git/git.h"
#include "git/revisions.h"

#include <string.h>

static Record *compare_commands(const Arguments *arguments, const Project *project, GError **error)
{
    const char *const *lines = arguments_operands(arguments);
    size_t count = g_strv_length((char **)lines);
    if (count < 2) {
        fail(error, TARE_ERROR_USAGE,
             "--commands takes two commands or more, each in quotes, as in: "
             "tare compare --commands './old input' './new input'");
        return NULL;
    }
    // If one needs the shell all get it, so that its cost cancels out.
    bool shell = false;
    for (size_t i = 0; i < count; i++)
        shell |= words_syntax(lines[i]) != SYNTAX_WORDS;
    g_autoptr(GPtrArray) argvs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    CommandSide sides[MOST_SIDES];
    for (size_t i = 0; i < count; i++) {
        GStrv argv = words_split(lines[i], shell, error);
        if (!argv)
            return NULL;
        g_ptr_array_add(argvs, argv);
        sides[i] = (CommandSide){lines[i], (const char **)argv};
    }
    const char *name = arguments_value(arguments, "name") ?: count == 2 ? lines[1] : "commands";
    Config *config =
        config_for_command(name, sides[count - 1].argv, arguments_has(arguments, "suite"));
    g_autoptr(Invocation) invocation = invocation_new(arguments, project, config, error);
    return invocation ? measure_commands(&invocation->plan, sides, count, error) : NULL;
}

// What the operands stand for.
typedef struct {
    Revision items[MOST_SIDES];
    size_t count;
    GPtrArray *texts; // which they borrow
} Revisions;

static void revisions_clear(Revisions *revisions)
{
    g_ptr_array_unref(revisions->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Revisions, revisions_clear)

// Takes both, and returns whether there is a commit.
static bool add_revision(Revisions *revisions, char *commit, char *label)
{
    g_ptr_array_add(revisions->texts, commit);
    g_ptr_array_add(revisions->texts, label);
    revisions->items[revisions->count++] = (Revision){commit, label};
    return commit != NULL;
}

static bool add_named(Revisions *revisions, const char *root, const char *name, GError **error)
{
    if (g_regex_match_simple("^\\.{0,2}/|^[^:{]* [^:{}]*$", name, G_REGEX_RAW, 0))
        return fail(error, TARE_ERROR_USAGE,
                    "'%s' is not a revision; to compare two commands, add --commands", name);
    char *commit = git_resolve(root, name, error);
    g_autofree char *label = NULL;
    g_autofree char *usual =
        g_str_equal(name, "BASE") ? git_default_base(root, &label, NULL) : NULL;
    return add_revision(revisions, commit,
                        g_strdup(usual && g_strcmp0(usual, commit) == 0 ? label : name));
}

// As for `git diff`: A..B is A and B, A...B starts from their merge base, and a gap is HEAD.
static bool add_range(Revisions *revisions, const char *root, const char *range, GError **error)
{
    const char *dots = strstr(range, "..");
    const char *after = dots + (dots[2] == '.' ? 3 : 2);
    g_autofree char *before = g_strndup(range, dots - range);
    if (!add_named(revisions, root, *before ? before : "HEAD", error) ||
        !add_named(revisions, root, *after ? after : "HEAD", error))
        return false;
    if (dots[2] != '.')
        return true;
    char *base = git_ask(
        root, GIT_WORDS("merge-base", revisions->items[0].commit, revisions->items[1].commit),
        NULL);
    g_ptr_array_add(revisions->texts, base);
    revisions->items[0].commit = base;
    return base ||
           fail(error, TARE_ERROR_USAGE,
                "%s has no merge base; in a shallow clone, run `git fetch --unshallow`", range);
}

// The work tree is the last of them, unless they name two or more.
static bool resolve(Revisions *revisions, const char *root, const char *const *names,
                    GError **error)
{
    if (names[0] && !names[1] && strstr(names[0], "..") && !g_str_has_prefix(names[0], "../"))
        return add_range(revisions, root, names[0], error);
    for (const char *const *name = names; *name; name++) {
        if (!add_named(revisions, root, *name, error))
            return false;
    }
    if (revisions->count < 2)
        add_revision(revisions, NULL, g_strdup("work tree"));
    return true;
}

static bool put_default_base_first(Revisions *revisions, const char *root, GError **error)
{
    char *label = NULL;
    char *commit = git_default_base(root, &label, error);
    Revision work_tree = revisions->items[--revisions->count];
    bool found = add_revision(revisions, commit, label);
    revisions->items[revisions->count++] = work_tree;
    return found;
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
    g_auto(Revisions) revisions = {.texts = g_ptr_array_new_with_free_func(g_free)};
    if (!resolve(&revisions, project->root, arguments_operands(arguments), error))
        return NULL;
    const char *head = revisions.items[revisions.count - 1].commit;
    Config *config = project_config(project, arguments_has(arguments, "with") ? NULL : head, error);
    g_autoptr(Invocation) invocation =
        config ? invocation_new(arguments, project, config, error) : NULL;
    // With no revision named, variants are compared with each other.
    if (!invocation || (revisions.count == 1 && config->variants->len < 2 &&
                        !put_default_base_first(&revisions, project->root, error)))
        return NULL;
    Record *record = measure_revisions(&invocation->plan, invocation->workspace, revisions.items,
                                       revisions.count, error);
    if (record && revisions.count == 2 && !record_head(record)->dirty &&
        g_strcmp0(revisions.items[0].commit, record_head(record)->commit) == 0)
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
    .summary = "build and measure revisions, judge the change and explain it",
    .examples =
        "tare compare                           the work tree against where it branched off\n"
        "tare compare main                      the work tree against main\n"
        "tare compare v1.2 v1.3 --mode memory   two revisions, by their allocations\n"
        "tare compare --commands './a' './b'    two commands; needs no repository\n"
        "tare compare v1.2 v1.3 v1.4            each against the first, and all ranked\n",
    .usage = "[BASE [HEAD...]]",
    .details =
        "BASE defaults to the merge base with the default branch, and HEAD to the work tree.\n"
        "With `variants` in tare.yml and no BASE, the work tree's variants are compared.\n"
        "Each side is built in a copy of its own; your files are not touched.\n"
        "Exits with 1 on a regression, and with 3 if a build or benchmark failed.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_MEASURE | FLAGS_THRESHOLD |
              FLAGS_PROFILE | FLAGS_RECORD | FLAGS_REVISIONS,
    .flags = (const Flag[]){{"commands", NULL, "BASE and HEAD are commands, not revisions"},
                            {"suite", NULL, "those commands name their own benchmarks"},
                            {"name", "NAME", "what to call the commands' benchmark"},
                            OUTPUT_FLAG_RANK,
                            OUTPUT_FLAG_LIMIT,
                            OUTPUT_FLAG_ALL,
                            {0}},
    .max_operands = MOST_SIDES,
    .run = compare,
};

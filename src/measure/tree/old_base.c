#include "measure/tree/old_base.h"

#include "git/git.h"

#include <string.h>

bool old_base_rebuild(const Workshop *workshop, const Config *own, const char *commit, Tree **tree,
                      GError **error)
{
    if (g_strcmp0(own->build, workshop->config->build) == 0)
        return true;
    Config config = *workshop->config;
    config.build = own->build;
    Workshop as_it_was = *workshop;
    as_it_was.config = &config;
    g_autoptr(Snapshot) snapshot = snapshot_take(workshop->work_tree, commit, NULL, error);
    g_autoptr(Tree) rebuilt =
        snapshot ? tree_obtain(&as_it_was, snapshot, "the base", error) : NULL;
    if (!rebuilt || rebuilt->build_failure)
        return rebuilt != NULL;
    diagnostics_warn(workshop->diagnostics, "base-build", NULL, NULL,
                     "the head's `build` fails on the base, which was built by its own instead");
    tree_free(*tree);
    *tree = g_steal_pointer(&rebuilt);
    return true;
}

// The first file whose name, less its extension, is a word of `text`.
static char *first_named(GStrv files, const char *text)
{
    for (char **file = files; file && *file; file++) {
        g_autofree char *name = g_path_get_basename(*file);
        g_autofree char *stem = g_regex_escape_string(name, strcspn(name, "."));
        g_autofree char *word = g_strconcat("\\b", stem, "\\b", NULL);
        if (*stem && !g_str_equal(stem, "tare") && g_regex_match_simple(word, text, G_REGEX_RAW, 0))
            return g_strdup(*file);
    }
    return NULL;
}

void old_base_excuse(const Workshop *workshop, const Tree *tree, Run *base, Run *head,
                     bool head_is_work_tree)
{
    const char *root = workshop->work_tree;
    g_auto(GStrv) added = git_list(root,
                                   GIT_WORDS(head_is_work_tree ? "diff-index" : "diff-tree", "-r",
                                             "-z", "--name-only", "--diff-filter=A", base->commit,
                                             head_is_work_tree ? "--" : head->commit),
                                   NULL);
    g_auto(GStrv) untracked =
        head_is_work_tree
            ? git_list(root, GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"), NULL)
            : NULL;
    g_autofree char *text =
        g_strjoin("\n", workshop->config->build, tree->build_failure->message, NULL);
    g_autofree char *file = first_named(added, text) ?: first_named(untracked, text);
    if (!file)
        return;
    diagnostics_warn(
        head->diagnostics, "base-build", file,
        "commit the benchmarks, and compare later changes with that",
        "the base lacks this file and tare.yml and does not build, so there is nothing "
        "to compare with");
    g_autoptr(Run) discarded = run_new(NULL);
    run_move_benchmarks(discarded, base);
}

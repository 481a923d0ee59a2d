#include "git/revisions.h"

#include "base/error.h"
#include "base/text.h"
#include "git/ci.h"
#include "git/git.h"

#include <string.h>

static char *try_resolve(const char *root, const char *revision)
{
    g_autofree char *commit = g_strconcat(revision, "^{commit}", NULL);
    return git_ask(root, GIT_WORDS("rev-parse", "--verify", "-q", "--end-of-options", commit),
                   NULL);
}

char *git_head(const char *root)
{
    return try_resolve(root, "HEAD");
}

char *git_head_and_state(const char *root, bool *dirty)
{
    static const char HEAD_LINE[] = "# branch.oid ";
    g_auto(GStrv) entries = git_list(
        root, GIT_WORDS("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "-uno"),
        NULL);
    char *commit = NULL;
    for (char **entry = entries; entry && *entry; entry++) {
        if (g_str_has_prefix(*entry, HEAD_LINE) && !commit && !strchr(*entry, '('))
            commit = g_strdup(*entry + strlen(HEAD_LINE));
        *dirty = **entry != '#';
    }
    return commit;
}

// Also the place where a repository that git refuses to read is reported.
static bool ask_shallow(const char *root, bool *shallow, GError **error)
{
    g_autofree char *answer =
        git_ask(root, GIT_WORDS("rev-parse", "--is-shallow-repository"), error);
    *shallow = g_strcmp0(answer, "true") == 0;
    return answer != NULL;
}

static char *remote_of(const char *root)
{
    g_autofree char *list = git_ask(root, GIT_WORDS("remote"), NULL);
    g_auto(GStrv) remotes = g_strsplit(list ?: "", "\n", -1);
    return g_strdup(g_strv_contains((const char **)remotes, "origin") ? "origin" : remotes[0]);
}

static char *fetch_command(const char *remote, const char *revision, bool unshallow)
{
    g_autofree char *name = g_strndup(revision, strcspn(revision, "~^"));
    g_autofree char *prefix = g_strconcat(remote, "/", NULL);
    const char *branch = g_str_has_prefix(name, prefix) ? name + strlen(prefix) : name;
    size_t hex_digits = strspn(name, "0123456789abcdef");
    bool is_hash = hex_digits >= 7 && !name[hex_digits];
    if (is_hash && hex_digits >= 40 && !unshallow && g_str_equal(name, revision))
        return command_line(GIT_WORDS("git", "fetch", "--depth=1", remote, name));
    if (is_hash || g_str_equal(name, "HEAD") || g_str_equal(name, "@"))
        return command_line(GIT_WORDS("git", "fetch", "--unshallow", remote));

    // A version number is most likely a tag, which must not be fetched into a branch.
    bool is_tag = g_regex_match_simple("^v?[0-9]+(\\.[0-9]+)+", name, 0, 0);
    g_autofree char *refspec = g_strdup_printf(
        "%s:refs/%s%s/%s", branch, is_tag ? "tags" : "remotes/", is_tag ? "" : remote, branch);
    const char *depth = unshallow || !g_str_equal(name, revision) ? "--unshallow" : "--depth=1";
    return command_line(GIT_WORDS("git", "fetch", depth, remote, refspec));
}

static char *refuse_revision(const char *root, const char *revision, const char *remote,
                             GError **error)
{
    bool shallow = false;
    if (!ask_shallow(root, &shallow, error))
        return NULL;
    if (shallow) {
        g_autofree char *fetch = fetch_command(remote ?: "origin", revision, false);
        fail(error, TARE_ERROR_USAGE, "this shallow clone does not have '%s'; fetch it with:\n%s",
             revision, fetch);
        return NULL;
    }
    g_autofree char *list =
        git_ask(root, GIT_WORDS("for-each-ref", "--format=%(refname:short)"), NULL);
    g_auto(GStrv) names = g_strsplit(list ?: "", "\n", -1);
    const char *nearest = text_nearest(revision, (const char **)names);
    if (nearest)
        fail(error, TARE_ERROR_USAGE, "git knows no revision '%s'; did you mean '%s'?", revision,
             nearest);
    else
        fail(error, TARE_ERROR_USAGE, "git knows no revision '%s'; name a branch, tag or commit%s",
             revision, remote ? ", and fetch it if it is not here yet" : "");
    return NULL;
}

static char *resolve_name(const char *root, const char *revision, GError **error)
{
    char *commit = try_resolve(root, revision);
    if (commit)
        return commit;
    // A CI checkout has the base branch only under its remote's name.
    g_autofree char *remote = remote_of(root);
    g_autofree char *tracked = remote ? g_strconcat(remote, "/", revision, NULL) : NULL;
    commit = tracked && !g_str_has_prefix(revision, "HEAD") ? try_resolve(root, tracked) : NULL;
    return commit ?: refuse_revision(root, revision, remote, error);
}

char *git_resolve(const char *root, const char *revision, GError **error)
{
    if (!g_str_equal(revision, "BASE"))
        return resolve_name(root, revision, error);
    g_autofree char *label = NULL;
    return try_resolve(root, revision) ?: git_default_base(root, &label, error);
}

// The name without a remote. CI says what a change is to be merged into.
static char *default_branch(const char *root, const char *remote)
{
    const char *target = g_getenv("GITHUB_BASE_REF");
    if (!target || !*target)
        target = g_getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    if (!target || !*target)
        target = g_getenv("CI_DEFAULT_BRANCH");
    if (target && *target)
        return g_strdup(target);

    g_autofree char *prefix = g_strconcat("refs/remotes/", remote, "/", NULL);
    g_autofree char *pointer = g_strconcat(prefix, "HEAD", NULL);
    g_autofree char *named = git_ask(root, GIT_WORDS("symbolic-ref", "-q", pointer), NULL);
    if (named && g_str_has_prefix(named, prefix))
        return g_strdup(named + strlen(prefix));

    g_autofree char *configured = git_ask(root, GIT_WORDS("config", "init.defaultBranch"), NULL);
    const char *usual[] = {"main", "master", "trunk", configured};
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && usual[i]; i++) {
        g_autofree char *commit = resolve_name(root, usual[i], NULL);
        if (commit)
            return g_strdup(usual[i]);
    }
    // With a remote, a lone branch is more likely a change that was cloned by itself.
    g_autofree char *all = git_ask(
        root, GIT_WORDS("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"), NULL);
    bool is_alone = all && !strchr(all, '\n') && g_str_has_prefix(all, "refs/heads/");
    g_autofree char *any_remote = remote_of(root);
    return is_alone && !any_remote ? g_strdup(all + strlen("refs/heads/")) : NULL;
}

char *git_default_branch(const char *root)
{
    g_autofree char *remote = remote_of(root) ?: g_strdup("origin");
    return default_branch(root, remote);
}

static char *refuse_default(const char *root, const char *remote, const char *branch,
                            GError **error)
{
    bool shallow = false;
    if (!ask_shallow(root, &shallow, error))
        return NULL;
    g_autofree char *fetch = fetch_command(remote, branch ?: "main", true);
    if (shallow)
        fail(error, TARE_ERROR_USAGE,
             "this shallow clone does not reach the merge base with %s; fetch it with:\n%s",
             branch ?: "the default branch (main, unless yours has another name)", fetch);
    else
        fail(error, TARE_ERROR_USAGE,
             "found no merge base with %s; name the base, as in "
             "`tare compare HEAD`",
             branch ?: "a default branch");
    return NULL;
}

static char *find_merge_base(const char *root, const char *head, char **label, GError **error)
{
    g_autofree char *remote = remote_of(root) ?: g_strdup("origin");
    g_autofree char *branch = default_branch(root, remote);
    g_autofree char *current = git_ask(root, GIT_WORDS("branch", "--show-current"), NULL);
    if (branch && g_strcmp0(branch, current) == 0) {
        *label = g_strdup("HEAD");
        return g_strdup(head);
    }
    if (!branch)
        return refuse_default(root, remote, NULL, error);

    // Given the local and the remote branch, git picks the nearer merge base.
    g_autofree char *tracked = g_strconcat(remote, "/", branch, NULL);
    g_autofree char *local = try_resolve(root, branch);
    g_autofree char *upstream = try_resolve(root, tracked);
    char *base =
        local || upstream
            ? git_ask(root, GIT_WORDS("merge-base", head, local ?: upstream, upstream ?: local),
                      NULL)
            : NULL;
    if (base)
        *label = g_steal_pointer(&branch);
    return base ?: refuse_default(root, remote, branch, error);
}

// A job on the default branch, such as a nightly one, would compare a commit with itself.
static bool has_nothing_to_compare(const char *root, const char *head, const char *base)
{
    if (!ci_is_about(head) || !g_str_equal(base, head))
        return false;
    bool dirty = false;
    g_free(git_head_and_state(root, &dirty));
    return !dirty;
}

char *git_default_base(const char *root, char **label, GError **error)
{
    g_autofree char *head = git_head(root);
    bool shallow = false;
    if (!head) {
        if (ask_shallow(root, &shallow, error))
            fail(error, TARE_ERROR_USAGE, "this repository has no commit to compare with yet");
        return NULL;
    }
    g_autofree char *named = NULL;
    if (!ci_find_base(root, head, &named, label, error))
        return NULL;
    if (named)
        return resolve_name(root, named, error);
    g_autofree char *base = find_merge_base(root, head, label, error);
    g_autofree char *parent =
        base && has_nothing_to_compare(root, head, base) ? ci_first_parent(root, head) : NULL;
    if (!parent)
        return g_steal_pointer(&base);
    g_free(*label);
    *label = g_strdup("HEAD~1");
    return resolve_name(root, parent, error);
}

char *git_describe(const char *root, const char *commit)
{
    return git_ask(root, GIT_WORDS("log", "-1", "--no-show-signature", "--format=%h %s", commit),
                   NULL)
               ?: g_strdup(commit);
}

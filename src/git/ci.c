#include "git/ci.h"

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "git/git.h"
#include "git/revisions.h"

enum { LARGEST_EVENT = 64 << 20 };

typedef struct {
    const char *before;
    bool is_to_mainline; // the default branch or a protected one, which is judged push by push
    bool is_forced;
} Push;

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static bool variable_is(const char *name, const char *value)
{
    return g_strcmp0(variable(name), value) == 0;
}

bool ci_is_about(const char *head)
{
    return variable_is("GITHUB_SHA", head) || variable_is("CI_COMMIT_SHA", head);
}

static json_t *read_github_event(void)
{
    const char *path = variable("GITHUB_EVENT_PATH");
    g_autofree char *text = path ? file_read_text(path, LARGEST_EVENT, NULL) : NULL;
    return text ? json_parse(text, strlen(text), NULL) : NULL;
}

// From the commit itself, which names its parents even where a shallow clone lacks them.
static GStrv list_parents(const char *root, const char *commit)
{
    g_autofree char *text = git_ask(root, GIT_WORDS("cat-file", "commit", commit), NULL);
    g_autoptr(GStrvBuilder) parents = g_strv_builder_new();
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;) {
        if (g_str_has_prefix(line, "parent "))
            g_strv_builder_add(parents, line + strlen("parent "));
    }
    return g_strv_builder_end(parents);
}

char *ci_first_parent(const char *root, const char *commit)
{
    g_auto(GStrv) parents = list_parents(root, commit);
    return g_strdup(parents[0]);
}

// The first parent if the commit is a merge, or NULL.
static char *merged_into(const char *root, const char *commit)
{
    g_auto(GStrv) parents = list_parents(root, commit);
    return g_strv_length(parents) > 1 ? g_strdup(parents[0]) : NULL;
}

// A push to any other branch is part of a change, all of which the merge base shows. After a forced
// push the old end is gone, and a new branch has none: the services write zeros.
static char *base_of_push(const char *root, const char *head, Push push)
{
    if (!push.is_to_mainline || push.is_forced || !push.before ||
        !push.before[strspn(push.before, "0")] || g_str_equal(push.before, head))
        return NULL;
    g_autofree char *shallow =
        git_ask(root, GIT_WORDS("rev-parse", "--is-shallow-repository"), NULL);
    g_autofree char *descends = git_ask(
        root, GIT_WORDS("merge-base", "--is-ancestor", "--end-of-options", push.before, head),
        NULL);
    return descends || g_strcmp0(shallow, "true") == 0 ? g_strdup(push.before) : NULL;
}

static char *github_base(const char *root, const char *head, const char **label)
{
    g_autoptr(json_t) event = read_github_event();
    if (variable_is("GITHUB_EVENT_NAME", "pull_request")) {
        *label = variable("GITHUB_BASE_REF");
        return merged_into(root, head);
    }
    if (variable_is("GITHUB_EVENT_NAME", "merge_group")) {
        *label = "the queue before it";
        return g_strdup(json_text_member(json_object_get(event, "merge_group"), "base_sha"));
    }
    if (!variable_is("GITHUB_EVENT_NAME", "push"))
        return NULL;
    const char *mainline = json_text_member(json_object_get(event, "repository"), "default_branch");
    *label = "before the push";
    return base_of_push(root, head,
                        (Push){json_text_member(event, "before"),
                               !mainline || variable_is("GITHUB_REF_NAME", mainline) ||
                                   variable_is("GITHUB_REF_PROTECTED", "true"),
                               json_is_true(json_object_get(event, "forced"))});
}

// In a merged result or a train, the base of the request's diff is older than what it was merged
// into, and would charge it with others' changes.
static char *gitlab_base(const char *root, const char *head, const char **label)
{
    const char *target = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    bool is_train = variable_is("CI_MERGE_REQUEST_EVENT_TYPE", "merge_train");
    *label = is_train ? "the train before it" : variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    if (is_train || variable_is("CI_MERGE_REQUEST_EVENT_TYPE", "merged_result"))
        return merged_into(root, head) ?: g_strdup(target);
    if (*label)
        return g_strdup(variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    const char *mainline = variable("CI_DEFAULT_BRANCH");
    *label = "before the push";
    return base_of_push(root, head,
                        (Push){variable("CI_COMMIT_BEFORE_SHA"),
                               (mainline && variable_is("CI_COMMIT_BRANCH", mainline)) ||
                                   variable_is("CI_COMMIT_REF_PROTECTED", "true")});
}

bool ci_find_base(const char *root, const char *head, char **base, char **label, GError **error)
{
    const char *name = NULL;
    if (variable_is("GITHUB_SHA", head)) {
        if (variable_is("GITHUB_EVENT_NAME", "pull_request_target"))
            return fail(error, TARE_ERROR_USAGE,
                        "under pull_request_target the checkout is the base branch, so there is no "
                        "change to measure; run on pull_request");
        *base = github_base(root, head, &name);
    } else if (variable_is("CI_COMMIT_SHA", head)) {
        *base = gitlab_base(root, head, &name);
    }
    *label = *base ? g_strdup(name ?: "the target branch") : NULL;
    return true;
}

// "-12,3" or "+12", after which `at` is left.
static void read_range(char **at, guint64 *start, guint64 *count)
{
    *start = g_ascii_strtoull(*at + strspn(*at, "@ -+"), at, 10);
    *count = **at == ',' ? g_ascii_strtoull(*at + 1, at, 10) : 1;
    // An empty range is given by the line before it.
    *start += *count == 0;
}

// A line that the diff changes goes to the start of what replaces it.
static unsigned follow_line(char *diff, unsigned line)
{
    guint64 followed = line;
    for (char *hunk; (hunk = strsep(&diff, "\n"));) {
        if (!g_str_has_prefix(hunk, "@@ -"))
            continue;
        guint64 old_start = 0, old_count = 0, new_start = 0, new_count = 0;
        read_range(&hunk, &old_start, &old_count);
        read_range(&hunk, &new_start, &new_count);
        if (line < old_start)
            break;
        guint64 old_end = old_start + old_count;
        followed = line < old_end ? new_start : new_start + new_count + (line - old_end);
    }
    return (unsigned)followed;
}

unsigned ci_pull_request_line(const char *file, unsigned line)
{
    g_autofree char *root =
        variable_is("GITHUB_EVENT_NAME", "pull_request") ? git_find_root() : NULL;
    g_autofree char *head = root ? git_head(root) : NULL;
    g_auto(GStrv) parents = head && ci_is_about(head) ? list_parents(root, head) : NULL;
    if (!parents || g_strv_length(parents) != 2)
        return line;
    g_autofree char *diff = git_ask(
        root,
        GIT_WORDS("--literal-pathspecs", "diff-tree", "-p", "-U0", head, parents[1], "--", file),
        NULL);
    return follow_line(diff, line);
}

// What GitHub Actions and GitLab CI say about the commit that they checked out.
//
// Their variables reach every process of a job, so they are believed only where HEAD is that very
// commit: a job may check out something else, or run tare in a repository of its tests' making.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Whether the job is about `head`, a full hash.
bool ci_is_about(const char *head);
// Sets `base` to the commit that the job's event changes, as a name for git_resolve(), and `label`
// to what to call it. Leaves them NULL if the event does not say.
bool ci_find_base(const char *root, const char *head, char **base, char **label, GError **error);
// Even if a shallow clone lacks it. NULL for the first commit.
char *ci_first_parent(const char *root, const char *commit);

// A pull request's job checks out a merge, but its page shows the branch. This gives the line of
// `file` in the branch for one in the merge; in any other job, the same line.
unsigned ci_pull_request_line(const char *file, unsigned line);

// The runner's ends of the two FIFOs in a directory. CodSpeed's clients have the paths in /tmp
// compiled in, so whoever serves a directory holds a lock on it, and other runs of tare wait.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct Fifos Fifos;

// Calls `on_wait`, which may be NULL, if it has to wait. FIFOs that a dead run left are replaced;
// anything else at their paths, or anything of another user's, is refused and left alone.
Fifos *fifos_open(const char *directory, void (*on_wait)(const void *data), const void *data,
                  GError **error);
// Removes them.
void fifos_free(Fifos *fifos);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fifos, fifos_free)

// Neither blocks, and the first never reaches an end.
int fifos_request_fd(const Fifos *fifos);
int fifos_reply_fd(const Fifos *fifos);

// Whether that process has them open although it does not descend from this one.
bool fifos_have_stranger(const Fifos *fifos, pid_t pid);

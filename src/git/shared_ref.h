// A ref on a remote that holds files and only ever gains them. It is no branch: clones do not get
// it, and nothing here touches the index, the work tree or HEAD.
//
// A push is never forced. If another came first, the files are committed again on top of it, so
// any number of processes can add to the ref at once and lose nothing.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct SharedRef SharedRef;

// Fetches `name`, a full ref under refs/tare/, which the remote need not have yet.
SharedRef *shared_ref_open(const char *root, const char *remote, const char *name, GError **error);
void shared_ref_free(SharedRef *ref);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedRef, shared_ref_free)

typedef struct {
    char *object;
    uint64_t bytes;
} SharedFile;

// From each path to its SharedFile.
GHashTable *shared_ref_files(const SharedRef *ref);
// The contents, as GBytes, of each of `files`, which are of SharedFile.
GPtrArray *shared_ref_read(const SharedRef *ref, const GPtrArray *files, GError **error);
// `contents` maps paths to GString. A path's contents must be the same whoever adds it.
bool shared_ref_add(SharedRef *ref, GHashTable *contents, GError **error);

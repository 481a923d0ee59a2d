// Walking and copying files, without following links.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef enum { WALK_ON, WALK_PAST, WALK_FAILED } WalkStep;
typedef WalkStep (*Visitor)(const char *path, const struct stat *status, void *data,
                            GError **error);

// Visits `path` and all under it in order of name, a directory before its contents. WALK_PAST
// leaves those out. What vanishes meanwhile is passed over.
bool walk(const char *path, Visitor visit, void *data, GError **error);

// Copies a regular file with its permissions, or a link, making directories as needed. Anything
// else, and a file that does not exist, is passed over.
bool copy_file(const char *from, const char *to, GError **error);

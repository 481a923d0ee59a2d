// Walking and copying files, without following links. A copy is a clone where the file system has
// those, and never a hard link.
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
// The same, and keeps its times.
bool copy_with_times(const char *from, const char *to, GError **error);
// Makes `to`, in a directory that exists, a copy of a regular file with its permissions and times.
bool copy_exactly(const char *from, const char *to, GError **error);
// Copies all the files under one directory into another.
bool copy_directory(const char *from, const char *to, GError **error);
// Puts a symbolic link in place of whatever is at `path`, making directories as needed.
bool link_make(const char *target, const char *path, GError **error);

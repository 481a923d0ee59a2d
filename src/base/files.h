// Whole files and directories.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// "-" is standard input. A file of more than `limit` bytes is refused. The data is not
// NUL-terminated.
GBytes *file_read(const char *path, size_t limit, GError **error);
// The same, through text_decode().
char *file_read_text(const char *path, size_t limit, GError **error);
// "-" is standard output. A regular file is replaced whole or not at all.
bool file_write(const char *path, const void *data, size_t size, GError **error);

// The nearest file of that name in the current directory or above, up to `top` (NULL for the root
// directory); or NULL.
char *file_find_above(const char *name, const char *top);
// What follows `directory` and its slash in `path`: "" if they are equal, NULL if it is elsewhere.
const char *path_below(const char *directory, const char *path);
// An absolute path without links, in as much of it as exists.
char *path_resolve(const char *path);
// An absolute `path` relative to `directory`, however it is spelt; NULL if it leads elsewhere. It
// need not exist. `directory` has no links.
char *path_place_in(const char *directory, const char *path);
// Whether no link lies on the way from `directory` to the file `name` in it.
bool path_is_direct(const char *directory, const char *name);
bool directory_has(const char *directory, const char *name);
// Makes the directory and any above it.
bool directory_make(const char *path, GError **error);
// Takes all permissions from the group and from others, where the user owns it.
void file_make_private(const char *path);

// Removes a file or a directory with all in it, following no link. A missing path is no error.
bool tree_remove(const char *path, GError **error);

// A new private directory, whose path has the same length each time. It goes with the variable:
//     g_autoptr(ScratchDirectory) scratch = scratch_directory_new(error);
typedef char ScratchDirectory;
ScratchDirectory *scratch_directory_new(GError **error);
void scratch_directory_free(ScratchDirectory *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchDirectory, scratch_directory_free)
// Whether a path that is free of links lies in such a directory, of any tare process.
bool scratch_directory_holds(const char *path);

int64_t time_ns(struct timespec time);
// A time later than that of every file written so far, and no later than that of any written from
// now on. It waits for the next tick of the coarse clock that file systems use.
int64_t file_clock_next_ns(void);

// The pieces of digests that tell whether something has changed.
#pragma once

#include <glib.h>
#include <sys/stat.h>

// Adds a text, or NULL, so that it cannot run together with its neighbours.
void digest_add(GChecksum *digest, const char *text);
// "SIZE MTIME": changes when the file does.
char *file_stamp(const struct stat *status);
// Adds what a file holds or where a link leads, and whether it can be executed.
void digest_add_file(GChecksum *digest, const char *path);

// The pieces of digests that tell whether something has changed.
#pragma once

#include <glib.h>
#include <sys/stat.h>

// Adds a text, or NULL, so that it cannot run together with its neighbours.
void digest_add(GChecksum *digest, const char *text);
// "SIZE MTIME": changes when the file does.
char *file_stamp(const struct stat *status);

// gzip, in memory.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool gzip_recognise(const void *data, size_t size);
// All members, up to `limit` bytes of them. A stream that ends early gives what it had so far and
// sets `cut_short`.
GBytes *gzip_expand(const void *data, size_t size, size_t limit, bool *cut_short, GError **error);
GBytes *gzip_compress(const void *data, size_t size);

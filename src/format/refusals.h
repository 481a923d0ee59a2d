// Files that tare knows but cannot read as a profile, so that it can say what to do instead.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Fails with the name of the format and a way forward, or succeeds if it is none of them.
bool refuse_known_format(const void *data, size_t size, GError **error);

// Profiles in Callgrind's format, which Cachegrind, Xdebug, yappi and others write too.
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

bool callgrind_recognise(const void *data, size_t size);
// A profile of edges, summed over all parts. The levels of a recursive function are one function.
Profile *callgrind_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error);
// The default column comes first. Inlined functions become calls, and calls that were not counted
// are given as one. Negative costs are refused.
bool callgrind_write(const Profile *profile, GString *out, GError **error);

// pprof's profile.proto, before compression.
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

bool pprof_recognise(const void *data, size_t size);
// A column for each sample type, of which there may be 256. Labels are dropped.
Profile *pprof_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error);
// Takes a profile of stacks.
bool pprof_write(const Profile *profile, GString *out, GError **error);

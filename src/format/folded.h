// Folded stacks, as flame graph tools take them: "main;parse;next_token 12" on each line.
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

// The format has no mark of its own, so ask this last.
bool folded_recognise(const void *data, size_t size);
// Comments are skipped, and other lines without a count are too, with a warning. Fractional counts
// are refused.
Profile *folded_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error);
// The default column of a profile of stacks. A ';' in a name becomes ':'.
bool folded_write(const Profile *profile, GString *out, GError **error);

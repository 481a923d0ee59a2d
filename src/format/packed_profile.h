// A profile as compact bytes, without loss, for the store and for saved runs.
#pragma once

#include "model/profile.h"

// The result is compressed already.
GBytes *packed_profile_write(const Profile *profile);
// Reads what any earlier version wrote. Refuses more than 1 GiB after decompression.
Profile *packed_profile_read(const void *data, size_t size, GError **error);

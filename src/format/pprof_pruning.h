// A pprof profile can ask for frames to be dropped, such as those inside an allocator.
#pragma once

#include "model/profile.h"

// By function: whether all of its name, up to its parameters, matches the regular expression `drop`
// and not `keep`. NULL if `drop` is NULL or is not valid.
bool *pprof_find_dropped(const Profile *profile, const char *drop, const char *keep);

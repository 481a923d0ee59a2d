// Deciding which functions of two builds are the same function.
#pragma once

#include "model/profile.h"

enum { SIDE_BASE, SIDE_HEAD, SIDES };

typedef struct {
    GPtrArray *names;       // of char *, by match
    uint32_t *match[SIDES]; // by function
} Matching;

// Functions match by stable name. Where one profile has that name in several source files, as for
// statics, enough of the path to tell them apart counts too. Binaries may have been renamed, so
// they do not count.
Matching *matching_new(const Profile *const profiles[SIDES]);
void matching_free(Matching *matching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matching, matching_free)

// Its name without what differs from build to build: Rust's hashes, the suffixes of clones and
// symbol versions, an offset, and a JIT's tier and position. Code known only by address is named
// after its binary.
char *function_stable_name(const Function *function);

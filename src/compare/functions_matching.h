// Deciding which functions of two builds are the same function.
#pragma once

#include "compare/functions.h"

typedef struct {
    GPtrArray *names;        // of char *, by match: as the head has it. A match may be empty.
    const char **base_names; // by match: its name in the base, or NULL if that is the same
    uint32_t *match[SIDES];  // by function
} Matching;

// Functions match by stable name. Where one profile has that name in several source files, as for
// statics, enough of the path to tell them apart counts too. Binaries may have been renamed, so
// they do not count. Those left over are searched for renames. `edits` may be NULL.
Matching *matching_new(const Profile *const profiles[SIDES], ColumnPair columns,
                       const Edits *edits);
void matching_free(Matching *matching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matching, matching_free)

// Which functions a change in cost belongs to.
#pragma once

#include "model/profile.h"

typedef struct {
    char *name;
    char *module;  // or NULL
    char *file;    // or NULL
    uint32_t line; // the line in `file` whose cost changed most, else the function's first; or 0
    int64_t base, head, delta; // self cost
    GStrv path; // the costliest call path to it, outermost first and without itself; may be empty
} FunctionChange;

// Of FunctionChange, largest change in self cost first; functions are matched by name, never by
// address. `metric` names a column, or is NULL for the default. In sampled profiles, changes within
// sampling noise are left out. At most `limit`, unless that is 0. NULL with an error if the two
// have no unit in common.
GPtrArray *functions_compare(const Profile *base, const Profile *head, const char *metric,
                             size_t limit, GError **error);

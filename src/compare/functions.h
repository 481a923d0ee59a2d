// Which functions a change in cost belongs to.
#pragma once

#include "model/edits.h"
#include "model/profile.h"

typedef struct {
    char *name;
    char *module;  // or NULL
    char *file;    // or NULL
    uint32_t line; // the line in `file` whose cost changed most, else the function's first; or 0
    int64_t base, head, delta; // self cost
    GStrv path;        // the call path on which it changed most, outermost first and without itself
    bool within_noise; // sampling alone could explain the change

} FunctionChange;

// Of FunctionChange, largest change in self cost first; functions are matched by name, never by
// address. `metric` names a column, or is NULL for the default. In sampled profiles, changes within
// sampling noise are left out. At most `limit`, unless that is 0. NULL with an error if the two
// have no unit in common.
GPtrArray *functions_compare(const Profile *base, const Profile *head, const char *metric,
                             size_t limit, GError **error);
// The same, with the changes that are within sampling noise left in.
GPtrArray *functions_compare_all(const Profile *base, const Profile *head, const char *metric,
                                 size_t limit, GError **error);

// The columns that the two above compare. Costs are reported in the unit of the head's.
typedef struct {
    size_t base, head;
    double base_factor; // converts the base's costs to that unit
} ColumnPair;

bool functions_pair_columns(const Profile *base, const Profile *head, const char *metric,
                            ColumnPair *pair, GError **error);

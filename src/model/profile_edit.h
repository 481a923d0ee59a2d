// Profiles made from other profiles. Each result is new and has the columns of the original.
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

Profile *profile_copy(const Profile *profile);

// Adds all of `from` to `into`. Columns are matched by name, and added where `into` lacks them.
void profile_merge(Profile *into, const Profile *from);

// With the paths of sources and binaries under the directory `root` relative to it.
Profile *profile_relative_to(const Profile *profile, const char *root);

// With every cost and call count times `factor`, as for one iteration of many. Rounding keeps the
// total and each function's self cost within one unit.
Profile *profile_scaled(const Profile *profile, double factor);

// With the cost of the binaries whose path or file name matches one of the NULL-terminated `globs`
// charged to their callers. Totals are unchanged: cost that has no other caller stays where it is.
Profile *profile_skip_objects(const Profile *profile, const char *const *globs);

// Only what ran inside the outermost call of a function whose name matches `glob`, with that
// function as the root. An estimate for a profile of edges.
Profile *profile_under(const Profile *profile, const char *glob);

// Only the stacks that pass through a function that `focus` selects and through none that `ignore`
// does. Either may be NULL; see profile_select_functions(). An estimate for a profile of edges.
Profile *profile_filtered(const Profile *profile, const char *focus, const char *ignore,
                          GError **error);

// A profile of stacks: a copy if it is one already. From edges, stacks are estimated by sharing a
// function's cost among its callers in proportion; self costs stay exact.
Profile *profile_with_stacks(const Profile *profile);
// The same without the copy: `profile` itself, or else an estimate that the caller owns through
// `*estimate`.
const Profile *profile_as_stacks(const Profile *profile, Profile **estimate);
// Warns that what is shown or written rests on such an estimate.
void profile_warn_estimated(Diagnostics *diagnostics);

// With that column alone.
Profile *profile_only_column(const Profile *profile, size_t column);

// Puts a profile that a reader accepted through everything that can follow.
#pragma once

#include "compare/functions.h"
#include "format/callgrind.h"
#include "format/folded.h"
#include "format/pprof.h"
#include "model/profile_edit.h"
#include "report/profile_view.h"

static inline void profile_exercise_take(Profile *taken)
{
    g_autoptr(Profile) profile = taken;
    if (!profile || !profile_column_count(profile))
        return;
    ProfileQuery query = {.title = "", .lines = true, .callers = ".", .callees = "."};
    profile_view_free(profile_view_new(profile, &query, NULL));

    g_autoptr(Profile) stacks = profile_with_stacks(profile);
    g_autoptr(Profile) skipped = profile_skip_objects(profile, (const char *[]){"*c*", NULL});
    g_autoptr(GPtrArray) changes =
        functions_explain(profile, skipped, &(FunctionQuery){.keeps_noise = true}, NULL);
    g_assert_nonnull(changes);

    g_autoptr(GString) out = g_string_new(NULL);
    callgrind_write(profile, out, NULL);
    pprof_write(stacks, out, NULL);
    folded_write(stacks, out, NULL);
}

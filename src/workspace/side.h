// The part of a Side's interface that only this module uses.
#pragma once

#include "workspace/workspace.h"

// With only its TMPDIR and `environment`, which may be NULL.
Side *side_new(const char *const *environment, GError **error);
// The entry of that name in the side's own tare.yml, or NULL.
const Spec *side_own_spec(const Side *side, const char *name);

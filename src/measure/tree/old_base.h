// A base that the head's `build` fails on, because the change brings the benchmarks that it builds.
#pragma once

#include "measure/tree/tree.h"
#include "model/run.h"

// Replaces `*tree` by one made with the `build` of the base's `own` tare.yml, if that is different
// and succeeds.
bool old_base_rebuild(const Workshop *workshop, const Config *own, const char *commit, Tree **tree,
                      GError **error);

// For a base without a tare.yml: if the build or its output names a file that the change adds,
// takes the failures out of `base`, so that the benchmarks count as added.
void old_base_excuse(const Workshop *workshop, const Tree *tree, Run *base, Run *head,
                     bool head_is_work_tree);

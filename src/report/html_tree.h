// The stacks of one profile or two, as one tree of matched functions.
#pragma once

#include "base/json.h"
#include "compare/functions_side.h"
#include "model/profile_analysis.h"

typedef struct {
    size_t match_count;
    Profile *stacks;      // with a column for each side; its function and frame ids are matches
    GArray *costs[SIDES]; // of FunctionCost, by match
    bool estimated;
} MergedTree;

MergedTree *merged_tree_new(const Sides *sides);
void merged_tree_free(MergedTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MergedTree, merged_tree_free)

// The Stacks of web/types.d.ts: the `most` costliest, and under each one frame for all that is left
// out there. Frames name their function by its index in `listed`, an array of matches, to which
// those that it lacks are added.
json_t *merged_tree_json(const MergedTree *tree, size_t most, GArray *listed);

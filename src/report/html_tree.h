// The stacks of one profile or two, as one tree of matched functions.
#pragma once

#include "base/json.h"
#include "compare/functions.h"
#include "compare/functions_matching.h"
#include "model/profile_analysis.h"

typedef struct {
    Matching *matching;
    Profile *stacks;      // with a column for each side; its function and frame ids are matches
    GArray *costs[SIDES]; // of FunctionCost, by match
    bool estimated;
} MergedTree;

// Costs are in the unit of the head's column.
MergedTree *merged_tree_new(const Profile *const profiles[SIDES], ColumnPair columns);
void merged_tree_free(MergedTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MergedTree, merged_tree_free)

// The Stacks of web/types.d.ts: the `most` costliest, and under each one frame for all that is left
// out there. Frames name their function by its index in `listed`, an array of matches, to which
// those that it lacks are added.
json_t *merged_tree_json(const MergedTree *tree, size_t most, GArray *listed);

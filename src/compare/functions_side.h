// One side of a comparison of functions: its stacks, with costs in the head's unit.
#pragma once

#include "compare/functions_matching.h"
#include "model/id_groups.h"

// What one side knows of a match.
typedef struct {
    const Function *chief; // the costliest function in it, or NULL if it never ran
    int64_t self, calls;
    uint32_t last_line; // that ran, in the chief's file
} Usage;

typedef struct {
    const Profile *original;
    const Profile *profile; // its stacks
    Profile *estimate;      // the same, if the stacks had to be estimated
    size_t column;
    double factor;
    bool counts_calls;
    uint32_t *match; // by function
    Usage *usage;    // by match
    double *total;   // by stack: its cost with that of all under it
    double *calls;   // by stack
    IdGroups stacks; // by match
} Side;

typedef struct {
    Side sides[SIDES];
    Matching *matching;
    size_t match_count;
    const Edits *edits; // or NULL
} Sides;

Sides *sides_new(const Profile *base, const Profile *head, ColumnPair columns, const Edits *edits);
void sides_free(Sides *sides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sides, sides_free)

// As the head has it, if it ran there.
const Function *sides_function(const Sides *sides, uint32_t match);
bool sides_share(const Sides *sides, uint32_t match);

uint32_t side_match(const Side *side, StackId stack);
const Frame *side_frame(const Side *side, StackId stack);
int64_t side_cost(const Side *side, StackId stack);

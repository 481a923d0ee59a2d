// Carries functions, frames and stacks from one profile to another, each on first use.
#pragma once

#include "model/profile.h"

typedef struct ProfileCopier ProfileCopier;

// Gives `into` the columns of `from` that it lacks. Paths under the directory `root`, unless that
// is NULL, arrive relative to it.
ProfileCopier *profile_copier_new(Profile *into, const Profile *from, const char *root);
// For a caller that moves no cost through it.
ProfileCopier *profile_copier_without_columns(Profile *into, const Profile *from);
void profile_copier_free(ProfileCopier *copier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileCopier, profile_copier_free)

// Each takes an id in `from` and returns one in `into`. They copy no cost.
FunctionId profile_copier_function(ProfileCopier *copier, FunctionId function);
FrameId profile_copier_frame(ProfileCopier *copier, FrameId frame);
StackId profile_copier_stack(ProfileCopier *copier, StackId stack);
EdgeId profile_copier_edge(ProfileCopier *copier, EdgeId edge, int64_t calls);

// The frames of `stack`, called from `caller`, which is a stack of `into`.
StackId profile_copier_graft(ProfileCopier *copier, StackId stack, StackId caller);
// Adds the self cost of `stack`, in every column, to `target` in `into`.
void profile_copier_add_costs(ProfileCopier *copier, StackId stack, StackId target);
// The same for its calls.
void profile_copier_add_calls(ProfileCopier *copier, StackId stack, StackId target);
// Copies the instructions, with their counts times `factor`, but for those of the functions in
// `omitted`, which is by function or NULL.
void profile_copier_add_instructions(ProfileCopier *copier, double factor, const bool *omitted);
// Copies an edge with its calls and costs.
void profile_copier_add_edge(ProfileCopier *copier, EdgeId edge);

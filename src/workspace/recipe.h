// All that decides what a build produces, as far as tare can see it.
#pragma once

#include "git/snapshot.h"
#include "workspace/state.h"

// Every member is owned.
typedef struct {
    char *label;
    Snapshot *snapshot;  // NULL to build in place
    Snapshot *overlay;   // or NULL
    GStrv overlay_paths; // relative to the root
    char *build;         // or NULL
    GStrv environment;   // added to tare's own
    // Untracked files that are not in the snapshot: see strays.h.
    GPtrArray *left_out, *outside_links;
} Recipe;

// With the request's `build`, which may be NULL.
Recipe *recipe_new(const Workspace *workspace, const SideRequest *request, GError **error);
// It is freed once each holder has freed it.
Recipe *recipe_ref(Recipe *recipe);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

// `surroundings` comes from surroundings_digest().
char *recipe_digest(const Workspace *workspace, const Recipe *recipe, const char *surroundings);

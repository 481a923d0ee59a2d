// Charging the cost of some binaries to their callers.
#include "model/call_graph.h"
#include "model/profile_analysis.h"
#include "model/profile_copier.h"
#include "model/profile_edit.h"

#include <fnmatch.h>

static bool module_matches(const char *module, const char *const *globs)
{
    for (; module && *globs; globs++)
        if (fnmatch(*globs, module, 0) == 0 || fnmatch(*globs, path_file_name(module), 0) == 0)
            return true;
    return false;
}

// By function, or NULL if there is none to skip.
static bool *find_skipped(const Profile *profile, const char *const *globs)
{
    g_autofree bool *skipped = g_new0(bool, profile_function_count(profile));
    bool any = false;
    for (FunctionId function = 0; function < profile_function_count(profile); function++) {
        skipped[function] = module_matches(profile_function(profile, function)->module, globs);
        any |= skipped[function];
    }
    return any ? g_steal_pointer(&skipped) : NULL;
}

static Profile *skip_frames(const Profile *profile, const bool *skipped)
{
    Profile *result = profile_new();
    g_autoptr(ProfileCopier) copier = profile_copier_new(result, profile, NULL);
    g_autofree StackId *kept = g_new0(StackId, profile_stack_count(profile));
    profile_copier_add_costs(copier, STACK_EMPTY, STACK_EMPTY);
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        kept[stack] = kept[profile_stack_caller(profile, stack)];
        if (!skipped[profile_stack_function(profile, stack)]) {
            FrameId frame = profile_copier_frame(copier, profile_stack_frame(profile, stack));
            kept[stack] = profile_intern_stack(result, kept[stack], frame);
            profile_copier_add_calls(copier, stack, kept[stack]);
        }
        if (profile_has_cost(profile, stack))
            profile_copier_add_costs(copier, stack,
                                     kept[stack] ?: profile_copier_stack(copier, stack));
    }
    profile_copier_add_instructions(copier, 1, skipped);
    return result;
}

// By function: whether it is skipped, has a caller, and leads only to others like it.
static bool *find_absorbable(const CallGraph *graph, const bool *skipped)
{
    size_t count = profile_function_count(graph->profile), waiting = 0;
    bool *absorbable = g_new0(bool, count);
    g_autofree FunctionId *pending = g_new(FunctionId, count);
    for (FunctionId function = 0; function < count; function++) {
        absorbable[function] = skipped[function] && !graph->uncalled[function];
        if (!absorbable[function])
            pending[waiting++] = function;
    }
    while (waiting) {
        const uint32_t *start = &graph->incoming.start[pending[--waiting]];
        for (size_t i = start[0]; i < start[1]; i++) {
            FunctionId caller = graph->caller[graph->incoming.ids[i]];
            if (absorbable[caller])
                pending[waiting++] = caller;
            absorbable[caller] = false;
        }
    }
    return absorbable;
}

// A call that never comes back out of the skipped code becomes self cost of its site, which needs
// no estimate. NULL if the edges do not add up to the self costs that they replace.
static Profile *absorb_calls(const Profile *profile, const bool *skipped)
{
    g_autoptr(CallGraph) graph = call_graph_new(profile, profile_default_column(profile));
    g_autofree bool *absorbable = find_absorbable(graph, skipped);
    g_autoptr(Profile) result = profile_new();
    g_autoptr(ProfileCopier) copier = profile_copier_new(result, profile, NULL);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++)
        if (!stack || !absorbable[graph->owner[stack]])
            profile_copier_add_costs(copier, stack, profile_copier_stack(copier, stack));

    for (EdgeId id = 0; id < profile_edge_count(profile); id++) {
        const Edge *edge = profile_edge(profile, id);
        if (!absorbable[edge->callee]) {
            profile_copier_add_edge(copier, id);
        } else if (!absorbable[graph->caller[id]]) {
            StackId site = profile_copier_stack(copier, edge->site);
            for (size_t column = 0; column < profile_column_count(profile); column++)
                profile_add_cost(result, site, column, profile_edge_cost(profile, id, column));
        }
    }
    for (size_t column = 0; column < profile_column_count(profile); column++)
        if (profile_total(result, column) != profile_total(profile, column))
            return NULL;
    return g_steal_pointer(&result);
}

Profile *profile_skip_objects(const Profile *profile, const char *const *globs)
{
    g_autofree bool *skipped = find_skipped(profile, globs);
    if (!skipped || !profile_column_count(profile))
        return profile_copy(profile);
    if (!profile_edge_count(profile))
        return skip_frames(profile, skipped);

    g_autoptr(Profile) absorbed = absorb_calls(profile, skipped);
    if (absorbed) {
        g_autofree bool *remaining = find_skipped(absorbed, globs);
        if (!remaining)
            return g_steal_pointer(&absorbed);
    }
    g_autoptr(Profile) stacks = profile_with_stacks(absorbed ?: profile);
    g_autofree bool *remaining = find_skipped(stacks, globs);
    return remaining ? skip_frames(stacks, remaining) : g_steal_pointer(&stacks);
}

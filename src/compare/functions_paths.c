#include "compare/functions_paths.h"

#include <math.h>

enum { OUTER_FRAMES = 8, INNER_FRAMES = 40 };

// What is known of the stacks of both sides that have the same functions, recursion apart.
typedef struct {
    double held, total; // the head's cost less the base's
    StackId example[SIDES];
} Place;

struct Paths {
    const Graph *graph;
    Place *places;
    IdGroups by_match;
    StackId *outer[SIDES]; // by stack: itself, or its ancestor at the depth of OUTER_FRAMES
};

// By stack of the side: its stack in `tree`, whose frame ids are matches.
static StackId *merge_side(Profile *tree, const Side *side)
{
    StackId *merged = g_new0(StackId, profile_stack_count(side->profile));
    for (StackId stack = 1; stack < profile_stack_count(side->profile); stack++) {
        StackId caller = merged[profile_stack_caller(side->profile, stack)];
        uint32_t match = side_match(side, stack);
        bool recurses = caller && profile_stack_frame(tree, caller) == match;
        merged[stack] = recurses ? caller : profile_intern_stack(tree, caller, match);
    }
    return merged;
}

static void add_side(Paths *paths, int index, const StackId *merged)
{
    const Side *side = &paths->graph->sides->sides[index];
    size_t count = profile_stack_count(side->profile);
    StackId *outer = paths->outer[index] = g_new0(StackId, count);
    g_autofree uint32_t *depth = g_new0(uint32_t, count);
    double sign = index == SIDE_HEAD ? 1 : -1;
    for (StackId stack = 1; stack < count; stack++) {
        StackId caller = profile_stack_caller(side->profile, stack);
        depth[stack] = depth[caller] + 1;
        outer[stack] = depth[stack] <= OUTER_FRAMES ? stack : outer[caller];
        Place *place = &paths->places[merged[stack]];
        StackId holder = paths->graph->charges[index][stack].holder;
        double cost = sign * (double)side_cost(side, stack);
        place->held += cost;
        paths->places[merged[holder]].held += holder != stack ? cost : 0;
        if (merged[caller] == merged[stack])
            continue;
        place->total += sign * side->total[stack];
        if (side->total[stack] > side->total[place->example[index]] || !place->example[index])
            place->example[index] = stack;
    }
}

Paths *paths_new(const Graph *graph)
{
    const Sides *sides = graph->sides;
    g_autoptr(Profile) tree = profile_new();
    FunctionId function = profile_intern_function(tree, (Function){0});
    for (uint32_t match = 0; match < sides->match_count; match++)
        profile_intern_frame(tree, (Frame){.function = function, .line = match});
    g_autofree StackId *in_base = merge_side(tree, &sides->sides[SIDE_BASE]);
    g_autofree StackId *in_head = merge_side(tree, &sides->sides[SIDE_HEAD]);

    size_t count = profile_stack_count(tree);
    Paths *paths = g_new(Paths, 1);
    *paths = (Paths){graph, g_new0(Place, count)};
    add_side(paths, SIDE_BASE, in_base);
    add_side(paths, SIDE_HEAD, in_head);
    g_autofree uint32_t *matches = g_new0(uint32_t, count);
    for (StackId stack = 1; stack < count; stack++)
        matches[stack] = profile_stack_frame(tree, stack);
    paths->by_match = id_groups_make(matches, 1, count, sides->match_count);
    return paths;
}

void paths_free(Paths *paths)
{
    if (!paths)
        return;
    g_free(paths->places);
    id_groups_clear(&paths->by_match);
    for (int side = 0; side < SIDES; side++)
        g_free(paths->outer[side]);
    g_free(paths);
}

Path paths_find(const Paths *paths, uint32_t match, bool has_grown, bool with_callees)
{
    Path path = {0};
    double most = -INFINITY;
    for (size_t i = paths->by_match.start[match]; i < paths->by_match.start[match + 1]; i++) {
        const Place *place = &paths->places[paths->by_match.ids[i]];
        double change = (has_grown ? 1 : -1) * (with_callees ? place->total : place->held);
        if (change > most) {
            int side = place->example[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
            path = (Path){side, place->example[side]};
            most = change;
        }
    }
    return path;
}

static bool has_several_callers(const Graph *graph, uint32_t match)
{
    return graph->incoming.start[match + 1] - graph->incoming.start[match] > 1;
}

void paths_describe(const Paths *paths, Path path, bool whole, FunctionChange *change)
{
    const Graph *graph = paths->graph;
    const Side *side = &graph->sides->sides[path.side];
    g_autoptr(GArray) stacks = g_array_new(false, false, sizeof(StackId));
    for (StackId stack = path.stack; (stack = profile_stack_caller(side->profile, stack));) {
        if (!whole && stacks->len == INNER_FRAMES && paths->outer[path.side][stack] != stack) {
            g_array_append_vals(stacks, &(StackId){STACK_EMPTY}, 1);
            stack = paths->outer[path.side][stack];
        }
        g_array_append_val(stacks, stack);
    }
    change->path = g_new0(char *, stacks->len + 1);
    change->path_marks = g_new0(PathMark, stacks->len + 1);
    bool has_parted = false, parts_here = has_several_callers(graph, side_match(side, path.stack));
    for (size_t i = 0; i < stacks->len; i++) {
        StackId stack = g_array_index(stacks, StackId, i);
        uint32_t match = stack ? side_match(side, stack) : NO_MATCH;
        size_t at = stacks->len - 1 - i;
        change->path[at] = g_strdup(stack ? graph->sides->matching->names->pdata[match] : "…");
        if (!stack || graph->is_runtime[match]) {
            change->path_marks[at] = PATH_RUNTIME;
        } else if (!has_parted) {
            change->path_marks[at] = parts_here ? PATH_PARTING : PATH_PLAIN;
            has_parted = parts_here;
            parts_here = has_several_callers(graph, match);
        }
    }
}

#include "compare/functions_side.h"

#include "model/profile_analysis.h"
#include "model/profile_edit.h"

#include <math.h>

uint32_t side_match(const Side *side, StackId stack)
{
    return side->match[profile_stack_function(side->profile, stack)];
}

const Frame *side_frame(const Side *side, StackId stack)
{
    return profile_frame(side->profile, profile_stack_frame(side->profile, stack));
}

int64_t side_cost(const Side *side, StackId stack)
{
    int64_t cost = profile_cost(side->profile, stack, side->column);
    return side->factor == 1 ? cost : cost_round((double)cost * side->factor);
}

// An estimate numbers its functions anew.
static uint32_t *match_functions(const Profile *stacks, const Profile *original,
                                 const uint32_t *match)
{
    size_t count = profile_function_count(stacks);
    if (stacks == original)
        return g_memdup2(match, count * sizeof *match);
    g_autoptr(Profile) index = profile_new();
    for (FunctionId id = 0; id < profile_function_count(original); id++)
        profile_intern_function(index, *profile_function(original, id));
    uint32_t *matches = g_new(uint32_t, count);
    for (FunctionId id = 0; id < count; id++)
        matches[id] = match[profile_intern_function(index, *profile_function(stacks, id))];
    return matches;
}

static void measure(Side *side, size_t matches)
{
    size_t count = profile_stack_count(side->profile);
    side->usage = g_new0(Usage, matches);
    side->total = g_new0(double, count);
    g_autofree uint32_t *keys = g_new0(uint32_t, count);
    g_autofree int64_t *costliest = g_new0(int64_t, matches);
    g_autofree bool *ran = g_new0(bool, count);
    for (StackId stack = count; stack-- > 1;) {
        StackId caller = profile_stack_caller(side->profile, stack);
        int64_t cost = side_cost(side, stack);
        side->total[stack] += (double)cost;
        side->total[caller] += side->total[stack];
        ran[caller] |= ran[stack] |= cost != 0;
        uint32_t match = keys[stack] = side_match(side, stack);
        Usage *usage = &side->usage[match];
        usage->self = cost_add(usage->self, cost);
        if (ran[stack] && (!usage->chief || cost >= costliest[match])) {
            usage->chief = profile_function(side->profile, side_frame(side, stack)->function);
            costliest[match] = cost;
        }
    }
    side->stacks = id_groups_make(keys, 1, count, matches);
    for (FrameId id = 0; id < profile_frame_count(side->profile); id++) {
        const Frame *frame = profile_frame(side->profile, id);
        Usage *usage = &side->usage[side->match[frame->function]];
        if (usage->chief && frame->file == usage->chief->file)
            usage->last_line = MAX(usage->last_line, frame->line);
    }
}

typedef struct {
    uint64_t key;
    double calls, total;
} Arc;

static Arc *find_arc(GHashTable *arcs, uint32_t caller, uint32_t callee)
{
    uint64_t key = (uint64_t)caller << 32 | (callee ^ caller * 2654435761U);
    Arc *arc = g_hash_table_lookup(arcs, &key);
    if (!arc)
        g_hash_table_add(arcs, arc = g_memdup2(&(Arc){key}, sizeof *arc));
    return arc;
}

// Edges count the calls from one function to another, which its stacks share as they do the cost.
static void share_calls(Side *side, const Profile *original, const uint32_t *match)
{
    g_autoptr(GHashTable) arcs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (EdgeId id = 0; id < profile_edge_count(original); id++) {
        const Edge *edge = profile_edge(original, id);
        Usage *usage = &side->usage[match[edge->callee]];
        usage->calls = cost_add(usage->calls, edge->calls);
        find_arc(arcs, match[profile_stack_function(original, edge->site)], match[edge->callee])
            ->calls += (double)edge->calls;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (StackId stack = 1; stack < profile_stack_count(side->profile); stack++) {
            StackId caller = profile_stack_caller(side->profile, stack);
            if (!caller || side_frame(side, stack)->inlined || side->total[stack] <= 0)
                continue;
            Arc *arc = find_arc(arcs, side_match(side, caller), side_match(side, stack));
            if (pass == 0)
                arc->total += side->total[stack];
            else
                side->calls[stack] = arc->calls * side->total[stack] / arc->total;
        }
    }
}

static void count_calls(Side *side, const Profile *original, const uint32_t *match)
{
    side->calls = g_new0(double, profile_stack_count(side->profile));
    side->counts_calls = profile_counts_calls(original);
    if (side->estimate) {
        share_calls(side, original, match);
        return;
    }
    for (StackId stack = 1; side->counts_calls && stack < profile_stack_count(original); stack++) {
        Usage *usage = &side->usage[side_match(side, stack)];
        usage->calls = cost_add(usage->calls, profile_calls(original, stack));
        side->calls[stack] = (double)profile_calls(original, stack);
    }
}

Sides *sides_new(const Profile *base, const Profile *head, ColumnPair columns, const Edits *edits)
{
    const Profile *originals[SIDES] = {base, head};
    Sides *sides = g_new(Sides, 1);
    *sides = (Sides){{{.column = columns.base, .factor = columns.base_factor},
                      {.column = columns.head, .factor = 1}},
                     matching_new(originals, columns, edits),
                     .edits = edits};
    sides->match_count = sides->matching->names->len;
    for (int index = 0; index < SIDES; index++) {
        Side *side = &sides->sides[index];
        const uint32_t *match = sides->matching->match[index];
        side->original = originals[index];
        side->profile = profile_as_stacks(originals[index], &side->estimate);
        side->match = match_functions(side->profile, originals[index], match);
        measure(side, sides->match_count);
        count_calls(side, originals[index], match);
    }
    return sides;
}

void sides_free(Sides *sides)
{
    if (!sides)
        return;
    for (Side *side = sides->sides; side < sides->sides + SIDES; side++) {
        profile_free(side->estimate);
        g_free(side->match);
        g_free(side->usage);
        g_free(side->total);
        g_free(side->calls);
        id_groups_clear(&side->stacks);
    }
    matching_free(sides->matching);
    g_free(sides);
}

const Function *sides_function(const Sides *sides, uint32_t match)
{
    return sides->sides[SIDE_HEAD].usage[match].chief ?: sides->sides[SIDE_BASE].usage[match].chief;
}

bool sides_share(const Sides *sides, uint32_t match)
{
    return sides->sides[SIDE_BASE].usage[match].chief && sides->sides[SIDE_HEAD].usage[match].chief;
}

#include "compare/functions.h"

#include "compare/functions_lines.h"
#include "compare/functions_matching.h"
#include "model/id_groups.h"
#include "model/profile_edit.h"

#include <math.h>
#include <string.h>

// A longer call path loses its middle.
enum { PATH_OUTER_FRAMES = 8, PATH_INNER_FRAMES = 40 };

// The chance that sampling alone gets any function blamed.
static const double FALSE_BLAME_RATE = 0.01;
// The standard deviation, relative to its cost, of a function's speed from one run to the next.
static const double DRIFT = 0.02;

typedef struct {
    const Profile *profile; // of stacks
    size_t column;
    double factor;
    const uint32_t *match;  // by function
    int64_t *self;          // by match
    const Function **chief; // by match: the costliest function in it, or NULL
    GArray *lines;          // of LineCost
    IdGroups lines_by_match;
} Side;

typedef struct {
    uint32_t match;
    const char *name, *file;
    int64_t delta;
    bool within_noise;
} Candidate;

static int64_t converted(const Side *side, int64_t cost)
{
    return side->factor == 1 ? cost : cost_round((double)cost * side->factor);
}

static void side_measure(Side *side, size_t matches)
{
    side->self = g_new0(int64_t, matches);
    side->chief = g_new0(const Function *, matches);
    side->lines = profile_line_costs(side->profile, side->column);
    g_autofree uint32_t *keys = g_new(uint32_t, side->lines->len);
    g_autofree int64_t *costliest = g_new0(int64_t, matches);
    for (size_t i = 0; i < side->lines->len; i++) {
        LineCost *line = &g_array_index(side->lines, LineCost, i);
        uint32_t match = keys[i] = side->match[line->function];
        line->self = converted(side, line->self);
        side->self[match] = cost_add(side->self[match], line->self);
        if (!side->chief[match] || line->self > costliest[match]) {
            side->chief[match] = profile_function(side->profile, line->function);
            costliest[match] = line->self;
        }
    }
    side->lines_by_match = id_groups_make(keys, 0, side->lines->len, matches);
}

static void side_clear(Side *side)
{
    g_free(side->self);
    g_free(side->chief);
    g_array_unref(side->lines);
    id_groups_clear(&side->lines_by_match);
}

// How far sampling moves the costs of one side.
typedef struct {
    double total;
    double per_sample; // 0 if it is exact
} Precision;

static Precision side_precision(const Side *side)
{
    double total = fabs((double)profile_total(side->profile, side->column) * side->factor);
    int64_t samples = profile_column(side->profile, side->column)->samples;
    return (Precision){total, samples > 0 ? total / (double)samples : 0};
}

// A function's share of the samples is binomial. Few samples say little about that share, so it is
// taken as if one more had been in the function and one more outside it.
static double variance(Precision precision, double cost)
{
    if (precision.per_sample == 0)
        return 0;
    double inside = fabs(cost) + precision.per_sample;
    double outside = fmax(precision.total - fabs(cost), 0) + precision.per_sample;
    return precision.per_sample * inside * outside / (inside + outside);
}

static int larger_change_first(const void *left, const void *right)
{
    const Candidate *first = left, *second = right;
    if (llabs(first->delta) != llabs(second->delta))
        return llabs(first->delta) > llabs(second->delta) ? -1 : 1;
    if (first->delta != second->delta)
        return first->delta > second->delta ? -1 : 1;
    return strcmp(first->name, second->name) ?: g_strcmp0(first->file, second->file);
}

static GArray *find_candidates(const Side sides[SIDES], const GPtrArray *names, bool keep_noise)
{
    const Side *base = &sides[SIDE_BASE], *head = &sides[SIDE_HEAD];
    Precision before = side_precision(base), after = side_precision(head);
    bool sampled = before.per_sample > 0 || after.per_sample > 0;
    size_t tested = 1;
    for (uint32_t match = 0; match < names->len; match++)
        tested += base->self[match] || head->self[match];
    // The bound exp(-z^2 / 2) on a normal's two tails, shared among the functions.
    double deviations = sqrt(2 * log((double)tested / FALSE_BLAME_RATE));

    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    for (uint32_t match = 0; match < names->len; match++) {
        int64_t delta = cost_subtract(head->self[match], base->self[match]);
        if (!delta)
            continue;
        double old = (double)base->self[match], new = (double)head->self[match];
        double drift = DRIFT * fmin(fabs(old), fabs(new));
        double noise = sqrt(variance(before, old) + variance(after, new) + drift * drift);
        // Scaling to one iteration rounds each side by up to a unit.
        bool within_noise = sampled && fabs((double)delta) <= fmax(deviations * noise, 1);
        const Function *chief = head->chief[match] ?: base->chief[match];
        Candidate candidate = {match, names->pdata[match], chief->file, delta, within_noise};
        if (keep_noise || !within_noise)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, larger_change_first);
    return candidates;
}

static GArray *lines_of(const Side *side, uint32_t match)
{
    GArray *lines = g_array_new(false, false, sizeof(LineCost));
    const IdGroups *groups = &side->lines_by_match;
    for (size_t i = groups->start[match]; i < groups->start[match + 1]; i++)
        g_array_append_val(lines, g_array_index(side->lines, LineCost, groups->ids[i]));
    return lines;
}

// A line is only given in the head's numbering, unless the function is gone.
static void locate(FunctionChange *change, const Side sides[SIDES], uint32_t match)
{
    g_autoptr(GArray) before = lines_of(&sides[SIDE_BASE], match);
    g_autoptr(GArray) after = lines_of(&sides[SIDE_HEAD], match);
    const Function *in_base = sides[SIDE_BASE].chief[match];
    const Function *in_head = sides[SIDE_HEAD].chief[match];
    const Function *chief = in_head ?: in_base;
    g_assert(chief);
    bool has_both_starts = in_base && in_head && in_base->line && in_head->line;
    int64_t shift = has_both_starts ? (int64_t)in_head->line - in_base->line : 0;
    SourceLine found = lines_find_change(before, after, shift, change->delta > 0);
    bool in_own_file =
        !found.line || (chief->file && found.file &&
                        g_str_equal(path_file_name(found.file), path_file_name(chief->file)));
    change->module = g_strdup(chief->module);
    change->file = g_strdup(in_own_file ? chief->file : found.file);
    change->line = found.line ?: chief->line;
}

// One tree of both sides' stacks, with the head's cost less the base's. Its frame ids are matches.
static Profile *subtract_stacks(const Side sides[SIDES], size_t matches)
{
    Profile *tree = profile_new();
    profile_add_column(tree, "change", "count");
    FunctionId function = profile_intern_function(tree, (Function){0});
    for (uint32_t match = 0; match < matches; match++)
        profile_intern_frame(tree, (Frame){.function = function, .line = match});

    for (const Side *side = sides; side < sides + SIDES; side++) {
        g_autofree StackId *merged = g_new0(StackId, profile_stack_count(side->profile));
        for (StackId stack = 1; stack < profile_stack_count(side->profile); stack++) {
            StackId caller = merged[profile_stack_caller(side->profile, stack)];
            uint32_t match = side->match[profile_stack_function(side->profile, stack)];
            bool recurses = caller && profile_stack_frame(tree, caller) == match;
            merged[stack] = recurses ? caller : profile_intern_stack(tree, caller, match);
            int64_t cost = converted(side, profile_cost(side->profile, stack, side->column));
            profile_add_cost(tree, merged[stack], 0, side == &sides[SIDE_HEAD] ? cost : -cost);
        }
    }
    return tree;
}

// By stack: itself, or its ancestor at the depth where the outer part of a path ends.
static StackId *find_outer_parts(const Profile *tree)
{
    StackId *outer = g_new0(StackId, profile_stack_count(tree));
    g_autofree uint32_t *depth = g_new0(uint32_t, profile_stack_count(tree));
    for (StackId stack = 1; stack < profile_stack_count(tree); stack++) {
        StackId caller = profile_stack_caller(tree, stack);
        depth[stack] = depth[caller] + 1;
        outer[stack] = depth[stack] <= PATH_OUTER_FRAMES ? stack : outer[caller];
    }
    return outer;
}

static GStrv path_to(const Profile *tree, StackId stack, const StackId *outer,
                     const GPtrArray *names)
{
    GPtrArray *path = g_ptr_array_new();
    while (stack && (stack = profile_stack_caller(tree, stack))) {
        if (path->len == PATH_INNER_FRAMES && outer[stack] != stack) {
            g_ptr_array_insert(path, 0, g_strdup("…"));
            stack = outer[stack];
        }
        g_ptr_array_insert(path, 0, g_strdup(names->pdata[profile_stack_frame(tree, stack)]));
    }
    g_ptr_array_add(path, NULL);
    return (GStrv)g_ptr_array_free(path, false);
}

// By match: the stack on which it changed most in the direction in which it changed overall.
static StackId *find_paths(const Profile *tree, const Side sides[SIDES], size_t matches)
{
    StackId *paths = g_new0(StackId, matches);
    for (StackId stack = 1; stack < profile_stack_count(tree); stack++) {
        uint32_t match = profile_stack_frame(tree, stack);
        int sign = sides[SIDE_HEAD].self[match] > sides[SIDE_BASE].self[match] ? 1 : -1;
        if (sign * profile_cost(tree, stack, 0) > sign * profile_cost(tree, paths[match], 0))
            paths[match] = stack;
    }
    return paths;
}

static void function_change_free(void *data)
{
    FunctionChange *change = data;
    g_free(change->name);
    g_free(change->module);
    g_free(change->file);
    g_strfreev(change->path);
    g_free(change);
}

static GPtrArray *describe(const GArray *candidates, const Side sides[SIDES],
                           const GPtrArray *names)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func(function_change_free);
    if (!candidates->len)
        return changes;
    g_autoptr(Profile) tree = subtract_stacks(sides, names->len);
    g_autofree StackId *paths = find_paths(tree, sides, names->len);
    g_autofree StackId *outer = find_outer_parts(tree);
    for (size_t i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        FunctionChange *change = g_new(FunctionChange, 1);
        *change = (FunctionChange){
            .name = g_strdup(candidate->name),
            .base = sides[SIDE_BASE].self[candidate->match],
            .head = sides[SIDE_HEAD].self[candidate->match],
            .delta = candidate->delta,
            .path = path_to(tree, paths[candidate->match], outer, names),
            .within_noise = candidate->within_noise,
        };
        locate(change, sides, candidate->match);
        g_ptr_array_add(changes, change);
    }
    return changes;
}

static GPtrArray *compare(const Profile *base, const Profile *head, const char *metric,
                          size_t limit, bool keep_noise, GError **error)
{
    ColumnPair columns = {0};
    if (!functions_pair_columns(base, head, metric, &columns, error))
        return NULL;
    g_autoptr(Profile) base_estimate = NULL, head_estimate = NULL;
    const Profile *profiles[SIDES] = {profile_as_stacks(base, &base_estimate),
                                      profile_as_stacks(head, &head_estimate)};
    g_autoptr(Matching) matching = matching_new(profiles, columns, NULL);
    Side sides[SIDES] = {
        {profiles[SIDE_BASE], columns.base, columns.base_factor, matching->match[SIDE_BASE]},
        {profiles[SIDE_HEAD], columns.head, 1, matching->match[SIDE_HEAD]},
    };
    for (int side = 0; side < SIDES; side++)
        side_measure(&sides[side], matching->names->len);

    g_autoptr(GArray) candidates = find_candidates(sides, matching->names, keep_noise);
    if (limit && candidates->len > limit)
        g_array_set_size(candidates, limit);
    GPtrArray *changes = describe(candidates, sides, matching->names);
    for (int side = 0; side < SIDES; side++)
        side_clear(&sides[side]);
    return changes;
}

GPtrArray *functions_compare(const Profile *base, const Profile *head, const char *metric,
                             size_t limit, GError **error)
{
    return compare(base, head, metric, limit, false, error);
}

GPtrArray *functions_compare_all(const Profile *base, const Profile *head, const char *metric,
                                 size_t limit, GError **error)
{
    return compare(base, head, metric, limit, true, error);
}

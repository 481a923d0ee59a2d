#include "compare/functions.h"

#include "compare/functions_details.h"

#include <math.h>
#include <string.h>

// A blame is notable from this share of the largest.
enum { NOTABLE_SHARE = 50 };

// The chance that sampling alone gets any function blamed.
static const double FALSE_BLAME_RATE = 0.01;
// The standard deviation, relative to its cost, of a function's speed from one run to the next.
static const double DRIFT = 0.02;

typedef struct {
    uint32_t match;
    const char *name, *file;
    int64_t delta, blame;
    bool within_noise, is_notable;
} Candidate;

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

typedef struct {
    Precision sides[SIDES];
    double deviations;
} Noise;

static Noise measure_noise(const Sides *sides)
{
    const Side *base = &sides->sides[SIDE_BASE], *head = &sides->sides[SIDE_HEAD];
    size_t tested = 1;
    for (uint32_t match = 0; match < sides->match_count; match++)
        tested += base->usage[match].self || head->usage[match].self;
    // The bound exp(-z^2 / 2) on a normal's two tails, shared among the functions.
    return (Noise){{side_precision(base), side_precision(head)},
                   sqrt(2 * log((double)tested / FALSE_BLAME_RATE))};
}

static bool is_noise(const Noise *noise, double change, double old, double new)
{
    Precision before = noise->sides[SIDE_BASE], after = noise->sides[SIDE_HEAD];
    if (before.per_sample == 0 && after.per_sample == 0)
        return change == 0;
    double drift = DRIFT * fmin(fabs(old), fabs(new));
    double deviation = sqrt(variance(before, old) + variance(after, new) + drift * drift);
    // Scaling to one iteration rounds each side by up to a unit.
    return fabs(change) <= fmax(noise->deviations * deviation, 1);
}

static bool blame_is_noise(const Noise *noise, const Blame *blame, int64_t amount)
{
    // What it took over from others was sampled too.
    double beyond = blame->amount - (blame->cost[SIDE_HEAD] - blame->cost[SIDE_BASE]);
    double moved = blame->parts ? fabs(beyond) : 0;
    return is_noise(noise, (double)amount, blame->cost[SIDE_BASE] + (beyond < 0 ? moved : 0),
                    blame->cost[SIDE_HEAD] + (beyond > 0 ? moved : 0));
}

static int64_t weight(const Candidate *candidate)
{
    return candidate->is_notable || llabs(candidate->blame) > llabs(candidate->delta)
               ? candidate->blame
               : candidate->delta;
}

static int larger_change_first(const void *left, const void *right)
{
    const Candidate *first = left, *second = right;
    if (first->is_notable != second->is_notable)
        return first->is_notable ? -1 : 1;
    if (llabs(weight(first)) != llabs(weight(second)))
        return llabs(weight(first)) > llabs(weight(second)) ? -1 : 1;
    if (weight(first) != weight(second))
        return weight(first) > weight(second) ? -1 : 1;
    return strcmp(first->name, second->name) ?: g_strcmp0(first->file, second->file);
}

// A function that was only renamed is listed too, beside any that changed.
static GArray *find_candidates(const Sides *sides, const Blame *blames, bool keeps_noise)
{
    Noise noise = measure_noise(sides);
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    int64_t largest = 0;
    bool has_any = false;
    for (uint32_t match = 0; match < sides->match_count; match++) {
        int64_t old = sides->sides[SIDE_BASE].usage[match].self;
        int64_t new = sides->sides[SIDE_HEAD].usage[match].self;
        int64_t delta = cost_subtract(new, old), blame = cost_round(blames[match].amount);
        if (!delta && !blame && !sides->matching->base_names[match])
            continue;
        bool is_doubtful = blame_is_noise(&noise, &blames[match], blame);
        bool within_noise =
            (delta || blame) && is_doubtful && is_noise(&noise, (double)delta, old, new);
        if (within_noise && !keeps_noise)
            continue;
        Candidate candidate = {
            match, sides->matching->names->pdata[match],    sides_function(sides, match)->file,
            delta, is_doubtful && !keeps_noise ? 0 : blame, within_noise};
        g_array_append_val(candidates, candidate);
        largest = MAX(largest, llabs(candidate.blame));
        has_any |= delta || blame;
    }
    for (size_t i = 0; i < candidates->len; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        candidate->is_notable = llabs(candidate->blame) > largest / NOTABLE_SHARE;
    }
    g_array_sort(candidates, larger_change_first);
    return g_array_set_size(candidates, has_any ? candidates->len : 0);
}

static int larger_delta_first(const void *left, const void *right)
{
    int64_t first = llabs((*(FunctionChange *const *)left)->delta);
    int64_t second = llabs((*(FunctionChange *const *)right)->delta);
    return (first < second) - (first > second);
}

static int larger_blame_first(const void *left, const void *right)
{
    int64_t first = llabs((*(FunctionChange *const *)left)->blame);
    int64_t second = llabs((*(FunctionChange *const *)right)->blame);
    return (first < second) - (first > second);
}

GPtrArray *functions_causes(const GPtrArray *changes)
{
    GPtrArray *causes = g_ptr_array_new();
    for (size_t i = 0; i < changes->len; i++) {
        if (((const FunctionChange *)changes->pdata[i])->blame)
            g_ptr_array_add(causes, changes->pdata[i]);
    }
    g_ptr_array_sort(causes, larger_blame_first);
    return causes;
}

static GPtrArray *describe(const GArray *candidates, const Evidence *evidence, size_t limit)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func(function_change_free);
    const Side *sides = evidence->graph->sides->sides;
    for (size_t i = 0; i < candidates->len && (!limit || i < limit); i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        FunctionChange *change = g_new(FunctionChange, 1);
        *change = (FunctionChange){
            .match = candidate->match,
            .base = sides[SIDE_BASE].usage[candidate->match].self,
            .head = sides[SIDE_HEAD].usage[candidate->match].self,
            .delta = candidate->delta,
            .blame = candidate->blame,
            .within_noise = candidate->within_noise,
        };
        details_add(change, evidence, i);
        g_ptr_array_add(changes, change);
    }
    if (sides[SIDE_BASE].estimate || sides[SIDE_HEAD].estimate)
        g_ptr_array_sort(changes, larger_delta_first);
    return changes;
}

GPtrArray *functions_explain(const Profile *base, const Profile *head, const FunctionQuery *query,
                             GError **error)
{
    ColumnPair columns = query->columns ? *query->columns : (ColumnPair){0};
    if (!query->columns && !functions_pair_columns(base, head, query->metric, &columns, error))
        return NULL;
    g_autoptr(Sides) sides = sides_new(base, head, columns, query->edits);
    g_autoptr(Graph) graph = graph_new(sides);
    g_autoptr(Paths) paths = paths_new(graph);
    g_autoptr(Edited) edited = edited_new(graph);
    Blame *blames = blames_new(graph);
    edited_move_blame(edited, paths, blames);
    g_autoptr(GArray) candidates = find_candidates(sides, blames, query->keeps_noise);
    g_auto(FunctionFigures) figures = function_figures_sum(graph);
    GPtrArray *changes =
        describe(candidates, &(Evidence){graph, blames, paths, edited, &figures}, query->limit);
    blames_free(blames, sides->match_count);
    return changes;
}

// An edit shifts the lines after it, so equal numbers need not be the same line. The lines of the
// two sides are aligned in order instead, as a diff does: the best alignment pairs many lines, of
// like costs, and supposes few edits.
#include "compare/functions_alignment.h"

#include "model/profile_analysis.h"

// Alignment is quadratic, so only the costliest lines take part.
enum { MOST_LINES = 200, NO_PAIR = -1 };

// An alignment scores 1 for each pair, and up to 1 more as their costs are alike. In those points:
static const double EQUAL_COSTS = 0.5;
static const double ALL_COST_PAIRED = 2; // shared out among the pairs by their cost
static const double EDIT = -1;           // for each change in how far the lines have moved

static const LineCost *line_at(const GArray *lines, size_t index)
{
    return &g_array_index(lines, LineCost, index);
}

static int costlier_first(const void *left, const void *right)
{
    const LineCost *first = left, *second = right;
    return (first->self < second->self) - (first->self > second->self);
}

static int source_order(const void *left, const void *right)
{
    const LineCost *first = left, *second = right;
    return (first->line > second->line) - (first->line < second->line);
}

static void keep_costliest(GArray *lines)
{
    g_array_sort(lines, costlier_first);
    g_array_set_size(lines, MIN(lines->len, MOST_LINES));
    g_array_sort(lines, source_order);
}

// A line of the base taken to be a line of the head, and the best alignment that ends with them.
typedef struct {
    uint32_t base_index, head_index;
    double score;
    int previous; // the pair before it there, or NO_PAIR
    int best;     // the pair of the highest score among those up to these two lines, or NO_PAIR
} Pair;

typedef struct {
    const GArray *base, *head;
    double base_cost;
    Pair *pairs;               // by index of the base's line, then of the head's
    GHashTable *last_by_shift; // the latest pair whose lines are that far apart
} Aligner;

static double score_of(const Aligner *aligner, int pair)
{
    return pair == NO_PAIR ? 0 : aligner->pairs[pair].score;
}

static int better(const Aligner *aligner, int first, int second)
{
    return score_of(aligner, second) > score_of(aligner, first) ? second : first;
}

// Among the pairs of the first `base_count` and `head_count` lines.
static int best_among(const Aligner *aligner, size_t base_count, size_t head_count)
{
    return base_count && head_count
               ? aligner->pairs[(base_count - 1) * aligner->head->len + head_count - 1].best
               : NO_PAIR;
}

static double pair_points(const Aligner *aligner, const LineCost *base, const LineCost *head)
{
    double shared = (double)MIN(base->self, head->self);
    return 1 + shared / (double)MAX(base->self, head->self) +
           EQUAL_COSTS * (base->self == head->self) + ALL_COST_PAIRED * shared / aligner->base_cost;
}

static void score_pair(Aligner *aligner, size_t base_index, size_t head_index)
{
    const LineCost *base = line_at(aligner->base, base_index);
    const LineCost *head = line_at(aligner->head, head_index);
    int id = (int)(base_index * aligner->head->len + head_index);
    Pair *pair = &aligner->pairs[id];
    *pair = (Pair){base_index, head_index};
    void *shift = GSIZE_TO_POINTER((int64_t)head->line - base->line), *unedited = NULL;
    pair->previous = best_among(aligner, base_index, head_index);
    pair->score = score_of(aligner, pair->previous) + EDIT;
    if (g_hash_table_lookup_extended(aligner->last_by_shift, shift, NULL, &unedited) &&
        score_of(aligner, GPOINTER_TO_INT(unedited)) >= pair->score) {
        pair->previous = GPOINTER_TO_INT(unedited);
        pair->score = score_of(aligner, pair->previous);
    }
    pair->score += pair_points(aligner, base, head);
    g_hash_table_insert(aligner->last_by_shift, shift, GINT_TO_POINTER(id));
    int earlier = better(aligner, best_among(aligner, base_index + 1, head_index),
                         best_among(aligner, base_index, head_index + 1));
    pair->best = better(aligner, earlier, id);
}

// By line of the base: its counterpart in the head, or NULL.
static const LineCost **align(const GArray *base, const GArray *head, int64_t shift)
{
    g_autofree Pair *pairs = g_new(Pair, (size_t)base->len * head->len);
    g_autoptr(GHashTable) last_by_shift = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(last_by_shift, GSIZE_TO_POINTER(shift), GINT_TO_POINTER(NO_PAIR));
    Aligner aligner = {base, head, .pairs = pairs, .last_by_shift = last_by_shift};
    for (size_t i = 0; i < base->len; i++)
        aligner.base_cost += (double)line_at(base, i)->self;
    for (size_t i = 0; i < base->len; i++)
        for (size_t k = 0; k < head->len; k++)
            score_pair(&aligner, i, k);

    const LineCost **counterparts = g_new0(const LineCost *, base->len + 1);
    for (int id = best_among(&aligner, base->len, head->len); id != NO_PAIR;
         id = pairs[id].previous)
        counterparts[pairs[id].base_index] = line_at(head, pairs[id].head_index);
    return counterparts;
}

// Above the first pair, the lines are taken to have moved as it has.
static void add_first_hunk(GArray *hunks, int64_t shift)
{
    Hunk hunk = {{1, 1}, {MAX(-shift, 0), MAX(shift, 0)}};
    if (shift)
        g_array_append_val(hunks, hunk);
}

GArray *alignment_guess(GArray *const costs[SIDES], int64_t shift)
{
    for (int side = 0; side < SIDES; side++)
        keep_costliest(costs[side]);
    g_autofree const LineCost **counterparts = align(costs[SIDE_BASE], costs[SIDE_HEAD], shift);
    GArray *hunks = g_array_new(false, false, sizeof(Hunk));
    uint32_t last[SIDES] = {0};
    for (size_t i = 0; i < costs[SIDE_BASE]->len; i++) {
        if (!counterparts[i])
            continue;
        uint32_t base = line_at(costs[SIDE_BASE], i)->line, head = counterparts[i]->line;
        Hunk gap = {{last[SIDE_BASE] + 1, last[SIDE_HEAD] + 1},
                    {base - last[SIDE_BASE] - 1, head - last[SIDE_HEAD] - 1}};
        if (!last[SIDE_BASE])
            add_first_hunk(hunks, (int64_t)head - base);
        else if (gap.count[SIDE_BASE] != gap.count[SIDE_HEAD])
            g_array_append_val(hunks, gap);
        last[SIDE_BASE] = base;
        last[SIDE_HEAD] = head;
    }
    if (!last[SIDE_BASE])
        add_first_hunk(hunks, shift);
    return hunks;
}

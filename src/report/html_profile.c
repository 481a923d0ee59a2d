#include "report/html_profile.h"

#include "report/html_tree.h"
#include "report/phrases.h"

enum { MOST_LISTINGS = 6, MOST_LINES = 12, NEGLIGIBLE_SHARE = 50 };
// How many stacks take as much room.
enum { STACKS_PER_FUNCTION = 4, STACKS_PER_INSTRUCTION = 32 };

// A function's place in the page's table.
typedef struct {
    uint32_t match;
    uint32_t rank; // among the causes of the change, from 1; or UINT32_MAX
    int64_t change, self;
    bool within_noise;
} Entry;

static const FunctionCost *cost_of(const MergedTree *tree, int side, uint32_t match)
{
    return &g_array_index(tree->costs[side], FunctionCost, match);
}

static double cost_per_sample(const Side *side)
{
    int64_t samples = profile_column(side->profile, side->column)->samples;
    double total = (double)profile_total(side->profile, side->column) * side->factor;
    return samples > 0 ? total / (double)samples : 0;
}

// By match. A sampled change counts only where the comparison found that it does.
static Entry *find_entries(const Sides *sides, const GPtrArray *changes)
{
    bool is_sampled = changes && (cost_per_sample(&sides->sides[SIDE_BASE]) ||
                                  cost_per_sample(&sides->sides[SIDE_HEAD]));
    Entry *entries = g_new(Entry, sides->match_count);
    for (uint32_t match = 0; match < sides->match_count; match++) {
        int64_t self = sides->sides[SIDE_HEAD].usage[match].self;
        entries[match] =
            (Entry){match, UINT32_MAX,
                    llabs(cost_subtract(self, sides->sides[SIDE_BASE].usage[match].self)), self,
                    is_sampled};
    }
    if (!changes)
        return entries;
    for (size_t i = 0; i < changes->len; i++) {
        const FunctionChange *change = changes->pdata[i];
        entries[change->match].within_noise = change->within_noise;
    }
    g_autoptr(GPtrArray) causes = functions_causes(changes);
    for (size_t i = 0; i < causes->len; i++) {
        const FunctionChange *cause = causes->pdata[i], *first = causes->pdata[0];
        if (llabs(cause->blame) <= llabs(first->blame) / NEGLIGIBLE_SHARE)
            break;
        entries[cause->match].rank = i + 1;
        entries[cause->match].change = llabs(cause->blame);
    }
    return entries;
}

static int more_telling_first(const void *left, const void *right, void *data)
{
    const Entry *first = (Entry *)data + *(const uint32_t *)left;
    const Entry *second = (Entry *)data + *(const uint32_t *)right;
    if (first->within_noise != second->within_noise)
        return first->within_noise ? 1 : -1;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    if (first->change != second->change)
        return first->change > second->change ? -1 : 1;
    return (first->self < second->self) - (first->self > second->self);
}

// The matches that have any cost, from the most telling.
static GArray *rank_matches(const Sides *sides, Entry *entries)
{
    GArray *ranked = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t match = 0; match < sides->match_count; match++) {
        if (sides_function(sides, match))
            g_array_append_val(ranked, match);
    }
    g_array_sort_with_data(ranked, more_telling_first, entries);
    return ranked;
}

static json_t *listings_json(const Subject *subject, const GArray *ranked, const Entry *entries,
                             size_t room)
{
    json_t *listings = json_array();
    for (size_t i = 0; i < MIN(ranked->len, MOST_LISTINGS); i++) {
        const Entry *entry = &entries[g_array_index(ranked, uint32_t, i)];
        int64_t largest = entries[g_array_index(ranked, uint32_t, 0)].change;
        if (entry->within_noise || entry->change <= largest / NEGLIGIBLE_SHARE)
            break;
        g_autoptr(Listing) listing =
            listing_new(subject, entry->match, MOST_LINES, room / STACKS_PER_INSTRUCTION);
        bool with_assembly = listing->assembly->len > 0;
        room -= MIN(room, (size_t)listing->assembly->len * STACKS_PER_INSTRUCTION);
        if (!listing->files->len && !with_assembly)
            continue;
        json_t *object = listing_json(listing, with_assembly);
        json_object_set_new(object, "function", json_integer((json_int_t)i));
        json_array_append_new(listings, object);
    }
    return listings;
}

static json_t *function_json(const Sides *sides, const MergedTree *tree, const Entry *entry)
{
    uint32_t match = entry->match;
    const Function *chief = sides_function(sides, match) ?: &(Function){0};
    const char *name = sides->matching->names->pdata[match];
    const FunctionCost *base = cost_of(tree, SIDE_BASE, match),
                       *head = cost_of(tree, SIDE_HEAD, match);
    g_autofree char *shorter = strstr(name, "::") ? phrase_function_name(name) : g_strdup(name);
    return json_pack("[o, o, I, I, I, I, I, I, i, o*]", json_text(shorter),
                     json_text(chief->file ?: path_file_name(chief->module ?: "")),
                     (json_int_t)base->self, (json_int_t)head->self, (json_int_t)base->total,
                     (json_int_t)head->total,
                     (json_int_t)sides->sides[SIDE_BASE].usage[match].calls,
                     (json_int_t)sides->sides[SIDE_HEAD].usage[match].calls, entry->within_noise,
                     g_str_equal(shorter, name) ? NULL : json_text(name));
}

json_t *html_profile_json(const Subject *subject, const GPtrArray *changes, size_t room)
{
    const Sides *sides = subject->sides;
    g_autoptr(MergedTree) tree = merged_tree_new(sides);
    g_autofree Entry *entries = find_entries(sides, changes);
    g_autoptr(GArray) listed = rank_matches(sides, entries);
    size_t function_count = listed->len;
    bool has_cause = listed->len && entries[g_array_index(listed, uint32_t, 0)].rank != UINT32_MAX;
    json_t *listings = listings_json(subject, listed, entries, room);
    g_array_set_size(listed, MIN(listed->len, MAX(room / STACKS_PER_FUNCTION, MOST_LISTINGS)));
    json_t *stacks = merged_tree_json(tree, room, listed);
    json_t *functions = json_array();
    for (size_t i = 0; i < listed->len; i++)
        json_array_append_new(
            functions, function_json(sides, tree, &entries[g_array_index(listed, uint32_t, i)]));

    const Column *column = subject->column;
    return json_pack("{s:o, s:o, s:b, s:b, s:b, s:[f, f], s:I, s:o, s:o, s:o}", "column",
                     json_text(column->name), "unit",
                     json_text(column_nanoseconds(column) == 1 ? "ns" : column->unit), "paired",
                     changes != NULL, "hasCause", has_cause, "estimated", tree->estimated,
                     "perSample", cost_per_sample(&sides->sides[SIDE_BASE]),
                     cost_per_sample(&sides->sides[SIDE_HEAD]), "functionCount",
                     (json_int_t)function_count, "functions", functions, "stacks", stacks,
                     "listings", listings);
}

#include "report/html_profile.h"

#include "report/html_listing.h"
#include "report/html_tree.h"

enum { MOST_LISTINGS = 6, NEGLIGIBLE_SHARE = 50, STACKS_PER_FUNCTION = 4 };

typedef struct {
    const Run *run;
    const Profile *profile;
    size_t column;
    double factor;
    const Function **chief; // by match: the costliest function in it, or NULL
    GArray *lines;          // of LineCost, once a listing needs them
} Side;

typedef struct {
    Side sides[SIDES];
    MergedTree *tree;
    bool *within_noise; // by match
    Sources *sources;
} Subject;

static const FunctionCost *cost_of(const Subject *subject, int side, uint32_t match)
{
    return &g_array_index(subject->tree->costs[side], FunctionCost, match);
}

static int64_t change_of(const Subject *subject, uint32_t match)
{
    return llabs(cost_subtract(cost_of(subject, SIDE_HEAD, match)->self,
                               cost_of(subject, SIDE_BASE, match)->self));
}

static void find_chiefs(Side *side, const uint32_t *match, size_t matches)
{
    g_autoptr(GArray) costs = profile_function_costs(side->profile, side->column);
    g_autofree int64_t *costliest = g_new0(int64_t, matches);
    side->chief = g_new0(const Function *, matches);
    for (FunctionId function = 0; function < costs->len; function++) {
        int64_t self = g_array_index(costs, FunctionCost, function).self;
        if (!side->chief[match[function]] || self > costliest[match[function]]) {
            side->chief[match[function]] = profile_function(side->profile, function);
            costliest[match[function]] = self;
        }
    }
}

static double cost_per_sample(const Side *side)
{
    int64_t samples = profile_column(side->profile, side->column)->samples;
    double total = (double)profile_total(side->profile, side->column) * side->factor;
    return samples > 0 ? total / (double)samples : 0;
}

// A sampled change counts only where the comparison found that it does.
static void mark_noise(Subject *subject, const GPtrArray *changes)
{
    const GPtrArray *names = subject->tree->matching->names;
    subject->within_noise = g_new0(bool, names->len);
    if (!changes || !(cost_per_sample(&subject->sides[SIDE_BASE]) ||
                      cost_per_sample(&subject->sides[SIDE_HEAD])))
        return;
    g_autoptr(GHashTable) real = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < changes->len; i++) {
        const FunctionChange *change = changes->pdata[i];
        if (!change->within_noise)
            g_hash_table_add(real, change->name);
    }
    for (uint32_t match = 0; match < names->len; match++)
        subject->within_noise[match] = !g_hash_table_contains(real, names->pdata[match]);
}

static int more_telling_first(const void *left, const void *right, void *data)
{
    const Subject *subject = data;
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    if (subject->within_noise[first] != subject->within_noise[second])
        return subject->within_noise[first] ? 1 : -1;
    if (change_of(subject, first) != change_of(subject, second))
        return change_of(subject, first) > change_of(subject, second) ? -1 : 1;
    int64_t one = cost_of(subject, SIDE_HEAD, first)->self;
    int64_t other = cost_of(subject, SIDE_HEAD, second)->self;
    return (one < other) - (one > other);
}

// The matches that have any cost, from the most telling.
static GArray *rank_matches(Subject *subject)
{
    GArray *ranked = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t match = 0; match < subject->tree->matching->names->len; match++) {
        if (cost_of(subject, SIDE_BASE, match)->total || cost_of(subject, SIDE_HEAD, match)->total)
            g_array_append_val(ranked, match);
    }
    g_array_sort_with_data(ranked, more_telling_first, subject);
    return ranked;
}

static ListingSide listing_side(Subject *subject, int index, uint32_t match)
{
    Side *side = &subject->sides[index];
    ListingSide listing = {side->run, .costs = g_array_new(false, false, sizeof(LineCost))};
    side->lines = side->lines ?: profile_line_costs(side->profile, side->column);
    int64_t costliest = -1;
    for (size_t i = 0; i < side->lines->len; i++) {
        LineCost line = g_array_index(side->lines, LineCost, i);
        if (subject->tree->matching->match[index][line.function] != match || !line.line)
            continue;
        line.self = side->factor == 1 ? line.self : cost_round((double)line.self * side->factor);
        g_array_append_val(listing.costs, line);
        if (line.self > costliest)
            listing.file = line.file;
        costliest = MAX(costliest, line.self);
    }
    if (listing.file && listing.file == side->chief[match]->file)
        listing.first_line = side->chief[match]->line;
    return listing;
}

static json_t *listings_json(Subject *subject, const GArray *ranked)
{
    json_t *listings = json_array();
    for (size_t i = 0; i < MIN(ranked->len, MOST_LISTINGS); i++) {
        uint32_t match = g_array_index(ranked, uint32_t, i);
        int64_t largest = change_of(subject, g_array_index(ranked, uint32_t, 0));
        if (subject->within_noise[match] || change_of(subject, match) <= largest / NEGLIGIBLE_SHARE)
            break;
        ListingSide sides[SIDES] = {listing_side(subject, SIDE_BASE, match),
                                    listing_side(subject, SIDE_HEAD, match)};
        json_t *listing = html_listing(sides, subject->sources);
        if (listing) {
            json_object_set_new(listing, "function", json_integer((json_int_t)i));
            json_array_append_new(listings, listing);
        }
        for (int side = 0; side < SIDES; side++)
            g_array_unref(sides[side].costs);
    }
    return listings;
}

static json_t *function_json(const Subject *subject, uint32_t match)
{
    const Function *chief =
        subject->sides[SIDE_HEAD].chief[match] ?: subject->sides[SIDE_BASE].chief[match];
    const char *place = chief->file ?: path_file_name(chief->module ?: "");
    const FunctionCost *base = cost_of(subject, SIDE_BASE, match);
    const FunctionCost *head = cost_of(subject, SIDE_HEAD, match);
    return json_pack(
        "[o, o, I, I, I, I, I, i]", json_text(subject->tree->matching->names->pdata[match]),
        json_text(place), (json_int_t)base->self, (json_int_t)head->self, (json_int_t)base->total,
        (json_int_t)head->total, (json_int_t)head->calls, subject->within_noise[match]);
}

static void subject_clear(Subject *subject)
{
    for (int side = 0; side < SIDES; side++) {
        g_free(subject->sides[side].chief);
        g_clear_pointer(&subject->sides[side].lines, g_array_unref);
    }
    merged_tree_free(subject->tree);
    g_free(subject->within_noise);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

// `changes` holds FunctionChange, or is NULL if the base is only a stand-in.
static json_t *describe(Side base, Side head, const GPtrArray *changes, Sources *sources,
                        size_t room)
{
    g_auto(Subject) subject = {{base, head}, .sources = sources};
    subject.tree = merged_tree_new((const Profile *[]){base.profile, head.profile},
                                   (ColumnPair){base.column, head.column, base.factor});
    const Matching *matching = subject.tree->matching;
    for (int side = 0; side < SIDES; side++)
        find_chiefs(&subject.sides[side], matching->match[side], matching->names->len);
    mark_noise(&subject, changes);

    g_autoptr(GArray) listed = rank_matches(&subject);
    size_t function_count = listed->len;
    json_t *listings = listings_json(&subject, listed);
    g_array_set_size(listed, MIN(listed->len, MAX(room / STACKS_PER_FUNCTION, MOST_LISTINGS)));
    json_t *stacks = merged_tree_json(subject.tree, room, listed);
    json_t *functions = json_array();
    for (size_t i = 0; i < listed->len; i++)
        json_array_append_new(functions,
                              function_json(&subject, g_array_index(listed, uint32_t, i)));

    const Column *column = profile_column(head.profile, head.column);
    return json_pack(
        "{s:o, s:o, s:b, s:b, s:[f, f], s:I, s:o, s:o, s:o}", "column", json_text(column->name),
        "unit", json_text(column_nanoseconds(column) == 1 ? "ns" : column->unit), "paired",
        changes != NULL, "estimated", subject.tree->estimated, "perSample", cost_per_sample(&base),
        cost_per_sample(&head), "functionCount", (json_int_t)function_count, "functions", functions,
        "stacks", stacks, "listings", listings);
}

json_t *html_profile_json(const Profile *profile, const Run *run, Sources *sources, size_t room)
{
    g_autoptr(Profile) nothing = profile_new();
    profile_add_column(nothing, "nothing", "count");
    return describe((Side){NULL, nothing, 0, 1},
                    (Side){run, profile, profile_default_column(profile), 1}, NULL, sources, room);
}

json_t *html_profile_change_json(const Comparison *comparison, const BenchmarkChange *change,
                                 Sources *sources, size_t room)
{
    const Profile *base = change->base_profile, *head = change->head_profile;
    ColumnPair pair = {0};
    // Counts of unlike names pair up only when no name is asked for.
    if (!functions_pair_columns(base, head, change->column->name, &pair, NULL))
        functions_pair_columns(base, head, NULL, &pair, NULL);
    return describe((Side){comparison->base, base, pair.base, pair.base_factor},
                    (Side){comparison->head, head, pair.head, 1}, change->functions, sources, room);
}

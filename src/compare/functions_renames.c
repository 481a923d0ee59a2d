// A function that only the base ran and one that only the head ran are the same if they share a
// clue that no other such function has. Clues are tried from the surest, and again while that finds
// more, since a pair of callers is a clue to their callees.
#include "compare/functions_renames.h"

#include "compare/functions_names.h"
#include "model/profile_analysis.h"
#include "model/runtime_code.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 4, NO_CALLER = -1 };
// Less cost than this, in samples or in an exact unit, is equal too often by chance.
enum { TELLING_SAMPLES = 20, TELLING_COST = 100 };
static const double LIKE_COST = 1.25;

// A match that ran on one side.
typedef struct {
    const Function *function;
    int side;
    char *bare_name;
    double self, total;
    int64_t caller; // the match that called it most, as it was before any rename
    int64_t caller_cost;
    bool is_telling, is_joined;
} Trace;

typedef struct {
    Matching *matching;
    const Edits *edits;
    Trace *traces[SIDES]; // by match
    GArray *lone[SIDES];  // of uint32_t: the matches that ran on that side only
    uint32_t *successor;  // by match: itself, unless it was renamed
} Search;

static void trace_side(Search *search, int side, const Profile *profile, size_t column,
                       double factor)
{
    const uint32_t *match = search->matching->match[side];
    g_autoptr(GArray) costs = profile_function_costs(profile, column);
    double samples = (double)profile_column(profile, column)->samples;
    double telling =
        samples ? TELLING_SAMPLES * (double)profile_total(profile, column) / samples : TELLING_COST;
    for (FunctionId id = 0; id < costs->len; id++) {
        const FunctionCost *cost = &g_array_index(costs, FunctionCost, id);
        Trace *trace = &search->traces[side][match[id]];
        if (!cost->total)
            continue;
        if (!trace->function)
            *trace = (Trace){profile_function(profile, id), side, .caller = NO_CALLER};
        trace->self += (double)cost->self * factor;
        trace->total = fmax(trace->total, (double)cost->total * factor);
        trace->is_telling |= (double)cost->total >= telling;
    }
}

static void trace_callers(Search *search, int side, const Profile *profile, size_t column)
{
    const uint32_t *match = search->matching->match[side];
    g_autoptr(GArray) calls = profile_call_costs(profile, column);
    for (size_t i = 0; i < calls->len; i++) {
        const CallCost *call = &g_array_index(calls, CallCost, i);
        Trace *trace = &search->traces[side][match[call->callee]];
        if (match[call->caller] != match[call->callee] && call->total > trace->caller_cost) {
            trace->caller = match[call->caller];
            trace->caller_cost = call->total;
        }
    }
}

static void find_lone(Search *search, int side)
{
    for (uint32_t match = 0; match < search->matching->names->len; match++) {
        Trace *trace = &search->traces[side][match];
        const char *name = search->matching->names->pdata[match];
        if (!trace->function || search->traces[!side][match].function || name[0] == '[' ||
            function_is_runtime(trace->function))
            continue;
        trace->bare_name = function_bare_name(name);
        g_array_append_val(search->lone[side], match);
    }
}

static int64_t caller_of(const Search *search, const Trace *trace)
{
    return trace->caller == NO_CALLER ? NO_CALLER : (int64_t)search->successor[trace->caller];
}

// Each clue is NULL for a function that it says nothing about.
typedef char *Clue(const Search *search, const Trace *trace);

static char *same_name(G_GNUC_UNUSED const Search *search, const Trace *trace)
{
    return g_strdup(trace->bare_name);
}

static char *same_name_and_caller(const Search *search, const Trace *trace)
{
    return g_strdup_printf("%" G_GINT64_FORMAT " %s", caller_of(search, trace), trace->bare_name);
}

static char *same_name_in_another_scope(const Search *search, const Trace *trace)
{
    const char *name = trace->bare_name + strcspn(trace->bare_name, " ");
    while (name > trace->bare_name && !strchr(":.", name[-1]))
        name--;
    return g_strdup_printf("%" G_GINT64_FORMAT " %.*s", caller_of(search, trace),
                           (int)strcspn(name, " "), name);
}

static char *same_place(const Search *search, const Trace *trace)
{
    int side = trace->side;
    const char *path = trace->function->file;
    uint32_t line = trace->function->line;
    if (!path || !line)
        return NULL;
    const FileEdits *file = edits_file(search->edits, side, path);
    if (!file)
        return g_strdup_printf("%" G_GINT64_FORMAT " %u %s", caller_of(search, trace), line,
                               path_file_name(path));
    const Hunk *hunk = file_edits_hunk(file, side, line);
    if (side == SIDE_BASE)
        line = file_edits_counterpart(file, side, line);
    else if (hunk)
        line = hunk->start[SIDE_HEAD];
    return g_strdup_printf("%s:%u", file->path[SIDE_HEAD] ?: "", line);
}

// One whose first line the diff leaves alone is in both trees, though only one side ran it.
static bool may_be_renamed(const Search *search, const Trace *trace)
{
    int side = trace->side;
    const FileEdits *file = edits_file(search->edits, side, trace->function->file);
    return trace->is_telling &&
           (!file || !trace->function->line || file_edits_hunk(file, side, trace->function->line));
}

static char *same_cost(const Search *search, const Trace *trace)
{
    return may_be_renamed(search, trace) && trace->self >= TELLING_COST
               ? g_strdup_printf("%" G_GINT64_FORMAT " %.0f", caller_of(search, trace), trace->self)
               : NULL;
}

static char *same_caller(const Search *search, const Trace *trace)
{
    return may_be_renamed(search, trace)
               ? g_strdup_printf("%" G_GINT64_FORMAT, caller_of(search, trace))
               : NULL;
}

static bool alike(double first, double second)
{
    return fmax(first, second) <= LIKE_COST * fmin(first, second) && first > 0;
}

// The functions of each side that have one clue.
typedef struct {
    uint32_t count[SIDES], match[SIDES];
} Suspects;

static size_t join_by(Search *search, Clue *clue)
{
    g_autoptr(GHashTable) by_clue = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < search->lone[side]->len; i++) {
            uint32_t match = g_array_index(search->lone[side], uint32_t, i);
            const Trace *trace = &search->traces[side][match];
            g_autofree char *key = trace->is_joined ? NULL : clue(search, trace);
            if (!key)
                continue;
            Suspects *suspects = g_hash_table_lookup(by_clue, key);
            if (!suspects)
                g_hash_table_insert(by_clue, g_steal_pointer(&key), suspects = g_new0(Suspects, 1));
            suspects->count[side]++;
            suspects->match[side] = match;
        }
    }
    size_t joined = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, by_clue);
    for (Suspects *found = NULL; g_hash_table_iter_next(&iterator, NULL, (void **)&found);) {
        if (found->count[SIDE_BASE] != 1 || found->count[SIDE_HEAD] != 1)
            continue;
        Trace *old = &search->traces[SIDE_BASE][found->match[SIDE_BASE]];
        Trace *new = &search->traces[SIDE_HEAD][found->match[SIDE_HEAD]];
        if (clue == same_caller && !alike(old->self, new->self) &&
            !(!old->self && !new->self &&alike(old->total, new->total)))
            continue;
        old->is_joined = new->is_joined = true;
        search->successor[found->match[SIDE_BASE]] = found->match[SIDE_HEAD];
        joined++;
    }
    return joined;
}

static void follow_clues(Search *search)
{
    static Clue *const CLUES[] = {
        same_name, same_name_and_caller, same_name_in_another_scope, same_place,
        same_cost, same_caller};
    size_t joined = 1;
    for (int round = 0; joined && round < MOST_ROUNDS; round++) {
        joined = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(CLUES); i++)
            joined += join_by(search, CLUES[i]);
    }
}

static void apply(const Search *search, const Profile *base)
{
    Matching *matching = search->matching;
    for (FunctionId id = 0; id < profile_function_count(base); id++) {
        uint32_t old = matching->match[SIDE_BASE][id], new = search->successor[old];
        matching->match[SIDE_BASE][id] = new;
        if (!g_str_equal(matching->names->pdata[old], matching->names->pdata[new]))
            matching->base_names[new] = matching->names->pdata[old];
    }
}

void renames_join(Matching *matching, const Profile *const profiles[SIDES], ColumnPair columns,
                  const Edits *edits)
{
    if (!profile_function_count(profiles[SIDE_BASE]))
        return;
    size_t count = matching->names->len;
    g_autofree uint32_t *successor = g_new(uint32_t, count);
    for (uint32_t match = 0; match < count; match++)
        successor[match] = match;
    Search search = {matching, edits, .successor = successor};
    const size_t column[SIDES] = {columns.base, columns.head};
    for (int side = 0; side < SIDES; side++) {
        search.traces[side] = g_new0(Trace, count);
        search.lone[side] = g_array_new(false, false, sizeof(uint32_t));
        trace_side(&search, side, profiles[side], column[side],
                   side == SIDE_BASE ? columns.base_factor : 1);
    }
    for (int side = 0; side < SIDES; side++)
        find_lone(&search, side);
    if (search.lone[SIDE_BASE]->len && search.lone[SIDE_HEAD]->len) {
        for (int side = 0; side < SIDES; side++)
            trace_callers(&search, side, profiles[side], column[side]);
        follow_clues(&search);
        apply(&search, profiles[SIDE_BASE]);
    }
    for (int side = 0; side < SIDES; side++) {
        for (size_t match = 0; match < count; match++)
            g_free(search.traces[side][match].bare_name);
        g_free(search.traces[side]);
        g_array_unref(search.lone[side]);
    }
}

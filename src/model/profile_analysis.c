#include "model/profile_analysis.h"

#include "base/error.h"
#include "model/call_graph.h"
#include "model/id_index.h"

#include <string.h>

// By stack: whether a stack further out has the same key. The walk keeps no stack of its own, so
// any depth will do.
static bool *find_repeats(const Profile *profile, const uint32_t *keys, size_t key_count)
{
    size_t count = profile_stack_count(profile);
    g_autofree StackId *child = g_new0(StackId, count), *sibling = g_new0(StackId, count);
    for (StackId stack = count - 1; stack > 0; stack--) {
        StackId caller = profile_stack_caller(profile, stack);
        sibling[stack] = child[caller];
        child[caller] = stack;
    }

    bool *repeats = g_new0(bool, count);
    g_autofree uint32_t *open = g_new0(uint32_t, key_count + 1);
    StackId stack = child[STACK_EMPTY];
    while (stack) {
        repeats[stack] = open[keys[stack]]++ > 0;
        StackId next = child[stack];
        for (; stack && !next; stack = profile_stack_caller(profile, stack)) {
            open[keys[stack]]--;
            next = sibling[stack];
        }
        stack = next;
    }
    return repeats;
}

static uint32_t *function_keys(const Profile *profile)
{
    uint32_t *keys = g_new0(uint32_t, profile_stack_count(profile));
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++)
        keys[stack] = profile_stack_function(profile, stack);
    return keys;
}

bool *profile_stack_recursions(const Profile *profile)
{
    g_autofree uint32_t *keys = function_keys(profile);
    return find_repeats(profile, keys, profile_function_count(profile));
}

static void accumulate_outwards(const Profile *profile, size_t column, int64_t *totals)
{
    for (StackId stack = profile_stack_count(profile); stack-- > 0;) {
        totals[stack] = cost_add(totals[stack], profile_cost(profile, stack, column));
        StackId caller = profile_stack_caller(profile, stack);
        if (stack)
            totals[caller] = cost_add(totals[caller], totals[stack]);
    }
}

// By stack: its cost with that of the calls made from it, but for a function's calls of itself.
static int64_t *inclusive_costs(const Profile *profile, size_t column)
{
    int64_t *totals = g_new0(int64_t, profile_stack_count(profile));
    if (!profile_edge_count(profile)) {
        accumulate_outwards(profile, column, totals);
        return totals;
    }
    g_autoptr(CallGraph) graph = call_graph_new(profile, column);
    g_autofree int64_t *function_totals = call_graph_totals(graph);
    for (EdgeId id = 0; id < profile_edge_count(profile); id++) {
        const Edge *edge = profile_edge(profile, id);
        if (edge->callee != graph->caller[id])
            totals[edge->site] =
                cost_add(totals[edge->site], profile_edge_cost(profile, id, column));
    }
    accumulate_outwards(profile, column, totals);
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++)
        totals[stack] = MIN(totals[stack], function_totals[graph->owner[stack]]);
    return totals;
}

// By key: the inclusive cost of the outermost stacks that have it.
static int64_t *totals_by_key(const Profile *profile, size_t column, const uint32_t *keys,
                              size_t key_count)
{
    g_autofree bool *repeats = find_repeats(profile, keys, key_count);
    g_autofree int64_t *inclusive = inclusive_costs(profile, column);
    int64_t *totals = g_new0(int64_t, key_count + 1);
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++)
        if (!repeats[stack])
            totals[keys[stack]] = cost_add(totals[keys[stack]], inclusive[stack]);
    return totals;
}

// The stacks of a profile of edges show only inlining. Recursion by calls is found in the graph.
static void allow_for_calls(const Profile *profile, size_t column, FunctionCost *costs)
{
    g_autoptr(CallGraph) graph = call_graph_new(profile, column);
    g_autofree int64_t *real_totals = call_graph_totals(graph);
    g_autofree int64_t *inclusive = inclusive_costs(profile, column);
    g_autofree bool *repeats = profile_stack_recursions(profile);
    g_autofree int64_t *inlined = g_new0(int64_t, profile_function_count(profile));
    int64_t whole = profile_total(profile, column);

    for (FunctionId owner = 0; owner < profile_function_count(profile); owner++) {
        costs[owner].total = cost_add(costs[owner].total, real_totals[owner]);
        const uint32_t *start = &graph->stacks.start[owner];
        for (size_t i = start[0]; i < start[1]; i++) {
            StackId stack = graph->stacks.ids[i];
            FunctionId function = profile_stack_function(profile, stack);
            if (function != owner && !repeats[stack])
                inlined[function] = cost_add(inlined[function], inclusive[stack]);
        }
        for (size_t i = start[0]; i < start[1]; i++) {
            FunctionId function = profile_stack_function(profile, graph->stacks.ids[i]);
            int64_t share = MIN(inlined[function], real_totals[owner]);
            costs[function].total = cost_add(costs[function].total, share);
            inlined[function] = 0;
        }
    }
    for (FunctionId function = 0; function < profile_function_count(profile); function++)
        costs[function].total = MAX(MIN(costs[function].total, whole), costs[function].self);
    for (EdgeId id = 0; id < profile_edge_count(profile); id++) {
        const Edge *edge = profile_edge(profile, id);
        costs[edge->callee].calls = cost_add(costs[edge->callee].calls, edge->calls);
    }
}

GArray *profile_function_costs(const Profile *profile, size_t column)
{
    size_t count = profile_function_count(profile);
    GArray *result = g_array_set_size(g_array_new(false, true, sizeof(FunctionCost)), count);
    FunctionCost *costs = (void *)result->data;
    g_autofree uint32_t *keys = function_keys(profile);
    for (FunctionId function = 0; function < count; function++)
        costs[function].function = function;
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        FunctionCost *cost = &costs[keys[stack]];
        cost->self = cost_add(cost->self, profile_cost(profile, stack, column));
        cost->calls = cost_add(cost->calls, profile_calls(profile, stack));
    }

    if (profile_edge_count(profile)) {
        allow_for_calls(profile, column, costs);
        return result;
    }
    g_autofree int64_t *totals = totals_by_key(profile, column, keys, count);
    for (FunctionId function = 0; function < count; function++)
        costs[function].total = totals[function];
    return result;
}

static bool line_matches(const void *records, uint32_t id, const void *key)
{
    const LineCost *have = (const LineCost *)records + id, *want = key;
    return have->function == want->function && have->line == want->line && have->file == want->file;
}

static uint32_t intern_line(GArray *lines, IdIndex *index, const Frame *frame)
{
    LineCost line = {.function = frame->function, .line = frame->line, .file = frame->file};
    uint64_t hash = hash_combine(0, (uint64_t)line.function << 32 | line.line);
    hash = hash_combine(hash, (uintptr_t)line.file);
    uint32_t id = id_index_intern(index, hash, lines->len, line_matches, lines->data, &line);
    if (id == lines->len)
        g_array_append_val(lines, line);
    return id;
}

GArray *profile_line_costs(const Profile *profile, size_t column)
{
    GArray *lines = g_array_new(false, false, sizeof(LineCost));
    g_auto(IdIndex) index = {0};
    g_autofree uint32_t *keys = g_new0(uint32_t, profile_stack_count(profile));
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        const Frame *frame = profile_frame(profile, profile_stack_frame(profile, stack));
        keys[stack] = intern_line(lines, &index, frame);
        LineCost *line = &g_array_index(lines, LineCost, keys[stack]);
        line->self = cost_add(line->self, profile_cost(profile, stack, column));
    }

    g_autofree int64_t *totals = totals_by_key(profile, column, keys, lines->len);
    g_autoptr(GArray) functions = profile_function_costs(profile, column);
    for (size_t i = 0; i < lines->len; i++) {
        LineCost *line = &g_array_index(lines, LineCost, i);
        int64_t bound = g_array_index(functions, FunctionCost, line->function).total;
        line->total = profile_edge_count(profile) ? MIN(totals[i], bound) : totals[i];
    }
    return lines;
}

static bool call_matches(const void *records, uint32_t id, const void *key)
{
    const CallCost *have = (const CallCost *)records + id, *want = key;
    return have->caller == want->caller && have->callee == want->callee;
}

static uint32_t intern_call(GArray *calls, IdIndex *index, FunctionId caller, FunctionId callee)
{
    CallCost call = {.caller = caller, .callee = callee};
    uint64_t hash = hash_combine(0, (uint64_t)caller << 32 | callee);
    uint32_t id = id_index_intern(index, hash, calls->len, call_matches, calls->data, &call);
    if (id == calls->len)
        g_array_append_val(calls, call);
    return id;
}

static void add_edges(const Profile *profile, size_t column, GArray *calls, IdIndex *index)
{
    for (EdgeId id = 0; id < profile_edge_count(profile); id++) {
        const Edge *edge = profile_edge(profile, id);
        FunctionId caller = profile_stack_function(profile, edge->site);
        uint32_t position = intern_call(calls, index, caller, edge->callee);
        CallCost *call = &g_array_index(calls, CallCost, position);
        call->calls = cost_add(call->calls, edge->calls);
        call->total = cost_add(call->total, profile_edge_cost(profile, id, column));
    }
    g_autoptr(GArray) functions = profile_function_costs(profile, column);
    for (size_t i = 0; i < calls->len; i++) {
        CallCost *call = &g_array_index(calls, CallCost, i);
        call->total = MIN(call->total, g_array_index(functions, FunctionCost, call->caller).total);
        call->total = MIN(call->total, g_array_index(functions, FunctionCost, call->callee).total);
    }
}

GArray *profile_call_costs(const Profile *profile, size_t column)
{
    GArray *calls = g_array_new(false, false, sizeof(CallCost));
    g_auto(IdIndex) index = {0};
    // Key 0 is for outermost frames, which nothing calls.
    g_autofree uint32_t *keys = g_new0(uint32_t, profile_stack_count(profile));
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        StackId caller = profile_stack_caller(profile, stack);
        if (!caller)
            continue;
        keys[stack] = 1 + intern_call(calls, &index, profile_stack_function(profile, caller),
                                      profile_stack_function(profile, stack));
        CallCost *call = &g_array_index(calls, CallCost, keys[stack] - 1);
        call->calls = cost_add(call->calls, profile_calls(profile, stack));
    }
    g_autofree int64_t *totals = totals_by_key(profile, column, keys, calls->len + 1);
    for (size_t i = 0; i < calls->len; i++)
        g_array_index(calls, CallCost, i).total = totals[i + 1];
    if (profile_edge_count(profile))
        add_edges(profile, column, calls, &index);
    return calls;
}

bool profile_has_cost(const Profile *profile, StackId stack)
{
    for (size_t column = 0; column < profile_column_count(profile); column++)
        if (profile_cost(profile, stack, column))
            return true;
    return false;
}

bool *profile_select_functions(const Profile *profile, const char *pattern, GError **error)
{
    size_t count = profile_function_count(profile);
    g_autofree bool *selected = g_new0(bool, count + 1);
    bool exact = false;
    for (FunctionId function = 0; function < count; function++) {
        selected[function] = g_str_equal(profile_function(profile, function)->name, pattern);
        exact |= selected[function];
    }
    if (exact)
        return g_steal_pointer(&selected);

    g_autofree char *expression = g_utf8_make_valid(pattern, -1);
    g_autoptr(GRegex) regex = g_regex_new(expression, 0, 0, NULL);
    if (!regex) {
        fail(error, TARE_ERROR_USAGE,
             "'%s' is neither the name of a function in the profile nor a valid regular expression",
             pattern);
        return NULL;
    }
    for (FunctionId function = 0; function < count; function++)
        selected[function] =
            g_regex_match(regex, profile_function(profile, function)->name, 0, NULL);
    return g_steal_pointer(&selected);
}

const char *path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *unnamed_function_name(const char *module)
{
    const char *name = module ? path_file_name(module) : "unknown";
    return *name == '[' ? g_strdup(name) : g_strdup_printf("[%s]", name);
}

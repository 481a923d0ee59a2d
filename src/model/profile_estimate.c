// Stacks estimated from edges. Callers are visited before their callees, and each hands its calls
// and its self cost out among the stacks that lead to it, in proportion to their cost.
//
// Following every path would take exponential time, so a cost is cut into equal pieces of about one
// grain, and each piece goes to one stack by systematic sampling.
#include "model/call_graph.h"
#include "model/profile_copier.h"
#include "model/profile_edit.h"

#include <math.h>

enum {
    GRAINS_IN_TOTAL = 20000,
    // Past this many frames placed, costs are no longer cut at all.
    WORK_LIMIT = 1 << 21,
};

typedef struct {
    StackId stack; // in the result: what called the function
    double reach;  // the weight of this context and of those before it
} Context;

typedef struct {
    const CallGraph *graph;
    Profile *result;
    ProfileCopier *copier;
    GArray **contexts; // of Context, by function; NULL while it has none
    bool *visited;     // by function
    double grain;
    double phase; // in [0, 1); moves on so that small costs do not all choose one context
    size_t work;
} Estimator;

// Cuts one cost among the contexts of a function.
typedef struct {
    const GArray *contexts;
    int64_t cost, given;
    double phase;
    size_t pieces, next_piece;
} Sharing;

static void add_context(Estimator *estimator, FunctionId function, StackId stack, double weight)
{
    GArray **contexts = &estimator->contexts[function];
    if (!*contexts)
        *contexts = g_array_new(false, false, sizeof(Context));
    Context context = {stack, weight};
    if ((*contexts)->len)
        context.reach += g_array_index(*contexts, Context, (*contexts)->len - 1).reach;
    g_array_append_val(*contexts, context);
}

static Sharing sharing_start(Estimator *estimator, FunctionId function, int64_t cost)
{
    static const double GOLDEN_RATIO = 0.6180339887498949;
    estimator->phase = fmod(estimator->phase + GOLDEN_RATIO, 1);
    double pieces = fmin(ceil(fabs((double)cost) / estimator->grain), GRAINS_IN_TOTAL);
    if (estimator->work > WORK_LIMIT)
        pieces = fmin(pieces, 1);
    return (Sharing){.contexts = estimator->contexts[function],
                     .cost = cost,
                     .phase = estimator->phase,
                     .pieces = (size_t)pieces};
}

static bool sharing_next(Sharing *sharing, StackId *stack, int64_t *amount)
{
    if (sharing->next_piece == sharing->pieces)
        return false;
    const Context *contexts = &g_array_index(sharing->contexts, Context, 0);
    size_t low = 0, high = sharing->contexts->len - 1;
    double step = contexts[high].reach / (double)sharing->pieces;
    double position = ((double)sharing->next_piece + sharing->phase) * step;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (contexts[middle].reach > position)
            high = middle;
        else
            low = middle + 1;
    }
    size_t end = (size_t)fmax(ceil(contexts[low].reach / step - sharing->phase), 0);
    end = CLAMP(end, sharing->next_piece + 1, sharing->pieces);
    int64_t given = (int64_t)((__int128)sharing->cost * (int64_t)end / (int64_t)sharing->pieces);
    *stack = contexts[low].stack;
    *amount = given - sharing->given;
    sharing->given = given;
    sharing->next_piece = end;
    return true;
}

static StackId place(Estimator *estimator, StackId chain, StackId caller)
{
    estimator->work++;
    return profile_copier_graft(estimator->copier, chain, caller);
}

static void share_self_cost(Estimator *estimator, FunctionId function)
{
    const CallGraph *graph = estimator->graph;
    for (size_t i = graph->stacks.start[function]; i < graph->stacks.start[function + 1]; i++) {
        StackId chain = graph->stacks.ids[i], caller = STACK_EMPTY;
        int64_t amount = profile_cost(graph->profile, chain, graph->column);
        Sharing sharing = sharing_start(estimator, function, amount);
        while (sharing_next(&sharing, &caller, &amount))
            profile_add_cost(estimator->result, place(estimator, chain, caller), graph->column,
                             amount);
    }
}

static void share_calls(Estimator *estimator, FunctionId function)
{
    const CallGraph *graph = estimator->graph;
    for (size_t i = graph->outgoing.start[function]; i < graph->outgoing.start[function + 1]; i++) {
        EdgeId id = graph->outgoing.ids[i];
        const Edge *edge = profile_edge(graph->profile, id);
        int64_t amount = profile_edge_cost(graph->profile, id, graph->column);
        if (edge->reentrant || estimator->visited[edge->callee] || amount <= 0)
            continue;
        Sharing sharing = sharing_start(estimator, function, amount);
        StackId caller = STACK_EMPTY;
        while (sharing_next(&sharing, &caller, &amount))
            add_context(estimator, edge->callee, place(estimator, edge->site, caller),
                        (double)amount);
    }
}

static void estimate_column(Profile *result, ProfileCopier *copier, const CallGraph *graph)
{
    size_t count = profile_function_count(graph->profile);
    g_autofree GArray **contexts = g_new0(GArray *, count);
    g_autofree bool *visited = g_new0(bool, count);
    g_autofree FunctionId *order = call_graph_order(graph);
    double total = (double)profile_total(graph->profile, graph->column);
    Estimator estimator = {.graph = graph,
                           .result = result,
                           .copier = copier,
                           .contexts = contexts,
                           .visited = visited,
                           .grain = fmax(total / GRAINS_IN_TOTAL, 1)};

    profile_add_cost(result, STACK_EMPTY, graph->column,
                     profile_cost(graph->profile, STACK_EMPTY, graph->column));
    for (size_t i = 0; i < count; i++) {
        FunctionId function = order[i];
        visited[function] = true;
        if (graph->uncalled[function] || !contexts[function])
            add_context(&estimator, function, STACK_EMPTY,
                        fmax((double)graph->uncalled[function], 1));
        share_self_cost(&estimator, function);
        share_calls(&estimator, function);
        g_array_unref(contexts[function]);
    }
}

Profile *profile_with_stacks(const Profile *profile)
{
    if (!profile_edge_count(profile))
        return profile_copy(profile);
    Profile *result = profile_new();
    profile_mark_estimated(result);
    g_autoptr(ProfileCopier) copier = profile_copier_new(result, profile, NULL);
    for (size_t column = 0; column < profile_column_count(profile); column++) {
        g_autoptr(CallGraph) graph = call_graph_new(profile, column);
        estimate_column(result, copier, graph);
    }
    return result;
}

void profile_warn_estimated(Diagnostics *diagnostics)
{
    diagnostics_warn(diagnostics, "estimated-stacks", NULL, NULL,
                     "the profile records calls but no stacks, so the stacks are an estimate: each "
                     "function's cost is shared among its callers in proportion");
}

#include "report/profile_view.h"

#include "base/error.h"
#include "base/text.h"
#include "model/id_groups.h"

#include <string.h>

// A profile of differences has negative costs, which matter as much as positive ones.
static int larger_first(int64_t left, int64_t right)
{
    return (llabs(left) < llabs(right)) - (llabs(left) > llabs(right));
}

static int by_name(const Profile *profile, FunctionId left, FunctionId right)
{
    return strcmp(profile_function(profile, left)->name, profile_function(profile, right)->name);
}

static int function_order(const void *left, const void *right, void *data)
{
    const FunctionCost *first = left, *second = right;
    const ProfileView *view = data;
    int self = larger_first(first->self, second->self);
    int total = larger_first(first->total, second->total);
    return (view->query.by_total ? total ?: self : self ?: total)
               ?: by_name(view->profile, first->function, second->function);
}

static int line_order(const void *left, const void *right, void *view)
{
    const LineCost *first = left, *second = right;
    return function_order(&(FunctionCost){first->function, first->self, first->total},
                          &(FunctionCost){second->function, second->self, second->total}, view)
               ?: (first->line > second->line) - (first->line < second->line);
}

static int call_order(const void *left, const void *right, void *profile)
{
    const CallCost *first = left, *second = right;
    return larger_first(first->total, second->total)
               ?: by_name(profile, first->caller, second->caller)
                      ?: by_name(profile, first->callee, second->callee);
}

static GArray *list_functions(const ProfileView *view, size_t column)
{
    g_autoptr(GArray) all = profile_function_costs(view->profile, column);
    GArray *rows = g_array_new(false, false, sizeof(FunctionCost));
    for (size_t i = 0; i < all->len; i++) {
        const FunctionCost *cost = &g_array_index(all, FunctionCost, i);
        if (cost->self || cost->total)
            g_array_append_vals(rows, cost, 1);
    }
    g_array_sort_with_data(rows, function_order, (void *)view);
    return rows;
}

static GArray *list_lines(const ProfileView *view, size_t column)
{
    g_autoptr(GArray) all = profile_line_costs(view->profile, column);
    GArray *rows = g_array_new(false, false, sizeof(LineCost));
    for (size_t i = 0; i < all->len; i++) {
        const LineCost *cost = &g_array_index(all, LineCost, i);
        if (cost->self || cost->total)
            g_array_append_vals(rows, cost, 1);
    }
    g_array_sort_with_data(rows, line_order, (void *)view);
    return rows;
}

static bool *select_listed(const ProfileView *view, const char *pattern, GError **error)
{
    g_autofree bool *selected = profile_select_functions(view->profile, pattern, error);
    if (!selected)
        return NULL;
    g_autofree const char **names = g_new0(const char *, view->functions->len + 1);
    for (size_t i = 0; i < view->functions->len; i++) {
        FunctionId function = g_array_index(view->functions, FunctionCost, i).function;
        if (selected[function])
            return g_steal_pointer(&selected);
        names[i] = profile_function(view->profile, function)->name;
    }
    const char *nearest = text_nearest(pattern, names);
    g_autofree char *hint = nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : NULL;
    fail(error, TARE_ERROR_USAGE, "no function with any cost matches '%s'%s", pattern, hint ?: "");
    return NULL;
}

static IdGroups group_calls(const Profile *profile, const GArray *calls, bool by_callee)
{
    g_autofree uint32_t *keys = g_new(uint32_t, calls->len);
    for (size_t i = 0; i < calls->len; i++) {
        const CallCost *call = &g_array_index(calls, CallCost, i);
        keys[i] = by_callee ? call->callee : call->caller;
    }
    return id_groups_make(keys, 0, calls->len, profile_function_count(profile));
}

static GArray *calls_of(const GArray *calls, const IdGroups *groups, FunctionId function)
{
    GArray *rows = g_array_new(false, false, sizeof(CallCost));
    for (size_t i = groups->start[function]; i < groups->start[function + 1]; i++) {
        const CallCost *call = &g_array_index(calls, CallCost, groups->ids[i]);
        if (call->total || call->calls)
            g_array_append_vals(rows, call, 1);
    }
    return rows;
}

static void neighbourhood_clear(void *element)
{
    Neighbourhood *neighbourhood = element;
    g_clear_pointer(&neighbourhood->callers, g_array_unref);
    g_clear_pointer(&neighbourhood->callees, g_array_unref);
}

static bool list_neighbourhoods(ProfileView *view, size_t column, GError **error)
{
    const ProfileQuery *query = &view->query;
    g_autofree bool *with_callers = NULL, *with_callees = NULL;
    if ((query->callers && !(with_callers = select_listed(view, query->callers, error))) ||
        (query->callees && !(with_callees = select_listed(view, query->callees, error))))
        return false;
    g_autoptr(GArray) calls = profile_call_costs(view->profile, column);
    g_array_sort_with_data(calls, call_order, (void *)view->profile);
    g_auto(IdGroups) incoming = group_calls(view->profile, calls, true);
    g_auto(IdGroups) outgoing = group_calls(view->profile, calls, false);

    view->neighbourhoods = g_array_new(false, false, sizeof(Neighbourhood));
    g_array_set_clear_func(view->neighbourhoods, neighbourhood_clear);
    for (size_t i = 0; i < view->functions->len; i++) {
        Neighbourhood entry = {.cost = g_array_index(view->functions, FunctionCost, i)};
        FunctionId function = entry.cost.function;
        if (with_callers && with_callers[function])
            entry.callers = calls_of(calls, &incoming, function);
        if (with_callees && with_callees[function])
            entry.callees = calls_of(calls, &outgoing, function);
        if (entry.callers || entry.callees)
            g_array_append_val(view->neighbourhoods, entry);
    }
    return true;
}

ProfileView *profile_view_new(const Profile *profile, const ProfileQuery *query, GError **error)
{
    size_t column = 0;
    if (!profile_find_column(profile, NULL, &column, error))
        return NULL;
    g_autoptr(ProfileView) view = g_new(ProfileView, 1);
    *view = (ProfileView){
        .profile = profile,
        .query = *query,
        .column = profile_column(profile, column),
        .total = profile_total(profile, column),
        .stackless = profile_cost(profile, STACK_EMPTY, column),
    };
    for (EdgeId edge = 0; edge < profile_edge_count(profile); edge++)
        view->has_calls |= profile_edge(profile, edge)->calls > 0;
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++)
        view->has_calls |= profile_calls(profile, stack) > 0;
    view->functions = list_functions(view, column);
    if (query->lines)
        view->lines = list_lines(view, column);
    if ((query->callers || query->callees) && !list_neighbourhoods(view, column, error))
        return NULL;
    return g_steal_pointer(&view);
}

void profile_view_free(ProfileView *view)
{
    if (!view)
        return;
    g_clear_pointer(&view->functions, g_array_unref);
    g_clear_pointer(&view->lines, g_array_unref);
    g_clear_pointer(&view->neighbourhoods, g_array_unref);
    g_free(view);
}

size_t profile_view_shown(const ProfileView *view, const GArray *rows)
{
    return view->query.limit ? MIN(view->query.limit, rows->len) : rows->len;
}

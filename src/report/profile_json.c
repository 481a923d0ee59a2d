#include "base/json.h"
#include "report/profile_view.h"

static void set_integer(json_t *object, const char *key, int64_t value)
{
    json_object_set_new_nocheck(object, key, json_integer(value));
}

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new_nocheck(object, key, json_text(text));
}

static json_t *describe_place(const Function *function, const char *file, uint32_t line)
{
    json_t *object = json_object();
    set_text(object, "name", function->name);
    set_text(object, "module", function->module ? path_file_name(function->module) : "");
    if (function->module && path_file_name(function->module) != function->module)
        set_text(object, "module_path", function->module);
    if (file)
        set_text(object, "file", file);
    if (line)
        set_integer(object, "line", line);
    return object;
}

static json_t *describe_function(const ProfileView *view, FunctionId id)
{
    const Function *function = profile_function(view->profile, id);
    return describe_place(function, function->file, function->line);
}

static json_t *describe_cost(const ProfileView *view, const FunctionCost *cost)
{
    json_t *object = describe_function(view, cost->function);
    set_integer(object, "self", cost->self);
    set_integer(object, "total", cost->total);
    if (view->has_calls)
        set_integer(object, "calls", cost->calls);
    return object;
}

static json_t *list_functions(const ProfileView *view)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile_view_shown(view, view->functions); i++)
        json_array_append_new(
            list, describe_cost(view, &g_array_index(view->functions, FunctionCost, i)));
    return list;
}

static json_t *list_lines(const ProfileView *view)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile_view_shown(view, view->lines); i++) {
        const LineCost *cost = &g_array_index(view->lines, LineCost, i);
        json_t *object =
            describe_place(profile_function(view->profile, cost->function), cost->file, cost->line);
        set_integer(object, "self", cost->self);
        set_integer(object, "total", cost->total);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *list_calls(const ProfileView *view, const GArray *calls, bool of_callers)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile_view_shown(view, calls); i++) {
        const CallCost *call = &g_array_index(calls, CallCost, i);
        json_t *object = describe_function(view, of_callers ? call->caller : call->callee);
        set_integer(object, "total", call->total);
        if (view->has_calls)
            set_integer(object, "calls", call->calls);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *list_neighbourhoods(const ProfileView *view)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile_view_shown(view, view->neighbourhoods); i++) {
        const Neighbourhood *entry = &g_array_index(view->neighbourhoods, Neighbourhood, i);
        json_t *object = describe_cost(view, &entry->cost);
        if (entry->callers)
            json_object_set_new(object, "callers", list_calls(view, entry->callers, true));
        if (entry->callees)
            json_object_set_new(object, "callees", list_calls(view, entry->callees, false));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *list_metrics(const Profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile_column_count(profile); i++) {
        json_t *object = json_object();
        set_text(object, "name", profile_column(profile, i)->name);
        set_text(object, "unit", profile_column(profile, i)->unit);
        set_integer(object, "total", profile_total(profile, i));
        json_array_append_new(list, object);
    }
    return list;
}

void profile_view_append_json(const ProfileView *view, const Diagnostics *diagnostics, GString *out)
{
    g_autoptr(json_t) document = json_document(diagnostics);
    set_text(document, "metric", view->column->name);
    set_text(document, "unit", view->column->unit);
    set_integer(document, "total", view->total);
    if (view->column->samples)
        set_integer(document, "samples", view->column->samples);
    json_object_set_new(document, "columns", list_metrics(view->profile));
    json_object_set_new(document, "functions", list_functions(view));
    if (view->lines)
        json_object_set_new(document, "lines", list_lines(view));
    if (view->neighbourhoods)
        json_object_set_new(document, "selected", list_neighbourhoods(view));
    json_append(out, document);
}

#include "report/causes.h"

#include "base/units.h"
#include "model/metric.h"
#include "report/explanation.h"
#include "report/phrases.h"

#include <math.h>

enum { MOST_CALLS_NAMED = 3 };
// Of all cycles: a function that moved them by less is no cause of anything.
static const double LEAST_SHARE = 0.003;
// Instructions that moved by this part of what the cycles did have moved in step with them.
static const double IN_STEP = 0.75;

static const char *figure_title(Figure figure)
{
    static const char *const CAUSES[] = {[CAUSE_INSTRUCTIONS] = "cycles of running instructions",
                                         [CAUSE_LATENCY] = "cycles of waiting for earlier results",
                                         [CAUSE_BRANCHES] = "cycles lost to mispredicted branches",
                                         [CAUSE_MEMORY] = "cycles of waiting for memory",
                                         [CAUSE_KERNEL] = "cycles in the kernel"};
    return figure <= CAUSE_KERNEL ? CAUSES[figure] : metric_kind(figure_column(figure))->title;
}

static char *round_count(int64_t count)
{
    double size = (double)count;
    return size < 1e6   ? format_count(count)
           : size < 1e9 ? g_strdup_printf("%.*f million", size < 1e8, size / 1e6)
                        : g_strdup_printf("%.1f billion", size / 1e9);
}

// "mispredicted branches, 12,000 to 3.9 million". Figures that lie close together stay whole.
static char *phrase_figure(const Figures *figures, Figure figure)
{
    int64_t base = figures->of[figure][SIDE_BASE], head = figures->of[figure][SIDE_HEAD];
    bool are_close = MIN(base, head) > MAX(base, head) / 4 * 3;
    g_autofree char *before = are_close ? format_count(base) : round_count(base);
    g_autofree char *after = are_close ? format_count(head) : round_count(head);
    return g_strdup_printf("%s, %s to %s", figure_title(figure), before, after);
}

static double log_ratio(const int64_t sides[SIDES])
{
    return log(((double)sides[SIDE_HEAD] + 1) / ((double)sides[SIDE_BASE] + 1));
}

static char *tell_cause(const FunctionChange *function, double share)
{
    const Figures *figures = function->figures;
    Figure evidence = figures_evidence(figures);
    g_autofree char *change = format_change(1 + share);
    g_autofree char *name = phrase_function_name(function->name);
    g_autofree char *place = explanation_place(function);
    g_autofree char *cause = phrase_figure(figures, evidence);
    GString *text = g_string_new(NULL);
    g_string_printf(text, *place ? "%s cycles in %s (%s)" : "%s cycles in %s%s", change, name,
                    place);
    g_string_append_printf(text, ": %s", cause);
    // More of the same work has more of whatever that work was bound by.
    if (evidence != FIGURE_INSTRUCTIONS && figures_cause(figures) != CAUSE_KERNEL &&
        log_ratio(figures->of[FIGURE_INSTRUCTIONS]) / log_ratio(figures->of[FIGURE_CYCLES]) >=
            IN_STEP) {
        g_autofree char *work = phrase_figure(figures, FIGURE_INSTRUCTIONS);
        g_string_append_printf(text, ", in step with %s", work);
    }
    return g_string_free(g_string_append_c(text, '.'), false);
}

static char *tell_system_call(const SystemCall *call)
{
    int64_t base = call->calls[SIDE_BASE];
    g_autofree char *before = format_count(base), *after = format_count(call->calls[SIDE_HEAD]);
    g_autofree char *caller = call->caller ? phrase_function_name(call->caller) : NULL;
    return g_strdup_printf("%s: %s call%s became %s%s%s.", call->name, before, base == 1 ? "" : "s",
                           after, caller ? ", from " : "", caller ?: "");
}

GPtrArray *causes_sentences(const BenchmarkChange *change, bool is_less)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    if (!change->modelled)
        return sentences;
    const FunctionChange *culprit = explanation_culprit(change->modelled, is_less);
    double share = culprit ? (double)culprit->blame / (double)change->cycles[SIDE_BASE] : 0;
    bool goes_that_way = (change->cycles[SIDE_HEAD] < change->cycles[SIDE_BASE]) == is_less;
    bool is_of_calls = g_str_equal(change->column->name, METRIC_SYSTEM_CALLS);
    if (culprit && goes_that_way && !is_of_calls && fabs(share) >= LEAST_SHARE)
        g_ptr_array_add(sentences, tell_cause(culprit, share));
    for (size_t i = 0; i < MIN(change->system_calls->len, MOST_CALLS_NAMED); i++)
        g_ptr_array_add(sentences,
                        tell_system_call(&g_array_index(change->system_calls, SystemCall, i)));
    return sentences;
}

const char *causes_word(const FunctionChange *function)
{
    return function->figures ? cause_name(figures_cause(function->figures)) : NULL;
}

static json_t *sides_json(const int64_t sides[SIDES])
{
    return json_pack("{s:I, s:I}", "base", (json_int_t)sides[SIDE_BASE], "head",
                     (json_int_t)sides[SIDE_HEAD]);
}

void causes_add_to_function(const Figures *figures, json_t *function)
{
    json_t *metrics = json_object();
    for (Figure figure = FIGURE_CYCLES; figure <= FIGURE_PAGE_FAULTS; figure++)
        json_object_set_new(metrics, figure_column(figure), sides_json(figures->of[figure]));
    json_object_set_new(function, "cause", json_string(cause_name(figures_cause(figures))));
    json_object_set_new(function, "metrics", metrics);
}

json_t *causes_system_calls_json(const GArray *calls)
{
    json_t *list = json_array();
    for (size_t i = 0; i < calls->len; i++) {
        const SystemCall *call = &g_array_index(calls, SystemCall, i);
        json_t *object = json_pack("{s:o, s:o}", "name", json_text(call->name), "caller",
                                   json_text(call->caller));
        json_object_update_new(object, sides_json(call->calls));
        json_array_append_new(list, object);
    }
    return list;
}

#include "report/explanation_sentences.h"

#include "base/units.h"
#include "model/cycles.h"
#include "report/phrases.h"

// Less than this share of a figure is not worth a word.
enum { NOTABLE_SHARE = 10, MOST_NAMED = 3 };

G_GNUC_PRINTF(2, 3) static void say(Explanation *explanation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(explanation->sentences, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static char *times(int64_t calls)
{
    g_autofree char *count = format_count(calls);
    return calls == 1 ? g_strdup("once") : g_strconcat(count, " times", NULL);
}

static char *how_often(const Part *part)
{
    int64_t before = part->calls[SIDE_BASE], after = part->calls[SIDE_HEAD];
    if (after == CALLS_UNKNOWN)
        return g_strdup(part->is_new ? "" : part->amount > 0 ? " more often" : " less often");
    g_autofree char *now = times(after), *then = format_count(before);
    if (part->is_new || before == after)
        return g_strconcat(" ", now, NULL);
    return g_strdup_printf(" %s, %s from %s", now, after > before ? "up" : "down", then);
}

static void tell_callee(Explanation *explanation, const Part *part)
{
    const FunctionChange *culprit = explanation->culprit;
    g_autofree char *name = phrase_function_name(culprit->name);
    g_autofree char *callee_name = phrase_function_name(part->name);
    g_autofree char *place = explanation_place(culprit);
    g_autofree char *where = culprit->line ? g_strdup_printf(" (%s)", place) : g_strdup("");
    g_autofree char *often = how_often(part);
    if (part->kind == PART_INLINING)
        say(explanation, "%s%s is inlined into %s on one side only.", name, where, callee_name);
    else if (part->kind == PART_WORK)
        say(explanation,
            "%s was not edited but costs %s for each call; %s%s, which leads to it, was.",
            callee_name, part->amount > 0 ? "more" : "less", name, where);
    else if (part->is_gone)
        say(explanation, "%s%s no longer calls %s.", name, where, callee_name);
    else
        say(explanation, "%s%s %scalls %s%s%s.", name, where, part->is_new ? "now " : "",
            callee_name, often, part->costs_the_same ? ", at the same cost for each call" : "");
}

static char *for_each_call(const Explanation *explanation, int64_t cost, int64_t calls)
{
    return format_quantity((double)cost / (double)calls, explanation->column->unit);
}

static void tell_own_cost(Explanation *explanation)
{
    const FunctionChange *culprit = explanation->culprit;
    int64_t before = culprit->calls[SIDE_BASE], after = culprit->calls[SIDE_HEAD];
    int64_t per_call = cost_subtract(culprit->delta, culprit->from_calls);
    if (before <= 0 || after <= 0 || (before == 1 && after == 1) ||
        llabs(culprit->delta) <= llabs(culprit->blame) / NOTABLE_SHARE)
        return;
    g_autofree char *name = phrase_function_name(culprit->name);
    g_autofree char *old = for_each_call(explanation, culprit->base, before);
    g_autofree char *new = for_each_call(explanation, culprit->head, after);
    g_autofree char *now = times(after), *then = format_count(before);
    g_autofree char *by_number = phrase_delta(culprit->from_calls, explanation->column);
    g_autofree char *by_cost = phrase_delta(per_call, explanation->column);
    if (before == after)
        say(explanation, "%s is called %s as before, and each call costs %s, %s from %s.", name,
            now, new, per_call > 0 ? "up" : "down", old);
    else
        say(explanation,
            "%s is called %s, %s from %s (%s), and each call costs %s against %s (%s).", name, now,
            after > before ? "up" : "down", then, by_number, new, old, by_cost);
}

static void tell_library(Explanation *explanation)
{
    const FunctionChange *culprit = explanation->culprit;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(culprit->library->len, MOST_NAMED); i++) {
        const Part *part = &g_array_index(culprit->library, Part, i);
        if (llabs(part->amount) <= llabs(culprit->blame) / NOTABLE_SHARE ||
            g_strcmp0(part->module, SYSTEM_CALL_MODULE) == 0 ||
            (i == 0 && culprit->parts->len &&
             g_str_equal(part->name, g_array_index(culprit->parts, Part, 0).name)))
            break;
        g_autofree char *name = phrase_function_name(part->name);
        g_autofree char *delta = phrase_delta(part->amount, explanation->column);
        g_string_append_printf(names, "%s%s (%s)", i ? ", " : "", name, delta);
    }
    if (names->len)
        say(explanation, "In library code, it is mostly %s.", names->str);
}

static void tell_changed_lines(Explanation *explanation)
{
    const FunctionChange *culprit = explanation->culprit;
    const GArray *all = culprit->changed_lines;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(all->len, MOST_NAMED); i++) {
        const ChangedLines *lines = &g_array_index(all, ChangedLines, i);
        g_autofree char *name = phrase_function_name(lines->function);
        g_string_append_printf(list, "%s%s:%u", i ? ", " : "", lines->file, lines->first);
        if (lines->count > 1)
            g_string_append_printf(list, "-%u", lines->first + lines->count - 1);
        g_string_append_printf(list, " in %s", name);
    }
    if (all->len)
        say(explanation, "%s: %s%s",
            culprit->has_edited_path ? "Changed lines on the path" : "Changed lines off the path",
            list->str, all->len > MOST_NAMED ? " and more" : "");
}

static void tell_renames(Explanation *explanation)
{
    for (size_t i = 0; i < explanation->rows->len; i++) {
        const ExplanationRow *row = &g_array_index(explanation->rows, ExplanationRow, i);
        if (row->part || !row->function || !row->function->renamed_from)
            continue;
        g_autofree char *old = phrase_function_name(row->function->renamed_from);
        if (!g_str_equal(old, row->name))
            say(explanation, "%s was %s in the base.", row->name, old);
    }
}

void sentences_add(Explanation *explanation)
{
    const FunctionChange *culprit = explanation->culprit;
    if (!culprit)
        return;
    g_autofree char *path = explanation_path(culprit);
    g_autofree char *name = phrase_function_name(culprit->name);
    if (*path)
        say(explanation, "Call path: %s > %s", path, name);
    const Part *part = culprit->parts->len ? &g_array_index(culprit->parts, Part, 0) : NULL;
    if (part && part->kind != PART_LIBRARY && part->kind != PART_OFFSET &&
        llabs(part->amount) > llabs(culprit->blame) / NOTABLE_SHARE)
        tell_callee(explanation, part);
    tell_own_cost(explanation);
    tell_library(explanation);
    tell_renames(explanation);
    tell_changed_lines(explanation);
}

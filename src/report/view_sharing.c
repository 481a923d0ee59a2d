#include "report/view_sharing.h"

#include "report/phrases.h"

enum { FEWEST_SHARING_A_CAUSE = 4 };

// Its count is unchanged, and all there is to say is that its time is in doubt. On a noisy machine,
// chance makes many such in a large suite.
static bool only_leans(const Section *section)
{
    const BenchmarkChange *change = section->change;
    const MetricChange *count = change_metric(change, METRIC_INSTRUCTIONS);
    return change->verdict == VERDICT_INCONCLUSIVE && change->clock &&
           change->ground == change->clock && !change->clock->judgement.is_from_layout && count &&
           count->judgement.verdict == VERDICT_UNCHANGED && !section->explanation &&
           section->sentences->len <= 1;
}

bool section_has_details(const Section *section)
{
    const Section *speaker = section->explained_by;
    if (!speaker)
        return section->change->headline || section->sentences->len > 0 || section->explanation;
    if (only_leans(section))
        return false;
    for (size_t i = 0; i < section->sentences->len; i++) {
        if (!g_ptr_array_find_with_equal_func(speaker->sentences, section->sentences->pdata[i],
                                              g_str_equal, NULL))
            return true;
    }
    return false;
}

// The same text for the sections that may share a cause; or NULL.
static char *cause_of(const Section *section)
{
    const FunctionChange *culprit = section->explanation ? section->explanation->culprit : NULL;
    if (culprit)
        return g_strjoin("\n", section->heading, culprit->name, culprit->file ?: "", NULL);
    return only_leans(section) ? g_strdup(section->heading) : NULL;
}

static void let_first_speak(GPtrArray *sharers)
{
    Section *first = sharers->pdata[0];
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 1; i < sharers->len; i++) {
        Section *other = sharers->pdata[i];
        other->explained_by = first;
        g_ptr_array_add(names, (void *)other->change->name);
    }
    g_autofree char *list = phrase_names(names);
    if (only_leans(first)) {
        first->shared_cause = g_strdup_printf(
            "Its instructions are unchanged and its time is in doubt. So it is with %s.", list);
        return;
    }
    g_autofree char *function = phrase_function_name(first->explanation->culprit->name);
    first->shared_cause = g_strdup_printf("%s is also the cause in %s.", function, list);
}

void view_share_causes(ComparisonView *view)
{
    g_autoptr(GHashTable) by_cause =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < view->worst_first->len; i++) {
        Section *section = view->worst_first->pdata[i];
        g_autofree char *cause = cause_of(section);
        if (!cause)
            continue;
        GPtrArray *sharers = g_hash_table_lookup(by_cause, cause);
        if (!sharers)
            g_hash_table_insert(by_cause, g_steal_pointer(&cause), sharers = g_ptr_array_new());
        g_ptr_array_add(sharers, section);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, by_cause);
    for (GPtrArray *sharers = NULL; g_hash_table_iter_next(&iterator, NULL, (void **)&sharers);) {
        if (sharers->len >= FEWEST_SHARING_A_CAUSE)
            let_first_speak(sharers);
    }
}

#include "measure/measure.h"

#include "base/digest.h"
#include "base/error.h"
#include "base/masking.h"
#include "compare/comparison.h"
#include "git/revisions.h"
#include "measure/entry.h"
#include "measure/machine.h"
#include "measure/modes.h"
#include "measure/stored.h"

static Record *record_begin(const Plan *plan, size_t count)
{
    g_autofree char *session = g_uuid_string_random();
    Record *record = record_new(NULL, NULL);
    for (size_t side = 0; side < count; side++) {
        Run *run = run_new("tare");
        record_take_run(record, run);
        run->time = record->runs[0]->time;
        run->session = g_strdup(session);
        machine_describe(run);
        if (plan->definition)
            run_set_environment(run, FACT_DEFINITION, plan->definition);
        if (*selection_filters(plan->selection))
            run_set_environment(run, "filter", selection_filters(plan->selection));
    }
    record->shard = plan->shard;
    record->shard_count = plan->shard_count;
    record->split = g_strdup(selection_digest(plan->selection));
    diagnostics_merge(record_head(record)->diagnostics, plan->diagnostics);
    return record;
}

static bool fail_to_match(GError **error)
{
    return fail(error, TARE_ERROR_USAGE, "no benchmark matches --filter; `tare list` names them");
}

// `commands` may be NULL.
static bool measure_entries(const Plan *plan, const GPtrArray *sides, const CommandSide *commands,
                            Record *record, GError **error)
{
    for (size_t i = 0; i < plan->specs->len; i++) {
        if (!entry_is_wanted(plan, plan->specs->pdata[i], sides, commands))
            continue;
        g_autoptr(Entry) entry =
            entry_new(plan, i, sides, commands, record_head(record)->diagnostics, error);
        if (!entry || !modes_measure(entry, error))
            return false;
        entry_hand_over(entry, record);
    }
    // A run of nothing must not pass for a run in which nothing regressed.
    bool has_any =
        record->shard_count > 1 || diagnostics_has(record_head(record)->diagnostics, NEW_BENCHMARK);
    for (size_t side = 0; side < record->run_count; side++)
        has_any |= record->runs[side]->benchmarks->len > 0;
    return has_any || fail_to_match(error);
}

static Record *measure_built(const Plan *plan, const GPtrArray *sides, const SideRequest *requests,
                             GError **error)
{
    g_autoptr(Record) record = record_begin(plan, sides->len);
    g_autoptr(GChecksum) sources = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < sides->len; i++) {
        const Side *side = sides->pdata[i];
        Run *run = record->runs[i];
        run->label = g_strdup(requests[i].label);
        run->commit = g_strdup(side->commit);
        run->dirty = side->dirty && !requests[i].commit;
        if (side->sources)
            digest_add(sources, side->sources);
    }
    record->sources = g_strdup(g_checksum_get_string(sources));
    return measure_entries(plan, sides, NULL, record, error) ? g_steal_pointer(&record) : NULL;
}

static bool shows_a_difference(const Record *record)
{
    for (size_t side = 1; side < record->run_count; side++) {
        g_autoptr(Comparison) comparison =
            comparison_new(record->runs[0], record->runs[side], NULL);
        if (comparison_count(comparison, VERDICT_REGRESSED) +
                comparison_count(comparison, VERDICT_IMPROVED) +
                comparison_count(comparison, VERDICT_FAILED) >
            0)
            return true;
    }
    return false;
}

static void put_a_built_side_first(GPtrArray *sides, SideRequest *requests)
{
    size_t built = 0;
    while (built < sides->len && ((const Side *)sides->pdata[built])->build_failure)
        built++;
    if (built == sides->len)
        return;
    SideRequest request = requests[built];
    memmove(requests + 1, requests, built * sizeof *requests);
    requests[0] = request;
    g_ptr_array_insert(sides, 0, g_ptr_array_steal_index(sides, built));
}

Record *measure_sides(const Plan *plan, Workspace *workspace, SideRequest *requests, size_t count,
                      GError **error)
{
    g_autoptr(GPtrArray) sides = workspace_build(workspace, requests, count, error);
    if (sides && plan->has_equal_sides)
        put_a_built_side_first(sides, requests);
    g_autoptr(Record) record = sides ? measure_built(plan, sides, requests, error) : NULL;
    if (!record || !shows_a_difference(record))
        return g_steal_pointer(&record);

    // What was seen on a reused side stands only if a fresh build gives the same.
    bool is_void = false;
    for (size_t side = 0; side < count; side++) {
        bool differs = false;
        if (!workspace_rebuild(workspace, sides->pdata[side], &differs, error))
            return NULL;
        is_void |= differs;
    }
    return is_void ? measure_built(plan, sides, requests, error) : g_steal_pointer(&record);
}

Record *measure_commands(const Plan *plan, const CommandSide *commands, size_t count,
                         GError **error)
{
    g_autoptr(Record) record = record_begin(plan, count);
    g_autoptr(GPtrArray) sides = g_ptr_array_new_with_free_func((GDestroyNotify)side_free);
    g_autoptr(GString) sources = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        Side *side = side_here(plan->repository, error);
        if (!side)
            return NULL;
        g_ptr_array_add(sides, side);
        record->runs[i]->label = mask_named_secrets(commands[i].label);
        g_string_append_printf(sources, "%s%s", i ? "\n" : "", record->runs[i]->label);
    }
    record->sources = g_strdup(sources->str);
    if (plan->repository && count == 1)
        record->runs[0]->commit = git_head_and_state(plan->repository, &record->runs[0]->dirty);
    return measure_entries(plan, sides, commands, record, error) ? g_steal_pointer(&record) : NULL;
}

GPtrArray *measure_names(const Plan *plan, Workspace *workspace, Diagnostics *diagnostics,
                         GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) sides = NULL;
    for (size_t i = 0; i < plan->specs->len; i++) {
        const Spec *spec = plan->specs->pdata[i];
        if (!spec->is_suite) {
            if (selection_has_entry(plan->selection, spec))
                g_ptr_array_add(names, g_strdup(spec->name));
            continue;
        }
        if (!sides &&
            !(sides = workspace_build(workspace, &(SideRequest){.label = "work tree"}, 1, error)))
            return NULL;
        g_autoptr(Entry) entry = entry_new(plan, i, sides, NULL, diagnostics, error);
        if (!entry || !modes_name_benchmarks(entry, names, error))
            return NULL;
    }
    bool has_any = names->len > 0 || plan->shard_count > 1 || !*selection_filters(plan->selection);
    return has_any || fail_to_match(error) ? g_steal_pointer(&names) : NULL;
}

// Which sides some revisions and the variants of tare.yml make, and what their commits accept.
#include "compare/acceptance.h"
#include "git/git.h"
#include "measure/measure.h"

static SideRequest request_for(const Plan *plan, const Revision *revision, const Variant *variant)
{
    return (SideRequest){
        revision->commit, revision->label, variant ? (const char **)variant->env : NULL,
        variant ? variant->build : NULL, revision->commit && *plan->overlay ? plan->overlay : NULL};
}

static Record *measure_variants(const Plan *plan, Workspace *workspace, const Revision *revision,
                                GError **error)
{
    SideRequest requests[MOST_SIDES] = {0};
    for (size_t i = 0; i < plan->variants->len; i++) {
        const Variant *variant = plan->variants->pdata[i];
        requests[i] = request_for(plan, revision, variant);
        requests[i].label = variant->name;
    }
    Plan own = *plan;
    own.has_equal_sides = true;
    Record *record = measure_sides(&own, workspace, requests, plan->variants->len, error);
    for (size_t i = 0; record && i < record->run_count; i++)
        run_set_environment(record->runs[i], FACT_VARIANT, requests[i].label);
    return record;
}

static Record *measure_as(const Plan *plan, Workspace *workspace, const Revision *revisions,
                          size_t count, const Variant *variant, GError **error)
{
    SideRequest requests[MOST_SIDES] = {0};
    for (size_t i = 0; i < count; i++)
        requests[i] = request_for(plan, &revisions[i], variant);
    Record *record = measure_sides(plan, workspace, requests, count, error);
    if (!record || !variant)
        return record;
    for (size_t i = 0; i < count; i++)
        run_set_environment(record->runs[i], FACT_VARIANT, variant->name);
    record_name_by_variant(record, true);
    for (size_t i = 0; i < count; i++)
        g_tree_remove(record->runs[i]->environment, FACT_VARIANT);
    return record;
}

static void add_trailers(const char *repository, const Run *base, Run *head)
{
    if (!base->commit || !head->commit)
        return;
    g_autofree char *range = g_strconcat(base->commit, "..", head->commit, NULL);
    const char *format = "--format=%h%n%(trailers:key=" ACCEPTANCE_TRAILER ",valueonly,unfold)";
    g_auto(GStrv) commits =
        git_list(repository, GIT_WORDS("log", "-z", "--no-show-signature", format, range), NULL);
    for (char **commit = commits; commit && *commit; commit++) {
        g_auto(GStrv) lines = g_strsplit(*commit, "\n", -1);
        for (size_t i = 1; lines[0] && lines[i] && *lines[i]; i++)
            run_add_trailer(head, lines[0], lines[i]);
    }
}

Record *measure_revisions(const Plan *plan, Workspace *workspace, const Revision *revisions,
                          size_t count, GError **error)
{
    const GPtrArray *variants = plan->variants;
    if (count == 1 && variants->len > 0)
        return measure_variants(plan, workspace, revisions, error);

    Plan shared = *plan;
    shared.family_size *= MAX(variants->len, 1);
    g_autoptr(Record) whole = measure_as(&shared, workspace, revisions, count,
                                         variants->len ? variants->pdata[0] : NULL, error);
    for (size_t i = 1; whole && i < variants->len; i++) {
        g_autoptr(Record) more =
            measure_as(&shared, workspace, revisions, count, variants->pdata[i], error);
        if (!more)
            return NULL;
        for (size_t side = 0; side < count; side++)
            run_move_benchmarks(whole->runs[side], more->runs[side]);
        diagnostics_merge(record_head(whole)->diagnostics, record_head(more)->diagnostics);
    }
    for (size_t side = 1; whole && side < count; side++)
        add_trailers(plan->repository, whole->runs[0], whole->runs[side]);
    return g_steal_pointer(&whole);
}

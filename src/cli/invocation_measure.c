// The measuring half of invocation.h: from revisions or commands to a record.
#include "base/digest.h"
#include "base/error.h"
#include "cli/invocation.h"
#include "compare/acceptance.h"
#include "git/git.h"
#include "git/revisions.h"
#include "measure/machine.h"
#include "store/store.h"

static Record *record_begin(const Invocation *invocation, const char *const *labels, size_t count)
{
    g_autofree char *session = g_uuid_string_random();
    Run *runs[MAX_SIDES] = {NULL};
    for (size_t side = 0; side < count; side++) {
        runs[side] = run_new("tare");
        runs[side]->time = runs[0]->time;
        runs[side]->label = g_strdup(labels[side]);
        runs[side]->session = g_strdup(session);
        machine_describe(runs[side]);
    }
    Record *record = record_new(count > 1 ? runs[0] : NULL, runs[count - 1]);
    record->shard = invocation->shard;
    record->shard_count = invocation->shard_count;
    record->split = g_strdup(selection_digest(invocation->selection));
    return record;
}

// A run of nothing must not pass for a run in which nothing regressed.
static bool measure(Invocation *invocation, Record *record, const Site *sites, GError **error)
{
    diagnostics_merge(record_head(record)->diagnostics, invocation->config->diagnostics);
    if (!session_measure(&invocation->plan, sites, record_base(record) ? 2 : 1, error))
        return false;
    return record->shard_count > 1 || record_head(record)->benchmarks->len > 0 ||
           (record_base(record) && record_base(record)->benchmarks->len > 0) ||
           fail(error, TARE_ERROR_USAGE, "no benchmark matches --filter; `tare list` names them");
}

// A store that cannot be used is better found before the measuring than after.
static bool check_store(const Invocation *invocation, GError **error)
{
    g_autoptr(Store) store = store_open(invocation->project->store, true, error);
    return store != NULL;
}

static void apply_trailers(const Invocation *invocation, Record *record)
{
    if (!record_base(record) || !record_base(record)->commit || !record_head(record)->commit)
        return;
    g_autofree char *range =
        g_strconcat(record_base(record)->commit, "..", record_head(record)->commit, NULL);
    const char *format = "--format=%h%n%(trailers:key=" ACCEPTANCE_TRAILER ",valueonly,unfold)";
    g_auto(GStrv) commits =
        git_list(invocation->project->root,
                 GIT_WORDS("log", "-z", "--no-show-signature", format, range), NULL);
    for (char **commit = commits; commit && *commit; commit++) {
        g_auto(GStrv) lines = g_strsplit(*commit, "\n", -1);
        for (size_t i = 1; lines[0] && lines[i] && *lines[i]; i++)
            acceptance_apply(record_base(record), record_head(record), lines[0], lines[i]);
    }
}

Record *invocation_measure_revisions(Invocation *invocation, const Revision *base,
                                     const Revision *head, GError **error)
{
    const char *labels[] = {base ? base->label : NULL, head->label};
    g_autoptr(Record) record = record_begin(invocation, labels + !base, base ? 2 : 1);
    SideRequest requests[] = {{base ? base->commit : NULL, labels[0]}, {head->commit, labels[1]}};
    g_autoptr(GPtrArray) sides =
        check_store(invocation, error)
            ? workspace_build(invocation->workspace, requests + !base, base ? 2 : 1, error)
            : NULL;
    if (!sides)
        return NULL;
    g_autoptr(GChecksum) sources = g_checksum_new(G_CHECKSUM_SHA256);
    Site sites[MAX_SIDES];
    for (size_t i = 0; i < sides->len; i++) {
        const Side *side = sides->pdata[i];
        Run *run = i + 1 < sides->len ? record_base(record) : record_head(record);
        run->commit = g_strdup(side->commit);
        run->dirty = side->dirty;
        if (side->sources)
            digest_add(sources, side->sources);
        sites[i] = (Site){side, .run = run};
    }
    record->sources = g_strdup(g_checksum_get_string(sources));
    if (!measure(invocation, record, sites, error))
        return NULL;
    apply_trailers(invocation, record);
    return g_steal_pointer(&record);
}

Record *invocation_measure_here(Invocation *invocation, const char *const *base_argv,
                                const char *const *labels, GError **error)
{
    g_autoptr(Record) record = record_begin(invocation, labels, base_argv ? 2 : 1);
    const char *root = invocation->project->root;
    if (root && !base_argv)
        record_head(record)->commit = git_head_and_state(root, &record_head(record)->dirty);
    record->sources = g_strjoin("\n", labels[0], base_argv ? labels[1] : NULL, NULL);
    g_autoptr(Side) base = base_argv ? side_here(root, error) : NULL;
    g_autoptr(Side) head = base || !base_argv ? side_here(root, error) : NULL;
    if (!head)
        return NULL;
    Site sites[] = {{base, base_argv, record_base(record)}, {head, NULL, record_head(record)}};
    return check_store(invocation, error) && measure(invocation, record, sites + !base_argv, error)
               ? g_steal_pointer(&record)
               : NULL;
}

void invocation_renew_tree(Invocation *invocation, const char *commit)
{
    workspace_renew(invocation->workspace, commit);
}

GPtrArray *invocation_list(Invocation *invocation, GError **error)
{
    bool has_suite = false;
    for (size_t i = 0; i < invocation->config->specs->len; i++)
        has_suite |= ((const Spec *)invocation->config->specs->pdata[i])->is_suite;
    if (!has_suite)
        return session_list(&invocation->plan, NULL, error);

    g_autoptr(Run) run = run_new("tare");
    if (!store_make_directory(invocation->project->store, error))
        return NULL;
    g_autoptr(GPtrArray) sides =
        workspace_build(invocation->workspace, &(SideRequest){.label = "work tree"}, 1, error);
    if (!sides)
        return NULL;
    Site site = {sides->pdata[0], .run = run};
    GPtrArray *names = session_list(&invocation->plan, &site, error);
    diagnostics_merge(invocation->config->diagnostics, run->diagnostics);
    return names;
}

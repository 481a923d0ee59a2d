// The measuring half of invocation.h: from revisions or commands to a record.
#include "base/digest.h"
#include "base/error.h"
#include "cli/invocation.h"
#include "compare/acceptance.h"
#include "config/absolute_paths.h"
#include "git/git.h"
#include "git/revisions.h"
#include "measure/machine.h"
#include "measure/tree/old_base.h"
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

static Tree *obtain(Invocation *invocation, const Revision *revision, Run *run, GChecksum *sources,
                    GError **error)
{
    Workshop *workshop = &invocation->workshop;
    if (!invocation->project->root)
        return tree_build_in_place(workshop, error);
    g_autoptr(Snapshot) snapshot =
        snapshot_take(workshop->work_tree, revision->commit, workshop->diagnostics, error);
    if (!snapshot)
        return NULL;
    run->commit = g_strdup(snapshot->commit);
    run->dirty = snapshot_is_dirty(snapshot);
    digest_add(sources, snapshot->tracked_digest);
    return tree_obtain(workshop, snapshot, revision->label, error);
}

static Site site_in(const Invocation *invocation, const Tree *tree, Run *run)
{
    return (Site){tree->root,
                  tree->directory,
                  invocation->project->root,
                  tree->build_failure,
                  .python_path = tree->python_path,
                  .run = run};
}

static GHashTable *names_declared_in(const Config *config)
{
    if (!config)
        return NULL;
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < config->specs->len; i++)
        g_hash_table_add(names, g_strdup(((const Spec *)config->specs->pdata[i])->name));
    return names;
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
    g_autoptr(GChecksum) sources = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(Tree) base_tree = NULL;
    g_autoptr(Tree) head_tree = NULL;
    if (!check_store(invocation, error) ||
        (base && !(base_tree = obtain(invocation, base, record_base(record), sources, error))) ||
        !(head_tree = obtain(invocation, head, record_head(record), sources, error)))
        return NULL;
    record->sources = g_strdup(g_checksum_get_string(sources));

    const Workshop *workshop = &invocation->workshop;
    g_autoptr(Config) base_config =
        base && base->commit ? project_config_at(invocation->project, base->commit, NULL) : NULL;
    bool only_base_fails =
        base && base->commit && base_tree->build_failure && !head_tree->build_failure;
    if (only_base_fails && base_config &&
        !old_base_rebuild(workshop, base_config, base->commit, &base_tree, error))
        return NULL;

    Site sites[] = {site_in(invocation, base_tree ?: head_tree, record_base(record)),
                    site_in(invocation, head_tree, record_head(record))};
    if (base && invocation->project->root)
        absolute_paths_check(invocation->config, invocation->project->root);
    g_autoptr(GHashTable) base_names = names_declared_in(base_config);
    invocation->plan.base_names = base_names;
    bool measured = measure(invocation, record, sites + !base, error);
    invocation->plan.base_names = NULL;
    if (!measured)
        return NULL;
    if (only_base_fails && !base_config)
        old_base_excuse(workshop, base_tree, record_base(record), record_head(record),
                        !head->commit);
    apply_trailers(invocation, record);
    return g_steal_pointer(&record);
}

Record *invocation_measure_here(Invocation *invocation, const char *const *base_argv,
                                const char *const *labels, GError **error)
{
    g_autoptr(Record) record = record_begin(invocation, labels, base_argv ? 2 : 1);
    g_autofree char *here = g_get_current_dir();
    const char *root = invocation->project->root;
    if (root && !base_argv)
        record_head(record)->commit = git_head_and_state(root, &record_head(record)->dirty);
    record->sources = g_strjoin("\n", labels[0], base_argv ? labels[1] : NULL, NULL);
    Site sites[] = {{root ?: here, here, .argv = base_argv, .run = record_base(record)},
                    {root ?: here, here, .run = record_head(record)}};
    return check_store(invocation, error) && measure(invocation, record, sites + !base_argv, error)
               ? g_steal_pointer(&record)
               : NULL;
}

void invocation_renew_tree(Invocation *invocation, const char *commit)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(invocation->project->root, commit, NULL, NULL);
    if (snapshot)
        tree_renew(&invocation->workshop, snapshot);
}

GPtrArray *invocation_list(Invocation *invocation, GError **error)
{
    bool has_suite = false;
    for (size_t i = 0; i < invocation->config->specs->len; i++)
        has_suite |= ((const Spec *)invocation->config->specs->pdata[i])->is_suite;
    if (!has_suite)
        return session_list(&invocation->plan, NULL, error);

    g_autoptr(Run) run = run_new("tare");
    g_autoptr(GChecksum) sources = g_checksum_new(G_CHECKSUM_SHA256);
    if (!store_make_directory(invocation->project->store, error))
        return NULL;
    g_autoptr(Tree) tree = obtain(invocation, &(Revision){NULL, "work tree"}, run, sources, error);
    if (!tree)
        return NULL;
    Site site = site_in(invocation, tree, run);
    GPtrArray *names = session_list(&invocation->plan, &site, error);
    diagnostics_merge(invocation->config->diagnostics, run->diagnostics);
    return names;
}

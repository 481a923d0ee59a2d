#include "model/record.h"

#include "base/error.h"
#include "model/edits.h"

Record *record_new(Run *base, Run *head)
{
    Record *record = g_memdup2(&(Record){.shard = 1, .shard_count = 1}, sizeof *record);
    if (base)
        record_take_run(record, base);
    if (head)
        record_take_run(record, head);
    return record;
}

void record_free(Record *record)
{
    if (!record)
        return;
    for (size_t side = 0; side < record->run_count; side++)
        run_free(record->runs[side]);
    g_free(record->split);
    g_free(record->sources);
    g_free(record);
}

void record_take_run(Record *record, Run *run)
{
    g_assert(record->run_count < MOST_SIDES);
    record->runs[record->run_count++] = run;
}

Run *record_base(const Record *record)
{
    return record->run_count > 1 ? record->runs[0] : NULL;
}

Run *record_head(const Record *record)
{
    return record->runs[record->run_count - 1];
}

static char *renamed(const char *name, const char *suffix, bool adds)
{
    return adds ? g_strconcat(name, suffix, NULL) : g_strndup(name, strlen(name) - strlen(suffix));
}

void record_name_by_variant(Record *record, bool adds)
{
    for (size_t side = 0; side < record->run_count; side++) {
        Run *run = record->runs[side];
        const char *variant = g_tree_lookup(run->environment, FACT_VARIANT);
        g_autofree char *suffix = g_strdup_printf(" [%s]", variant ?: "");
        if (variant)
            g_hash_table_remove_all(run->by_name);
        for (size_t i = 0; variant && i < run->benchmarks->len; i++) {
            Benchmark *benchmark = run->benchmarks->pdata[i];
            g_autofree char *name = benchmark->name;
            g_autofree char *suite = benchmark->suite;
            benchmark->name = renamed(name, suffix, adds);
            benchmark->suite = suite ? renamed(suite, suffix, adds) : NULL;
            g_hash_table_insert(run->by_name, benchmark->name, benchmark);
        }
    }
}

static char *describe_commits(const Record *record)
{
    GString *text = g_string_new(record->run_count == 1 ? "a run of " : "");
    for (size_t side = record->run_count; side-- > 0;)
        g_string_append_printf(text, "%.10s%s", record->runs[side]->commit ?: "no commit",
                               side > 1    ? ", "
                               : side == 1 ? " against "
                                           : "");
    return g_string_free(text, false);
}

static bool have_same_commits(const Record *one, const Record *other)
{
    bool same = one->run_count == other->run_count;
    for (size_t side = 0; same && side < one->run_count; side++)
        same = g_strcmp0(one->runs[side]->commit, other->runs[side]->commit) == 0;
    return same;
}

static bool check_alike(const Record *first, const char *first_name, const Record *shard,
                        const char *name, GError **error)
{
    if (!have_same_commits(first, shard)) {
        g_autofree char *expected = describe_commits(first);
        g_autofree char *found = describe_commits(shard);
        return fail(error, TARE_ERROR_USAGE,
                    "%s is from other commits: it holds %s, and %s holds %s; measure all shards on "
                    "the same commits",
                    name, found, first_name, expected);
    }
    if (g_strcmp0(first->sources, shard->sources) != 0)
        return fail(error, TARE_ERROR_USAGE,
                    "%s and %s measured different uncommitted changes or "
                    "commands; measure all shards on the same files",
                    first_name, name);
    if (first->shard_count != shard->shard_count)
        return fail(error, TARE_ERROR_USAGE,
                    "%s is one of %u shards, but %s is one of %u; merge "
                    "the shards of one split",
                    name, shard->shard_count, first_name, first->shard_count);
    if (g_strcmp0(first->split, shard->split) != 0)
        return fail(error, TARE_ERROR_USAGE,
                    "%s and %s split the benchmarks differently; give "
                    "every shard the same --filter, --mode and --balance",
                    first_name, name);
    return true;
}

// Sets order[i] to the place of shard i + 1 among the arguments, plus one.
static bool check_complete(Record *const *shards, const char *const *names, size_t count,
                           size_t *order, GError **error)
{
    unsigned total = shards[0]->shard_count;
    for (size_t i = 0; i < count; i++) {
        if (!check_alike(shards[0], names[0], shards[i], names[i], error))
            return false;
        size_t *place = &order[shards[i]->shard - 1];
        if (*place)
            return fail(error, TARE_ERROR_USAGE,
                        "shard %u/%u is repeated, in %s and %s; give each "
                        "once",
                        shards[i]->shard, total, names[*place - 1], names[i]);
        *place = i + 1;
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    for (unsigned i = 0; i < total && missing->len < 200; i++) {
        if (!order[i])
            g_string_append_printf(missing, "%s%u/%u", missing->len ? ", " : "", i + 1, total);
    }
    return !missing->len || fail(error, TARE_ERROR_USAGE,
                                 "missing shard %s; a verdict needs all %u, so see whether "
                                 "its job failed",
                                 missing->str, total);
}

static gboolean widen_environment(void *name, void *value, void *run)
{
    const char *known = g_tree_lookup(((Run *)run)->environment, name);
    if (g_strcmp0(known, value) != 0)
        run_set_environment(run, name, "various");
    return false;
}

static bool is_in(const Benchmark *benchmark, const void *run)
{
    return run_find(run, benchmark->name) != NULL;
}

static bool has_failed_in(const Benchmark *benchmark, const void *run)
{
    return is_in(benchmark, run) && run_find(run, benchmark->name)->status != STATUS_OK;
}

// A suite that fails as a whole does so in every shard; one such failure is enough.
static void absorb(Run *into, Run *from)
{
    run_remove_where(from, has_failed_in, into);
    run_remove_where(into, is_in, from);
    run_move_benchmarks(into, from);
    diagnostics_merge(into->diagnostics, from->diagnostics);
    if (!into->edits)
        into->edits = g_steal_pointer(&from->edits);
    else if (from->edits)
        edits_merge(into->edits, from->edits);
    g_tree_foreach(from->environment, widen_environment, into);
}

static int by_position(const void *left, const void *right)
{
    const Benchmark *a = *(Benchmark *const *)left;
    const Benchmark *b = *(Benchmark *const *)right;
    return a->position != b->position ? (a->position > b->position) - (a->position < b->position)
                                      : strcmp(a->name, b->name);
}

Record *record_merge(Record *const *shards, const char *const *names, size_t count, GError **error)
{
    g_autofree size_t *order = g_new0(size_t, shards[0]->shard_count);
    if (!check_complete(shards, names, count, order, error))
        return NULL;
    Record *first = shards[order[0] - 1];
    Record *whole = record_new(NULL, NULL);
    whole->sources = g_strdup(first->sources);
    for (size_t side = 0; side < first->run_count; side++) {
        record_take_run(whole, g_steal_pointer(&first->runs[side]));
        for (size_t i = 1; i < count; i++)
            absorb(whole->runs[side], shards[order[i] - 1]->runs[side]);
        if (count > 1)
            g_ptr_array_sort(whole->runs[side]->benchmarks, by_position);
    }
    return whole;
}

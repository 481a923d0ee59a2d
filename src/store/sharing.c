#include "store/sharing.h"

#include "base/interrupt.h"
#include "base/json.h"
#include "store/saved.h"

enum { LARGEST_RUN_BYTES = 64 << 20, BATCH_BYTES = 16 << 20 };

static bool wants_all(G_GNUC_UNUSED const char *name, G_GNUC_UNUSED void *data)
{
    return true;
}

static char *directory_of(const char *project)
{
    return g_strconcat(*project ? "projects/" : "", project, *project ? "/" : "", "runs/", NULL);
}

// Made of nothing that keep_only_figures() removes or that a later version adds, so that a run has
// one name in every store.
static char *path_of(const Run *run, const char *directory)
{
    g_autoptr(json_t) facts =
        json_pack("[I, o, o, o, o]", (json_int_t)run->time, json_text(run->commit),
                  json_text(run->source), json_text(run->session), json_text_map(run->environment));
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        json_array_append_new(facts, json_text(benchmark->name));
        for (size_t j = 0; j < benchmark->metrics->len; j++)
            json_array_append_new(facts, json_amount(metric_value(benchmark->metrics->pdata[j])));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_exact(text, facts);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    // git stores a directory anew whenever it gains a file, so each is kept small.
    return g_strdup_printf("%s%.2s/%.30s.tare", directory, digest, digest + 2);
}

// From the path of each stored run of a commit to its id, an int64_t *.
static GHashTable *index_store(Store *store, const char *directory, GError **error)
{
    g_autoptr(GPtrArray) runs = store_select(store, wants_all, NULL, error);
    if (!runs)
        return NULL;
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->commit && !run->dirty)
            g_hash_table_insert(ids, path_of(run, directory), g_memdup2(&run->id, sizeof run->id));
    }
    return ids;
}

static void keep_only_figures(Run *run)
{
    diagnostics_free(run->diagnostics);
    run->diagnostics = diagnostics_new();
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        Benchmark *benchmark = run->benchmarks->pdata[i];
        for (size_t slot = 0; slot < PROFILE_SLOTS; slot++)
            g_clear_pointer(benchmark_profile_slot(benchmark, slot), profile_free);
        g_ptr_array_set_size(benchmark->notes, 0);
        // These hold the arguments of traced calls.
        g_ptr_array_set_size(benchmark->calls, 0);
        g_clear_pointer(&benchmark->output.digest, g_free);
        if (benchmark->failure) {
            g_free(benchmark->failure);
            benchmark->failure = g_strdup("it failed; the shared history does not keep why");
        }
    }
}

static void text_free(void *text)
{
    g_string_free(text, true);
}

bool sharing_push(Store *store, SharedRef *ref, const char *project, Transfer *transfer,
                  GError **error)
{
    g_autofree char *directory = directory_of(project);
    g_autoptr(GHashTable) ids = index_store(store, directory, error);
    if (!ids)
        return false;
    g_autoptr(GHashTable) contents =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, text_free);
    GHashTableIter runs;
    g_hash_table_iter_init(&runs, ids);
    for (void *path, *id; g_hash_table_iter_next(&runs, &path, &id);) {
        if (g_hash_table_contains(shared_ref_files(ref), path))
            continue;
        Run *run = interrupt_check(error) ? store_load(store, *(int64_t *)id, error) : NULL;
        if (!run)
            return false;
        keep_only_figures(run);
        g_autoptr(Record) record = record_new(NULL, run);
        g_hash_table_insert(contents, path, saved_write(record));
    }
    *transfer = (Transfer){g_hash_table_size(contents),
                           g_hash_table_size(ids) - g_hash_table_size(contents)};
    return shared_ref_add(ref, contents, error);
}

static void pass_over(Diagnostics *diagnostics, const char *cause)
{
    diagnostics_warn(diagnostics, "shared-run-unreadable", NULL, NULL,
                     "a file of " SHARING_REF " was passed over: %s", cause);
}

// Adds to `records` and empties `batch`.
static bool read_batch(const SharedRef *ref, GPtrArray *batch, GPtrArray *records,
                       Diagnostics *diagnostics, GError **error)
{
    g_autoptr(GPtrArray) contents = shared_ref_read(ref, batch, error);
    for (size_t i = 0; contents && i < contents->len; i++) {
        g_autoptr(GError) damage = NULL;
        Record *record = saved_parse(g_bytes_get_data(contents->pdata[i], NULL) ?: "",
                                     g_bytes_get_size(contents->pdata[i]), &damage);
        if (record)
            g_ptr_array_add(records, record);
        else
            pass_over(diagnostics, damage->message);
    }
    g_ptr_array_set_size(batch, 0);
    return contents != NULL;
}

static int compare_times(const void *left, const void *right)
{
    int64_t first = (*(Run *const *)left)->time, second = (*(Run *const *)right)->time;
    return (first > second) - (first < second);
}

// A store numbers its runs in the order of their arrival.
static bool add_in_order(Store *store, const GPtrArray *records, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (size_t i = 0; i < records->len; i++)
        g_ptr_array_add(runs, record_head(records->pdata[i]));
    g_ptr_array_sort(runs, compare_times);
    return store_add(store, (Run **)runs->pdata, runs->len, error);
}

bool sharing_fetch(Store *store, const SharedRef *ref, const char *project, Transfer *transfer,
                   Diagnostics *diagnostics, GError **error)
{
    g_autofree char *directory = directory_of(project);
    // A new store gets its tables from the first addition.
    g_autoptr(GHashTable) ids =
        store_add(store, NULL, 0, error) ? index_store(store, directory, error) : NULL;
    if (!ids)
        return false;
    *transfer = (Transfer){0};
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    uint64_t batch_bytes = 0;
    GHashTableIter files;
    g_hash_table_iter_init(&files, shared_ref_files(ref));
    for (void *path, *value; g_hash_table_iter_next(&files, &path, &value);) {
        const SharedFile *file = value;
        if (!g_str_has_prefix(path, directory))
            continue;
        if (g_hash_table_contains(ids, path)) {
            transfer->already++;
        } else if (file->bytes > LARGEST_RUN_BYTES) {
            pass_over(diagnostics, "it is larger than 64 MiB");
        } else {
            g_ptr_array_add(batch, value);
            batch_bytes = (batch->len > 1 ? batch_bytes : 0) + file->bytes;
            if (batch_bytes > BATCH_BYTES && !read_batch(ref, batch, records, diagnostics, error))
                return false;
        }
    }
    if (!read_batch(ref, batch, records, diagnostics, error))
        return false;
    transfer->moved = records->len;
    return add_in_order(store, records, error);
}

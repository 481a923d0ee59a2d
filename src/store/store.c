#include "store/store.h"

#include "base/error.h"
#include "base/files.h"
#include "format/packed_profile.h"
#include "store/codec.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 60 * 1000 };

// It also migrates format 1, whose tables are the same and whose rows stay as they are.
// AUTOINCREMENT keeps a pruned run's number from ever naming another.
static const char SCHEMA[] =
    "CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  digest TEXT NOT NULL UNIQUE, body TEXT NOT NULL);"
    "CREATE TABLE IF NOT EXISTS benchmarks (run INTEGER NOT NULL, position INTEGER NOT NULL,"
    "  name TEXT NOT NULL, failed INTEGER NOT NULL, body TEXT NOT NULL,"
    "  PRIMARY KEY (run, position));"
    "CREATE TABLE IF NOT EXISTS profiles (run INTEGER NOT NULL, position INTEGER NOT NULL,"
    "  mode TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (run, position, mode));"
    "PRAGMA user_version = 2;";

struct Store {
    sqlite3 *database;
    char *path;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool refuse(const Store *store, GError **error)
{
    int code = sqlite3_errcode(store->database);
    const char *cure = code == SQLITE_FULL || code == SQLITE_IOERR
                           ? "free some space; the runs stored before are intact"
                       : code == SQLITE_NOTADB || code == SQLITE_CORRUPT
                           ? "move it away, or name another place with --store"
                       : code == SQLITE_BUSY ? "another process has held it for a minute"
                                             : "check its permissions, or use --store";
    return fail(error, TARE_ERROR_SYSTEM, "cannot use the store %s: %s; %s", store->path,
                sqlite3_errmsg(store->database), cure);
}

static bool execute(Store *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           refuse(store, error);
}

// Commits if `sound`, and otherwise takes everything back.
static bool end_transaction(Store *store, bool sound, GError **error)
{
    if (sound && execute(store, "COMMIT", error))
        return true;
    execute(store, "ROLLBACK", NULL);
    return false;
}

// Binds `id` to the first parameter, if there is one. A statement that could not be prepared is
// NULL, and fails when it is stepped.
static sqlite3_stmt *prepare(Store *store, const char *sql, int64_t id)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL);
    if (sqlite3_bind_parameter_count(statement) > 0)
        sqlite3_bind_int64(statement, 1, id);
    return statement;
}

static bool next_row(sqlite3_stmt *statement)
{
    return statement && sqlite3_step(statement) == SQLITE_ROW;
}

// After the last next_row(): whether that was the end rather than a failure.
static bool finished(Store *store, GError **error)
{
    return sqlite3_errcode(store->database) == SQLITE_DONE || refuse(store, error);
}

static bool perform(Store *store, sqlite3_stmt *statement, GError **error)
{
    return !next_row(statement) && finished(store, error);
}

static bool read_version(Store *store, int *version, GError **error)
{
    g_autoptr(sqlite3_stmt) query = prepare(store, "PRAGMA user_version", 0);
    if (!next_row(query))
        return refuse(store, error);
    *version = sqlite3_column_int(query, 0);
    return *version <= STORE_FORMAT ||
           fail(error, TARE_ERROR_BAD_DATA,
                "the store %s has format %d, from a newer tare, and is left untouched; upgrade, or "
                "name another place with --store",
                store->path, *version);
}

// SQLite would take this for another process's lock, and wait.
static bool check_locks(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    bool locks = fcntl(fd, F_SETLK, &(struct flock){.l_type = F_RDLCK, .l_len = 1}) == 0 ||
                 errno == EAGAIN || errno == EACCES ||
                 fail(error, TARE_ERROR_SYSTEM,
                      "cannot lock the store %s: %s; name a place on a local disk with --store",
                      path, g_strerror(errno));
    close(fd);
    return locks;
}

static bool connect(Store *store, const char *path, int *version, GError **error)
{
    sqlite3_close(store->database);
    if (sqlite3_open(path, &store->database) != SQLITE_OK)
        return refuse(store, error);
    if (!check_locks(path, error))
        return false;
    sqlite3_busy_timeout(store->database, BUSY_TIMEOUT_MS);
    return read_version(store, version, error);
}

Store *store_open(const char *directory, bool create, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);
    store->path = g_canonicalize_filename("runs.sqlite", directory);
    int version = 0;
    if (create && !store_make_directory(directory, error))
        return NULL;
    if ((create || g_file_test(store->path, G_FILE_TEST_EXISTS)) &&
        !connect(store, store->path, &version, error))
        return NULL;
    if (create)
        file_make_private(store->path);
    if (version == 0 && !create &&
        !(connect(store, ":memory:", &version, error) && execute(store, SCHEMA, error)))
        return NULL;
    return g_steal_pointer(&store);
}

void store_close(Store *store)
{
    if (!store)
        return;
    sqlite3_close(store->database);
    g_free(store->path);
    g_free(store);
}

static char *text_of(json_t *taken)
{
    GString *text = g_string_new(NULL);
    json_append_exact(text, taken);
    json_decref(taken);
    return g_string_free(text, false);
}

static bool add_profiles(Store *store, int64_t id, size_t position, const Benchmark *benchmark,
                         GError **error)
{
    for (size_t slot = 0; slot < PROFILE_SLOTS; slot++) {
        const Profile *profile = *benchmark_profile_slot(benchmark, slot);
        if (!profile)
            continue;
        g_autoptr(GBytes) packed = packed_profile_write(profile);
        g_autoptr(sqlite3_stmt) row = prepare(store, "INSERT INTO profiles VALUES (?,?,?,?)", id);
        sqlite3_bind_int64(row, 2, position);
        sqlite3_bind_text(row, 3, profile_slot_name(slot), -1, SQLITE_STATIC);
        sqlite3_bind_blob64(row, 4, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                            SQLITE_STATIC);
        if (!perform(store, row, error))
            return false;
    }
    return true;
}

static bool add_benchmarks(Store *store, const Run *run, const GPtrArray *bodies, GError **error)
{
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        g_autofree char *name = g_utf8_make_valid(benchmark->name, -1);
        g_autoptr(sqlite3_stmt) row =
            prepare(store, "INSERT INTO benchmarks VALUES (?,?,?,?,?)", run->id);
        sqlite3_bind_int64(row, 2, i);
        sqlite3_bind_text(row, 3, name, -1, SQLITE_STATIC);
        sqlite3_bind_int(row, 4, benchmark->status != STATUS_OK);
        sqlite3_bind_text(row, 5, bodies->pdata[i], -1, SQLITE_STATIC);
        if (!perform(store, row, error) || !add_profiles(store, run->id, i, benchmark, error))
            return false;
    }
    return true;
}

static bool add_run(Store *store, Run *run, GError **error)
{
    g_autofree char *body = text_of(codec_write_run(run));
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(digest, (guchar *)body, -1);
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        g_ptr_array_add(bodies, text_of(codec_write_benchmark(run->benchmarks->pdata[i])));
        g_checksum_update(digest, bodies->pdata[i], -1);
    }

    g_autoptr(sqlite3_stmt) known = prepare(store, "SELECT id FROM runs WHERE digest = ?", 0);
    sqlite3_bind_text(known, 1, g_checksum_get_string(digest), -1, SQLITE_STATIC);
    if (next_row(known)) {
        run->id = sqlite3_column_int64(known, 0);
        return true;
    }
    g_autoptr(sqlite3_stmt) row = prepare(store, "INSERT INTO runs VALUES (NULL,?,?)", 0);
    sqlite3_bind_text(row, 1, g_checksum_get_string(digest), -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 2, body, -1, SQLITE_STATIC);
    if (!perform(store, row, error))
        return false;
    run->id = sqlite3_last_insert_rowid(store->database);
    return add_benchmarks(store, run, bodies, error);
}

bool store_add(Store *store, Run *const *runs, size_t count, GError **error)
{
    int version = 0;
    if (!execute(store, "BEGIN IMMEDIATE", error))
        return false;
    bool sound = read_version(store, &version, error) &&
                 (version == STORE_FORMAT || execute(store, SCHEMA, error));
    for (size_t i = 0; i < count; i++)
        sound = sound && add_run(store, runs[i], error);
    sound = end_transaction(store, sound, error);
    for (size_t i = 0; i < count && !sound; i++)
        runs[i]->id = 0;
    return sound;
}

static json_t *column_json(sqlite3_stmt *row, int column, GError **error)
{
    const char *text = (const char *)sqlite3_column_text(row, column) ?: "";
    return json_parse(text, strlen(text), error);
}

// From a row that starts with id and body.
static Run *read_run(sqlite3_stmt *row, GError **error)
{
    g_autoptr(json_t) body = column_json(row, 1, error);
    Run *run = body ? codec_read_run(body, error) : NULL;
    if (run)
        run->id = sqlite3_column_int64(row, 0);
    return run;
}

static Benchmark *read_benchmark(Run *run, sqlite3_stmt *row, int column, GError **error)
{
    g_autoptr(json_t) body = column_json(row, column, error);
    return body ? codec_read_benchmark(run, body, error) : NULL;
}

static bool load_contents(Store *store, Run *run, GError **error)
{
    g_autoptr(sqlite3_stmt) benchmarks =
        prepare(store, "SELECT body FROM benchmarks WHERE run = ? ORDER BY position", run->id);
    while (next_row(benchmarks)) {
        if (!read_benchmark(run, benchmarks, 0, error))
            return false;
    }
    if (!finished(store, error))
        return false;
    g_autoptr(sqlite3_stmt) profiles =
        prepare(store, "SELECT position, mode, body FROM profiles WHERE run = ?", run->id);
    while (next_row(profiles)) {
        uint64_t position = sqlite3_column_int64(profiles, 0);
        size_t slot = 0;
        while (slot < PROFILE_SLOTS && g_strcmp0((const char *)sqlite3_column_text(profiles, 1),
                                                 profile_slot_name(slot)) != 0)
            slot++;
        if (position >= run->benchmarks->len || slot == PROFILE_SLOTS)
            continue;
        const void *packed = sqlite3_column_blob(profiles, 2);
        Profile *profile = packed_profile_read(packed, sqlite3_column_bytes(profiles, 2), error);
        if (!profile)
            return false;
        Profile **place = benchmark_profile_slot(run->benchmarks->pdata[position], slot);
        profile_free(*place);
        *place = profile;
    }
    return finished(store, error);
}

Run *store_load(Store *store, int64_t id, GError **error)
{
    // While this row is open, all queries see the same state.
    g_autoptr(sqlite3_stmt) row = prepare(store, "SELECT id, body FROM runs WHERE id = ?", id);
    if (!next_row(row)) {
        if (finished(store, error))
            fail(error, TARE_ERROR_USAGE,
                 "there is no run %" G_GINT64_FORMAT "; `tare log` lists "
                 "them",
                 id);
        return NULL;
    }
    g_autoptr(Run) run = read_run(row, error);
    if (run && load_contents(store, run, error))
        return g_steal_pointer(&run);
    g_prefix_error(error, "run %" G_GINT64_FORMAT " is damaged: ", id);
    return NULL;
}

static void summary_clear(void *pointer)
{
    RunSummary *summary = pointer;
    g_free(summary->commit);
    g_free(summary->label);
    g_free(summary->source);
}

GArray *store_list(Store *store, GError **error)
{
    g_autoptr(GArray) summaries = g_array_new(false, false, sizeof(RunSummary));
    g_array_set_clear_func(summaries, summary_clear);
    g_autoptr(sqlite3_stmt) rows =
        prepare(store,
                "SELECT id, runs.body, count(run), total(failed) FROM runs "
                "LEFT JOIN benchmarks ON run = id GROUP BY id ORDER BY id",
                0);
    while (next_row(rows)) {
        g_autoptr(Run) run = read_run(rows, error);
        if (!run)
            return NULL;
        RunSummary summary = {run->id,
                              run->time,
                              g_steal_pointer(&run->commit),
                              run->dirty,
                              g_steal_pointer(&run->label),
                              g_steal_pointer(&run->source),
                              sqlite3_column_int64(rows, 2),
                              sqlite3_column_int64(rows, 3)};
        g_array_append_val(summaries, summary);
    }
    return finished(store, error) ? g_steal_pointer(&summaries) : NULL;
}

static void keep_only_medians(const Benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        Metric *metric = benchmark->metrics->pdata[i];
        double median = metric_value(metric);
        g_array_unref(metric->rounds);
        metric->rounds = g_array_new(false, false, sizeof(double));
        metric_add_round(metric, median);
    }
}

GPtrArray *store_select(Store *store, bool (*wanted)(const char *name, void *data), void *data,
                        GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    g_autoptr(sqlite3_stmt) rows = prepare(store,
                                           "SELECT id, runs.body, name, benchmarks.body FROM runs "
                                           "JOIN benchmarks ON run = id ORDER BY id, position",
                                           0);
    for (Run *run = NULL; next_row(rows);) {
        if (!wanted((const char *)sqlite3_column_text(rows, 2) ?: "", data))
            continue;
        if (!run || run->id != sqlite3_column_int64(rows, 0)) {
            if (!(run = read_run(rows, error)))
                return NULL;
            g_ptr_array_add(runs, run);
        }
        const Benchmark *benchmark = read_benchmark(run, rows, 3, error);
        if (!benchmark)
            return NULL;
        keep_only_medians(benchmark);
    }
    return finished(store, error) ? g_steal_pointer(&runs) : NULL;
}

static bool delete_each(Store *store, const char *sql, const GArray *ids, GError **error)
{
    for (size_t i = 0; i < ids->len; i++) {
        g_autoptr(sqlite3_stmt) deletion = prepare(store, sql, g_array_index(ids, int64_t, i));
        if (!perform(store, deletion, error))
            return false;
    }
    return true;
}

bool store_prune(Store *store, const GArray *runs, const GArray *thinned, GError **error)
{
    if (runs->len + thinned->len == 0)
        return true;
    if (!execute(store, "BEGIN IMMEDIATE", error))
        return false;
    bool sound = delete_each(store, "DELETE FROM profiles WHERE run = ?", thinned, error) &&
                 delete_each(store, "DELETE FROM profiles WHERE run = ?", runs, error) &&
                 delete_each(store, "DELETE FROM benchmarks WHERE run = ?", runs, error) &&
                 delete_each(store, "DELETE FROM runs WHERE id = ?", runs, error);
    if (!end_transaction(store, sound, error))
        return false;
    // Shrinking the file takes room for a copy. Without that, later runs fill the freed pages.
    return execute(store, "VACUUM", NULL) || sqlite3_errcode(store->database) == SQLITE_FULL ||
           refuse(store, error);
}

int64_t store_profile_bytes(Store *store, int64_t id)
{
    g_autoptr(sqlite3_stmt) query =
        prepare(store, "SELECT total(length(body)) FROM profiles WHERE run = ?", id);
    return next_row(query) ? sqlite3_column_int64(query, 0) : 0;
}

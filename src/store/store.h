// Finished runs, in a SQLite file. Every change is one transaction, and processes may share it.
#pragma once

#include "model/run.h"

typedef struct Store Store;

// Makes the directory, private to its user, with a .gitignore that hides it.
bool store_make_directory(const char *directory, GError **error);

enum { STORE_SECRET_BYTES = 32 };
// The absolute path of a private file of random bytes, which are drawn once for each store. They
// must reach no saved file or report. Makes the file and the store's directory if need be.
char *store_secret_path(const char *directory, GError **error);

// Without `create`, a store that does not exist opens as an empty one and nothing is written. One
// from a newer version is refused untouched.
Store *store_open(const char *directory, bool create, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

// All or none. Sets their ids. A run that the store has already is not added again, and gets the
// id that it has there.
bool store_add(Store *store, Run *const *runs, size_t count, GError **error);
// With its profiles.
Run *store_load(Store *store, int64_t id, GError **error);

typedef struct {
    int64_t id, time;
    char *commit; // or NULL
    bool dirty;
    char *label, *source;
    int64_t benchmark_count, failed_count;
} RunSummary;

// Of RunSummary, oldest first.
GArray *store_list(Store *store, GError **error);

// Of Run, oldest first: every run with a benchmark that `wanted` accepts, holding only those, with
// the median as each metric's one round and no profiles.
GPtrArray *store_select(Store *store, bool (*wanted)(const char *name, void *data), void *data,
                        GError **error);

// Removes `runs` (of int64_t ids) and only the profiles of `thinned`, then gives the space back.
bool store_prune(Store *store, const GArray *runs, const GArray *thinned, GError **error);
// What the run's profiles take.
int64_t store_profile_bytes(Store *store, int64_t id);

#include "workspace/cargo.h"

#include "base/copy.h"
#include "base/files.h"
#include "workspace/state.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// The outputs are kept under cargo/KEY, by their names in a tree.
enum { KEY_LENGTH = 16, MOST_KEYS = 4 };
static const char WHOLE[] = ".whole";

// Locks all keys' directories against other processes. It is closed by the caller, if not -1.
static int lock_cache(const char *cache)
{
    int fd = open(cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX) != 0)
        close(g_steal_fd(&fd));
    return fd;
}

typedef struct {
    const char *kept, *root;
} Seeding;

static WalkStep seed_entry(const char *path, const struct stat *status, void *data, GError **error)
{
    const Seeding *seeding = data;
    const char *name = path_below(seeding->kept, path);
    g_autofree char *copy = g_build_filename(seeding->root, name, NULL);
    g_autofree char *parent = g_path_get_dirname(copy);
    struct stat present;
    if (g_str_equal(name, WHOLE))
        return WALK_PAST;
    if (lstat(copy, &present) == 0)
        return S_ISDIR(present.st_mode) ? WALK_ON : WALK_PAST;
    if (S_ISDIR(status->st_mode) && directory_has(path, "CACHEDIR.TAG") &&
        !directory_has(parent, "Cargo.toml"))
        return WALK_PAST;
    if (S_ISDIR(status->st_mode) || copy_with_times(path, copy, error))
        return WALK_ON;
    unlink(copy);
    return WALK_FAILED;
}

void cargo_seed(const Workspace *workspace, const char *key, const char *root)
{
    g_autofree char *cache = g_build_filename(workspace->slots->directory, "cargo", NULL);
    g_autofree char *kept = g_strdup_printf("%s/%.*s", cache, KEY_LENGTH, key);
    int fd = lock_cache(cache);
    if (fd < 0)
        return;
    if (directory_has(kept, WHOLE))
        walk(kept, seed_entry, &(Seeding){kept, root}, NULL);
    close(fd);
}

// Cargo's files of one unit are under .fingerprint/PACKAGE-HASH, build/PACKAGE-HASH and
// deps/CRATE-HASH.*. Gives the hash and, if the name holds it, the package.
static char *unit_of(const GRegex *regex, const char *name, char **package)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, name, 0, &match))
        return NULL;
    g_autofree char *folder = g_match_info_fetch(match, 1);
    if (package && !g_str_equal(folder, "deps"))
        *package = g_match_info_fetch(match, 2);
    return g_match_info_fetch(match, 3);
}

// A .d file is a rule for make, whose first prerequisite is the crate's root.
static bool is_compiled_from_outside(const Workspace *workspace, const char *path)
{
    g_autofree char *rule = file_read_text(path, SIZE_MAX, NULL);
    const char *source = rule ? strstr(rule, ": /") : NULL;
    return source && source == strstr(rule, ": ") &&
           !path_below(workspace->slots->directory, source + 2) &&
           !path_below(workspace->work_tree, source + 2);
}

// The hashes of all units of the packages that were compiled from outside, and only from there.
static GHashTable *outside_units(const Workspace *workspace, const char *root,
                                 const Inventory *manifest, const GRegex *regex)
{
    enum { OUTSIDE = 1, INSIDE = 2 };
    GHashTable *packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < manifest->items->len; i++) {
        char *package = NULL;
        char *hash = unit_of(regex, ((Item *)manifest->items->pdata[i])->name, &package);
        if (package)
            g_hash_table_insert(packages, hash, package);
        else
            g_free(hash);
    }
    for (size_t i = 0; i < manifest->items->len; i++) {
        const char *name = ((Item *)manifest->items->pdata[i])->name;
        bool is_rule = g_str_has_suffix(name, ".d") && !strstr(name, "/out/");
        g_autofree char *hash = is_rule ? unit_of(regex, name, NULL) : NULL;
        const char *package = hash ? g_hash_table_lookup(packages, hash) : NULL;
        if (!package)
            continue;
        g_autofree char *path = g_build_filename(root, name, NULL);
        unsigned seen = GPOINTER_TO_UINT(g_hash_table_lookup(sources, package));
        seen |= is_compiled_from_outside(workspace, path) ? OUTSIDE : INSIDE;
        g_hash_table_insert(sources, g_strdup(package), GUINT_TO_POINTER(seen));
    }
    GHashTableIter units;
    g_hash_table_iter_init(&units, packages);
    for (void *package; g_hash_table_iter_next(&units, NULL, &package);) {
        if (GPOINTER_TO_UINT(g_hash_table_lookup(sources, package)) != OUTSIDE)
            g_hash_table_iter_remove(&units);
    }
    return packages;
}

static bool keep_file(const char *root, const char *kept, const char *name)
{
    g_autofree char *from = g_build_filename(root, name, NULL);
    g_autofree char *to = g_build_filename(kept, name, NULL);
    struct stat made;
    struct stat known;
    if (lstat(from, &made) != 0 || S_ISDIR(made.st_mode))
        return true;
    return (lstat(to, &known) == 0 && known.st_size == made.st_size &&
            time_ns(known.st_mtim) == time_ns(made.st_mtim)) ||
           copy_with_times(from, to, NULL);
}

static void forget_oldest_key(const char *cache)
{
    g_autoptr(GDir) directory = g_dir_open(cache, 0, NULL);
    g_autofree char *oldest = NULL;
    int64_t oldest_ns = INT64_MAX;
    size_t count = 0;
    for (const char *name; directory && (name = g_dir_read_name(directory)); count++) {
        g_autofree char *path = g_build_filename(cache, name, NULL);
        struct stat status;
        if (stat(path, &status) == 0 && time_ns(status.st_mtim) < oldest_ns) {
            oldest_ns = time_ns(status.st_mtim);
            g_free(oldest);
            oldest = g_steal_pointer(&path);
        }
    }
    if (count > MOST_KEYS && oldest)
        tree_remove(oldest, NULL);
}

static bool has_cargo_output(const Inventory *manifest)
{
    for (size_t i = 0; i < manifest->items->len; i++) {
        if (g_str_has_suffix(((Item *)manifest->items->pdata[i])->name, "/.fingerprint"))
            return true;
    }
    return false;
}

void cargo_harvest(const Workspace *workspace, const char *key, const char *root,
                   const Inventory *manifest)
{
    if (!has_cargo_output(manifest))
        return;
    g_autoptr(GRegex) regex = g_regex_new(
        "^.*?/(\\.fingerprint|build|deps)/([^/]+)-([0-9a-f]{16})(?:[./]|$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) units = outside_units(workspace, root, manifest, regex);
    g_autofree char *cache = g_build_filename(workspace->slots->directory, "cargo", NULL);
    g_autofree char *kept = g_strdup_printf("%s/%.*s", cache, KEY_LENGTH, key);
    g_autofree char *whole = g_build_filename(kept, WHOLE, NULL);
    int fd = g_hash_table_size(units) > 0 && directory_make(cache, NULL) ? lock_cache(cache) : -1;
    if (fd < 0)
        return;
    // What an interrupted harvest left cannot be trusted.
    bool sound = (unlink(whole) == 0 || tree_remove(kept, NULL)) && directory_make(kept, NULL);
    for (size_t i = 0; i < manifest->items->len && sound; i++) {
        const char *name = ((Item *)manifest->items->pdata[i])->name;
        g_autofree char *hash = unit_of(regex, name, NULL);
        if (hash ? g_hash_table_contains(units, hash)
                 : g_str_has_suffix(name, "target/CACHEDIR.TAG"))
            sound = keep_file(root, kept, name);
    }
    if (sound)
        file_write(whole, "", 0, NULL);
    forget_oldest_key(cache);
    close(fd);
}

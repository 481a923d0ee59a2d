#include "workspace/slots.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/files.h"
#include "workspace/inventory.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// Slots past the usual number are made only while all others are in use.
enum { USUAL_SLOTS = 4, MOST_SLOTS = 100, NAME_LENGTH = 12 };
// Holds the paths of the store and the work tree, each ended by NUL.
static const char OWNER[] = "owner";
static const char ELSEWHERE[] = "set TARE_TREES to a directory on a local disk";

char *slot_path(const char *directory, int slot, const char *ending)
{
    return g_strdup_printf("%s/%02d%s", directory, slot, ending);
}

static bool is_in_repository(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return directory_has(path, ".git") || (!g_str_equal(parent, path) && is_in_repository(parent));
}

// A tree's path is written into scripts, and many a build fails on a space in it.
static bool is_plain(const char *path)
{
    return g_regex_match_simple("^/[\\w/.@+\\x80-\\xff-]*$", path, G_REGEX_RAW, 0);
}

static void add_place(GPtrArray *places, const char *parent, const char *name, const char *key)
{
    g_autofree char *real = parent && *parent == '/' ? path_resolve(parent) : NULL;
    if (real && is_plain(real))
        g_ptr_array_add(places, g_build_filename(real, name, key, NULL));
}

// Where a store's trees may be, the best place first.
static GPtrArray *places_for(const char *store)
{
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *real = path_resolve(store);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, real, -1);
    g_autofree char *own = g_strdup_printf("tare-trees-%d", geteuid());
    g_autofree char *home_cache = g_build_filename(g_get_home_dir(), ".cache", NULL);
    key[NAME_LENGTH] = '\0';
    const char *chosen = g_getenv("TARE_TREES");
    if (chosen && *chosen) {
        add_place(places, chosen, "", key);
        return places;
    }
    if (!is_in_repository(real))
        add_place(places, real, "trees", key);
    add_place(places, g_get_user_cache_dir(), "tare/trees", key);
    add_place(places, home_cache, "tare/trees", key);
    add_place(places, "/var/tmp", own, key);
    add_place(places, g_get_tmp_dir(), own, key);
    return places;
}

static bool is_ours(const char *directory)
{
    struct stat status;
    return lstat(directory, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

// Under /tmp, another user may have made the parent first.
static bool make_private(const char *place)
{
    g_autofree char *parent = g_path_get_dirname(place);
    return g_mkdir_with_parents(parent, 0700) == 0 &&
           (is_ours(parent) || !strstr(parent, "/tare-trees-")) &&
           (mkdir(place, 0700) == 0 || errno == EEXIST) && is_ours(place) &&
           chmod(place, 0700) == 0;
}

// The descriptor that holds the lock, or -1 and errno.
static int lock(const char *path, int open_flags, int operation)
{
    int fd = open(path, O_RDWR | O_CLOEXEC | open_flags, 0600);
    if (fd < 0 || flock(fd, operation) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bool refuse_lock(const char *directory, GError **error)
{
    return fail(error, TARE_ERROR_SYSTEM, "cannot lock a file in %s: %s; %s", directory,
                g_strerror(errno), errno == ENOSPC ? "free some space" : ELSEWHERE);
}

static bool has_lost_project(const char *owner)
{
    g_autofree char *paths = NULL;
    size_t size = 0;
    if (!g_file_get_contents(owner, &paths, &size, NULL) || strlen(paths) + 1 >= size)
        return false;
    return (access(paths, F_OK) != 0 || access(paths + strlen(paths) + 1, F_OK) != 0) &&
           errno == ENOENT;
}

static WalkStep add_size(G_GNUC_UNUSED const char *path, const struct stat *status, void *bytes,
                         G_GNUC_UNUSED GError **error)
{
    if (S_ISREG(status->st_mode) && status->st_nlink == 1)
        *(int64_t *)bytes += status->st_size;
    return WALK_ON;
}

typedef struct {
    bool dry_run;
    size_t count;
    int64_t bytes;
} Pruning;

static bool prune_path(Pruning *pruning, const char *path, GError **error)
{
    return walk(path, add_size, &pruning->bytes, error) &&
           (pruning->dry_run || tree_remove(path, error));
}

static bool prune_slots(Pruning *pruning, const char *directory, GError **error)
{
    // ".built" is the manifest of a tree that lies in the store.
    static const char *const ENDINGS[] = {SLOT_MANIFEST, ".built", SLOT_COPIES, SLOT_TEMPORARY, ""};
    bool sound = true;
    for (int slot = 0; slot < MOST_SLOTS && sound; slot++) {
        g_autofree char *root = slot_path(directory, slot, "");
        g_autofree char *lock_path = slot_path(directory, slot, ".lock");
        int fd = access(root, F_OK) == 0 ? lock(lock_path, 0, LOCK_EX | LOCK_NB) : -1;
        if (fd < 0)
            continue;
        pruning->count++;
        for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS) && sound; i++) {
            g_autofree char *path = slot_path(directory, slot, ENDINGS[i]);
            sound = prune_path(pruning, path, error);
        }
        close(fd);
    }
    return sound;
}

// Unless a process uses it. The owner's file goes last, so that a removal cut short is resumed.
static bool prune_place(Pruning *pruning, const char *place, GError **error)
{
    g_autofree char *owner = g_build_filename(place, OWNER, NULL);
    int fd = lock(owner, 0, LOCK_EX | LOCK_NB);
    bool sound = prune_slots(pruning, place, error);
    g_autoptr(GDir) directory = fd >= 0 ? g_dir_open(place, 0, NULL) : NULL;
    for (const char *name; sound && directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(place, name, NULL);
        if (!g_ascii_isdigit(*name) && !g_str_equal(name, OWNER))
            sound = prune_path(pruning, path, error);
    }
    if (sound && fd >= 0 && !pruning->dry_run)
        tree_remove(place, NULL);
    if (fd >= 0)
        close(fd);
    return sound;
}

static void prune_lost_neighbours(Pruning *pruning, const char *place)
{
    g_autofree char *parent = g_path_get_dirname(place);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *neighbour = g_build_filename(parent, name, NULL);
        g_autofree char *owner = g_build_filename(neighbour, OWNER, NULL);
        if (strlen(name) == NAME_LENGTH && strspn(name, "0123456789abcdef") == NAME_LENGTH &&
            !g_str_equal(neighbour, place) && is_ours(neighbour) && has_lost_project(owner))
            prune_place(pruning, neighbour, NULL);
    }
}

bool workspace_prune(const char *store, bool dry_run, size_t *count, int64_t *bytes, GError **error)
{
    Pruning pruning = {dry_run};
    g_autofree char *in_store = g_build_filename(store, "trees", NULL);
    g_autoptr(GPtrArray) places = places_for(store);
    bool sound = prune_slots(&pruning, in_store, error);
    for (guint i = 0, first = 0; i < places->len && sound; i++) {
        g_ptr_array_find_with_equal_func(places, places->pdata[i], g_str_equal, &first);
        if (first < i)
            continue;
        sound = !is_ours(places->pdata[i]) || prune_place(&pruning, places->pdata[i], error);
        prune_lost_neighbours(&pruning, places->pdata[i]);
    }
    *count += pruning.count;
    *bytes += pruning.bytes;
    return sound;
}

static Slots *occupy(const char *place, const char *store, const char *work_tree, GError **error)
{
    g_autofree char *owner = g_build_filename(place, OWNER, NULL);
    int fd = lock(owner, O_CREAT, LOCK_SH);
    struct stat status;
    if (fd < 0) {
        refuse_lock(place, error);
        return NULL;
    }
    // It was removed while this process waited for the lock.
    if (fstat(fd, &status) == 0 && status.st_nlink == 0 && make_private(place)) {
        close(fd);
        return occupy(place, store, work_tree, error);
    }
    g_autoptr(GString) paths = g_string_new_len(store, strlen(store) + 1);
    g_string_append_len(paths, work_tree, strlen(work_tree) + 1);
    if (write(fd, paths->str, paths->len) < 0) {
        fail_errno(error, "cannot write %s", owner);
        close(fd);
        return NULL;
    }
    prune_lost_neighbours(&(Pruning){0}, place);
    return g_memdup2(&(Slots){g_strdup(place), fd}, sizeof(Slots));
}

Slots *slots_open(const char *store, const char *work_tree, GError **error)
{
    g_autoptr(GPtrArray) places = places_for(store);
    for (size_t i = 0; i < places->len; i++) {
        if (!path_below(work_tree, places->pdata[i]) && make_private(places->pdata[i]))
            return occupy(places->pdata[i], store, work_tree, error);
    }
    fail(error, TARE_ERROR_SYSTEM,
         "there is no place to build in; set TARE_TREES to the absolute path, without spaces, of a "
         "directory outside the work tree that you can write to and that has room");
    return NULL;
}

void slots_close(Slots *slots)
{
    if (!slots)
        return;
    close(slots->owner_fd);
    g_free(slots->directory);
    g_free(slots);
}

typedef struct {
    int slot;
    int fitness;     // 2 if it holds this very build, 1 if it is free to take
    int64_t used_ns; // when it last was
} Candidate;

static int best_first(const void *left, const void *right)
{
    const Candidate *a = left;
    const Candidate *b = right;
    if (a->fitness != b->fitness)
        return b->fitness - a->fitness;
    return a->used_ns != b->used_ns ? (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns)
                                    : a->slot - b->slot;
}

static Candidate assess(const Slots *slots, int slot, const char *key, bool recycles)
{
    g_autofree char *manifest = slot_path(slots->directory, slot, SLOT_MANIFEST);
    g_autofree char *root = slot_path(slots->directory, slot, "");
    struct stat status;
    if (stat(manifest, &status) != 0)
        return (Candidate){slot, (slot < USUAL_SLOTS && !recycles) || access(root, F_OK) == 0, 0};
    return (Candidate){slot, inventory_has_key(manifest, key) ? 2 : 1, time_ns(status.st_mtim)};
}

int slots_claim(const Slots *slots, const char *key, bool recycles, int *lock_fd, GError **error)
{
    Candidate candidates[MOST_SLOTS];
    for (int slot = 0; slot < MOST_SLOTS; slot++)
        candidates[slot] = assess(slots, slot, key, recycles);
    qsort(candidates, MOST_SLOTS, sizeof *candidates, best_first);
    for (size_t i = 0; i < MOST_SLOTS; i++) {
        g_autofree char *path = slot_path(slots->directory, candidates[i].slot, ".lock");
        if ((*lock_fd = lock(path, O_CREAT, LOCK_EX | LOCK_NB)) >= 0)
            return candidates[i].slot;
        if (errno != EWOULDBLOCK) {
            refuse_lock(slots->directory, error);
            return -1;
        }
    }
    fail(error, TARE_ERROR_SYSTEM, "all %d trees in %s are in use; wait for another tare to end",
         MOST_SLOTS, slots->directory);
    return -1;
}

void slots_renew(const Slots *slots, const char *key)
{
    // The file system's own clock is too coarse to order trees used in quick succession.
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    for (int slot = 0; slot < MOST_SLOTS; slot++) {
        g_autofree char *manifest = slot_path(slots->directory, slot, SLOT_MANIFEST);
        if (inventory_has_key(manifest, key))
            utimensat(AT_FDCWD, manifest, (struct timespec[]){now, now}, 0);
    }
}

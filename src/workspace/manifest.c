#include "workspace/manifest.h"

#include "base/copy.h"
#include "base/digest.h"
#include "base/files.h"

static WalkStep step_at(const char *path)
{
    return g_str_has_suffix(path, "/.git") ? WALK_PAST : WALK_ON;
}

typedef struct {
    const char *root;
    const Inventory *copies;
    Inventory *manifest;
} Listing;

static WalkStep note_entry(const char *path, const struct stat *status, void *data,
                           G_GNUC_UNUSED GError **error)
{
    Listing *listing = data;
    const char *name = path_below(listing->root, path);
    const Item *copy = inventory_find(listing->copies, name);
    uint64_t stamp = inventory_stamp(status);
    int64_t built_ns = listing->manifest->period.from_ns;
    int origin = ORIGIN_REVISION;
    if (copy && copy->stamp == stamp)
        origin = ORIGIN_DEPENDENCY;
    else if (built_ns && !S_ISDIR(status->st_mode) && time_ns(status->st_ctim) >= built_ns)
        origin = ORIGIN_BUILD;
    inventory_add(listing->manifest, name, stamp, origin);
    return step_at(path);
}

Inventory *manifest_take(const char *key, const char *root, Period built, const Inventory *copies,
                         GError **error)
{
    g_autoptr(Inventory) manifest = inventory_new(key);
    manifest->period = built;
    if (!walk(root, note_entry, &(Listing){root, copies, manifest}, error))
        return NULL;
    // A change within the same tick would leave a stamp as it is.
    file_clock_next_ns();
    return g_steal_pointer(&manifest);
}

typedef struct {
    const char *root;
    const Inventory *manifest;
    size_t found;
} Restoring;

static WalkStep restore_entry(const char *path, const struct stat *status, void *data,
                              GError **error)
{
    Restoring *restoring = data;
    const Item *item = inventory_find(restoring->manifest, path_below(restoring->root, path));
    if (!item)
        return tree_remove(path, error) ? WALK_PAST : WALK_FAILED;
    restoring->found++;
    return item->stamp == inventory_stamp(status) ? step_at(path) : WALK_FAILED;
}

bool manifest_restore(const Inventory *manifest, const char *root)
{
    Restoring restoring = {root, manifest};
    return walk(root, restore_entry, &restoring, NULL) && restoring.found == manifest->items->len;
}

char *manifest_contents(const Inventory *manifest, const char *root)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    for (size_t i = 0; i < manifest->items->len; i++) {
        const Item *item = manifest->items->pdata[i];
        if (item->origin == ORIGIN_DEPENDENCY)
            continue;
        g_autofree char *path = g_build_filename(root, item->name, NULL);
        digest_add(digest, item->name);
        digest_add_file(digest, path);
    }
    return g_strdup(g_checksum_get_string(digest));
}

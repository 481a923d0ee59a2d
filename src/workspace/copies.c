#include "workspace/copies.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "workspace/relocation.h"
#include "workspace/state.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_SCRIPT_BYTES = 1 << 20 };

typedef struct {
    const Dependencies *dependencies;
    const char *root;
    const Inventory *recorded;
    bool updates;
    Inventory *kept;
} Keeping;

static WalkStep keep_entry(const char *path, const struct stat *status, void *data, GError **error)
{
    const Keeping *keeping = data;
    const char *name = path_below(keeping->root, path);
    const Dependency *wanted = g_hash_table_lookup(keeping->dependencies->by_name, name);
    const Item *item = inventory_find(keeping->recorded, name);
    if (S_ISDIR(status->st_mode) && (!*name || (wanted && S_ISDIR(wanted->mode)))) {
        if ((status->st_mode & S_IRWXU) != S_IRWXU)
            chmod(path, status->st_mode | S_IRWXU);
        return WALK_ON;
    }
    if (wanted && item && item->origin == wanted->stamp && item->stamp == inventory_stamp(status)) {
        inventory_add(keeping->kept, name, item->stamp, item->origin);
        return WALK_PAST;
    }
    if (keeping->updates && !item)
        return S_ISDIR(status->st_mode) ? WALK_ON : WALK_PAST;
    return tree_remove(path, error) ? WALK_PAST : WALK_FAILED;
}

Inventory *copies_keep(const Workspace *workspace, const char *root, const Inventory *recorded,
                       bool updates, GError **error)
{
    g_autoptr(Inventory) kept = inventory_new("copies");
    Keeping keeping = {workspace->dependencies, root, recorded, updates, kept};
    return walk(root, keep_entry, &keeping, error) ? g_steal_pointer(&kept) : NULL;
}

// Python's scripts and editable installs hold absolute paths.
static bool may_name_work_tree(const char *name)
{
    g_autofree char *parent = g_path_get_dirname(name);
    return g_str_has_suffix(parent, "/bin") || g_str_has_suffix(parent, "/.bin") ||
           g_str_has_suffix(name, ".pth") || g_str_has_suffix(name, ".egg-link") ||
           (strstr(name, "editable") && g_str_has_suffix(name, ".py"));
}

// The file's text with its paths led into the tree, or NULL if that changes nothing.
static char *relocated_text(const Workspace *workspace, const char *root, const char *path)
{
    g_autoptr(GBytes) bytes = file_read(path, LARGEST_SCRIPT_BYTES, NULL);
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    if (size == 0 || memchr(g_bytes_get_data(bytes, NULL), 0, size))
        return NULL;
    g_autofree char *original = g_strndup(g_bytes_get_data(bytes, NULL), size);
    char *text = relocate_prefix(original, workspace->work_tree, root);
    GHashTableIter followed;
    g_hash_table_iter_init(&followed, workspace->dependencies->followed);
    for (void *source, *name; g_hash_table_iter_next(&followed, &source, &name);) {
        g_autofree char *copy = g_build_filename(root, name, NULL);
        g_autofree char *before = text;
        text = relocate_prefix(before, source, copy);
    }
    if (g_str_equal(text, original))
        g_clear_pointer(&text, g_free);
    return text;
}

static bool make_copy(const Workspace *workspace, const char *root, const Dependency *dependency,
                      const char *copy, GError **error)
{
    if (S_ISDIR(dependency->mode))
        return mkdir(copy, (dependency->mode & 0777) | S_IRWXU) == 0 ||
               fail_errno(error, "cannot make %s", copy);
    if (dependency->link)
        return symlink(dependency->link, copy) == 0 || fail_errno(error, "cannot write %s", copy);
    g_autofree char *text = may_name_work_tree(dependency->name)
                                ? relocated_text(workspace, root, dependency->source)
                                : NULL;
    if (!text)
        return copy_exactly(dependency->source, copy, error);
    return file_write(copy, text, strlen(text), error) &&
           (chmod(copy, dependency->mode & 0777) == 0 ||
            fail_errno(error, "cannot write %s", copy));
}

bool copies_complete(const Workspace *workspace, const char *root, Inventory *copies,
                     GError **error)
{
    const GPtrArray *entries = workspace->dependencies->entries;
    const char *blocked = NULL; // a directory in whose place the revision has a file or a link
    for (size_t i = 0; i < entries->len; i++) {
        const Dependency *dependency = entries->pdata[i];
        if ((blocked && path_below(blocked, dependency->name)) ||
            inventory_find(copies, dependency->name))
            continue;
        g_autofree char *copy = g_build_filename(root, dependency->name, NULL);
        struct stat status;
        if (lstat(copy, &status) == 0) {
            blocked = S_ISDIR(status.st_mode) ? NULL : dependency->name;
            continue;
        }
        if (!interrupt_check(error) || !make_copy(workspace, root, dependency, copy, error))
            return false;
        if (!S_ISDIR(dependency->mode) && lstat(copy, &status) == 0)
            inventory_add(copies, dependency->name, inventory_stamp(&status), dependency->stamp);
    }
    return true;
}

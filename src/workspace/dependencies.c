#include "workspace/dependencies.h"

#include "base/copy.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "git/git.h"
#include "git/links.h"
#include "git/untracked.h"
#include "workspace/inventory.h"
#include "workspace/state.h"

#include <string.h>

enum { MOST_LINKS_FOLLOWED = 4 };

static bool add_configured(const Workspace *workspace, GPtrArray *names, GError **error)
{
    g_autofree char *start = g_build_filename(workspace->work_tree, workspace->subdirectory, NULL);
    for (char **name = workspace->config->share; *name; name++) {
        g_autofree char *path = g_canonicalize_filename(*name, start);
        const char *within = path_below(workspace->work_tree, path);
        if (!within || !*within || !g_file_test(path, G_FILE_TEST_EXISTS))
            return fail(error, TARE_ERROR_USAGE,
                        "tare.yml: `share` names %s, which is no file or directory inside the work "
                        "tree",
                        *name);
        g_ptr_array_add(names, g_strdup(within));
    }
    return true;
}

// Adds the installations of the repository at `prefix` and of its submodules, and all that they
// ignore.
static bool add_found(const char *work_tree, const char *prefix, GPtrArray *names,
                      GPtrArray *ignored, GError **error)
{
    g_autofree char *root = g_build_filename(work_tree, prefix, NULL);
    g_auto(GStrv) listed = git_list(
        root,
        GIT_WORDS("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
        error);
    g_auto(GStrv) untracked = listed ? untracked_installations(root, error) : NULL;
    if (!untracked)
        return false;
    for (char **name = untracked; *name; name++)
        g_ptr_array_add(names, g_build_filename(prefix, *name, NULL));
    for (char **name = listed; *name; name++) {
        if (g_str_has_suffix(*name, "/"))
            (*name)[strlen(*name) - 1] = '\0';
        g_autofree char *path = g_build_filename(root, *name, NULL);
        g_ptr_array_add(ignored, g_build_filename(prefix, *name, NULL));
        if (untracked_is_installation(path) || g_str_has_suffix(path, "/vendor") ||
            g_str_has_suffix(path, "/vendor/bundle"))
            g_ptr_array_add(names, g_build_filename(prefix, *name, NULL));
    }
    g_auto(GStrv) modules =
        directory_has(root, ".gitmodules")
            ? git_list(root,
                       GIT_WORDS("config", "-z", "-f", ".gitmodules", "--get-regexp", "\\.path$"),
                       NULL)
            : NULL;
    for (char **module = modules; module && *module; module++) {
        g_autofree char *place = g_canonicalize_filename((strchr(*module, '\n') ?: "\n") + 1, root);
        const char *within = path_below(root, place);
        if (within && *within && directory_has(place, ".git") &&
            !add_found(work_tree, path_below(work_tree, place), names, ignored, error))
            return false;
    }
    return true;
}

// A shared link to something else that git ignores is of no use without that.
static void add_link_targets(const char *work_tree, GPtrArray *names, const GPtrArray *ignored)
{
    for (size_t i = 0, count = names->len; i < count; i++) {
        g_autofree char *path = g_build_filename(work_tree, names->pdata[i], NULL);
        g_autofree char *real = path_resolve(path);
        const char *within = g_str_equal(real, path) ? NULL : path_below(work_tree, real);
        for (size_t j = 0; within && j < ignored->len; j++) {
            if (path_below(ignored->pdata[j], within)) {
                g_ptr_array_add(names, g_strdup(within));
                break;
            }
        }
    }
}

// One file or directory that is being listed under a name.
typedef struct Branch {
    const Workspace *workspace;
    Dependencies *found;
    GChecksum *digest;
    const char *source, *name;
    const struct Branch *from; // whose link led here, or NULL
    int links_followed;
} Branch;

static void dependency_free(Dependency *dependency)
{
    g_free(dependency->name);
    g_free(dependency->source);
    g_free(dependency->link);
    g_free(dependency);
}

static void add_take(const Branch *branch, Dependency dependency)
{
    Dependency *entry = g_memdup2(&dependency, sizeof dependency);
    g_ptr_array_add(branch->found->entries, entry);
    g_hash_table_insert(branch->found->by_name, entry->name, entry);
    // Bytecode comes and goes with use, and Python checks it against its source.
    if (strstr(entry->name, "/__pycache__"))
        return;
    digest_add(branch->digest, entry->name);
    g_checksum_update(branch->digest, (const guchar *)&entry->stamp, sizeof entry->stamp);
}

static WalkStep list_entry(const char *path, const struct stat *status, void *data, GError **error);

static bool follow(const Branch *from, const char *name, const char *source, GError **error)
{
    Branch branch = {from->workspace,         from->found, from->digest, source, name, from,
                     from->links_followed + 1};
    for (const Branch *earlier = from; earlier; earlier = earlier->from) {
        if (path_below(source, earlier->source))
            return true;
    }
    if (branch.links_followed > MOST_LINKS_FOLLOWED)
        return true;
    g_hash_table_insert(from->found->followed, g_strdup(source), g_strdup(name));
    return walk(source, list_entry, &branch, error);
}

static bool list_link(const Branch *branch, const char *path, Dependency link, GError **error)
{
    const char *work_tree = branch->workspace->work_tree;
    g_autofree char *text = g_file_read_link(path, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *target = g_canonicalize_filename(text ?: ".", parent);
    const char *in_branch = path_below(branch->source, target);
    g_autofree char *within = in_branch ? g_build_filename(branch->name, in_branch, NULL)
                                        : path_place_in(work_tree, target);
    g_autofree char *real = within ? NULL : realpath(path, NULL);
    if (within)
        link.link = link_between(link.name, within);
    else if (real && link_may_stay(real))
        link.link = g_strdup(target);
    else
        return !real || path_below(real, work_tree) ||
               path_below(real, branch->workspace->slots->directory) ||
               follow(branch, link.name, real, error);
    link.name = g_strdup(link.name);
    link.source = g_strdup(path);
    add_take(branch, link);
    return true;
}

static bool is_cache(const char *path)
{
    return g_str_has_suffix(path, "/.cache") || g_str_has_suffix(path, "/.vite") ||
           g_str_has_suffix(path, "/.vite-temp");
}

static WalkStep list_entry(const char *path, const struct stat *status, void *data, GError **error)
{
    const Branch *branch = data;
    const char *rest = path_below(branch->source, path);
    g_autofree char *name = g_strconcat(branch->name, *rest ? "/" : "", rest, NULL);
    const Dependency *known = g_hash_table_lookup(branch->found->by_name, name);
    // A .git that is a file leads to the repository of the original.
    if ((known && known->source) || (*rest && is_cache(path)) ||
        g_str_equal(path, branch->workspace->store) ||
        (g_str_has_suffix(path, "/.git") && !S_ISDIR(status->st_mode)))
        return WALK_PAST;
    Dependency entry = {name, .mode = status->st_mode, .stamp = inventory_stamp(status)};
    if (S_ISLNK(status->st_mode))
        return list_link(branch, path, entry, error) ? WALK_ON : WALK_FAILED;
    if (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode)) {
        entry.name = g_steal_pointer(&name);
        entry.source = g_strdup(path);
        branch->found->bytes += status->st_size;
        add_take(branch, entry);
    }
    return WALK_ON;
}

static bool list_shared(Branch branch, const char *name, GError **error)
{
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));)
        add_take(&branch, (Dependency){g_strndup(name, slash - name), .mode = S_IFDIR | 0755});
    g_autofree char *source = g_build_filename(branch.workspace->work_tree, name, NULL);
    branch.source = source;
    branch.name = name;
    return walk(source, list_entry, &branch, error);
}

Dependencies *dependencies_survey(const Workspace *workspace, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
    if (!add_configured(workspace, names, error) ||
        !add_found(workspace->work_tree, "", names, ignored, error))
        return NULL;
    add_link_targets(workspace->work_tree, names, ignored);

    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(Dependencies) found = g_new0(Dependencies, 1);
    found->entries = g_ptr_array_new_with_free_func((GDestroyNotify)dependency_free);
    found->ignored = g_steal_pointer(&ignored);
    found->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    found->followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < names->len; i++) {
        if (!list_shared((Branch){workspace, found, digest}, names->pdata[i], error))
            return NULL;
    }
    found->digest = g_strdup(g_checksum_get_string(digest));
    return g_steal_pointer(&found);
}

void dependencies_free(Dependencies *dependencies)
{
    if (!dependencies)
        return;
    g_hash_table_unref(dependencies->by_name);
    g_hash_table_unref(dependencies->followed);
    g_ptr_array_unref(dependencies->entries);
    g_ptr_array_unref(dependencies->ignored);
    g_free(dependencies->digest);
    g_free(dependencies);
}

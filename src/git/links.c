#include "git/links.h"

#include "base/error.h"
#include "base/files.h"

#include <string.h>
#include <unistd.h>

char *link_target(const char *work_tree, const char *root, const char *name)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *text = g_file_read_link(path, NULL);
    g_autofree char *original = g_build_filename(work_tree, name, NULL);
    g_autofree char *parent = g_path_get_dirname(original);
    return text ? g_canonicalize_filename(text, parent) : NULL;
}

char *link_between(const char *name, const char *target)
{
    size_t shared = 0;
    for (size_t i = 0; name[i] && name[i] == target[i]; i++) {
        if (name[i] == '/')
            shared = i + 1;
    }
    GString *text = g_string_new(NULL);
    for (const char *at = name + shared; (at = strchr(at, '/')); at++)
        g_string_append(text, "../");
    g_string_append(text, target[shared] ? target + shared : ".");
    return g_string_free(text, false);
}

bool link_may_stay(const char *real_target)
{
    static const char *const SYSTEM[] = {"/usr/bin",     "/usr/sbin",  "/usr/lib",   "/usr/lib64",
                                         "/usr/include", "/usr/share", "/bin",       "/lib",
                                         "/dev/null",    "/dev/zero",  "/nix/store", "/gnu/store"};
    for (size_t i = 0; i < G_N_ELEMENTS(SYSTEM); i++) {
        if (path_below(SYSTEM[i], real_target))
            return true;
    }
    return g_regex_match_simple("/bin/(python|pypy|graalpy|node|ruby|perl|php|java)[\\d.t]*$",
                                real_target, G_REGEX_RAW, 0);
}

// Whether the text, followed from the link, never leaves the tree.
static bool stays_inside(const char *root, const char *name)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *text = g_file_read_link(path, NULL);
    g_autofree char *target = link_target(root, root, name);
    return text && !g_path_is_absolute(text) && path_below(root, target);
}

static bool confine(const char *work_tree, const char *root, const char *name, GError **error)
{
    g_autofree char *target = link_target(work_tree, root, name);
    if (!target || !path_is_direct(root, name) || stays_inside(root, name))
        return true;
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *real = path_resolve(target);
    g_autofree char *within = path_place_in(work_tree, target);
    g_autofree char *old_text = g_file_read_link(path, NULL);
    g_autofree char *text = within ? link_between(name, within) : g_strdup(target);
    // One to a directory above the work tree leads into it as well.
    if (!within && path_below(real, work_tree))
        return tree_remove(path, error);
    return g_strcmp0(text, old_text) == 0 || (unlink(path) == 0 && symlink(text, path) == 0) ||
           fail_errno(error, "cannot write %s", path);
}

static bool confine_all(const Snapshot *snapshot, const char *work_tree, const char *root,
                        const char *prefix, GError **error)
{
    const GPtrArray *lists[] = {snapshot->links, snapshot->changed};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; i < lists[list]->len; i++) {
            g_autofree char *name = g_build_filename(prefix, lists[list]->pdata[i], NULL);
            if (!confine(work_tree, root, name, error))
                return false;
        }
    }
    for (size_t i = 0; i < snapshot->submodules->len; i++) {
        const Snapshot *submodule = snapshot->submodules->pdata[i];
        g_autofree char *place = g_build_filename(prefix, submodule->path, NULL);
        if (!confine_all(submodule, work_tree, root, place, error))
            return false;
    }
    return true;
}

bool links_confine(const Snapshot *snapshot, const char *root, GError **error)
{
    return confine_all(snapshot, snapshot->directory, root, "", error);
}

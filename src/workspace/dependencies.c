#include "workspace/dependencies.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/files.h"
#include "git/git.h"
#include "git/untracked.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_SCRIPT_BYTES = 1 << 20 };

static bool is_dependency_directory(const char *path)
{
    return untracked_is_installation(path) || g_str_has_suffix(path, "/vendor");
}

static bool add_configured(const Workspace *workspace, GStrvBuilder *found, GError **error)
{
    g_autofree char *start = g_build_filename(workspace->work_tree, workspace->subdirectory, NULL);
    for (char **name = workspace->config->share; *name; name++) {
        g_autofree char *path = g_canonicalize_filename(*name, start);
        const char *within = path_below(workspace->work_tree, path);
        if (!within || !*within || path_below(path, workspace->trees_directory) ||
            !g_file_test(path, G_FILE_TEST_EXISTS))
            return fail(error, TARE_ERROR_USAGE,
                        "tare.yml: `share` names %s, which is no file or directory inside the work "
                        "tree",
                        *name);
        g_strv_builder_add(found, within);
    }
    return true;
}

GStrv dependencies_find(const Workspace *workspace, GError **error)
{
    g_auto(GStrv) ignored = git_list(
        workspace->work_tree,
        GIT_WORDS("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
        error);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_auto(GStrv) untracked = ignored ? untracked_installations(workspace->work_tree, error) : NULL;
    if (!untracked || !add_configured(workspace, found, error))
        return NULL;
    g_strv_builder_addv(found, (const char **)untracked);
    // A directory that ignores itself from within, as new virtual environments do, is listed with
    // all its children.
    const char *taken = NULL;
    for (char **name = ignored; *name; name++) {
        if (g_str_has_suffix(*name, "/"))
            (*name)[strlen(*name) - 1] = '\0';
        g_autofree char *path = g_build_filename(workspace->work_tree, *name, NULL);
        if ((taken && path_below(taken, *name)) || !is_dependency_directory(path))
            continue;
        g_strv_builder_add(found, *name);
        taken = *name;
    }
    return g_strv_builder_end(found);
}

bool dependencies_is_cache(const char *path)
{
    return g_str_has_suffix(path, "/.cache") || g_str_has_suffix(path, "/.vite") ||
           g_str_has_suffix(path, "/.vite-temp");
}

typedef struct {
    const char *work_tree;
    const char *root;
} Mirror;

// Python's scripts and editable installs hold absolute paths.
static bool may_name_work_tree(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_str_has_suffix(parent, "/bin") || g_str_has_suffix(parent, "/.bin") ||
           g_str_has_suffix(path, ".pth") || g_str_has_suffix(path, ".egg-link") ||
           (strstr(path, "editable") && g_str_has_suffix(path, ".py"));
}

// The file's text with the work tree's path replaced, or NULL if it has none.
static GString *relocated_text(const Mirror *mirror, const char *path)
{
    g_autoptr(GBytes) bytes = file_read(path, LARGEST_SCRIPT_BYTES, NULL);
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    if (size == 0 || memchr(g_bytes_get_data(bytes, NULL), 0, size))
        return NULL;
    g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(bytes, NULL), size);
    guint replaced = 0;
    for (const char *follower = "/\n'\""; *follower; follower++) {
        g_autofree char *from = g_strdup_printf("%s%c", mirror->work_tree, *follower);
        g_autofree char *to = g_strdup_printf("%s%c", mirror->root, *follower);
        replaced += g_string_replace(text, from, to, 0);
    }
    if (g_str_has_suffix(text->str, mirror->work_tree)) {
        g_string_append(g_string_truncate(text, text->len - strlen(mirror->work_tree)),
                        mirror->root);
        replaced++;
    }
    return replaced ? g_steal_pointer(&text) : NULL;
}

// A link that stays within the work tree is made to stay within the copy; others keep their target.
static bool mirror_link(const Mirror *mirror, const char *path, const char *copy, GError **error)
{
    g_autofree char *target = g_file_read_link(path, error);
    if (!target)
        return false;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *absolute = g_canonicalize_filename(target, parent);
    const char *within = path_below(mirror->work_tree, absolute);
    g_autofree char *moved = within ? g_build_filename(mirror->root, within, NULL) : NULL;
    const char *text = !within ? absolute : g_path_is_absolute(target) ? moved : target;
    return symlink(text, copy) == 0 || fail_errno(error, "cannot write %s", copy);
}

static bool mirror_file(const Mirror *mirror, const char *path, const char *copy, GError **error)
{
    g_autoptr(GString) text = may_name_work_tree(path) ? relocated_text(mirror, path) : NULL;
    if (text)
        return copy_file(path, copy, error) && file_write(copy, text->str, text->len, error);
    // Package managers rewrite their hidden bookkeeping in place, which would reach the original.
    bool hidden = strrchr(path, '/')[1] == '.';
    return (!hidden && link(path, copy) == 0) || copy_file(path, copy, error);
}

static WalkStep mirror_entry(const char *path, const struct stat *status, void *data,
                             GError **error)
{
    const Mirror *mirror = data;
    g_autofree char *copy =
        g_build_filename(mirror->root, path_below(mirror->work_tree, path), NULL);
    struct stat present;
    if (dependencies_is_cache(path))
        return WALK_PAST;
    // What the revision itself has stays.
    if (lstat(copy, &present) == 0)
        return S_ISDIR(present.st_mode) ? WALK_ON : WALK_PAST;
    bool done = S_ISDIR(status->st_mode)   ? directory_make(copy, error)
                : S_ISLNK(status->st_mode) ? mirror_link(mirror, path, copy, error)
                                           : mirror_file(mirror, path, copy, error);
    return done ? WALK_ON : WALK_FAILED;
}

bool dependencies_provide(const Workspace *workspace, const char *root, GError **error)
{
    for (char **name = workspace->shared; *name; name++) {
        g_autofree char *path = g_build_filename(workspace->work_tree, *name, NULL);
        g_autofree char *copy = g_build_filename(root, *name, NULL);
        g_autofree char *parent = g_path_get_dirname(copy);
        if (!directory_make(parent, error) ||
            !walk(path, mirror_entry, &(Mirror){workspace->work_tree, root}, error))
            return false;
    }
    return true;
}

static void check_lock_files(const Workspace *workspace, const char *shared, const char *root)
{
    static const char *const LOCK_FILES[] = {"package-lock.json", "yarn.lock",   "pnpm-lock.yaml",
                                             "requirements.txt",  "poetry.lock", "uv.lock"};
    g_autofree char *parent = g_path_get_dirname(shared);
    for (size_t i = 0; i < G_N_ELEMENTS(LOCK_FILES); i++) {
        g_autofree char *ours = g_build_filename(workspace->work_tree, parent, LOCK_FILES[i], NULL);
        g_autofree char *theirs = g_build_filename(root, parent, LOCK_FILES[i], NULL);
        g_autoptr(GBytes) installed = file_read(ours, SIZE_MAX, NULL);
        g_autoptr(GBytes) wanted = file_read(theirs, SIZE_MAX, NULL);
        if (installed && wanted && !g_bytes_equal(installed, wanted))
            diagnostics_warn(workspace->diagnostics, "shared-dependencies", shared,
                             "to measure a change of dependencies, install them in `build`",
                             "both sides start from the work tree's copy, though their %s differ",
                             LOCK_FILES[i]);
    }
}

void dependencies_check(const Workspace *workspace, const char *root)
{
    for (char **name = workspace->shared; *name; name++) {
        g_autofree char *path = g_build_filename(workspace->work_tree, *name, NULL);
        if (is_dependency_directory(path))
            check_lock_files(workspace, *name, root);
    }
}

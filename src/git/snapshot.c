#include "git/snapshot.h"

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "git/git.h"
#include "git/lfs.h"
#include "git/revisions.h"
#include "git/untracked.h"

#include <string.h>
#include <sys/stat.h>

void snapshot_free(Snapshot *snapshot)
{
    if (!snapshot)
        return;
    g_free(snapshot->path);
    g_free(snapshot->directory);
    g_free(snapshot->commit);
    g_ptr_array_unref(snapshot->changed);
    g_ptr_array_unref(snapshot->links);
    g_ptr_array_unref(snapshot->removed_submodules);
    g_free(snapshot->lfs_state);
    g_ptr_array_unref(snapshot->submodules);
    g_free(snapshot->digest);
    g_free(snapshot->tracked_digest);
    g_free(snapshot);
}

// A submodule that the work tree no longer has may still be kept under .git/modules, by name.
static char *find_submodule(const Snapshot *parent, const char *path)
{
    g_autofree char *checked_out = g_build_filename(parent->directory, path, NULL);
    if (directory_has(checked_out, ".git"))
        return g_steal_pointer(&checked_out);
    g_autofree char *blob = g_strconcat(parent->commit ?: "", ":.gitmodules", NULL);
    g_auto(GStrv) entries = git_list(
        parent->directory,
        GIT_WORDS("--work-tree=.", "config", "-z", "--blob", blob, "--get-regexp", "\\.path$"),
        NULL);
    g_autofree char *ending = g_strconcat(".path\n", path, NULL);
    for (char **entry = entries; entry && *entry; entry++) {
        if (!g_str_has_prefix(*entry, "submodule.") || !g_str_has_suffix(*entry, ending))
            continue;
        (*entry)[strlen(*entry) - strlen(ending)] = '\0';
        g_autofree char *name = g_strconcat("modules/", *entry + strlen("submodule."), NULL);
        g_autofree char *kept = git_ask(
            parent->directory,
            GIT_WORDS("--work-tree=.", "rev-parse", "--path-format=absolute", "--git-path", name),
            NULL);
        if (kept && g_file_test(kept, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&kept);
    }
    return NULL;
}

static bool has_submodule_now(const Snapshot *parent, const char *path)
{
    g_autofree char *entry = git_ask(
        parent->directory,
        GIT_WORDS("--work-tree=.", "--literal-pathspecs", "ls-files", "--stage", "--", path), NULL);
    return !entry || g_str_has_prefix(entry, "160000 ");
}

// `commit` is NULL to take the submodule's work tree.
static bool add_submodule(Snapshot *parent, const char *path, const char *commit,
                          Diagnostics *diagnostics, GError **error)
{
    g_autofree char *directory = find_submodule(parent, path);
    if (!directory && commit && !has_submodule_now(parent, path)) {
        g_ptr_array_add(parent->removed_submodules, g_strdup(path));
        return true;
    }
    if (!directory) {
        diagnostics_warn(diagnostics, "submodule-missing", path,
                         "if the build needs it, run `git submodule update --init --recursive`",
                         "this submodule is not checked out, so tare leaves it empty");
        return true;
    }
    g_autofree char *type =
        commit ? git_ask(directory, GIT_WORDS("--work-tree=.", "cat-file", "-t", commit), NULL)
               : NULL;
    if (commit && !type) {
        g_autofree char *fetch =
            command_line(GIT_WORDS("git", "-C", directory, "fetch", "origin", commit));
        return fail(error, TARE_ERROR_USAGE, "submodule %s lacks commit %.12s; fetch it with:\n%s",
                    path, commit, fetch);
    }
    Snapshot *submodule = snapshot_take(directory, commit, diagnostics, error);
    if (!submodule)
        return false;
    submodule->path = g_strdup(path);
    g_ptr_array_add(parent->submodules, submodule);
    return true;
}

// Both listings give "MODE WORD WORD\tPATH"; the hash is the second word in one, the third in the
// other.
static bool read_listing(Snapshot *snapshot, bool of_work_tree, Diagnostics *diagnostics,
                         GError **error)
{
    g_auto(GStrv) entries = git_list(snapshot->directory,
                                     of_work_tree ? GIT_WORDS("ls-files", "-z", "--stage")
                                                  : GIT_WORDS("--work-tree=.", "ls-tree", "-rz",
                                                              "--full-tree", snapshot->commit),
                                     error);
    for (char **entry = entries; entry && *entry; entry++) {
        char *path = strchr(*entry, '\t');
        if (!path)
            continue;
        *path++ = '\0';
        snapshot->has_attributes |= g_str_has_suffix(path, ".gitattributes");
        if (g_str_has_prefix(*entry, "120000 "))
            g_ptr_array_add(snapshot->links, g_strdup(path));
        if (!g_str_has_prefix(*entry, "160000 "))
            continue;
        g_auto(GStrv) words = g_strsplit(*entry, " ", 3);
        g_autofree char *place = g_build_filename(snapshot->directory, path, NULL);
        const char *commit = !of_work_tree                  ? words[2]
                             : directory_has(place, ".git") ? NULL
                                                            : words[1];
        if (!add_submodule(snapshot, path, commit, diagnostics, error))
            return false;
    }
    return entries != NULL;
}

// `git status` says nothing of files marked assume-unchanged or skip-worktree. The listing gives
// "TAG MODE HASH STAGE\tPATH", where H is the tag of an ordinary file.
static bool find_hidden_changes(Snapshot *snapshot, GError **error)
{
    g_auto(GStrv) entries =
        git_list(snapshot->directory, GIT_WORDS("ls-files", "-z", "-v", "--stage"), error);
    for (char **entry = entries; entry && *entry; entry++) {
        const char *tab = strchr(*entry, '\t');
        if (!tab || !strchr("hsS", **entry) || !g_str_has_prefix(*entry + 1, " 100"))
            continue;
        g_autofree char *path = g_build_filename(snapshot->directory, tab + 1, NULL);
        g_autofree char *hash =
            g_file_test(path, G_FILE_TEST_EXISTS)
                ? git_ask(snapshot->directory, GIT_WORDS("hash-object", "--", tab + 1), NULL)
                : NULL;
        if (hash && !strstr(*entry, hash))
            g_ptr_array_add(snapshot->changed, g_strdup(tab + 1));
    }
    return entries != NULL;
}

// One that the index still lists, but whose directory has been deleted or replaced.
static void forget_submodule(Snapshot *snapshot, const char *path)
{
    for (size_t i = snapshot->submodules->len; i-- > 0;) {
        if (g_str_equal(((Snapshot *)snapshot->submodules->pdata[i])->path, path))
            g_ptr_array_remove_index(snapshot->submodules, i);
    }
}

static bool find_changes(Snapshot *snapshot, Diagnostics *diagnostics, GError **error)
{
    g_auto(GStrv) entries =
        git_list(snapshot->directory,
                 GIT_WORDS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
                           "--ignore-submodules=dirty"),
                 error);
    if (!entries || !find_hidden_changes(snapshot, error))
        return false;
    g_autoptr(GPtrArray) untracked = g_ptr_array_new();
    for (char **entry = entries; *entry; entry++) {
        char *path = *entry + strlen("XY ");
        if (**entry == '?')
            g_ptr_array_add(untracked, path);
        else
            g_ptr_array_add(snapshot->changed, g_strdup(path));
        if ((*entry)[1] == 'D' || (*entry)[1] == 'T')
            forget_submodule(snapshot, path);
    }
    snapshot->tracked_count = snapshot->changed->len;
    if (!untracked_drop_strays(snapshot->directory, untracked, error))
        return false;
    for (size_t i = 0; i < untracked->len; i++) {
        char *path = untracked->pdata[i];
        if (!g_str_has_suffix(path, "/")) {
            g_ptr_array_add(snapshot->changed, g_strdup(path));
            continue;
        }
        // An untracked repository inside this one.
        path[strlen(path) - 1] = '\0';
        if (!add_submodule(snapshot, path, NULL, diagnostics, error))
            return false;
    }
    return true;
}

static char *digest_tracked(const Snapshot *snapshot)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(digest, snapshot->commit);
    for (size_t i = 0; i < snapshot->tracked_count; i++) {
        const char *name = snapshot->changed->pdata[i];
        g_autofree char *path = g_build_filename(snapshot->directory, name, NULL);
        digest_add(digest, name);
        digest_add_file(digest, path);
    }
    for (size_t i = 0; i < snapshot->submodules->len; i++) {
        const Snapshot *submodule = snapshot->submodules->pdata[i];
        digest_add(digest, submodule->path);
        digest_add(digest, submodule->tracked_digest);
    }
    return g_strdup(g_checksum_get_string(digest));
}

// Untracked files may be large, so they are not read.
static char *digest_all(const Snapshot *snapshot)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(digest, snapshot->tracked_digest);
    digest_add(digest, snapshot->lfs_state);
    for (size_t i = snapshot->tracked_count; i < snapshot->changed->len; i++) {
        const char *name = snapshot->changed->pdata[i];
        g_autofree char *path = g_build_filename(snapshot->directory, name, NULL);
        struct stat status = {0};
        lstat(path, &status);
        g_autofree char *stamp =
            g_strdup_printf("%lld %lld.%ld %s", (long long)status.st_size,
                            (long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, name);
        digest_add(digest, stamp);
    }
    for (size_t i = 0; i < snapshot->submodules->len; i++)
        digest_add(digest, ((const Snapshot *)snapshot->submodules->pdata[i])->digest);
    return g_strdup(g_checksum_get_string(digest));
}

Snapshot *snapshot_take(const char *root, const char *commit, Diagnostics *diagnostics,
                        GError **error)
{
    g_autoptr(Snapshot) snapshot = g_new0(Snapshot, 1);
    snapshot->directory = g_strdup(root);
    snapshot->commit = commit ? g_strdup(commit) : git_head(root);
    snapshot->changed = g_ptr_array_new_with_free_func(g_free);
    snapshot->removed_submodules = g_ptr_array_new_with_free_func(g_free);
    snapshot->links = g_ptr_array_new_with_free_func(g_free);
    snapshot->submodules = g_ptr_array_new_with_free_func((GDestroyNotify)snapshot_free);
    if (!read_listing(snapshot, !commit, diagnostics, error) ||
        (!commit && !find_changes(snapshot, diagnostics, error)))
        return NULL;
    snapshot->lfs_state = snapshot->has_attributes ? lfs_state(root) : NULL;
    snapshot->tracked_digest = digest_tracked(snapshot);
    snapshot->digest = digest_all(snapshot);
    return g_steal_pointer(&snapshot);
}

bool snapshot_is_dirty(const Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->submodules->len; i++) {
        if (snapshot_is_dirty(snapshot->submodules->pdata[i]))
            return true;
    }
    return snapshot->changed->len > 0;
}

bool snapshot_has_untracked(const Snapshot *snapshot, const char *name)
{
    for (size_t i = snapshot->tracked_count; i < snapshot->changed->len; i++) {
        if (g_str_equal(snapshot->changed->pdata[i], name))
            return true;
    }
    for (size_t i = 0; i < snapshot->submodules->len; i++) {
        const Snapshot *submodule = snapshot->submodules->pdata[i];
        const char *within = path_below(submodule->path, name);
        if (within && snapshot_has_untracked(submodule, within))
            return true;
    }
    return false;
}

static void drop_under(Snapshot *snapshot, const char *prefix,
                       bool (*is_dropped)(const char *name, void *data), void *data)
{
    for (size_t i = snapshot->changed->len; i-- > snapshot->tracked_count;) {
        g_autofree char *name = g_build_filename(prefix, snapshot->changed->pdata[i], NULL);
        if (is_dropped(name, data))
            g_ptr_array_remove_index(snapshot->changed, i);
    }
    for (size_t i = 0; i < snapshot->submodules->len; i++) {
        Snapshot *submodule = snapshot->submodules->pdata[i];
        g_autofree char *place = g_build_filename(prefix, submodule->path, NULL);
        drop_under(submodule, place, is_dropped, data);
    }
    g_free(snapshot->digest);
    snapshot->digest = digest_all(snapshot);
}

void snapshot_drop_untracked(Snapshot *snapshot, bool (*is_dropped)(const char *name, void *data),
                             void *data)
{
    drop_under(snapshot, "", is_dropped, data);
}

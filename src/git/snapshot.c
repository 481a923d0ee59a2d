#include "git/snapshot.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "git/git.h"
#include "git/untracked.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

struct Snapshot {
    char *path;      // within the enclosing snapshot
    char *directory; // where git is asked: a work tree, or a submodule's bare directory
    char *commit;
    GPtrArray *changed;   // paths at which the work tree differs from the commit
    size_t tracked_count; // the first so many; the rest are untracked
    GPtrArray *submodules;
    char *digest, *tracked_digest;
};

void snapshot_free(Snapshot *snapshot)
{
    if (!snapshot)
        return;
    g_free(snapshot->path);
    g_free(snapshot->directory);
    g_free(snapshot->commit);
    g_ptr_array_unref(snapshot->changed);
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
    g_auto(GStrv) entries =
        git_list(parent->directory,
                 GIT_WORDS("config", "-z", "--blob", blob, "--get-regexp", "\\.path$"), NULL);
    g_autofree char *ending = g_strconcat(".path\n", path, NULL);
    for (char **entry = entries; entry && *entry; entry++) {
        if (!g_str_has_prefix(*entry, "submodule.") || !g_str_has_suffix(*entry, ending))
            continue;
        (*entry)[strlen(*entry) - strlen(ending)] = '\0';
        g_autofree char *name = g_strconcat("modules/", *entry + strlen("submodule."), NULL);
        g_autofree char *kept =
            git_ask(parent->directory,
                    GIT_WORDS("rev-parse", "--path-format=absolute", "--git-path", name), NULL);
        if (kept && g_file_test(kept, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&kept);
    }
    return NULL;
}

// `commit` is NULL to take the submodule's work tree.
static bool add_submodule(Snapshot *parent, const char *path, const char *commit,
                          Diagnostics *diagnostics, GError **error)
{
    g_autofree char *directory = find_submodule(parent, path);
    if (!directory) {
        diagnostics_warn(diagnostics, "submodule-missing", path,
                         "if the build needs it, run `git submodule update --init --recursive`",
                         "this submodule is not checked out, so it is empty on both sides");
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
static bool find_submodules(Snapshot *snapshot, bool of_work_tree, Diagnostics *diagnostics,
                            GError **error)
{
    g_auto(GStrv) entries = git_list(snapshot->directory,
                                     of_work_tree ? GIT_WORDS("ls-files", "-z", "--stage")
                                                  : GIT_WORDS("--work-tree=.", "ls-tree", "-rz",
                                                              "--full-tree", snapshot->commit),
                                     error);
    for (char **entry = entries; entry && *entry; entry++) {
        char *path = strchr(*entry, '\t');
        if (!path || !g_str_has_prefix(*entry, "160000 "))
            continue;
        *path++ = '\0';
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

static bool find_changes(Snapshot *snapshot, Diagnostics *diagnostics, GError **error)
{
    g_auto(GStrv) entries = git_list(snapshot->directory,
                                     GIT_WORDS("status", "--porcelain", "-z", "--no-renames",
                                               "--untracked-files=all", "--ignore-submodules=all"),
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

static void digest_file(GChecksum *digest, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    g_autofree char *target = g_file_read_link(path, NULL);
    g_autoptr(GBytes) bytes = S_ISREG(status.st_mode) ? file_read(path, SIZE_MAX, NULL) : NULL;
    g_autofree char *content = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes) : NULL;
    digest_add(digest, status.st_mode & S_IXUSR ? "executable" : "plain");
    digest_add(digest, target ?: content);
}

static char *digest_tracked(const Snapshot *snapshot)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(digest, snapshot->commit);
    for (size_t i = 0; i < snapshot->tracked_count; i++) {
        const char *name = snapshot->changed->pdata[i];
        g_autofree char *path = g_build_filename(snapshot->directory, name, NULL);
        digest_add(digest, name);
        digest_file(digest, path);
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
        digest_add(digest, snapshot_digest(snapshot->submodules->pdata[i]));
    return g_strdup(g_checksum_get_string(digest));
}

Snapshot *snapshot_take(const char *root, const char *commit, Diagnostics *diagnostics,
                        GError **error)
{
    g_autoptr(Snapshot) snapshot = g_new0(Snapshot, 1);
    snapshot->directory = g_strdup(root);
    snapshot->commit = commit ? g_strdup(commit) : git_head(root);
    snapshot->changed = g_ptr_array_new_with_free_func(g_free);
    snapshot->submodules = g_ptr_array_new_with_free_func((GDestroyNotify)snapshot_free);
    if (!find_submodules(snapshot, !commit, diagnostics, error) ||
        (!commit && !find_changes(snapshot, diagnostics, error)))
        return NULL;
    snapshot->tracked_digest = digest_tracked(snapshot);
    snapshot->digest = digest_all(snapshot);
    return g_steal_pointer(&snapshot);
}

const char *snapshot_commit(const Snapshot *snapshot)
{
    return snapshot->commit;
}

bool snapshot_is_dirty(const Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->submodules->len; i++) {
        if (snapshot_is_dirty(snapshot->submodules->pdata[i]))
            return true;
    }
    return snapshot->changed->len > 0;
}

const char *snapshot_digest(const Snapshot *snapshot)
{
    return snapshot->digest;
}

const char *snapshot_tracked_digest(const Snapshot *snapshot)
{
    return snapshot->tracked_digest;
}

static bool put(const char *directory, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(directory, ".git", name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *lines = g_strconcat(text, *text ? "\n" : "", NULL);
    return directory_make(parent, error) && file_write(path, lines, strlen(lines), error);
}

static bool make_repository(const Snapshot *snapshot, const char *directory, GError **error)
{
    g_autofree char *answer =
        git_ask(snapshot->directory,
                GIT_WORDS("--work-tree=.", "rev-parse", "--show-object-format",
                          "--path-format=absolute", "--git-common-dir"),
                error);
    if (!answer)
        return false;
    g_auto(GStrv) facts = g_strsplit(answer, "\n", 2);
    g_autofree char *format = g_strconcat("--object-format=", facts[0], NULL);
    g_autofree char *objects = g_build_filename(facts[1], "objects", NULL);
    g_autofree char *shallow_path = g_build_filename(facts[1], "shallow", NULL);
    g_autofree char *shallow = file_read_text(shallow_path, SIZE_MAX, NULL);
    g_autofree char *tags = git_ask(snapshot->directory,
                                    GIT_WORDS("--work-tree=.", "for-each-ref",
                                              "--format=%(objectname) %(refname)", "refs/tags"),
                                    NULL);
    g_autofree char *made = git_ask(
        directory,
        GIT_WORDS("-c", "init.defaultRefFormat=files", "init", "-q", "--template=", format), error);
    return made && put(directory, "objects/info/alternates", objects, error) &&
           put(directory, "packed-refs", tags ?: "", error) &&
           (!shallow || put(directory, "shallow", g_strchomp(shallow), error)) &&
           (!snapshot->commit || put(directory, "HEAD", snapshot->commit, error));
}

// The user's repository does the work, so that its filters apply and a partial clone can fetch,
// but into another work tree and another index.
static bool check_out(const Snapshot *snapshot, const char *directory, GError **error)
{
    g_autofree char *work_tree = g_strconcat("--work-tree=", directory, NULL);
    g_autofree char *index = g_build_filename(directory, ".git", "index", NULL);
    g_autoptr(Command) command = git_command(
        snapshot->directory,
        GIT_WORDS(work_tree, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c",
                  "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "read-tree", "-u",
                  "--reset", "--no-recurse-submodules", snapshot->commit));
    command_setenv(command, "GIT_INDEX_FILE", index);
    g_autoptr(GString) output = command_output(command, error);
    return output != NULL;
}

// The changes of an earlier export are listed in this file, to be taken back.
static const char OVERLAY[] = "tare-overlay";

static bool remove_overlay(const char *directory, GError **error)
{
    g_autofree char *list_path = g_build_filename(directory, ".git", OVERLAY, NULL);
    g_autofree char *list = file_read_text(list_path, SIZE_MAX, NULL);
    g_auto(GStrv) lines = g_strsplit(list ?: "", "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_autofree char *name = g_strcompress(*line);
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (!tree_remove(path, error))
            return false;
    }
    return true;
}

// An untracked file may be left from an old build, and must not look newer than the sources. Where
// an earlier export is updated, though, an untracked source must not look older than its output.
static void keep_age(const char *from, const char *to, bool updates)
{
    struct stat status;
    if (lstat(from, &status) == 0 && (!updates || status.st_mode & S_IXUSR ||
                                      g_str_has_suffix(from, ".o") || g_str_has_suffix(from, ".a")))
        utimensat(AT_FDCWD, to, (struct timespec[]){status.st_atim, status.st_mtim},
                  AT_SYMLINK_NOFOLLOW);
}

// All removals come first, since a file may have replaced a directory or the reverse.
static bool apply_overlay(const Snapshot *snapshot, const char *directory, bool updates,
                          GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < snapshot->changed->len; i++) {
        g_autofree char *escaped = g_strescape(snapshot->changed->pdata[i], NULL);
        g_string_append_printf(list, "%s\n", escaped);
    }
    if (!put(directory, OVERLAY, list->str, error) || !remove_overlay(directory, error))
        return false;
    for (size_t i = 0; i < snapshot->changed->len; i++) {
        const char *name = snapshot->changed->pdata[i];
        g_autofree char *from = g_build_filename(snapshot->directory, name, NULL);
        g_autofree char *to = g_build_filename(directory, name, NULL);
        if (!copy_file(from, to, error))
            return false;
        if (i >= snapshot->tracked_count)
            keep_age(from, to, updates);
    }
    return true;
}

bool snapshot_export(const Snapshot *snapshot, const char *directory, GError **error)
{
    bool updates = directory_has(directory, ".git");
    if (!directory_make(directory, error) || !remove_overlay(directory, error) ||
        !make_repository(snapshot, directory, error) ||
        (snapshot->commit && !check_out(snapshot, directory, error)) ||
        !apply_overlay(snapshot, directory, updates, error))
        return false;
    for (size_t i = 0; i < snapshot->submodules->len; i++) {
        const Snapshot *submodule = snapshot->submodules->pdata[i];
        g_autofree char *place = g_build_filename(directory, submodule->path, NULL);
        if (!snapshot_export(submodule, place, error))
            return false;
    }
    return true;
}

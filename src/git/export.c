#include "git/export.h"

#include "base/copy.h"
#include "base/files.h"
#include "base/process.h"
#include "git/git.h"
#include "git/lfs.h"
#include "git/links.h"
#include "git/untracked.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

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
    g_autofree char *objects = g_strconcat(facts[1], "/objects\n../changed-objects", NULL);
    g_autofree char *shallow_path = g_build_filename(facts[1], "shallow", NULL);
    g_autofree char *shallow = file_read_text(shallow_path, SIZE_MAX, NULL);
    g_autofree char *tags = git_ask(snapshot->directory,
                                    GIT_WORDS("--work-tree=.", "for-each-ref",
                                              "--format=%(objectname) %(refname)", "refs/tags"),
                                    NULL);
    g_autofree char *made = git_ask(
        directory,
        GIT_WORDS("-c", "init.defaultRefFormat=files", "init", "-q", "--template=", format), error);
    // tare clears the atimes of sources, which moves their ctimes.
    g_autofree char *set =
        made ? git_ask(directory, GIT_WORDS("config", "core.trustctime", "false"), error) : NULL;
    return set && put(directory, "changed-objects/info/packs", "", error) &&
           put(directory, "objects/info/alternates", objects, error) &&
           put(directory, "packed-refs", tags ?: "", error) &&
           (!shallow || put(directory, "shallow", g_strchomp(shallow), error)) &&
           (!snapshot->commit || put(directory, "HEAD", snapshot->commit, error));
}

// The user's repository does the work, so that its filters apply and a partial clone can fetch,
// but with another index. `input` is a file, or NULL.
static bool run_with_index(const Snapshot *snapshot, const char *index, const char *input,
                           const char *const *words, GError **error)
{
    g_autoptr(Command) command = git_command(snapshot->directory, words);
    command_insert(command, 1,
                   GIT_WORDS("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c",
                             "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"));
    command_setenv(command, "GIT_INDEX_FILE", index);
    command->stdin_path = g_strdup(input);
    g_autoptr(GString) output = command_output(command, error);
    return output != NULL;
}

// Files of Git LFS come out as pointers.
static bool check_out(const Snapshot *snapshot, const char *directory, GError **error)
{
    g_autofree char *work_tree = g_strconcat("--work-tree=", directory, NULL);
    g_autofree char *index = g_build_filename(directory, ".git", "index", NULL);
    return run_with_index(snapshot, index, NULL,
                          GIT_WORDS(work_tree, "-c", "filter.lfs.process=", "-c",
                                    "filter.lfs.smudge=", "-c", "filter.lfs.required=false",
                                    "read-tree", "-u", "--reset", "--no-recurse-submodules",
                                    snapshot->commit),
                          error);
}

// `names` each end in NUL. Nothing but the speed of git in the export depends on this.
static void update_index(const char *directory, const char *const *options, const GString *names)
{
    g_autofree char *list = g_build_filename(directory, ".git", "tare-names", NULL);
    if (names->len == 0 || !file_write(list, names->str, names->len, NULL))
        return;
    g_autoptr(Command) command = git_command(
        directory, GIT_WORDS("-c", "core.hooksPath=/dev/null", "update-index", "-z", "--stdin"));
    command_insert(command, g_strv_length(command->argv) - 2, options);
    command->stdin_path = g_strdup(list);
    // If git found one of these objects among the user's, it would touch that file.
    g_autofree char *objects = g_build_filename(directory, ".git", "changed-objects", NULL);
    command_setenv(command, "GIT_OBJECT_DIRECTORY", objects);
    command_run(command, &(ProcessOptions){.may_leave_children = true}, NULL);
}

// git hashes each file again that was written in the same second as its index, and would do so
// inside a benchmark that asks `git describe --dirty`. So the index is told of the changed files,
// and is dated after them all.
static void freshen_index(const Snapshot *snapshot, const char *directory)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < snapshot->tracked_count; i++) {
        const char *name = snapshot->changed->pdata[i];
        g_string_append_len(names, name, strlen(name) + 1);
    }
    update_index(directory, GIT_WORDS("--add", "--remove", "--replace"), names);
    g_autofree char *index = g_build_filename(directory, ".git", "index", NULL);
    struct timespec later = {g_get_real_time() / G_USEC_PER_SEC + 1};
    utimensat(AT_FDCWD, index, (struct timespec[]){later, later}, 0);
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
        if (path_is_direct(directory, name) && !tree_remove(path, error))
            return false;
    }
    return true;
}

// An untracked file may be left from an old build, and must not look newer than the sources. Where
// an earlier export is updated, though, an untracked source must not look older than its output.
static void keep_age(const char *from, const char *to, bool updates)
{
    static const struct timespec YEAR_2000 = {946684800};
    struct stat status;
    if (lstat(from, &status) != 0)
        return;
    bool is_output = untracked_is_compiled(from);
    bool is_ahead = time_ns(status.st_mtim) > g_get_real_time() * 1000;
    struct timespec time = is_output || is_ahead ? YEAR_2000 : status.st_mtim;
    if (!updates || is_output || status.st_mode & S_IXUSR)
        utimensat(AT_FDCWD, to, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW);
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
        // A file that was deleted may still be found through a link that replaced its directory.
        if (!path_is_direct(snapshot->directory, name) || !path_is_direct(directory, name))
            continue;
        if (!copy_file(from, to, error))
            return false;
        if (i >= snapshot->tracked_count)
            keep_age(from, to, updates);
    }
    return true;
}

// No command in the user's clone would bring it, so git fetches it into the export.
static bool fetch_submodule(const Snapshot *snapshot, const char *directory, const char *path)
{
    enum { TIMEOUT_MS = 10 * 60 * 1000 };
    // A relative address starts from the user's remote, or else from their work tree.
    g_autofree char *url = git_ask(snapshot->directory,
                                   GIT_WORDS("--work-tree=.", "config", "remote.origin.url"), NULL);
    g_autofree char *origin = g_strconcat("remote.origin.url=", url ?: snapshot->directory, NULL);
    g_autofree char *known =
        git_ask(directory, GIT_WORDS("-c", origin, "submodule", "init", "--", path), NULL);
    g_autoptr(Command) command =
        git_command(directory, GIT_WORDS("submodule", "update", "--init", "--checkout",
                                         "--recursive", "--", path));
    command_setenv(command, "GIT_TERMINAL_PROMPT", "0");
    command->timeout_ms = TIMEOUT_MS;
    return known && command_run(command, &(ProcessOptions){.may_leave_children = true}, NULL);
}

static bool export_repository(const Snapshot *snapshot, const char *directory,
                              GPtrArray *unavailable, GError **error)
{
    bool updates = directory_has(directory, ".git");
    g_autoptr(GString) filled = g_string_new(NULL);
    if (!directory_make(directory, error) || !remove_overlay(directory, error) ||
        !make_repository(snapshot, directory, error) ||
        (snapshot->commit && !check_out(snapshot, directory, error)) ||
        (snapshot->has_attributes && !lfs_fill(snapshot, directory, filled, unavailable, error)))
        return false;
    update_index(directory, GIT_WORDS("--assume-unchanged"), filled);
    if (!apply_overlay(snapshot, directory, updates, error))
        return false;
    for (size_t i = 0; i < snapshot->removed_submodules->len; i++) {
        const char *path = snapshot->removed_submodules->pdata[i];
        if (!fetch_submodule(snapshot, directory, path) && unavailable)
            g_ptr_array_add(unavailable, g_build_filename(directory, path, NULL));
    }
    freshen_index(snapshot, directory);
    for (size_t i = 0; i < snapshot->submodules->len; i++) {
        const Snapshot *submodule = snapshot->submodules->pdata[i];
        g_autofree char *place = g_build_filename(directory, submodule->path, NULL);
        if (!export_repository(submodule, place, unavailable, error))
            return false;
    }
    return true;
}

bool snapshot_export(const Snapshot *snapshot, const char *directory, GPtrArray *unavailable,
                     GError **error)
{
    return export_repository(snapshot, directory, unavailable, error) &&
           links_confine(snapshot, directory, error);
}

static bool is_under_any(GHashTable *paths, const char *name)
{
    g_autofree char *prefix = g_strdup(name);
    for (char *end = prefix + strlen(prefix); end; end = strrchr(prefix, '/')) {
        *end = '\0';
        if (g_hash_table_contains(paths, prefix))
            return true;
    }
    return false;
}

static bool overlay_committed(const Snapshot *snapshot, GHashTable *paths, const char *directory,
                              GString *laid, GError **error)
{
    g_auto(GStrv) names = git_list(
        snapshot->directory, GIT_WORDS("ls-tree", "-rz", "--name-only", snapshot->commit), error);
    g_autoptr(ScratchDirectory) scratch = names ? scratch_directory_new(error) : NULL;
    if (!scratch)
        return false;
    for (char **name = names; *name; name++) {
        if (is_under_any(paths, *name))
            g_string_append_len(laid, *name, strlen(*name) + 1);
    }
    g_autofree char *index = g_build_filename(scratch, "index", NULL);
    g_autofree char *list = g_build_filename(scratch, "list", NULL);
    g_autofree char *work_tree = g_strconcat("--work-tree=", directory, NULL);
    return file_write(list, laid->str, laid->len, error) &&
           run_with_index(snapshot, index, NULL, GIT_WORDS("read-tree", snapshot->commit), error) &&
           run_with_index(snapshot, index, list,
                          GIT_WORDS(work_tree, "checkout-index", "-fz", "--stdin"), error);
}

bool snapshot_overlay(const Snapshot *snapshot, GStrv paths, const char *directory, GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **path = paths; *path; path++)
        g_hash_table_add(wanted, *path);
    g_autoptr(GString) laid = g_string_new(NULL);
    if (snapshot->commit && !overlay_committed(snapshot, wanted, directory, laid, error))
        return false;
    for (size_t i = 0; i < snapshot->changed->len; i++) {
        const char *name = snapshot->changed->pdata[i];
        g_autofree char *from = g_build_filename(snapshot->directory, name, NULL);
        g_autofree char *to = g_build_filename(directory, name, NULL);
        if (is_under_any(wanted, name) && path_is_direct(directory, name) &&
            !(tree_remove(to, error) && copy_file(from, to, error)))
            return false;
    }
    return links_confine(snapshot, directory, error);
}

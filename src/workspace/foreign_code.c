#include "workspace/foreign_code.h"

#include "base/error.h"
#include "base/files.h"
#include "workspace/relocation.h"
#include "workspace/tree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

// Data that both sides make outside their trees is taken to be the same input for both.
static bool is_code(const char *path, const struct statx *status)
{
    static const char *const ENDINGS[] = {".so",  ".py",  ".js", ".mjs",  ".cjs",  ".node", ".wasm",
                                          ".jar", ".rb",  ".pm", ".pl",   ".lua",  ".php",  ".sh",
                                          ".dll", ".tcl", ".ts", ".beam", ".class"};
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        if (g_str_has_suffix(path, ENDINGS[i]))
            return true;
    }
    return status->stx_mode & S_IXUSR ||
           g_regex_match_simple("\\.so(\\.\\d+)+$", path, G_REGEX_RAW, 0);
}

static bool falls_in(Period period, struct statx_timestamp time)
{
    int64_t ns = time_ns((struct timespec){time.tv_sec, time.tv_nsec});
    return ns >= period.from_ns && ns < period.until_ns;
}

// An installer may keep a file's old mtime. The system's package manager always does, and may run
// at any time. A file's ctime also moves when something links it.
static bool was_written_in(Period period, const char *path, const struct statx *status)
{
    if ((path_below("/usr", path) && !path_below("/usr/local", path)) || path_below("/lib", path) ||
        path_below("/bin", path) || path_below("/etc", path))
        return falls_in(period, status->stx_mtime);
    return falls_in(period, status->stx_mtime) ||
           (status->stx_mask & STATX_BTIME && falls_in(period, status->stx_btime)) ||
           (status->stx_nlink == 1 && falls_in(period, status->stx_ctime));
}

// What an earlier side installed and this one left as it was is a dependency of both.
static bool overwritten_in(Period own, Period other, const char *path, const struct statx *status)
{
    return other.from_ns > own.from_ns && was_written_in(other, path, status);
}

static bool check_against(const Stage *stage, const Stage *other, const char *path,
                          const struct statx *status, GError **error)
{
    const Side *side = stage->side;
    if (!other->side || !other->side->work_tree || other->side == side)
        return true;
    bool by_build = overwritten_in(side->tree->built, other->side->tree->built, path, status);
    if (!by_build && !overwritten_in(stage->set_up, other->set_up, path, status) &&
        !path_below(other->side->root, path))
        return true;
    tree_forget(side->tree);
    tree_forget(other->side->tree);
    return fail(error, TARE_ERROR_USAGE,
                "%s: both sides would run the same file, so no change could show: %s uses %s, "
                "which %s of %s made; have each side build and install into its own tree, by a "
                "relative path",
                stage->spec->name, side->tree->recipe->label, path,
                by_build ? "the build" : "the build or set-up", other->side->tree->recipe->label);
}

static bool check_work_tree(const Stage *stage, const char *path, GError **error)
{
    const Side *side = stage->side;
    const char *within = path_below(side->work_tree, path);
    // tare's own programs and libraries, which a run loads, may have been built in the work tree.
    if (!within || strstr(path, "/tare-") == strrchr(path, '/') ||
        strstr(path, "/libtare") == strrchr(path, '/'))
        return true;
    g_autofree char *own_path = g_build_filename(side->root, within, NULL);
    g_autoptr(GBytes) own = file_read(own_path, SIZE_MAX, NULL);
    g_autoptr(GBytes) used = own ? file_read(path, SIZE_MAX, NULL) : NULL;
    return !used || g_bytes_equal(own, used) ||
           fail(
               error, TARE_ERROR_USAGE,
               "%s: both sides would run the same file, so no change could show: %s uses %s, in "
               "your work tree, in place of its own; have the benchmark find it by a relative path",
               stage->spec->name, side->tree->recipe->label, path);
}

// What the user installed or built, from who knows what revision.
static bool check_users_copy(const Stage *stage, const char *path, GError **error)
{
    const Side *side = stage->side;
    const GPtrArray *copies = side->tree->installed_copies;
    for (size_t i = 0; i < copies->len; i++) {
        if (path_below(copies->pdata[i], path))
            return fail(error, TARE_ERROR_USAGE,
                        "%s: both sides would run the same file, so no change could show: %s is an "
                        "installed copy of the project; have `build` install it into a virtual "
                        "environment in the tree, as in `.venv/bin/pip install .`",
                        stage->spec->name, path);
    }
    return true;
}

static bool check_cargo_target(const Stage *stage, const char *path, GError **error)
{
    g_autofree char *target = relocation_cargo_target(stage->side);
    g_autofree char *real = target ? path_resolve(target) : NULL;
    return !real || !path_below(real, path) ||
           fail(error, TARE_ERROR_USAGE,
                "%s: both sides would run the same file, so no change could show: %s is in your "
                "CARGO_TARGET_DIR, and each side builds into target/ in its own tree; use that",
                stage->spec->name, path);
}

static bool check_file(const Stage *stage, const Stage *stages, size_t count, const char *name,
                       GError **error)
{
    const Side *side = stage->side;
    g_autofree char *path = realpath(name, NULL);
    struct statx status;
    if (path && !check_users_copy(stage, path, error))
        return false;
    // Go's cache names its files by their contents, and touches those that it uses.
    if (!path || path_below(side->root, path) || path_below(side->temporary, path) ||
        scratch_directory_holds(path) || strstr(path, "/go-build/") ||
        statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
        !S_ISREG(status.stx_mode) || !is_code(path, &status))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (!check_against(stage, &stages[i], path, &status, error))
            return false;
    }
    // The tree is not all that its build makes, so it cannot stand for that build later.
    if (was_written_in(side->tree->built, path, &status))
        tree_forget(side->tree);
    return check_cargo_target(stage, path, error) && check_work_tree(stage, path, error);
}

bool foreign_code_check(const Stage *stage, const Stage *stages, size_t count, GError **error)
{
    if (!stage->side->work_tree)
        return true;
    GHashTableIter uses;
    g_hash_table_iter_init(&uses, file_log_uses(stage->files));
    for (void *path, *use; g_hash_table_iter_next(&uses, &path, &use);) {
        if (GPOINTER_TO_UINT(use) == FILE_READ && !check_file(stage, stages, count, path, error))
            return false;
    }
    return true;
}

#include "workspace/foreign_code.h"

#include "base/error.h"
#include "base/files.h"
#include "workspace/manifest.h"
#include "workspace/relocation.h"
#include "workspace/tree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

// A regular file outside its own tree that a side has read.
typedef struct {
    const Stage *stage;
    const char *path; // without links
    bool is_alone;
    struct statx status;
} Use;

G_GNUC_PRINTF(3, 4)
static bool refuse(const Use *use, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, TARE_ERROR_USAGE,
                "%s: %s would run the same file, so no change could show: %s uses %s, %s",
                use->stage->spec->name, use->is_alone ? "every revision" : "both sides",
                use->stage->side->tree->recipe->label, use->path, reason);
}

static bool is_code(const Use *use)
{
    return use->status.stx_mode & S_IXUSR ||
           g_regex_match_simple(
               "\\.(so(\\.\\d+)*|py|[mc]?js|ts|node|wasm|jar|class|rb|p[ml]|lua|php|"
               "sh|dll|tcl|beam)$",
               use->path, G_REGEX_RAW, 0);
}

static bool falls_in(Period period, struct statx_timestamp time)
{
    int64_t ns = time_ns((struct timespec){time.tv_sec, time.tv_nsec});
    return ns >= period.from_ns && ns < period.until_ns;
}

// An installer may keep a file's old mtime. The system's package manager always does, and may run
// at any time. A file's ctime also moves when something links it.
static bool was_written_in(Period period, const Use *use)
{
    const struct statx *status = &use->status;
    bool is_packaged = (path_below("/usr", use->path) && !path_below("/usr/local", use->path)) ||
                       path_below("/lib", use->path) || path_below("/bin", use->path) ||
                       path_below("/etc", use->path);
    return falls_in(period, status->stx_mtime) ||
           (!is_packaged && status->stx_mask & STATX_BTIME &&
            falls_in(period, status->stx_btime)) ||
           (!is_packaged && status->stx_nlink == 1 && falls_in(period, status->stx_ctime));
}

// What an earlier side installed and this one left as it was is a dependency of both.
static bool was_overwritten_in(Period own, Period other, const Use *use)
{
    return other.from_ns > own.from_ns && was_written_in(other, use);
}

static bool has_copy(const Side *side, const char *name, const Use *use)
{
    g_autofree char *path = g_build_filename(side->root, name, NULL);
    struct stat status;
    if (stat(path, &status) != 0 || (uint64_t)status.st_size != use->status.stx_size)
        return false;
    g_autoptr(GBytes) own = S_ISREG(status.st_mode) ? file_read(path, SIZE_MAX, NULL) : NULL;
    g_autoptr(GBytes) used = own ? file_read(use->path, SIZE_MAX, NULL) : NULL;
    return used && g_bytes_equal(own, used);
}

// Whether the side, left to itself, would have put something else there than `writer` did. A copy
// of one of the writer's files tells. Otherwise code is taken to differ, and data to be one input.
static bool would_differ(const Use *use, const Side *writer)
{
    const Inventory *files = writer->tree->files;
    bool is_copy = false;
    for (size_t i = 0; files && use->status.stx_size > 0 && i < files->items->len; i++) {
        const Item *item = files->items->pdata[i];
        if (item->origin == ORIGIN_DEPENDENCY || !has_copy(writer, item->name, use))
            continue;
        if (has_copy(use->stage->side, item->name, use))
            return false;
        is_copy = true;
    }
    return is_copy || is_code(use);
}

static bool check_against(const Use *use, const Stage *other, GError **error)
{
    const Side *side = use->stage->side;
    if (!other->side || !other->side->work_tree || other->side == side)
        return true;
    const Tree *tree = other->side->tree;
    bool by_build = was_overwritten_in(side->tree->built, tree->built, use);
    if (!by_build && !was_overwritten_in(use->stage->set_up, other->set_up, use) &&
        !path_below(other->side->root, use->path))
        return true;
    tree_forget(side->tree);
    tree_forget(tree);
    return !would_differ(use, other->side) ||
           refuse(use, error,
                  "which %s of %s made; have each side build and install into its own tree, by a "
                  "relative path",
                  by_build ? "the build" : "the build or set-up", tree->recipe->label);
}

static bool check_work_tree(const Use *use, GError **error)
{
    const Side *side = use->stage->side;
    const char *within = path_below(side->work_tree, use->path);
    const char *name = strrchr(use->path, '/') + 1;
    // tare's own programs and libraries, which a run loads, may have been built in the work tree.
    if (!within || strstr(use->path, "/.git/") || g_str_has_prefix(name, "tare-") ||
        g_str_has_prefix(name, "libtare"))
        return true;
    return !directory_has(side->root, within) || has_copy(side, within, use) ||
           refuse(use, error,
                  "in your work tree, in place of its own; have the benchmark find it by a "
                  "relative path");
}

static bool check_cargo_target(const Use *use, GError **error)
{
    g_autofree char *target = relocation_cargo_target(use->stage->side);
    g_autofree char *real = target ? path_resolve(target) : NULL;
    return !real || !path_below(real, use->path) || !is_code(use) ||
           refuse(use, error,
                  "in your CARGO_TARGET_DIR; each side builds into target/ in its own tree, so "
                  "use that");
}

static bool check_installed_copies(const Use *use, GError **error)
{
    const GPtrArray *copies = use->stage->side->tree->installed_copies;
    for (size_t i = 0; i < copies->len; i++) {
        if (path_below(copies->pdata[i], use->path))
            return refuse(use, error,
                          "an installed copy of the project; have `build` install it into a "
                          "virtual environment in the tree, as in `.venv/bin/pip install .`");
    }
    return true;
}

static bool check_file(const Stage *stage, const Stage *stages, size_t count, const char *name,
                       GError **error)
{
    const Side *side = stage->side;
    g_autofree char *path = realpath(name, NULL);
    Use use = {stage, path, count == 1};
    if (!path || statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &use.status) != 0 ||
        !S_ISREG(use.status.stx_mode))
        return true;
    if (!check_installed_copies(&use, error))
        return false;
    // Go's cache names its files by their contents, and touches those that it uses. Python checks
    // its bytecode against the source.
    if (path_below(side->root, path) || path_below(side->temporary, path) ||
        scratch_directory_holds(path) || strstr(path, "/go-build/") ||
        g_str_has_suffix(path, ".pyc"))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (!check_against(&use, &stages[i], error))
            return false;
    }
    // The tree is not all that its build makes, so it cannot stand for that build later.
    if (was_written_in(side->tree->built, &use))
        tree_forget(side->tree);
    return check_cargo_target(&use, error) && check_work_tree(&use, error);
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

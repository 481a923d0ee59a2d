#include "check/lint/tree.h"

#include "base/error.h"
#include "base/files.h"
#include "check/directive.h"

#include <fts.h>
#include <stdint.h>

enum { BINARY_PROBE_BYTES = 8192 };

typedef struct {
    const CheckOptions *options;
    const Messages *messages;
    size_t files;
    LintCounts counts;
} Walk;

static bool lint_file(Walk *walk, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, error);
    if (!bytes)
        return false;
    size_t probed = MIN(g_bytes_get_size(bytes), BINARY_PROBE_BYTES);
    if (probed > 0 && memchr(g_bytes_get_data(bytes, NULL), '\0', probed))
        return true;
    g_autoptr(Document) document = document_new(path, bytes, false);
    LintCounts counts = lint_file_alone((Origin){walk->messages, document}, walk->options);
    walk->files++;
    walk->counts.errors += counts.errors;
    walk->counts.warnings += counts.warnings;
    return true;
}

static bool visit(Walk *walk, FTS *tree, FTSENT *entry, GError **error)
{
    bool was_named = entry->fts_level == FTS_ROOTLEVEL;
    if (!was_named && entry->fts_name[0] == '.') {
        fts_set(tree, entry, FTS_SKIP);
        return true;
    }
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
        return fail(error, TARE_ERROR_SYSTEM, "cannot read %s: %s", entry->fts_path,
                    g_strerror(entry->fts_errno));
    bool is_directory = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
    bool is_wanted = entry->fts_info == FTS_F || (was_named && !is_directory);
    return !is_wanted || lint_file(walk, entry->fts_path, error);
}

static void count_failure(Walk *walk, GError **error)
{
    message_plain(walk->messages, SEVERITY_ERROR, "%s", (*error)->message);
    walk->counts.errors++;
    g_clear_error(error);
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool lint_path(Walk *walk, char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return lint_file(walk, path, error);
    FTS *tree =
        fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!tree)
        return fail_errno(error, "cannot read %s", path);
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (!visit(walk, tree, entry, error))
            count_failure(walk, error);
    }
    fts_close(tree);
    return true;
}

CheckOutcome lint_paths(const GPtrArray *paths, const CheckOptions *options,
                        const Messages *messages)
{
    Walk walk = {options, messages};
    g_autoptr(GArray) prefixes = prefixes_new(options);
    g_autoptr(GError) error = NULL;
    if (!prefixes_validate(prefixes, &error)) {
        count_failure(&walk, &error);
        return CHECK_INVALID;
    }
    for (guint i = 0; i < paths->len; i++) {
        if (!lint_path(&walk, paths->pdata[i], &error))
            count_failure(&walk, &error);
    }
    LintCounts counts = walk.counts;
    fprintf(messages->stream, "%zu error%s and %zu warning%s in %zu file%s\n", counts.errors,
            counts.errors == 1 ? "" : "s", counts.warnings, counts.warnings == 1 ? "" : "s",
            walk.files, walk.files == 1 ? "" : "s");
    return counts.errors > 0 ? CHECK_INVALID : CHECK_PASSED;
}

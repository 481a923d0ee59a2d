#include "check/lint/tree.h"

#include "base/copy.h"
#include "base/files.h"
#include "check/directive.h"

enum { BINARY_PROBE_BYTES = 8192 };

typedef struct {
    const CheckOptions *options;
    const Messages *messages;
    size_t files;
    LintCounts counts;
} Survey;

static bool lint_file(Survey *survey, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, LARGEST_CHECK_FILE_BYTES, error);
    if (!bytes)
        return false;
    size_t probed = MIN(g_bytes_get_size(bytes), BINARY_PROBE_BYTES);
    if (probed > 0 && memchr(g_bytes_get_data(bytes, NULL), '\0', probed))
        return true;
    g_autoptr(Document) document = document_new(path, bytes, false, error);
    if (!document)
        return false;
    LintCounts counts = lint_file_alone((Origin){survey->messages, document}, survey->options);
    survey->files++;
    survey->counts.errors += counts.errors;
    survey->counts.warnings += counts.warnings;
    return true;
}

static void count_failure(Survey *survey, GError **error)
{
    message_plain(survey->messages, SEVERITY_ERROR, "%s", (*error)->message);
    survey->counts.errors++;
    g_clear_error(error);
}

static WalkStep visit(const char *path, const struct stat *status, void *data, GError **error)
{
    if (strrchr(path, '/')[1] == '.')
        return WALK_PAST;
    bool may_be_check_file =
        S_ISREG(status->st_mode) && (size_t)status->st_size <= LARGEST_CHECK_FILE_BYTES;
    if (may_be_check_file && !lint_file(data, path, error))
        count_failure(data, error);
    return WALK_ON;
}

static bool lint_path(Survey *survey, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return lint_file(survey, path, error);
    // With a final slash, a directory that was named is entered even if it is hidden or a link.
    g_autofree char *directory = g_build_filename(path, "/", NULL);
    return walk(directory, visit, survey, error);
}

CheckOutcome lint_paths(const GPtrArray *paths, const CheckOptions *options,
                        const Messages *messages)
{
    Survey survey = {options, messages};
    g_autoptr(GArray) prefixes = prefixes_new(options);
    g_autoptr(GError) error = NULL;
    if (!prefixes_validate(prefixes, &error)) {
        count_failure(&survey, &error);
        return CHECK_INVALID;
    }
    for (guint i = 0; i < paths->len; i++) {
        if (!lint_path(&survey, paths->pdata[i], &error))
            count_failure(&survey, &error);
    }
    LintCounts counts = survey.counts;
    fprintf(messages->stream, "%zu error%s and %zu warning%s in %zu file%s\n", counts.errors,
            counts.errors == 1 ? "" : "s", counts.warnings, counts.warnings == 1 ? "" : "s",
            survey.files, survey.files == 1 ? "" : "s");
    return counts.errors > 0 ? CHECK_INVALID : CHECK_PASSED;
}

#include "report/html_sources.h"

#include "base/files.h"
#include "base/text.h"
#include "git/git.h"
#include "git/revisions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 16 << 20 };

struct Sources {
    char *root;
    char *head;        // the commit that is checked out, once it was needed
    GHashTable *lines; // "RUN PATH" to GPtrArray, or to NULL
    GHashTable *edits; // path to GArray, or to NULL
};

static void lines_free(void *lines)
{
    if (lines)
        g_ptr_array_unref(lines);
}

static void hunks_free(void *edits)
{
    if (edits)
        g_array_unref(edits);
}

Sources *sources_new(void)
{
    Sources *sources = g_new0(Sources, 1);
    sources->root = git_find_root();
    sources->lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, lines_free);
    sources->edits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, hunks_free);
    return sources;
}

void sources_free(Sources *sources)
{
    if (!sources)
        return;
    g_free(sources->root);
    g_free(sources->head);
    g_hash_table_unref(sources->lines);
    g_hash_table_unref(sources->edits);
    g_free(sources);
}

static bool is_hash(const char *text)
{
    return text && strlen(text) >= 40 && !text[strspn(text, "0123456789abcdef")];
}

// Without "." and "..", or NULL unless it is a relative path to something inside the repository.
static char *path_inside(const Sources *sources, const char *path)
{
    if (g_path_is_absolute(path))
        return NULL;
    g_autofree char *whole = g_canonicalize_filename(path, sources->root);
    const char *below = path_below(sources->root, whole);
    return below && *below ? g_strdup(below) : NULL;
}

static char *read_committed(const Sources *sources, const Run *run, const char *path)
{
    g_autofree char *object = g_strconcat(run->commit, ":", path, NULL);
    g_autofree char *bytes = git_ask(sources->root, GIT_WORDS("cat-file", "blob", object), NULL);
    size_t size = bytes ? strlen(bytes) : 0;
    return size && size <= LARGEST_FILE ? text_decode(bytes, size, NULL) : NULL;
}

// The work tree stands for a run of uncommitted work only until the file is written again.
static char *read_uncommitted(Sources *sources, const Run *run, const char *path)
{
    sources->head = sources->head ?: git_head(sources->root);
    g_autofree char *whole = g_build_filename(sources->root, path, NULL);
    g_autofree char *real_root = realpath(sources->root, NULL), *real = realpath(whole, NULL);
    bool is_direct = real_root && real && g_strcmp0(path_below(real_root, real), path) == 0;
    struct stat status;
    if (g_strcmp0(sources->head, run->commit) != 0 || !is_direct || stat(real, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_mtime > run->time)
        return NULL;
    g_autofree char *tracked =
        git_ask(sources->root,
                GIT_WORDS("--literal-pathspecs", "ls-files", "--error-unmatch", "--", path), NULL);
    return tracked ? file_read_text(real, LARGEST_FILE, NULL) : NULL;
}

static GPtrArray *read_lines(Sources *sources, const Run *run, const char *recorded_path)
{
    g_autofree char *path = path_inside(sources, recorded_path);
    if (!path)
        return NULL;
    g_autofree char *text =
        run->dirty ? read_uncommitted(sources, run, path) : read_committed(sources, run, path);
    if (!text)
        return NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (char *rest = text; rest && *rest;)
        g_ptr_array_add(lines, g_strdup(strsep(&rest, "\n")));
    return lines;
}

const GPtrArray *sources_lines(Sources *sources, const Run *run, const char *path)
{
    if (!sources->root || !run || !is_hash(run->commit))
        return NULL;
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)run, path);
    void *lines = NULL;
    if (!g_hash_table_lookup_extended(sources->lines, key, NULL, &lines)) {
        lines = read_lines(sources, run, path);
        g_hash_table_insert(sources->lines, g_steal_pointer(&key), lines);
    }
    return lines;
}

// Reads "12,3", or "12" for one line, and returns what follows.
static char *parse_range(const char *text, uint32_t *start, uint32_t *count)
{
    char *end = NULL;
    *start = g_ascii_strtoll(text, &end, 10);
    *count = *end == ',' ? g_ascii_strtoll(end + 1, &end, 10) : 1;
    *start += *count == 0;
    return end;
}

static GArray *parse_hunks(const char *patch)
{
    GArray *hunks = g_array_new(false, false, sizeof(Hunk));
    for (const char *at = patch; (at = strstr(at, "\n@@ -"));) {
        Hunk hunk;
        at = parse_range(at + strlen("\n@@ -"), &hunk.start[SIDE_BASE], &hunk.count[SIDE_BASE]);
        at = parse_range(at + strspn(at, " +"), &hunk.start[SIDE_HEAD], &hunk.count[SIDE_HEAD]);
        g_array_append_val(hunks, hunk);
    }
    return hunks;
}

static GArray *find_edits(const Sources *sources, const Run *base, const Run *head,
                          const char *recorded_path)
{
    if (base->dirty)
        return head->dirty ? parse_hunks("") : NULL;
    g_autofree char *path = path_inside(sources, recorded_path);
    // Unlike `git diff`, these two ignore the user's preferences for the form of a patch.
    const char *const *with_work_tree =
        GIT_WORDS("--literal-pathspecs", "diff-index", "-U0", "--text", base->commit, "--", path);
    const char *const *with_commit = GIT_WORDS("--literal-pathspecs", "diff-tree", "-U0", "--text",
                                               base->commit, head->commit, "--", path);
    g_autofree char *patch =
        git_ask(sources->root, head->dirty ? with_work_tree : with_commit, NULL);
    return patch ? parse_hunks(patch) : NULL;
}

const GArray *sources_edits(Sources *sources, const Run *base, const Run *head, const char *path)
{
    if (!sources_lines(sources, base, path) || !sources_lines(sources, head, path))
        return NULL;
    void *edits = NULL;
    if (!g_hash_table_lookup_extended(sources->edits, path, NULL, &edits)) {
        edits = find_edits(sources, base, head, path);
        g_hash_table_insert(sources->edits, g_strdup(path), edits);
    }
    return edits;
}

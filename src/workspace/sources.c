#include "workspace/sources.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "git/git.h"
#include "git/revisions.h"
#include "workspace/sources_patch.h"
#include "workspace/sources_scopes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// All the paths go on one command line.
enum { MOST_PATH_BYTES = 400000, LARGEST_FILE = 16 << 20, MOST_TEXT_BYTES = 128 << 20 };

// The files of the repository that profiles name.
typedef struct {
    char *root;
    GHashTable *paths; // as recorded, to the same without "." and ".."
    size_t bytes;
    bool has_scripts;
} Wanted;

static void wanted_clear(Wanted *wanted)
{
    g_free(wanted->root);
    g_hash_table_unref(wanted->paths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wanted, wanted_clear)

static Wanted wanted_make(void)
{
    return (Wanted){git_find_root(), g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
}

static bool has_commit(const Run *run)
{
    const char *text = run->commit;
    return text && strlen(text) >= 40 && !text[strspn(text, "0123456789abcdef")];
}

static void want_profile(Wanted *wanted, const Profile *profile)
{
    for (FrameId id = 0; profile && id < profile_frame_count(profile); id++) {
        const char *path = profile_frame(profile, id)->file;
        if (!path || g_path_is_absolute(path) || wanted->bytes > MOST_PATH_BYTES ||
            g_hash_table_contains(wanted->paths, path))
            continue;
        g_autofree char *whole = g_canonicalize_filename(path, wanted->root);
        const char *below = path_below(wanted->root, whole);
        if (below && *below) {
            g_hash_table_insert(wanted->paths, (char *)path, g_strdup(below));
            wanted->bytes += strlen(below) + sizeof(char *);
            const Function *function =
                profile_function(profile, profile_frame(profile, id)->function);
            wanted->has_scripts |= g_strcmp0(function->module, GENERATED_CODE_MODULE) == 0;
        }
    }
}

static void want_run(Wanted *wanted, const Run *run)
{
    for (size_t i = 0; wanted->root && i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        for (int mode = 0; mode < MODE_COUNT; mode++) {
            want_profile(wanted, benchmark->profiles[mode]);
            want_profile(wanted, benchmark->service_profiles[mode]);
        }
    }
}

static GString *ask_about(const char *root, const char *const *words, GHashTable *operands)
{
    g_autoptr(Command) command = git_command(root, words);
    g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(operands, NULL);
    command_insert(command, g_strv_length(command->argv), list);
    command_setenv(command, "GIT_LITERAL_PATHSPECS", "1");
    return command_output(command, NULL);
}

static GString *ask_about_wanted(const Wanted *wanted, const char *const *words)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, wanted->paths);
    for (void *path = NULL; g_hash_table_iter_next(&iterator, NULL, &path);)
        g_hash_table_add(paths, path);
    return ask_about(wanted->root, words, paths);
}

// Path to what git's listing has before it. NULL if git fails.
static GHashTable *list_wanted(const Wanted *wanted, const char *const *words)
{
    g_autoptr(GString) listing = ask_about_wanted(wanted, words);
    if (!listing)
        return NULL;
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (const char *at = listing->str; at < listing->str + listing->len; at += strlen(at) + 1) {
        const char *tab = strchr(at, '\t');
        if (tab && g_str_has_prefix(at, "100"))
            g_hash_table_insert(files, g_strdup(tab + 1), g_strndup(at, tab - at));
    }
    return files;
}

// The work tree stands for a run of uncommitted work only until the file is written again.
static char *unchanged_since(const char *root, const Run *run, const char *path)
{
    g_autofree char *whole = g_build_filename(root, path, NULL);
    g_autofree char *real_root = realpath(root, NULL), *real = realpath(whole, NULL);
    struct stat status;
    bool is_unchanged = real_root && real && g_strcmp0(path_below(real_root, real), path) == 0 &&
                        stat(real, &status) == 0 && S_ISREG(status.st_mode) &&
                        status.st_mtime <= run->time;
    return is_unchanged ? g_steal_pointer(&real) : NULL;
}

static bool is_checked_out(const char *root, const Run *run)
{
    g_autofree char *head = git_head(root);
    return g_strcmp0(head, run->commit) == 0;
}

static GHashTable *read_uncommitted(const Wanted *wanted, const Run *run)
{
    GHashTable *texts = is_checked_out(wanted->root, run)
                            ? list_wanted(wanted, GIT_WORDS("ls-files", "-z", "--stage", "--"))
                            : NULL;
    GHashTableIter iterator;
    if (texts)
        g_hash_table_iter_init(&iterator, texts);
    for (void *path = NULL; texts && g_hash_table_iter_next(&iterator, &path, NULL);) {
        g_autofree char *real = unchanged_since(wanted->root, run, path);
        g_hash_table_iter_replace(&iterator,
                                  real ? file_read_text(real, LARGEST_FILE, NULL) : NULL);
    }
    return texts;
}

// Object name to text. `sizes` has the size of each, which tells them apart in git's output.
static GHashTable *read_blobs(const char *root, GHashTable *sizes)
{
    GHashTable *texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GString) all =
        g_hash_table_size(sizes) ? ask_about(root, GIT_WORDS("show"), sizes) : NULL;
    g_autofree void **names = g_hash_table_get_keys_as_array(sizes, NULL);
    for (size_t i = 0, offset = 0; all && names[i]; i++) {
        size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, names[i]));
        if (size > all->len - offset)
            break;
        g_hash_table_insert(texts, names[i], text_decode(all->str + offset, size, NULL));
        offset += size;
    }
    return texts;
}

static GHashTable *read_committed(const Wanted *wanted, const Run *run)
{
    GHashTable *files = list_wanted(wanted, GIT_WORDS("ls-tree", "-z", "-l", run->commit, "--"));
    if (!files)
        return NULL;
    g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, files);
    size_t total = 0;
    for (char *entry = NULL; g_hash_table_iter_next(&iterator, NULL, (void **)&entry);) {
        const char *name = entry + strlen("100644 blob ");
        size_t length = strcspn(name, " "), size = g_ascii_strtoull(name + length, NULL, 10);
        if (size <= LARGEST_FILE && (total += size) <= MOST_TEXT_BYTES)
            g_hash_table_insert(sizes, g_strndup(name, length), GSIZE_TO_POINTER(size));
        g_hash_table_iter_replace(&iterator, g_strndup(name, length));
    }
    g_autoptr(GHashTable) texts = read_blobs(wanted->root, sizes);
    g_hash_table_iter_init(&iterator, files);
    for (void *name = NULL; g_hash_table_iter_next(&iterator, NULL, &name);)
        g_hash_table_iter_replace(&iterator, g_strdup(g_hash_table_lookup(texts, name)));
    return files;
}

static GStrv split_lines(const char *text)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_autofree char *copy = g_strdup(text);
    for (char *rest = copy; rest && *rest;)
        g_strv_builder_add(lines, strsep(&rest, "\n"));
    return g_strv_builder_end(lines);
}

static GHashTable *read_wanted(const Wanted *wanted, const Run *run)
{
    g_autoptr(GHashTable) texts = !g_hash_table_size(wanted->paths) ? NULL
                                  : run->dirty                      ? read_uncommitted(wanted, run)
                                                                    : read_committed(wanted, run);
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, wanted->paths);
    for (void *recorded = NULL, *path = NULL;
         texts && g_hash_table_iter_next(&iterator, &recorded, &path);) {
        const char *text = g_hash_table_lookup(texts, path);
        if (text)
            g_hash_table_insert(files, g_strdup(recorded), split_lines(text));
    }
    return files;
}

void sources_read(Run *run)
{
    if (run->sources || !has_commit(run))
        return;
    g_auto(Wanted) wanted = wanted_make();
    want_run(&wanted, run);
    run->sources = read_wanted(&wanted, run);
}

static gboolean is_unedited(void *recorded, G_GNUC_UNUSED void *path, void *edits)
{
    const FileEdits *file = edits_file(edits, SIDE_HEAD, recorded);
    return !file || !file->hunks->len;
}

static void add_scopes(Edits *edits, Wanted *wanted, const Run *head)
{
    g_hash_table_foreach_remove(wanted->paths, is_unedited, edits);
    g_autoptr(GHashTable) texts = read_wanted(wanted, head);
    for (size_t i = 0; i < edits->files->len; i++) {
        FileEdits *file = edits->files->pdata[i];
        char **lines = g_hash_table_lookup(texts, file->path[SIDE_HEAD] ?: "");
        if (lines)
            scopes_find(file, lines);
    }
}

static Edits *ask_for_diff(const Wanted *wanted, const Run *base, const Run *head)
{
    // Unlike `git diff`, these two ignore the user's preferences for the form of a patch.
    const char *const *with_work_tree =
        GIT_WORDS("diff-index", "-U0", "-M", "--text", base->commit, "--");
    const char *const *with_commit =
        GIT_WORDS("diff-tree", "-U0", "-M", "--text", base->commit, head->commit, "--");
    g_autoptr(GString) patch = ask_about_wanted(wanted, head->dirty ? with_work_tree : with_commit);
    return patch ? patch_read(patch->str, patch->len) : NULL;
}

static Edits *find_edits(const Run *base, const Run *head)
{
    g_auto(Wanted) wanted = wanted_make();
    want_run(&wanted, base);
    want_run(&wanted, head);
    if (!g_hash_table_size(wanted.paths) || (head->dirty && !is_checked_out(wanted.root, head)))
        return NULL;
    g_autoptr(Edits) diff = ask_for_diff(&wanted, base, head);
    g_autoptr(GHashTable) tracked =
        diff ? list_wanted(&wanted, GIT_WORDS("ls-tree", "-z", base->commit, "--")) : NULL;
    if (!tracked)
        return NULL;
    Edits *edits = edits_new(base->commit);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, wanted.paths);
    for (char *recorded = NULL, *path = NULL;
         g_hash_table_iter_next(&iterator, (void **)&recorded, (void **)&path);) {
        const FileEdits *file = edits_file(diff, SIDE_HEAD, path);
        const FileEdits *old = edits_file(diff, SIDE_BASE, path);
        if (!file && old && !old->path[SIDE_HEAD]) {
            g_array_append_vals(edits_add_file(edits, recorded, NULL)->hunks, old->hunks->data,
                                old->hunks->len);
            continue;
        }
        g_autofree char *current = head->dirty ? unchanged_since(wanted.root, head, path) : NULL;
        if (head->dirty && !current)
            continue;
        if (file) {
            const char *before = file->path[SIDE_BASE];
            FileEdits *added =
                edits_add_file(edits, g_strcmp0(before, path) == 0 ? recorded : before, recorded);
            g_array_append_vals(added->hunks, file->hunks->data, file->hunks->len);
        } else if (!old && g_hash_table_contains(tracked, path)) {
            edits_add_file(edits, recorded, recorded);
        }
    }
    if (wanted.has_scripts)
        add_scopes(edits, &wanted, head);
    return edits;
}

void sources_find_edits(const Record *record)
{
    const Run *base = record->runs[0];
    for (size_t i = 1; i < record->run_count; i++) {
        Run *head = record->runs[i];
        bool has_clean_base = has_commit(base) && !base->dirty;
        if (has_clean_base && head->edits && g_strcmp0(head->edits->base_commit, base->commit) == 0)
            continue;
        g_clear_pointer(&head->edits, edits_free);
        if (has_clean_base && has_commit(head) &&
            (head->dirty || !g_str_equal(base->commit, head->commit)))
            head->edits = find_edits(base, head);
    }
}

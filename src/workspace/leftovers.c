#include "workspace/leftovers.h"

#include "base/copy.h"
#include "base/files.h"
#include "workspace/foreign_code.h"
#include "workspace/tree.h"

#include <string.h>
#include <unistd.h>

enum { MOST_SEARCHED_FILES = 100000 };

// Names that a program draws anew for each run, such as run-1712.log and tmpXq3z, have one shape.
static char *shape_of(const char *path)
{
    enum { TELLING_LETTERS = 3 };
    const char *name = strrchr(path, '/') ?: path;
    const char *ending = strrchr(name, '.') ?: name + strlen(name);
    GString *shape = g_string_new(NULL);
    for (const char *at = path; *at && at <= name + TELLING_LETTERS; at++) {
        if (!g_ascii_isdigit(*at))
            g_string_append_c(shape, *at);
    }
    // mkstemp's random letters often follow the dot.
    if (strlen(ending) < strlen(".XXXXXX"))
        g_string_append(shape, ending);
    return g_string_free(shape, false);
}

static void remember_created(Stage *stage)
{
    if (!stage->left_before)
        stage->left_before = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter uses;
    g_hash_table_iter_init(&uses, file_log_uses(stage->files));
    for (void *path, *use; g_hash_table_iter_next(&uses, &path, &use);) {
        if (GPOINTER_TO_UINT(use) & FILE_CREATED)
            g_hash_table_add(stage->left_before, shape_of(path));
    }
}

void leftovers_watch(Stage *stage, ProcessOptions *options)
{
    if (stage->files)
        remember_created(stage);
    file_log_free(stage->files);
    stage->files = options->file_log = file_log_new((stage->side->work_tree ? FILE_READ : 0) |
                                                    (stage->left_before ? FILE_MISSED : 0));
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    stage->watched_from_ns = time_ns(now);
}

bool leftovers_hindered(const Stage *stage)
{
    return stage->files && file_log_hindered(stage->files);
}

static void add_use(const Stage *stage, const char *path, FileUse use)
{
    GHashTable *uses = file_log_uses(stage->files);
    use |= GPOINTER_TO_UINT(g_hash_table_lookup(uses, path));
    g_hash_table_insert(uses, g_strdup(path), GUINT_TO_POINTER(use));
}

typedef struct {
    const Stage *stage;
    size_t searched;
} Search;

static WalkStep add_if_changed(const char *path, const struct stat *status, void *data,
                               G_GNUC_UNUSED GError **error)
{
    Search *search = data;
    if (g_str_has_suffix(path, "/.git") || g_str_has_suffix(path, "/.tare"))
        return WALK_PAST;
    if (S_ISREG(status->st_mode) && time_ns(status->st_ctim) >= search->stage->watched_from_ns)
        add_use(search->stage, path, FILE_WRITTEN);
    return ++search->searched < MOST_SEARCHED_FILES ? WALK_ON : WALK_FAILED;
}

// Each piece of the command is taken for a program or a file.
static void add_named_files(const Stage *stage, const Command *command, bool may_be_written)
{
    g_autofree char *line = g_strjoinv(" ", command->argv);
    g_auto(GStrv) pieces = g_strsplit_set(line, " \t\n=<>|&;()'\"", -1);
    for (char **piece = pieces; *piece; piece++) {
        Command alone = {(char *[]){*piece, NULL}, command->environment, command->directory};
        g_autofree char *program = **piece ? command_find_program(&alone, NULL) : NULL;
        g_autofree char *path = g_canonicalize_filename(program ?: *piece, command->directory);
        g_autofree char *real = realpath(path, NULL);
        if (!real || !g_file_test(real, G_FILE_TEST_IS_REGULAR))
            continue;
        add_use(stage, real, FILE_READ);
        if (may_be_written && !program)
            walk(real, add_if_changed, &(Search){stage}, NULL);
    }
}

// A service is not watched. Without a log, neither was the command, and only the likely places can
// be searched.
static void complete_log(const Stage *stage)
{
    if (stage->service_command)
        add_named_files(stage, stage->service_command, false);
    if (file_log_is_kept(stage->files))
        return;
    add_named_files(stage, stage->command, true);
    walk(stage->side->temporary, add_if_changed, &(Search){stage}, NULL);
    walk(stage->side->work_tree ? stage->side->root : stage->side->directory, add_if_changed,
         &(Search){stage}, NULL);
}

// What an instrument or a runtime writes for tare to read.
static bool is_for_tare(const char *path)
{
    return scratch_directory_holds(path) || g_str_has_prefix(path, "/tmp/perf-") ||
           g_str_has_prefix(path, "/tmp/jit-") || g_str_has_prefix(path, "/tmp/hsperfdata_") ||
           g_str_has_prefix(path, "/tmp/runner.") || strstr(path, "/valgrind_proc_");
}

// A file that was there before, far from the side and from all caches, is a log or an output.
static bool is_left(const Stage *stage, const char *path, FileUse use)
{
    const Side *side = stage->side;
    struct stat status;
    if (use & FILE_CREATED)
        return lstat(path, &status) == 0;
    return use & FILE_REMOVED || path_below(side->root, path) ||
           path_below(side->temporary, path) || path_below(stage->command->directory, path) ||
           path_below(g_get_home_dir(), path);
}

// After a warm-up, a run that only rewrites its output or starts another log is warm.
static bool fills_cache(const Stage *stage, const char *path, FileUse use)
{
    g_autofree char *shape = shape_of(path);
    return use & FILE_CREATED && is_left(stage, path, use) &&
           (use & FILE_MISSED || !g_hash_table_contains(stage->left_before, shape));
}

// Bytecode is written under another name and then renamed, by whichever side comes first.
static bool may_be_shared(const char *path)
{
    return strstr(path, "/__pycache__") != NULL;
}

// The sides of a comparison must start alike to the instruction, so outputs too need a warm-up
// there.
static void assess_writes(const Stage *stage, bool is_alone, GHashTable *written, Leftovers *found)
{
    GHashTableIter uses;
    g_hash_table_iter_init(&uses, file_log_uses(stage->files));
    for (void *path, *value; g_hash_table_iter_next(&uses, &path, &value);) {
        FileUse use = GPOINTER_TO_UINT(value);
        if (!(use & (FILE_WRITTEN | FILE_REMOVED)) || is_for_tare(path) ||
            (is_alone && use & FILE_UNSOUGHT))
            continue;
        found->left_files = found->left_files || (stage->left_before ? fills_cache(stage, path, use)
                                                                     : is_left(stage, path, use));
        if (!may_be_shared(path) && !g_hash_table_add(written, path) &&
            (!found->shared_path || strcmp(path, found->shared_path) < 0))
            found->shared_path = path;
    }
}

// What one side's run made, another may have among the work tree's untracked files, from a run of
// the user's on who knows what code.
static bool remove_users_caches(const Stage *maker, const Stage *holder)
{
    if (!holder->files || !holder->side->work_tree || !maker->side->work_tree)
        return false;
    bool removed = false;
    GHashTableIter uses;
    g_hash_table_iter_init(&uses, file_log_uses(maker->files));
    for (void *path, *use; g_hash_table_iter_next(&uses, &path, &use);) {
        const char *name = path_below(maker->side->root, path);
        if (!name || !(GPOINTER_TO_UINT(use) & FILE_CREATED) ||
            !snapshot_has_untracked(holder->side->tree->recipe->snapshot, name) ||
            !path_is_direct(holder->side->root, name))
            continue;
        g_autofree char *held = g_build_filename(holder->side->root, name, NULL);
        struct stat status;
        removed |= lstat(held, &status) == 0 && time_ns(status.st_ctim) < holder->watched_from_ns &&
                   unlink(held) == 0;
    }
    return removed;
}

bool leftovers_assess(const Stage *stages, size_t count, Leftovers *found, GError **error)
{
    *found = (Leftovers){0};
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Stage *stage = stages; stage < stages + count; stage++) {
        if (!stage->files)
            continue;
        complete_log(stage);
        assess_writes(stage, count == 1, written, found);
        for (const Stage *other = stages; other < stages + count; other++)
            found->warm_again |= other != stage && remove_users_caches(stage, other);
        if (!foreign_code_check(stage, stages, count, error))
            return false;
    }
    return true;
}

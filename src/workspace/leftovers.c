#include "workspace/leftovers.h"

#include "base/error.h"
#include "base/files.h"
#include "workspace/daemons.h"
#include "workspace/extensions.h"
#include "workspace/foreign_code.h"
#include "workspace/own_home.h"
#include "workspace/places.h"
#include "workspace/python.h"
#include "workspace/tree.h"

#include <string.h>
#include <unistd.h>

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

// Each piece of the command is taken for a program or a file.
static void add_named_files(const Stage *stage)
{
    const Command *command = stage->command;
    g_autofree char *line = g_strjoinv(" ", command->argv);
    g_auto(GStrv) pieces = g_strsplit_set(line, " \t\n=<>|&;()'\"", -1);
    for (char **piece = pieces; *piece; piece++) {
        Command alone = {(char *[]){*piece, NULL}, command->environment, command->directory};
        g_autofree char *program = **piece ? command_find_program(&alone, NULL) : NULL;
        g_autofree char *path = g_canonicalize_filename(program ?: *piece, command->directory);
        g_autofree char *real = realpath(path, NULL);
        if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR))
            add_use(stage, real, FILE_READ);
    }
}

// What a service writes in its own side is no cache of the benchmark's.
static void add_service_files(Stage *stage)
{
    g_autoptr(FileLog) log = g_steal_pointer(&stage->service_files);
    GHashTableIter uses;
    g_hash_table_iter_init(&uses, file_log_uses(log));
    for (void *path, *use; g_hash_table_iter_next(&uses, &path, &use);) {
        bool is_own =
            path_below(stage->side->root, path) || path_below(stage->side->temporary, path);
        add_use(stage, path, GPOINTER_TO_UINT(use) & (is_own ? FILE_READ : ~0U));
    }
}

// A run that the watch has hindered did not get to use its files.
static void complete_log(Stage *stage)
{
    if (stage->service_files)
        add_service_files(stage);
    if (leftovers_hindered(stage))
        add_named_files(stage);
}

static bool can_watch(void)
{
    g_autoptr(FileLog) log = file_log_new(0);
    g_autoptr(Command) command = command_new((const char *[]){"/bin/sh", "-c", "", NULL});
    return !command_run(command, &(ProcessOptions){.file_log = log}, NULL) || file_log_is_kept(log);
}

static bool assume_the_worst(const Stage *stage, Leftovers *found, GError **error)
{
    *found = (Leftovers){.left_files = !stage->left_before, .shared_path = "files unknown to tare"};
    return !stage->side->work_tree ||
           fail(
               error, TARE_ERROR_UNSUPPORTED,
               "%s: tare cannot see which files it uses, so it cannot tell that each side runs its "
               "own code; this sandbox must allow a seccomp listener or ptrace",
               stage->spec->name);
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

// A cache that each side fills when it finds it stale is left as the last one wrote it. Only the
// next runs show whether the others then take it, or go on undoing one another's.
static bool check_shared_files(Stage *stages, const GArray *uses, Leftovers *found, GError **error)
{
    bool is_first = !stages->has_shared_a_file;
    for (size_t i = 0; i < uses->len; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        if (!use->is_read || !use->is_written || use->is_tools || use->maker == use->stage)
            continue;
        found->warm_again |= is_first;
        stages->has_shared_a_file = true;
        if (!is_first && use->is_inherited && (use->is_code || path_is_cache(use->path)))
            return use_refuse(use, error,
                              "which each side reads and then rewrites; have each side keep its "
                              "cache in its own tree, in $TMPDIR or under $HOME");
    }
    return true;
}

static bool check_sides(Stage *stages, size_t count, Leftovers *found, GError **error)
{
    for (const Stage *stage = stages; stage < stages + count; stage++) {
        if (stage->files && !python_check_copies(stage, error))
            return false;
    }
    const char *store = stages->side->tree->workspace->store;
    g_autoptr(Inventory) ledger = ledger_read(store);
    g_autoptr(GArray) uses = uses_list(stages, count, ledger);
    bool has_own_homes = own_homes_try(stages, count, uses);
    bool sound = has_own_homes ||
                 (foreign_code_check(uses, stages, count, ledger, &found->warm_again, error) &&
                  extensions_check(stages, count, error) && daemons_check(stages, count, error) &&
                  check_shared_files(stages, uses, found, error));
    ledger_write(ledger, store);
    found->warm_again |= has_own_homes;
    if (has_own_homes)
        found->shared_path = NULL;
    return sound;
}

bool leftovers_assess(Stage *stages, size_t count, Leftovers *found, GError **error)
{
    *found = (Leftovers){0};
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (Stage *stage = stages; stage < stages + count; stage++) {
        if (!stage->files)
            continue;
        if (!file_log_is_kept(stage->files) && !can_watch())
            return assume_the_worst(stage, found, error);
        complete_log(stage);
        assess_writes(stage, count == 1, written, found);
        for (const Stage *other = stages; other < stages + count; other++)
            found->warm_again |= other != stage && remove_users_caches(stage, other);
    }
    return !stages->side->work_tree || check_sides(stages, count, found, error);
}

#include "workspace/uses.h"

#include "base/error.h"
#include "base/files.h"
#include "workspace/places.h"
#include "workspace/tree.h"

#include <fcntl.h>
#include <string.h>

static int64_t ns_of(struct statx_timestamp time)
{
    return time_ns((struct timespec){time.tv_sec, time.tv_nsec});
}

static bool falls_in(Period period, struct statx_timestamp time)
{
    return ns_of(time) >= period.from_ns && ns_of(time) < period.until_ns;
}

static bool was_created_in(Period period, const Use *use)
{
    return use->status.stx_mask & STATX_BTIME && falls_in(period, use->status.stx_btime);
}

// An installer may keep a file's old mtime. The system's package manager always does, and may run
// at any time. A file's ctime also moves when something links it.
static bool was_written_in(Period period, const Use *use)
{
    const struct statx *status = &use->status;
    return falls_in(period, status->stx_mtime) ||
           (!path_is_packaged(use->path) &&
            (was_created_in(period, use) ||
             (status->stx_nlink == 1 && falls_in(period, status->stx_ctime))));
}

// Builds and set-ups are not watched, since they may leave daemons. The last in whose time the file
// was written is taken for its maker.
static void find_step(Use *use, const Stage *stages, size_t count)
{
    int64_t latest_ns = 0;
    for (const Stage *stage = stages; stage < stages + count; stage++) {
        const Tree *tree = stage->side->tree;
        const Period periods[] = {tree->built, tree->built_again, stage->set_up,
                                  stage->repeated ? stage->repeated->set_up : (Period){0}};
        for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
            if (periods[i].from_ns <= latest_ns || !was_written_in(periods[i], use))
                continue;
            latest_ns = periods[i].from_ns;
            use->product =
                (Product){i < 2 ? MADE_BY_BUILD : MADE_BY_SET_UP, was_created_in(periods[i], use)};
            use->maker = stage;
        }
    }
    const Stage *own = use->stage;
    Period period = use->product.maker == MADE_BY_BUILD ? own->side->tree->built : own->set_up;
    use->is_overwritten = latest_ns > period.from_ns;
    use->is_product = use->maker != NULL;
}

static FileUse use_of(const Stage *stage, const char *path)
{
    return stage->files ? GPOINTER_TO_UINT(g_hash_table_lookup(file_log_uses(stage->files), path))
                        : 0;
}

// A file may have been written under another name, in a directory that was then renamed. Some
// run's log then has that directory, and none has the file.
static char *logged_name(const Use *use, const Stage *stages, size_t count)
{
    g_autofree char *path = g_strdup(use->path);
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0') {
        for (const Stage *stage = stages; stage < stages + count; stage++) {
            if (ns_of(use->status.stx_ctime) >= stage->watched_from_ns &&
                use_of(stage, path) & FILE_WRITTEN)
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}

// Of several runs that wrote it, it is not known which came last.
static bool find_run(Use *use, const Stage *stages, size_t count)
{
    g_autofree char *name = logged_name(use, stages, count);
    for (const Stage *stage = stages; name && stage < stages + count; stage++) {
        FileUse writes = use_of(stage, name);
        if (!(writes & FILE_WRITTEN))
            continue;
        use->is_written |= stage == use->stage;
        use->maker = use->is_product ? NULL : stage;
        use->product = (Product){MADE_BY_RUN, use->product.is_created || writes & FILE_CREATED};
        use->is_product = true;
    }
    return use->is_product;
}

// tare's own programs and files, which a run loads, may lie anywhere. Go's cache names its files by
// their contents and touches those that it uses. Python checks its bytecode against the source.
static bool is_harmless(const Side *side, const char *store, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    const char *in_store = path_below(store, path) ?: "";
    return path_below(side->temporary, path) || scratch_directory_holds(path) ||
           g_str_has_prefix(name, "tare-") || g_str_has_prefix(name, "libtare") ||
           g_str_has_prefix(in_store, "runs.") || g_str_has_prefix(in_store, "cache/") ||
           strstr(path, "/go-build/") || g_str_has_suffix(path, ".pyc");
}

static void find_maker(Use *use, const Stage *stages, size_t count, Ledger *ledger)
{
    if (!find_run(use, stages, count))
        find_step(use, stages, count);
    if (use->is_tools)
        return;
    Product known;
    if (ledger_find(ledger, use->path, &known)) {
        use->product = use->is_product ? use->product : known;
        use->product.is_created |= known.is_created;
        use->is_product = true;
    } else if (use->is_product) {
        ledger_add(ledger, use->path, use->product);
    }
}

static void add_uses(GArray *uses, Stage *stage, const Stage *stages, size_t count, Ledger *ledger)
{
    const Side *side = stage->side;
    g_autoptr(ToolPlaces) tools = tool_places_new(stage->command->environment);
    g_autofree char *store = path_resolve(side->tree->workspace->store);
    GHashTableIter files;
    g_hash_table_iter_init(&files, file_log_uses(stage->files));
    for (void *name, *bits; g_hash_table_iter_next(&files, &name, &bits);) {
        bool is_used = *(char *)name == '/' && GPOINTER_TO_UINT(bits) & (FILE_READ | FILE_WRITTEN);
        g_autofree char *path = is_used ? realpath(name, NULL) : NULL;
        Use use = {stage, path};
        if (!path || path_below(side->root, path) || is_harmless(side, store, path) ||
            statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &use.status) != 0 ||
            !S_ISREG(use.status.stx_mode))
            continue;
        use.is_read = GPOINTER_TO_UINT(bits) & FILE_READ;
        use.is_written = GPOINTER_TO_UINT(bits) & FILE_WRITTEN;
        use.is_inherited = GPOINTER_TO_UINT(bits) & FILE_INHERITED;
        use.is_tools = tool_places_hold(tools, path);
        use.is_code = path_is_code(path, use.status.stx_mode);
        find_maker(&use, stages, count, ledger);
        if (use.maker && use.is_read && !use.is_tools)
            ledger_credit(ledger, path, use.maker->side->tree->key);
        use.path = g_steal_pointer(&path);
        g_array_append_val(uses, use);
    }
}

static void use_clear(void *use)
{
    g_free(((Use *)use)->path);
}

static int by_side_and_path(const void *left, const void *right)
{
    const Use *a = left;
    const Use *b = right;
    return a->stage != b->stage ? (int)(a->stage - b->stage) : strcmp(a->path, b->path);
}

GArray *uses_list(Stage *stages, size_t count, Ledger *ledger)
{
    GArray *uses = g_array_new(false, false, sizeof(Use));
    g_array_set_clear_func(uses, use_clear);
    for (Stage *stage = stages; stage < stages + count; stage++) {
        if (stage->files)
            add_uses(uses, stage, stages, count, ledger);
    }
    g_array_sort(uses, by_side_and_path);
    return uses;
}

bool use_refuse(const Use *use, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Tree *tree = use->stage->side->tree;
    return fail(error, TARE_ERROR_USAGE,
                "%s: %s would %s the same file, so no change could show: %s uses %s, %s",
                use->stage->spec->name,
                tree->workspace->builds_alone ? "every revision" : "both sides",
                use->is_code ? "run" : "read", tree->recipe->label, use->path, reason);
}

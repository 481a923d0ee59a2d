#include "workspace/lineage.h"

#include "base/files.h"
#include "git/git.h"
#include "workspace/manifest.h"
#include "workspace/tree.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

enum { LONGEST_NAME = 400, SNIFFED_BYTES = 1024 };

bool lineage_is_copy(const char *path, const char *root, const char *name)
{
    g_autofree char *own_path = g_build_filename(root, name, NULL);
    struct stat own_status;
    struct stat status;
    if (stat(own_path, &own_status) != 0 || stat(path, &status) != 0 ||
        !S_ISREG(own_status.st_mode) || own_status.st_size != status.st_size)
        return false;
    g_autoptr(GBytes) own = file_read(own_path, SIZE_MAX, NULL);
    g_autoptr(GBytes) bytes = own ? file_read(path, SIZE_MAX, NULL) : NULL;
    return bytes && g_bytes_equal(own, bytes);
}

// Without directory and endings: an installer may drop the .sh of a script, and a header goes with
// the source of its name.
static char *stem_of(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return g_strndup(name, strcspn(name, "."));
}

// Of the names of the side's files, but for its dependencies; or NULL.
static const GPtrArray *namesakes(const Side *side, const char *path)
{
    Tree *tree = side->tree;
    if (!tree->by_stem) {
        tree->by_stem = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                              (GDestroyNotify)g_ptr_array_unref);
        for (size_t i = 0; tree->files && i < tree->files->items->len; i++) {
            Item *item = tree->files->items->pdata[i];
            if (item->origin == ORIGIN_DEPENDENCY || !item->stamp)
                continue;
            g_autofree char *stem = stem_of(item->name);
            GPtrArray *names = g_hash_table_lookup(tree->by_stem, stem);
            if (!names)
                g_hash_table_insert(tree->by_stem, g_steal_pointer(&stem),
                                    names = g_ptr_array_new());
            g_ptr_array_add(names, item->name);
        }
    }
    g_autofree char *stem = stem_of(path);
    return g_hash_table_lookup(tree->by_stem, stem);
}

bool lineage_is_copy_from(const char *path, const Side *maker, const Side *side, bool *is_alike)
{
    const Inventory *files = maker->tree->files;
    bool is_copy = false;
    for (size_t i = 0; files && !*is_alike && i < files->items->len; i++) {
        const Item *item = files->items->pdata[i];
        if (item->origin == ORIGIN_DEPENDENCY || !lineage_is_copy(path, maker->root, item->name))
            continue;
        is_copy = true;
        *is_alike = lineage_is_copy(path, side->root, item->name);
    }
    return is_copy;
}

static bool differs(const Side *side, const Side *other, const char *name)
{
    g_autofree char *path = g_build_filename(side->root, name, NULL);
    return !lineage_is_copy(path, other->root, name);
}

static bool is_source(const char *name)
{
    static const char *const ENDINGS[] = {"c",  "cc",  "cpp", "cxx", "go", "rs",
                                          "cu", "zig", "f90", "f",   NULL};
    const char *dot = strrchr(name, '.');
    return dot && g_strv_contains(ENDINGS, dot + 1);
}

static bool starts_with(GBytes *bytes, const char *start)
{
    return bytes && g_bytes_get_size(bytes) >= strlen(start) &&
           memcmp(g_bytes_get_data(bytes, NULL), start, strlen(start)) == 0;
}

bool lineage_is_program(const char *path)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    return starts_with(bytes, ELFMAG) || starts_with(bytes, "#!");
}

// Symbol tables, debug information and assertions all name sources, as strings that end in NUL.
static GHashTable *sources_named_in(GBytes *bytes)
{
    static const char *const OF_EVERY_PROGRAM[] = {"crtstuff.c", "abi-note.c",     "init.c",
                                                   "elf-init.c", "static-reloc.c", NULL};
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!starts_with(bytes, ELFMAG))
        return names;
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    const char *end = text + size - MIN(size, sizeof ".cpp");
    for (const char *dot = text; dot < end && (dot = memchr(dot, '.', end - dot)); dot++) {
        if (!g_ascii_islower(dot[1]) || !memchr(dot, '\0', sizeof ".cpp") || !is_source(dot))
            continue;
        const char *start = dot;
        while (start > text + 1 && dot - start < LONGEST_NAME && g_ascii_isgraph(start[-1]))
            start--;
        if (start < dot && !start[-1] && !g_strv_contains(OF_EVERY_PROGRAM, start))
            g_hash_table_add(names, g_strdup(start));
    }
    return names;
}

// Go names sources by their whole paths, among many of its own library.
static bool lies_in_project(const char *source, const Side *side)
{
    return path_below(side->work_tree, source) ||
           path_below(side->tree->workspace->slots->directory, source);
}

static bool is_named_like_own(const char *source, const Side *side)
{
    const GPtrArray *names = namesakes(side, source);
    for (size_t i = 0; names && i < names->len; i++) {
        if (g_str_has_suffix(names->pdata[i], strrchr(source, '.')))
            return true;
    }
    return false;
}

static bool is_revisions(const Side *side, const char *name)
{
    return inventory_find(side->tree->files, name)->origin == ORIGIN_REVISION;
}

// Any project may have a main.c, so it takes most of a program's sources to make it this one's.
static const char *find_changed_source(const char *path, const Side *side, const Side *other)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    g_autoptr(GHashTable) sources = sources_named_in(bytes);
    const char *changed = NULL;
    size_t own_count = 0;
    bool is_own = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, sources);
    for (void *source; g_hash_table_iter_next(&each, &source, NULL);) {
        if (!is_named_like_own(source, side))
            continue;
        own_count++;
        is_own |= lies_in_project(source, side);
        const GPtrArray *names = namesakes(side, source);
        for (size_t i = 0; !changed && i < names->len; i++) {
            if (is_revisions(side, names->pdata[i]) && differs(side, other, names->pdata[i]))
                changed = names->pdata[i];
        }
    }
    return is_own || 2 * own_count > g_hash_table_size(sources) ? changed : NULL;
}

void lineage_mark_unread(const char *root)
{
    g_auto(GStrv) names = git_list(root, GIT_WORDS("ls-files", "-z"), NULL);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = is_source(*name) ? g_build_filename(root, *name, NULL) : NULL;
        if (path)
            utimensat(AT_FDCWD, path, (struct timespec[]){{0}, {.tv_nsec = UTIME_OMIT}},
                      AT_SYMLINK_NOFOLLOW);
    }
}

static bool was_read(const Side *side, const char *name)
{
    g_autofree char *path = g_build_filename(side->root, name, NULL);
    struct stat status;
    return stat(path, &status) != 0 || status.st_atime != 0;
}

// Some file systems keep no atimes, and nor does a container's read-only view of the tree.
static bool shows_reading(const Side *side)
{
    for (size_t i = 0; side->tree->files && i < side->tree->files->items->len; i++) {
        const Item *item = side->tree->files->items->pdata[i];
        if (item->origin == ORIGIN_REVISION && is_source(item->name) && was_read(side, item->name))
            return true;
    }
    return false;
}

// The one file of the revision that a source's name can mean, or NULL.
static const char *meant_by(const char *source, const Side *side)
{
    const GPtrArray *names = namesakes(side, source);
    g_autofree char *whole = g_strconcat("/", source, NULL);
    const char *meant = NULL;
    for (size_t i = 0; names && i < names->len; i++) {
        g_autofree char *name = g_strconcat("/", names->pdata[i], NULL);
        if (lies_in_project(source, side) ? !g_str_has_suffix(source, name)
                                          : !g_str_has_suffix(name, whole))
            continue;
        if (meant || !is_revisions(side, names->pdata[i]))
            return NULL;
        meant = names->pdata[i];
    }
    return meant;
}

const char *lineage_find_unread_change(const char *path, const Side *side, const Side *other)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    g_autoptr(GHashTable) sources = sources_named_in(bytes);
    GHashTableIter each;
    g_hash_table_iter_init(&each, sources);
    for (void *source; g_hash_table_iter_next(&each, &source, NULL);) {
        const char *name = meant_by(source, side);
        if (name && !was_read(side, name) && directory_has(other->root, name) &&
            (shows_reading(side) || shows_reading(other)) && differs(side, other, name))
            return name;
    }
    return NULL;
}

// `cargo install` keeps a line for each package, with its origin and its programs.
static bool is_installed_by_cargo(const char *path, const Side *side)
{
    g_autofree char *record = g_canonicalize_filename("../../.crates.toml", path);
    g_autofree char *text = file_read_text(record, SIZE_MAX, NULL);
    g_autofree char *origin = g_strconcat("(path+file://", side->work_tree, NULL);
    g_autofree char *trees =
        g_strconcat("(path+file://", side->tree->workspace->slots->directory, NULL);
    g_autofree char *name = g_strdup_printf("\"%s\"", strrchr(path, '/') + 1);
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
    for (char **line = lines; *line; line++) {
        if (strstr(*line, name) && (strstr(*line, origin) || strstr(*line, trees)))
            return true;
    }
    return false;
}

static bool is_rust(const char *name)
{
    return g_str_has_suffix(name, ".rs");
}

static const char *find_changed(const Side *side, const Side *other, bool (*counts)(const char *))
{
    for (size_t i = 0; side->tree->files && i < side->tree->files->items->len; i++) {
        const Item *item = side->tree->files->items->pdata[i];
        if (item->origin == ORIGIN_REVISION && counts(item->name) &&
            differs(side, other, item->name))
            return item->name;
    }
    return NULL;
}

const char *lineage_find_change(const char *path, const Side *side, const Side *other,
                                bool reads_sources)
{
    const GPtrArray *names = namesakes(other, path);
    for (size_t i = 0; names && i < names->len; i++) {
        if (lineage_is_copy(path, other->root, names->pdata[i]) &&
            !lineage_is_copy(path, side->root, names->pdata[i]))
            return names->pdata[i];
    }
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_str_has_suffix(directory, "/bin") && is_installed_by_cargo(path, side))
        return find_changed(side, other, is_rust);
    return reads_sources ? find_changed_source(path, side, other) : NULL;
}

static bool is_source_or_header(const char *name)
{
    return is_source(name) || g_str_has_suffix(name, ".h") || g_str_has_suffix(name, ".hpp");
}

bool lineage_is_binary(const char *path)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    return starts_with(bytes, ELFMAG);
}

const char *lineage_find_namesakes_change(const char *path, const Side *side, const Side *other,
                                          bool must_be_built)
{
    g_autofree char *stem = stem_of(path);
    bool is_namesake = !must_be_built && g_str_equal(stem, strrchr(side->work_tree, '/') + 1);
    const GPtrArray *names = namesakes(side, path);
    for (size_t i = 0; names && i < names->len; i++) {
        g_autofree char *own = g_build_filename(side->root, names->pdata[i], NULL);
        is_namesake |= is_revisions(side, names->pdata[i])
                           ? !must_be_built && is_source(own)
                           : !g_str_has_suffix(own, ".o") && lineage_is_binary(own);
    }
    return is_namesake && lineage_is_binary(path) ? find_changed(side, other, is_source_or_header)
                                                  : NULL;
}

bool lineage_may_be_compiled(const char *path, const Side *side)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    size_t size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    g_autoptr(GHashTable) sources = sources_named_in(bytes);
    GHashTableIter each;
    g_hash_table_iter_init(&each, sources);
    for (void *source; g_hash_table_iter_next(&each, &source, NULL);) {
        if (is_named_like_own(source, side))
            return true;
    }
    return size > 0 && memchr(text, '\0', MIN(size, SNIFFED_BYTES)) &&
           g_hash_table_size(sources) == 0;
}

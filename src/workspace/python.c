#include "workspace/python.h"

#include "base/files.h"
#include "base/json.h"
#include "workspace/manifest.h"
#include "workspace/tree.h"
#include "workspace/uses.h"

#include <glob.h>
#include <string.h>

enum { LARGEST_FILE_BYTES = 1 << 20 };

typedef struct {
    const Workspace *workspace;
    const Side *side;
    GPtrArray *directories;
} Search;

static void add_once(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

// Where `path` lies in the work tree or in any copy of it, since `build` may have done the install.
static char *place_in_project(const Workspace *workspace, const char *path)
{
    g_autofree char *in_store = g_build_filename(workspace->store, "trees", NULL);
    const char *in_trees =
        path_below(workspace->slots->directory, path) ?: path_below(in_store, path);
    if (!in_trees)
        return path_place_in(workspace->work_tree, path);
    const char *slash = strchr(in_trees, '/');
    return g_strdup(slash ? slash + 1 : "");
}

static void add_source_directory(Search *search, const char *path)
{
    g_autofree char *within = place_in_project(search->workspace, path);
    g_autofree char *own = within ? g_build_filename(search->side->root, within, NULL) : NULL;
    if (own)
        add_once(search->directories, own);
}

static void read_path_file(Search *search, G_GNUC_UNUSED const char *path, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        add_source_directory(search, g_strchomp(*line));
}

// setuptools writes `MAPPING = {'package': '/path/to/package'}`, and consults it after sys.path.
static void read_finder(Search *search, G_GNUC_UNUSED const char *path, const char *text)
{
    g_autoptr(GRegex) pair = g_regex_new("'(\\w+)': '(/[^']*)/\\1'", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pair, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *parent = g_match_info_fetch(match, 2);
        add_source_directory(search, parent);
    }
}

// The packages and modules of an installed distribution, and whether they are all Python.
static GPtrArray *top_level_names(const char *dist_info, bool *is_pure)
{
    g_autofree char *record = g_build_filename(dist_info, "RECORD", NULL);
    g_autofree char *text = file_read_text(record, SIZE_MAX, NULL);
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    *is_pure = true;
    for (char **line = lines; *line; line++) {
        g_autofree char *name = g_strndup(*line, strcspn(*line, "/,"));
        bool is_compiled = strstr(*line, ".so,") != NULL;
        *is_pure &= !is_compiled;
        if (*name != '.' && (is_compiled || strstr(*line, ".py,")))
            add_once(names, name);
    }
    return names;
}

static bool has_all(const char *directory, const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++) {
        if (!directory_has(directory, names->pdata[i]))
            return false;
    }
    return true;
}

static void redirect_copy(Search *search, const char *dist_info, const char *within)
{
    static const char *const LAYOUTS[] = {"src", "", "lib", "python"};
    bool is_pure = false;
    g_autoptr(GPtrArray) names = top_level_names(dist_info, &is_pure);
    g_autofree char *site = g_path_get_dirname(dist_info);
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(site, names->pdata[i], NULL);
        g_ptr_array_add(search->side->tree->installed_copies, path_resolve(path));
    }
    for (size_t i = 0; is_pure && names->len > 0 && i < G_N_ELEMENTS(LAYOUTS); i++) {
        g_autofree char *sources = g_build_filename(search->side->root, within, LAYOUTS[i], NULL);
        if (has_all(sources, names)) {
            add_once(search->directories, sources);
            return;
        }
    }
}

// The record of where a package was installed from (PEP 610).
static void read_origin(Search *search, const char *path, const char *text)
{
    g_autoptr(json_t) origin = json_parse(text, strlen(text), NULL);
    const char *url = json_text_member(origin, "url");
    const json_t *directory = json_object_get(origin, "dir_info");
    g_autofree char *source = url && directory ? g_filename_from_uri(url, NULL, NULL) : NULL;
    g_autofree char *within = source ? place_in_project(search->workspace, source) : NULL;
    if (!within || json_is_true(json_object_get(directory, "editable")))
        return;
    g_autofree char *dist_info = g_path_get_dirname(path);
    g_autofree char *own = g_build_filename(search->side->root, within, NULL);
    // A wheel in the work tree is no source, and an install that the side made is its own.
    if (g_file_test(own, G_FILE_TEST_IS_DIR) && !path_below(search->side->root, source))
        redirect_copy(search, dist_info, within);
}

static void add_prefix_of(GPtrArray *patterns, const Workspace *workspace, const char *bin)
{
    g_autofree char *within = path_place_in(workspace->work_tree, bin);
    if (within || !g_path_is_absolute(bin))
        return;
    g_autofree char *prefix = g_canonicalize_filename("..", bin);
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (const char *at = prefix; *at; at++)
        g_string_append_printf(pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    add_once(patterns, pattern->str);
}

// Globs for the environments that a benchmark can reach: by PATH, by name or through a launcher.
static GPtrArray *environment_patterns(const Workspace *workspace)
{
    GPtrArray *patterns = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) path = g_strsplit(g_getenv("PATH") ?: "", ":", -1);
    for (char **bin = path; *bin; bin++)
        add_prefix_of(patterns, workspace, *bin);
    for (size_t i = 0; i < workspace->config->specs->len; i++) {
        const Spec *spec = workspace->config->specs->pdata[i];
        g_autofree char *bin = g_path_get_dirname(spec->argv[0]);
        add_prefix_of(patterns, workspace, bin);
    }
    add_once(patterns, "~/.local");
    add_once(patterns, "~/.pyenv/versions/*");
    add_once(patterns, "~/.cache/pypoetry/virtualenvs/*");
    return patterns;
}

static void search_environment(Search *search, const char *environment)
{
    static const struct {
        const char *files;
        void (*read)(Search *search, const char *path, const char *text);
    } KINDS[] = {{"*.pth", read_path_file},
                 {"__editable__*_finder.py", read_finder},
                 {"*.dist-info/direct_url.json", read_origin}};
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        g_autofree char *pattern =
            g_strconcat(environment, "/lib/python3*/*-packages/", KINDS[kind].files, NULL);
        glob_t files = {0};
        glob(pattern, GLOB_TILDE, NULL, &files);
        for (size_t i = 0; i < files.gl_pathc; i++) {
            g_autofree char *text = file_read_text(files.gl_pathv[i], LARGEST_FILE_BYTES, NULL);
            if (text)
                KINDS[kind].read(search, files.gl_pathv[i], text);
        }
        globfree(&files);
    }
}

// The side's copies of the user's environments hold the user's copy of the project.
static void search_dependencies(Search *search)
{
    const Inventory *files = search->side->tree->files;
    for (size_t i = 0; files && i < files->items->len; i++) {
        const Item *item = files->items->pdata[i];
        if (item->origin != ORIGIN_DEPENDENCY ||
            !g_str_has_suffix(item->name, ".dist-info/direct_url.json"))
            continue;
        g_autofree char *path = g_build_filename(search->side->root, item->name, NULL);
        g_autofree char *text = file_read_text(path, LARGEST_FILE_BYTES, NULL);
        if (text)
            read_origin(search, path, text);
    }
}

void python_redirect(const Workspace *workspace, Side *side)
{
    g_autoptr(GPtrArray) patterns = environment_patterns(workspace);
    g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
    Search search = {workspace, side, directories};
    g_ptr_array_set_size(side->tree->installed_copies, 0);
    for (size_t i = 0; i < patterns->len; i++)
        search_environment(&search, patterns->pdata[i]);
    search_dependencies(&search);
    g_ptr_array_add(directories, NULL);
    g_free(side->python_path);
    side->python_path = directories->len > 1 ? g_strjoinv(":", (char **)directories->pdata) : NULL;
}

bool python_check_copies(const Stage *stage, GError **error)
{
    const GPtrArray *copies = stage->side->tree->installed_copies;
    GHashTableIter uses;
    g_hash_table_iter_init(&uses, file_log_uses(stage->files));
    for (void *name, *use; copies->len > 0 && g_hash_table_iter_next(&uses, &name, &use);) {
        bool is_only_read = (GPOINTER_TO_UINT(use) & (FILE_READ | FILE_WRITTEN)) == FILE_READ;
        g_autofree char *path = is_only_read ? realpath(name, NULL) : NULL;
        for (size_t i = 0; path && i < copies->len; i++) {
            if (path_below(copies->pdata[i], path) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return use_refuse(&(Use){(Stage *)stage, path, .is_code = true}, error,
                                  "an installed copy of the project; have `build` install it into "
                                  "a virtual environment in the tree, as in `.venv/bin/pip install "
                                  ".`");
        }
    }
    return true;
}

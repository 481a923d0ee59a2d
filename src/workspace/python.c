#include "workspace/python.h"

#include "base/files.h"
#include "base/json.h"
#include "workspace/environment.h"

#include <glob.h>
#include <string.h>

enum { LARGEST_FILE_BYTES = 1 << 20 };

typedef struct {
    const Workspace *workspace;
    const char *root;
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
    const char *in_trees = path_below(workspace->trees_directory, path);
    if (!in_trees)
        return environment_place_in(workspace->work_tree, path);
    const char *slash = strchr(in_trees, '/');
    return g_strdup(slash ? slash + 1 : "");
}

static void add_source_directory(Search *search, const char *path)
{
    g_autofree char *within = place_in_project(search->workspace, path);
    g_autofree char *own = within ? g_build_filename(search->root, within, NULL) : NULL;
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
    g_autofree char *package = g_path_get_dirname(path);
    diagnostics_warn(search->workspace->diagnostics, "installed-copy", package,
                     "install it with `pip install -e`, or have `build` make a virtual environment",
                     "this is a copy of the project, which both sides may import in place of "
                     "their own code");
}

static void add_prefix_of(GPtrArray *patterns, const Workspace *workspace, const char *bin)
{
    g_autofree char *within = environment_place_in(workspace->work_tree, bin);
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

char *python_search_path(const Workspace *workspace, const char *root)
{
    g_autoptr(GPtrArray) patterns = environment_patterns(workspace);
    g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < patterns->len; i++)
        search_environment(&(Search){workspace, root, directories}, patterns->pdata[i]);
    g_ptr_array_add(directories, NULL);
    return directories->len > 1 ? g_strjoinv(":", (char **)directories->pdata) : NULL;
}

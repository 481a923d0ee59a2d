// CMake, asked through its file API:
// https://cmake.org/cmake/help/latest/manual/cmake-file-api.7.html
#include "base/command.h"
#include "base/error.h"
#include "base/text.h"
#include "config/detect/native.h"

enum { LARGEST_CACHE = 64 << 20 };
static const char CACHE[] = "CMakeCache.txt";

static void add_switches(NativeProject *project, const char *pattern, const char *text)
{
    g_autoptr(GPtrArray) names = pattern_capture_all(pattern, text);
    for (size_t i = 0; i < names->len; i++)
        native_add_switch(project, names->pdata[i], "ON", "OFF");
}

static void find_switches(NativeProject *project)
{
    g_autofree char *cache_path = g_build_filename(project->configured, CACHE, NULL);
    g_autofree char *cache = file_read_text(cache_path, LARGEST_CACHE, NULL);
    if (cache) {
        add_switches(project, "^([\\w-]+):BOOL=", cache);
        return;
    }
    g_autoptr(GPtrArray) files =
        survey_find(project->survey, "(^|/)CMakeLists\\.txt$|\\.cmake$", NULL);
    for (size_t i = 0; i < files->len; i++) {
        g_autofree char *text = survey_read(project->survey, ".", files->pdata[i]);
        if (path_within(project->source, files->pdata[i]))
            add_switches(project,
                         "^\\s*(?i:\\w*option|if(?=\\s*\\(\\s*\\w+\\s*\\)))\\s*\\(\\s*(\\w+)[\\s)]",
                         text);
    }
}

static bool is_switch(const NativeProject *project, const char *cache_line)
{
    for (size_t i = 0; i < project->switches->len; i++) {
        const char *name = g_array_index(project->switches, Switch, i).name;
        if (g_str_has_prefix(cache_line, name) && cache_line[strlen(name)] == ':')
            return true;
    }
    return false;
}

// Only the switches are forgotten: checking the compiler again would take most of the time.
static bool reset(const NativeProject *project, GError **error)
{
    g_autofree char *queries = g_build_filename(project->configured, ".cmake/api/v1/query", NULL);
    g_autofree char *query = g_build_filename(queries, "codemodel-v2", NULL);
    if (!directory_make(queries, error) || !file_write(query, "", 0, error))
        return false;
    g_autofree char *path = g_build_filename(project->configured, CACHE, NULL);
    g_autofree char *cache = file_read_text(path, LARGEST_CACHE, NULL);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char *rest = cache, *line; (line = strsep(&rest, "\n"));) {
        if (!is_switch(project, line) && !g_str_has_prefix(line, "//"))
            g_string_append_printf(kept, "%s\n", line);
    }
    return !cache || file_write(path, kept->str, kept->len, error);
}

static GStrv configure_words(const NativeProject *project)
{
    return g_strdupv((GStrv)WORDS("cmake", "-S", project->source, "-B", project->build,
                                  "-DCMAKE_BUILD_TYPE=RelWithDebInfo"));
}

// CMake removes the replies of earlier runs.
static json_t *load_code_model(const char *replies, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(replies, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_prefix(name, "codemodel-v2-"))
            return native_load(replies, name, error);
    }
    fail(error, TARE_ERROR_UNSUPPORTED,
         "CMake did not list its targets; use version 3.14 or later");
    return NULL;
}

static void add_sources(const NativeProject *project, Target *target, const json_t *description)
{
    g_autofree char *base = g_build_filename(project->survey->copy, project->source, NULL);
    const json_t *sources = json_object_get(description, "sources");
    for (size_t i = 0; i < json_array_size(sources); i++)
        native_add_source(project, target, base,
                          json_text_member(json_array_get(sources, i), "path"));
}

static bool has_type(const json_t *description, const char *type)
{
    return g_strcmp0(json_text_member(description, "type"), type) == 0;
}

static void add_program(NativeProject *project, const json_t *description, const json_t *by_id)
{
    const json_t *artifact = json_array_get(json_object_get(description, "artifacts"), 0);
    Target *target = native_add_target(project, json_text_member(description, "name"),
                                       project->configured, json_text_member(artifact, "path"));
    add_sources(project, target, description);
    const json_t *needs = json_object_get(description, "dependencies");
    for (size_t i = 0; i < json_array_size(needs); i++) {
        const json_t *part =
            json_object_get(by_id, json_text_member(json_array_get(needs, i), "id"));
        if (has_type(part, "OBJECT_LIBRARY"))
            add_sources(project, target, part);
    }
}

static bool read_targets(NativeProject *project, GError **error)
{
    g_autofree char *replies = g_build_filename(project->configured, ".cmake/api/v1/reply", NULL);
    g_autoptr(json_t) model = load_code_model(replies, error);
    if (!model)
        return false;
    const json_t *targets =
        json_object_get(json_array_get(json_object_get(model, "configurations"), 0), "targets");
    g_autoptr(json_t) by_id = json_object();
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        json_t *description = native_load(replies, json_text_member(target, "jsonFile"), error);
        if (!description)
            return false;
        json_object_set_new(by_id, json_text_member(target, "id"), description);
    }
    const char *id = NULL;
    json_t *description = NULL;
    json_object_foreach (by_id, id, description) {
        if (has_type(description, "EXECUTABLE"))
            add_program(project, description, by_id);
    }
    return true;
}

static char *build_line(const NativeProject *project, const char *const *targets)
{
    g_auto(GStrv) words = g_strdupv((GStrv)WORDS("cmake", "--build", project->build, "--target"));
    strv_extend(&words, targets);
    g_autofree char *line = command_line((const char *const *)words);
    return g_strconcat(line, " -j $(nproc)", NULL);
}

const BuildSystem BUILD_SYSTEM_CMAKE = {
    .file = "CMakeLists.txt",
    .marks_project = "(?i)^\\s*(project|cmake_minimum_required)\\s*\\(",
    .find_switches = find_switches,
    .reset = reset,
    .configure_words = configure_words,
    .read_targets = read_targets,
    .build_line = build_line,
};

// Python: tests that take the `benchmark` fixture, of pytest-benchmark or pytest-codspeed.
#include "base/text.h"
#include "config/detect/survey.h"

enum { MOST_NAMED_FILES = 6 };

static const char USES_FIXTURE[] = "^\\s*(async\\s+)?def\\s+(test|bench)\\w*\\s*\\((?:[^()]|\\([^()"
                                   "]*\\))*?(?<![\\w=.])benchmark\\s*[:,)]";
static const char USES_MARKER[] = "^\\s*(@|pytestmark\\b.*)(pytest\\.)?mark\\.benchmark\\b";
static const char COLLECTED_BY_DEFAULT[] = "(^|/)test_[^/]*\\.py$|_test\\.py$";
static const char REQUIREMENTS[] =
    "(^|/)(pyproject\\.toml|setup\\.(cfg|py)|tox\\.ini|[^/]*requirements[^/]*\\.(txt|in))$";
static const char COMPILING_BACKEND[] =
    "^build-backend\\s*=\\s*[\"'](maturin|scikit_build|mesonpy)";
#define INSTALLED BUILD_DIRECTORY "/python"

static bool requires(const Survey *survey, const char *pattern)
{
    g_autoptr(GPtrArray) files = survey_find(survey, REQUIREMENTS, pattern);
    return files->len > 0;
}

// Of the usual ways to start pytest, the first that has the plugin with that flag.
static GStrv find_pytest(Survey *survey, const char *plugin, const char *flag)
{
    static const char *const ways[][4] = {
        {".venv/bin/python", "-m", "pytest"},
        {"venv/bin/python", "-m", "pytest"},
        {"python3", "-m", "pytest"},
        {"pytest"},
    };
    const char *const *likeliest = NULL;
    survey->progress("asking pytest for its plugins");
    // Elsewhere, pytest would load the project's conftest.py.
    g_autoptr(ScratchDirectory) empty = scratch_directory_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && empty; i++) {
        g_auto(GStrv) words = g_strdupv((GStrv)ways[i]);
        if (strchr(ways[i][0], '/')) {
            if (!directory_has(survey->directory, ways[i][0]))
                continue;
            g_free(words[0]);
            words[0] = g_build_filename(survey->directory, ways[i][0], NULL);
        }
        likeliest = likeliest ?: ways[i];
        strv_extend(&words, WORDS("--help"));
        g_autoptr(GString) help = survey_ask(empty, (const char *const *)words, NULL);
        if (help && strstr(help->str, flag))
            return g_strdupv((GStrv)ways[i]);
    }
    survey_remark(
        survey, "%s is not installed; activate the project's environment, or run `pip install %s`",
        plugin, plugin);
    return g_strdupv((GStrv)(likeliest ?: WORDS("pytest")));
}

// pytest collects a file with an unusual name only if it is named itself.
static void add_paths(GStrv *words, const GPtrArray *files)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < files->len; i++) {
        g_autofree char *directory = g_path_get_dirname(files->pdata[i]);
        bool is_enough =
            pattern_matches(COLLECTED_BY_DEFAULT, files->pdata[i]) &&
            (files->len > MOST_NAMED_FILES || pattern_matches("(?i)bench[^/]*$", directory));
        texts_add_once(paths, is_enough ? directory : files->pdata[i]);
    }
    g_ptr_array_add(paths, NULL);
    strv_extend(words, (const char *const *)paths->pdata);
}

static void add_import_roots(const Survey *survey, const char *project, GPtrArray *roots)
{
    static const char *const layouts[] = {"src", "lib", "python"};
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autofree char *root = path_join(project, layouts[i]);
        g_autofree char *escaped = g_regex_escape_string(root, -1);
        g_autofree char *pattern = g_strconcat("^", escaped, "/([^/]+/){0,2}[^/]+\\.py$", NULL);
        g_autoptr(GPtrArray) modules = survey_find(survey, pattern, NULL);
        // A package's modules must not hide the standard library's.
        if (modules->len > 0 && !survey_has(survey, root, "__init__.py"))
            texts_add_once(roots, root);
    }
    texts_add_once(roots, project);
}

// The projects that hold the benchmarks, and the one at the top.
static char *describe_import_path(const Survey *survey, const GPtrArray *files)
{
    g_autoptr(GPtrArray) projects = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < files->len; i++) {
        g_autofree char *project =
            survey_enclosing(survey, files->pdata[i], "pyproject.toml", NULL)
                ?: survey_enclosing(survey, files->pdata[i], "setup.py", NULL);
        texts_add_once(projects, project ?: ".");
    }
    texts_add_once(projects, ".");
    g_autoptr(GPtrArray) roots = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < projects->len; i++)
        add_import_roots(survey, projects->pdata[i], roots);
    g_ptr_array_add(roots, NULL);
    g_autofree char *path = g_strjoinv(":", (GStrv)roots->pdata);
    return g_strconcat("PYTHONPATH=", path, NULL);
}

// Each side must import its own sources, whatever copy of the project is installed.
static void import_own_sources(Survey *survey, Entry *entry, const char *python,
                               const GPtrArray *files)
{
    g_autofree char *project = survey_read(survey, ".", "pyproject.toml");
    g_autofree char *setup = survey_read(survey, ".", "setup.py");
    if (pattern_matches(COMPILING_BACKEND, project)) {
        g_autofree char *line = g_strconcat(
            python, " -m pip install --quiet --no-deps --upgrade --target " INSTALLED " .", NULL);
        survey_add_build(survey, ".", line);
        g_ptr_array_add(entry->env, g_strdup("PYTHONPATH=" INSTALLED));
        g_ptr_array_add(entry->env, g_strdup("PYTHONSAFEPATH=1"));
        return;
    }
    g_autofree char *line = g_strconcat(python, " setup.py --quiet build_ext --inplace", NULL);
    if (pattern_matches("\\b(ext_modules|rust_extensions)\\b", setup))
        survey_add_build(survey, ".", line);
    g_ptr_array_add(entry->env, describe_import_path(survey, files));
}

void detect_python(Survey *survey)
{
    bool for_codspeed =
        requires(survey, "pytest[-_]codspeed") && !requires(survey, "pytest[-_]benchmark");
    g_autofree char *marks =
        for_codspeed ? g_strconcat(USES_FIXTURE, "|", USES_MARKER, NULL) : g_strdup(USES_FIXTURE);
    g_autoptr(GPtrArray) files = survey_find(survey, "(?i)(test|bench|perf).*\\.py$", marks);
    if (files->len == 0)
        return;
    const char *plugin = for_codspeed ? "pytest-codspeed" : "pytest-benchmark";
    g_auto(GStrv) words =
        find_pytest(survey, plugin, for_codspeed ? "--codspeed" : "--benchmark-only");
    g_autofree char *python = g_strdup(words[1] ? words[0] : "python3");
    if (for_codspeed)
        strv_extend(&words, WORDS("--codspeed"));
    add_paths(&words, files);
    import_own_sources(survey,
                       survey_add_entry(survey, plugin, "pytest", ".", (const char *const *)words),
                       python, files);
}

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

// Each side must import its own sources, whatever copy of the project is installed.
static void import_own_sources(Survey *survey, Entry *entry, const char *python)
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
    g_autoptr(GPtrArray) in_src = survey_find(survey, "^src/([^/]+/)?[^/]+\\.py$", NULL);
    g_ptr_array_add(entry->env, g_strdup(in_src->len ? "PYTHONPATH=src:." : "PYTHONPATH=."));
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
                       python);
}

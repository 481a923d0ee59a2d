// Go: the functions named Benchmark... in each module's tests. Go always optimises and keeps debug
// information, and `go test` does its own building.
#include "base/command.h"
#include "base/text.h"
#include "config/detect/survey.h"

enum { MOST_NAMED_PACKAGES = 8 };

static const char TESTS[] = "^(?!(.*/)?(_|vendor/)).*_test\\.go$";
static const char BENCHMARK[] =
    "^func\\s+Benchmark(?![a-z])\\w*\\s*\\(\\s*\\w*\\s*\\*\\s*(\\w+\\.)?B\\s*\\)";
static const char BENCHMARK_TAG[] = "^//go:build\\s+(\\w*(?:bench|perf)\\w*)\\s*$";

static GPtrArray *list_packages(const char *module, const GPtrArray *files)
{
    GPtrArray *packages = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < files->len; i++) {
        const char *within = path_within(module, files->pdata[i]);
        g_autofree char *file = g_strconcat("./", within, NULL);
        g_autofree char *package = g_path_get_dirname(file);
        if (within)
            texts_add_once(packages, package);
    }
    return packages;
}

// Naming the packages spares building the tests of all the others.
static void add_packages(GStrv *words, const Survey *survey, const char *module,
                         const GPtrArray *files)
{
    g_autoptr(GPtrArray) tests = survey_find(survey, TESTS, NULL);
    g_autoptr(GPtrArray) tested = list_packages(module, tests);
    g_autoptr(GPtrArray) packages = list_packages(module, files);
    bool are_few = packages->len <= MOST_NAMED_PACKAGES && packages->len < tested->len;
    g_ptr_array_add(packages, NULL);
    strv_extend(words, are_few ? (const char *const *)packages->pdata : WORDS("./..."));
}

static void add_tags(GStrv *words, const Survey *survey, const GPtrArray *files)
{
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < files->len; i++) {
        g_autofree char *text = survey_read(survey, ".", files->pdata[i]);
        g_autofree char *tag = pattern_capture(BENCHMARK_TAG, text);
        if (tag)
            texts_add_once(tags, tag);
    }
    g_ptr_array_add(tags, NULL);
    g_autofree char *list = g_strjoinv(",", (GStrv)tags->pdata);
    if (*list)
        strv_extend(words, WORDS("-tags", list));
}

static gboolean add_module(void *module, void *files, void *survey)
{
    g_auto(GStrv) selection = g_new0(char *, 1);
    add_tags(&selection, survey, files);
    add_packages(&selection, survey, module, files);
    g_auto(GStrv) words = g_strdupv((GStrv)WORDS("go", "test", "-run", "^$", "-bench", "."));
    strv_extend(&words, (const char *const *)selection);
    survey_add_entry(survey, "go test", g_str_equal(module, ".") ? "go" : module, module,
                     (const char *const *)words);
    // This downloads what the tests need while GOPROXY and the like are still in the environment.
    g_autofree char *chosen = command_line((const char *const *)selection);
    g_autofree char *download = g_strconcat("go list -deps -test ", chosen, " > /dev/null", NULL);
    if (survey_has(survey, module, "go.sum"))
        survey_add_build(survey, module, download);
    return false;
}

void detect_go(Survey *survey)
{
    g_autoptr(GPtrArray) files = survey_find(survey, TESTS, BENCHMARK);
    g_autoptr(GTree) modules = survey_group(survey, files, "go.mod", NULL);
    g_tree_foreach(modules, add_module, survey);
    if (files->len == 0 || g_tree_nnodes(modules) > 0)
        return;
    g_autofree char *above = file_find_above("go.mod", survey->git_root);
    if (above)
        add_module(".", files, survey);
    else
        survey_give_up(survey, files->pdata[0], "there is no go.mod; make one with `go mod init`");
}

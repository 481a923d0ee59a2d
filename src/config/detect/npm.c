// JavaScript and TypeScript: Vitest's bench files, and scripts that use CodSpeed's plugins.
#include "base/text.h"
#include "config/detect/survey.h"

static const char BENCH_FILES[] = "(?i)bench.*\\.[cm]?[jt]sx?$";
static const char VITEST_BENCH[] =
    "\\A(?=[\\s\\S]*[\"']vitest[\"'])[\\s\\S]*\\bbench(\\.\\w+)*\\s*\\(";
static const char HAS_VITEST[] = "\"vitest\"\\s*:";
// A script that does nothing else, so that its flags can be kept.
static const char RUNS_VITEST[] = "\\A\\s*(npx\\s+)?vitest\\s+(run\\s+)?bench\\b[^&|;]*\\z";

// By the lock file.
static const char *const INSTALLERS[][2] = {
    {"pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
    {"yarn.lock", "yarn install --frozen-lockfile"},
    {"bun.lock", "bun install --frozen-lockfile"},
    {"package-lock.json", "npm ci"},
    {"package.json", "npm install"},
};

static json_t *read_manifest(const Survey *survey, const char *directory)
{
    g_autofree char *text = survey_read(survey, directory, "package.json");
    return json_parse(text, strlen(text), NULL);
}

// The script with the shortest name among those whose name and command match, or NULL.
static const char *find_script(const json_t *manifest, const char *of_name, const char *of_command)
{
    const char *best = NULL, *name = NULL;
    json_t *command = NULL;
    json_object_foreach (json_object_get(manifest, "scripts"), name, command) {
        if (pattern_matches(of_name, name) &&
            pattern_matches(of_command, json_string_value(command) ?: "") &&
            (!best || strlen(name) < strlen(best)))
            best = name;
    }
    return best;
}

// Each side gets the work tree's node_modules, so this runs only in a fresh clone.
static void add_install(Survey *survey, const char *directory)
{
    g_autofree char *manifest = path_join(directory, "package.json");
    for (size_t i = 0; i < G_N_ELEMENTS(INSTALLERS); i++) {
        g_autofree char *top = survey_enclosing(survey, manifest, INSTALLERS[i][0], NULL);
        g_autofree char *line =
            g_strconcat("{ test -d node_modules || ", INSTALLERS[i][1], "; }", NULL);
        if (top) {
            g_autofree char *plain =
                g_strconcat("test -d node_modules || ", INSTALLERS[i][1], NULL);
            survey_add_build(survey, top, g_str_equal(top, ".") ? plain : line);
            return;
        }
    }
}

// Vitest compiles the sources that it imports. The project's own build is needed only if a
// benchmark imports its output, by path or by the package's name.
static void add_compile(Survey *survey, const char *directory, const json_t *manifest,
                        const GPtrArray *files)
{
    g_autofree char *package =
        g_regex_escape_string(json_text_member(manifest, "name") ?: "dist", -1);
    g_autofree char *pattern = g_strdup_printf("(from|import|require)\\s*\\(?\\s*[\"']((\\.\\.?/"
                                               ")+(dist|lib|build|out)|%.256s|\\.\\./?)[/\"']",
                                               strlen(package) <= 256 ? package : "dist");
    for (size_t i = 0; i < files->len && find_script(manifest, "^build$", "."); i++) {
        g_autofree char *text = survey_read(survey, ".", files->pdata[i]);
        if (pattern_matches(pattern, text))
            survey_add_build(survey, directory, "npm run build");
    }
}

static gboolean add_vitest(void *directory, void *files, void *survey)
{
    g_autoptr(json_t) manifest = read_manifest(survey, directory);
    const char *script = find_script(manifest, ".", RUNS_VITEST);
    add_install(survey, directory);
    add_compile(survey, directory, manifest, files);
    survey_add_entry(
        survey, "Vitest", g_str_equal(directory, ".") ? "vitest" : directory, directory,
        script ? WORDS("npm", "run", script) : WORDS("npx", "vitest", "bench", "--run"));
    return false;
}

static void add_other_script(Survey *survey)
{
    g_autoptr(json_t) manifest = read_manifest(survey, ".");
    const char *script = find_script(manifest, "(?i)bench", ".");
    g_autoptr(GPtrArray) clients =
        survey_find(survey, BENCH_FILES, "[\"']@codspeed/(tinybench|benchmark\\.js)-plugin[\"']");
    if (clients->len > 0 && (script || pattern_matches("\\.[cm]?js$", clients->pdata[0]))) {
        add_install(survey, ".");
        add_compile(survey, ".", manifest, clients);
        survey_add_entry(survey, "CodSpeed's plugin", "node", ".",
                         script ? WORDS("npm", "run", script) : WORDS("node", clients->pdata[0]));
    } else if (script) {
        survey_remark(survey,
                      "`npm run %s` uses no harness that tare knows; if it prints its figures "
                      "in Go's benchmark format or Bencher's JSON, it can be a `suite`",
                      script);
    }
}

void detect_npm(Survey *survey)
{
    g_autoptr(GPtrArray) files = survey_find(survey, BENCH_FILES, VITEST_BENCH);
    g_autoptr(GTree) packages = survey_group(survey, files, "package.json", HAS_VITEST);
    g_tree_foreach(packages, add_vitest, survey);
    if (g_tree_nnodes(packages) == 0 && survey_has(survey, ".", "package.json"))
        add_other_script(survey);
}

// Rust: Criterion and libtest's #[bench], in the targets that `cargo metadata` lists.
#include "base/command.h"
#include "base/text.h"
#include "config/detect/survey.h"

static const char ANY_HARNESS[] = "^\\s*#\\[bench\\]|\\bcriterion_main!|\\bCriterion::default\\(";
static const char CRITERION[] = "\\bcriterion_main!|\\bCriterion::default\\(";
static const char LIBTEST[] = "^\\s*#\\[bench\\]|^\\s*#!\\[.*\\bfeature\\((\\w+,\\s*)*test\\b";
// A crate that also builds on stable Rust hides its benchmarks behind a feature.
static const char LIBTEST_FEATURE[] = "#!\\[cfg_attr\\([^\\]]*\\bfeature\\s*=\\s*\"([\\w-]+)\"[^\\]"
                                      "]*\\bfeature\\((\\w+,\\s*)*test\\b";

// Cargo compiles again if these differ between the build and the run. RUSTC_BOOTSTRAP, which lets
// a stable compiler take #[bench], is therefore given to all of a workspace or none of it.
static const char *const PROFILE[] = {"CARGO_PROFILE_BENCH_DEBUG=true",
                                      "CARGO_PROFILE_BENCH_STRIP=false", NULL};
static const char BOOTSTRAP[] = "RUSTC_BOOTSTRAP=1";

typedef struct {
    const char *harness;
    char *name;
    GStrv selection; // the words after `cargo bench`
} Bench;

typedef struct {
    Survey *survey;
    const GPtrArray *marked; // the files with a harness's marks
    bool names_packages;     // since the workspace has several
    GArray *benches;         // of Bench
} Workspace;

static void bench_clear(void *pointer)
{
    Bench *bench = pointer;
    g_free(bench->name);
    g_strfreev(bench->selection);
}

static bool has_marks_under(const Workspace *workspace, const char *directory)
{
    for (size_t i = 0; i < workspace->marked->len; i++) {
        if (path_within(directory, workspace->marked->pdata[i]))
            return true;
    }
    return false;
}

// With the features that the target needs; NULL for none.
static char *list_features(const json_t *target, const char *root_text)
{
    g_autoptr(GPtrArray) features = pattern_capture_all(LIBTEST_FEATURE, root_text);
    const json_t *required = json_object_get(target, "required-features");
    for (size_t i = 0; i < json_array_size(required); i++)
        texts_add_once(features, json_string_value(json_array_get(required, i)) ?: "");
    g_ptr_array_add(features, NULL);
    return features->len > 1 ? g_strjoinv(",", (GStrv)features->pdata) : NULL;
}

static void add_target(Workspace *workspace, const char *package, const json_t *target)
{
    const char *name = json_text_member(target, "name") ?: "";
    const char *kind = json_string_value(json_array_get(json_object_get(target, "kind"), 0)) ?: "";
    const char *root =
        path_below(workspace->survey->directory, json_text_member(target, "src_path") ?: "");
    bool is_bench = g_str_equal(kind, "bench"), is_program = g_str_equal(kind, "bin");
    if (!root || !survey_has(workspace->survey, ".", root) ||
        !(is_bench || is_program || g_str_has_suffix(kind, "lib")))
        return;
    g_autofree char *text = survey_read(workspace->survey, ".", root);
    g_autofree char *directory = g_path_get_dirname(root);
    const char *harness = NULL;
    if (is_bench && pattern_matches(CRITERION, text))
        harness = "Criterion";
    else if (pattern_matches(LIBTEST, text) && has_marks_under(workspace, directory))
        harness = "libtest";
    else if (is_bench)
        survey_remark(workspace->survey, "%s uses neither Criterion nor libtest, so it is left out",
                      root);
    if (!harness)
        return;
    Bench bench = {harness, g_strdup(is_bench ? name : package), g_new0(char *, 1)};
    if (workspace->names_packages)
        strv_extend(&bench.selection, WORDS("-p", package));
    g_autofree char *features = list_features(target, text);
    if (features)
        strv_extend(&bench.selection, WORDS("--features", features));
    strv_extend(&bench.selection, is_bench     ? WORDS("--bench", name)
                                  : is_program ? WORDS("--bin", name)
                                               : WORDS("--lib"));
    g_array_append_val(workspace->benches, bench);
}

static void add_entries(const Workspace *workspace, const char *directory)
{
    g_auto(GStrv) env = g_strdupv((GStrv)PROFILE);
    for (size_t i = 0; i < workspace->benches->len; i++) {
        if (g_str_equal(g_array_index(workspace->benches, Bench, i).harness, "libtest") &&
            !g_strv_contains((const char *const *)env, BOOTSTRAP))
            strv_extend(&env, WORDS(BOOTSTRAP));
    }
    g_autofree char *assignments = g_strjoinv(" ", env);
    g_autofree char *export = g_strconcat("export ", assignments, NULL);
    for (size_t i = 0; i < workspace->benches->len; i++) {
        const Bench *bench = &g_array_index(workspace->benches, Bench, i);
        g_auto(GStrv) words = g_strdupv((GStrv)WORDS("cargo", "bench"));
        strv_extend(&words, (const char *const *)bench->selection);
        Entry *entry = survey_add_entry(workspace->survey, bench->harness, bench->name, directory,
                                        (const char *const *)words);
        for (char **variable = env; *variable; variable++)
            g_ptr_array_add(entry->env, g_strdup(*variable));
        g_autofree char *build = g_strconcat(entry->command, " --no-run", NULL);
        survey_add_build(workspace->survey, ".", export);
        survey_add_build(workspace->survey, directory, build);
    }
}

// Adds to `seen` the directories of the workspace's packages.
static void add_workspace(Survey *survey, const json_t *metadata, const char *asked_in,
                          const GPtrArray *marked, GPtrArray *seen)
{
    const char *top =
        path_below(survey->directory, json_text_member(metadata, "workspace_root") ?: "");
    const json_t *packages = json_object_get(metadata, "packages");
    g_autoptr(GArray) benches = g_array_new(false, false, sizeof(Bench));
    g_array_set_clear_func(benches, bench_clear);
    Workspace workspace = {survey, marked, json_array_size(packages) > 1, benches};
    for (size_t i = 0; i < json_array_size(packages); i++) {
        const json_t *package = json_array_get(packages, i);
        const char *manifest =
            path_below(survey->directory, json_text_member(package, "manifest_path") ?: "");
        if (manifest)
            g_ptr_array_add(seen, g_path_get_dirname(manifest));
        const json_t *targets = json_object_get(package, "targets");
        for (size_t j = 0; j < json_array_size(targets); j++)
            add_target(&workspace, json_text_member(package, "name") ?: "",
                       json_array_get(targets, j));
    }
    add_entries(&workspace, !top ? asked_in : *top ? top : ".");
}

void detect_cargo(Survey *survey)
{
    g_autoptr(GPtrArray) marked = survey_find(survey, "\\.rs$", ANY_HARNESS);
    g_autoptr(GTree) packages = survey_group(survey, marked, "Cargo.toml", NULL);
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func(g_free);
    for (GTreeNode *node = g_tree_node_first(packages); node; node = g_tree_node_next(node)) {
        const char *directory = g_tree_node_key(node);
        if (g_ptr_array_find_with_equal_func(seen, directory, g_str_equal, NULL))
            continue;
        // Without dependencies, Cargo neither downloads nor writes a lock file.
        g_autofree char *absolute = g_build_filename(survey->directory, directory, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) reply = survey_ask(
            absolute, WORDS("cargo", "metadata", "--no-deps", "--format-version=1"), &error);
        g_autoptr(json_t) metadata = reply ? json_parse(reply->str, reply->len, &error) : NULL;
        if (metadata) {
            add_workspace(survey, metadata, directory, marked, seen);
        } else {
            g_autofree char *cause = g_strconcat("`cargo metadata` failed: ", error->message, NULL);
            survey_give_up(survey, ((GPtrArray *)g_tree_node_value(node))->pdata[0], cause);
        }
    }
}

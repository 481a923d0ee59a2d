// C and C++. Benchmarks are often built only on request, and programs get their names from loops
// and functions. So the project is configured, with the likeliest options first, until it has a
// program with a harness among its sources.
#include "config/detect/native.h"

#include "base/interrupt.h"
#include "base/process.h"
#include "base/text.h"
#include "git/git.h"

enum { CONFIGURE_TIMEOUT_MS = 10 * 60 * 1000, LARGEST_REPLY = 256 << 20 };

static const char SOURCES[] = "\\.(c|cc|cpp|cxx|c\\+\\+|C|h|hh|hpp|hxx|inc)$";
static const char *const HARNESSES[][2] = {
    {"Google Benchmark", "\\bbenchmark::State\\b|^[ \\t]*BENCHMARK_MAIN\\b"},
    {"Catch2", "^[ \\t]+(CATCH_)?BENCHMARK(_ADVANCED)?\\s*\\(\\s*(\"|std::|\\w+\\s*[+)].*\\{)"},
    {"libtare", "^[ \\t]*TARE_BENCHMARK\\w*\\s*\\("},
};
static const char HARNESS_ITSELF[] =
    "(^|/)(catch(_amalgamated)?\\.[ch]pp|benchmark/benchmark\\.h)$";

static const char BENCHMARK_SWITCH[] =
    "(?i)(^|[-_]|build|enable|micro)bench(mark)?(s|es|ing)?([-_]?(enabled?|build|tests?))?$";
static const char TEST_SWITCH[] = "(?i)((^|[-_]|build|enable|unit)test(s|ing)?|developer_mode)$";
static const char NEGATIVE_SWITCH[] = "(?i)(^|[-_])(disable|no|skip|without)[-_]";
static const char UNRELATED_SWITCH[] = "(?i)^(benchmark_enable|catch_|gtest_|gmock_)|system|"
                                       "external|install|fuzz|(^|[-_])(run|have|has)[-_]";

typedef enum { LEAVE, TURN_ON, TURN_OFF } Setting;
typedef struct {
    Setting benchmarks, tests;
    bool only_after_failure;
} Attempt;

static const Attempt ATTEMPTS[] = {
    {TURN_ON, LEAVE},          {TURN_ON, LEAVE}, // with the switches that only configuring shows
    {TURN_ON, TURN_OFF, true},                   // the tests may need a library that is missing
    {TURN_ON, TURN_ON},                          // benchmarks often come with the tests
    {LEAVE, LEAVE, true},
};

static void target_free(void *pointer)
{
    Target *target = pointer;
    g_free(target->name);
    g_free(target->program);
    g_ptr_array_unref(target->sources);
    g_free(target);
}

static void switch_clear(void *pointer)
{
    g_free(((Switch *)pointer)->name);
}

void native_add_switch(NativeProject *project, const char *name, const char *on, const char *off)
{
    if (!(pattern_matches(BENCHMARK_SWITCH, name) || pattern_matches(TEST_SWITCH, name)) ||
        pattern_matches(UNRELATED_SWITCH, name))
        return;
    for (size_t i = 0; i < project->switches->len; i++) {
        if (g_str_equal(g_array_index(project->switches, Switch, i).name, name))
            return;
    }
    Switch added = {g_strdup(name), on, off};
    g_array_append_val(project->switches, added);
}

static char *project_path(const NativeProject *project, const char *base, const char *path)
{
    g_autofree char *absolute = path ? g_canonicalize_filename(path, base) : NULL;
    return absolute ? g_strdup(path_below(project->survey->copy, absolute)) : NULL;
}

Target *native_add_target(NativeProject *project, const char *name, const char *base,
                          const char *program)
{
    char *relative = name ? project_path(project, base, program) : NULL;
    if (!relative)
        return NULL;
    Target *target = g_new0(Target, 1);
    *target = (Target){g_strdup(name), relative, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(project->targets, target);
    return target;
}

void native_add_source(const NativeProject *project, Target *target, const char *base,
                       const char *source)
{
    char *relative = target ? project_path(project, base, source) : NULL;
    if (relative)
        g_ptr_array_add(target->sources, relative);
}

json_t *native_load(const char *directory, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *text = file_read_text(path, LARGEST_REPLY, error);
    return text ? json_parse(text, strlen(text), error) : NULL;
}

static void note_harness(GHashTable *harness_of, GPtrArray *paths, char *path, const char *harness)
{
    if (g_hash_table_contains(harness_of, path) || pattern_matches(HARNESS_ITSELF, path))
        return;
    g_hash_table_insert(harness_of, path, (char *)harness);
    g_ptr_array_add(paths, path);
}

// A source that includes a file of benchmarks has them too.
static void note_includers(const Survey *survey, GHashTable *harness_of, GPtrArray *paths,
                           const GPtrArray *included, const char *harness)
{
    g_autoptr(GString) pattern = g_string_new("^\\s*#\\s*include\\s*\"([^\"]*/)?(");
    for (size_t i = 0; i < included->len && pattern->len < 16384; i++) {
        g_autofree char *name = g_path_get_basename(included->pdata[i]);
        g_autofree char *escaped = g_regex_escape_string(name, -1);
        if (g_hash_table_contains(harness_of, included->pdata[i]))
            g_string_append_printf(pattern, "%s|", escaped);
    }
    g_string_append(pattern, "(?!))\"");
    g_autoptr(GPtrArray) includers = survey_find(survey, "(?i)bench.*\\.c[a-z+]*$", pattern->str);
    for (size_t i = 0; i < includers->len; i++)
        note_harness(harness_of, paths, includers->pdata[i], harness);
}

// Fills `paths` with the sources of benchmarks, and maps each to its harness.
static GHashTable *find_harnesses(const Survey *survey, GPtrArray *paths)
{
    GHashTable *harness_of = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(HARNESSES); i++) {
        g_autoptr(GPtrArray) found = survey_find(survey, SOURCES, HARNESSES[i][1]);
        for (size_t j = 0; j < found->len; j++)
            note_harness(harness_of, paths, found->pdata[j], HARNESSES[i][0]);
        if (found->len > 0)
            note_includers(survey, harness_of, paths, found, HARNESSES[i][0]);
    }
    return harness_of;
}

static GStrv attempt_words(const NativeProject *project, const BuildSystem *system, Attempt attempt)
{
    GStrv words = system->configure_words(project);
    for (size_t i = 0; i < project->switches->len; i++) {
        const Switch *option = &g_array_index(project->switches, Switch, i);
        Setting setting =
            pattern_matches(BENCHMARK_SWITCH, option->name) ? attempt.benchmarks : attempt.tests;
        bool on = (setting == TURN_ON) != pattern_matches(NEGATIVE_SWITCH, option->name);
        g_autofree char *word =
            g_strconcat("-D", option->name, "=", on ? option->on : option->off, NULL);
        if (setting != LEAVE)
            strv_extend(&words, WORDS(word));
    }
    return words;
}

static bool configure(NativeProject *project, const BuildSystem *system, GStrv words,
                      GError **error)
{
    g_autoptr(Command) command = command_new((const char *const *)words);
    command->directory = g_strdup(project->survey->copy);
    command->timeout_ms = CONFIGURE_TIMEOUT_MS;
    g_ptr_array_set_size(project->targets, 0);
    bool done = system->reset(project, error) &&
                command_run(command, &(ProcessOptions){.may_leave_children = true}, error) &&
                system->read_targets(project, error);
    system->find_switches(project);
    return done;
}

static const char *harness_of_target(const Target *target, GHashTable *harness_of)
{
    const char *harness = NULL;
    for (size_t i = 0; i < target->sources->len && !harness; i++)
        harness = g_hash_table_lookup(harness_of, target->sources->pdata[i]);
    return harness;
}

// Whether the project, as `configure_line` left it, has any benchmark.
static bool add_entries(NativeProject *project, const BuildSystem *system, GHashTable *harness_of,
                        const char *configure_line)
{
    Survey *survey = project->survey;
    size_t earlier = survey->detection->entries->len;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    for (size_t i = 0; i < project->targets->len; i++) {
        Target *target = project->targets->pdata[i];
        const char *harness = harness_of_target(target, harness_of);
        if (!harness)
            continue;
        g_autofree char *name = g_path_get_basename(target->program);
        g_autofree char *program = g_strconcat("./", target->program, NULL);
        survey_add_entry(survey, harness, name, ".", WORDS(program));
        texts_add_once(wanted, target->name);
        g_ptr_array_add(suites, target->program);
    }
    if (system->add_commands)
        system->add_commands(project, suites, wanted);
    if (survey->detection->entries->len == earlier)
        return false;
    g_ptr_array_add(wanted, NULL);
    g_autofree char *build_line = system->build_line(project, (const char *const *)wanted->pdata);
    survey_add_build(survey, ".", configure_line);
    survey_add_build(survey, ".", build_line);
    return true;
}

static char *describe_failure(const Survey *survey, const char *line, const GError *error)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "`%s` failed: %s", line, error->message);
    g_string_replace(text, survey->copy, ".", 0);
    g_autofree char *submodules =
        survey->git_root ? git_ask(survey->git_root, GIT_WORDS("submodule", "status"), NULL) : NULL;
    if (submodules && pattern_matches("^-", submodules))
        g_string_append(text,
                        "\nSubmodules are missing: run `git submodule update --init --recursive`");
    return g_string_free(text, false);
}

// Keeps in `cause` why the first attempt that failed did so.
static bool try_attempts(NativeProject *project, const BuildSystem *system, GHashTable *harness_of,
                         char **cause)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func(g_free);
    system->find_switches(project);
    for (size_t i = 0; i < G_N_ELEMENTS(ATTEMPTS) && interrupt_check(NULL); i++) {
        g_auto(GStrv) words = attempt_words(project, system, ATTEMPTS[i]);
        g_autofree char *line = command_line((const char *const *)words);
        if ((ATTEMPTS[i].only_after_failure && !*cause) ||
            g_ptr_array_find_with_equal_func(tried, line, g_str_equal, NULL))
            continue;
        g_ptr_array_add(tried, g_strdup(line));
        project->survey->progress(line);
        g_autoptr(GError) error = NULL;
        if (configure(project, system, words, &error) &&
            add_entries(project, system, harness_of, line))
            return true;
        if (error && !*cause)
            *cause = describe_failure(project->survey, line, error);
    }
    return false;
}

static bool try_project(Survey *survey, const BuildSystem *system, const char *source,
                        GHashTable *harness_of, char **cause)
{
    g_autoptr(GError) error = NULL;
    if (!survey_copy(survey, &error)) {
        *cause = *cause ?: g_strdup(error->message);
        return false;
    }
    g_autofree char *build = path_join(source, BUILD_DIRECTORY);
    g_autofree char *configured = g_build_filename(survey->copy, build, NULL);
    g_autoptr(GArray) switches = g_array_new(false, false, sizeof(Switch));
    g_array_set_clear_func(switches, switch_clear);
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(target_free);
    NativeProject project = {survey, source, build, configured, switches, targets};
    return tree_remove(configured, NULL) && try_attempts(&project, system, harness_of, cause);
}

// The projects around the paths, each before those within it: a directory of benchmarks that calls
// itself a project may or may not be part of the one above.
static void add_enclosing(const Survey *survey, const BuildSystem *system, const char *path,
                          GPtrArray *directories)
{
    g_autofree char *directory =
        survey_enclosing(survey, path, system->file, system->marks_project);
    if (!directory)
        return;
    add_enclosing(survey, system, directory, directories);
    texts_add_once(directories, directory);
}

static bool try_system(Survey *survey, const BuildSystem *system, const GPtrArray *paths,
                       GHashTable *harness_of, char **cause)
{
    g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) declaring = system->marks_command
                                         ? survey_find(survey, system->file, system->marks_command)
                                         : g_ptr_array_new();
    g_ptr_array_extend(declaring, (GPtrArray *)paths, NULL, NULL);
    for (size_t i = 0; i < declaring->len; i++)
        add_enclosing(survey, system, declaring->pdata[i], directories);
    g_autoptr(GPtrArray) done = g_ptr_array_new();
    for (size_t i = 0; i < directories->len; i++) {
        char *directory = directories->pdata[i];
        bool is_covered = false;
        for (size_t j = 0; j < done->len; j++)
            is_covered |= path_within(done->pdata[j], directory) != NULL;
        if (!is_covered && try_project(survey, system, directory, harness_of, cause))
            g_ptr_array_add(done, directory);
    }
    return done->len > 0;
}

void detect_native(Survey *survey)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GHashTable) harness_of = find_harnesses(survey, paths);
    g_autofree char *cause = NULL;
    if (try_system(survey, &BUILD_SYSTEM_CMAKE, paths, harness_of, &cause) ||
        try_system(survey, &BUILD_SYSTEM_MESON, paths, harness_of, &cause))
        return;
    if (cause)
        survey_give_up(survey, paths->len ? paths->pdata[0] : "meson.build", cause);
    else if (paths->len > 0)
        survey_remark(survey,
                      "%s uses %s, but no program of CMake or Meson is built from it; name its "
                      "program as a `suite`, and make it in `build`",
                      (char *)paths->pdata[0],
                      (char *)g_hash_table_lookup(harness_of, paths->pdata[0]));
}

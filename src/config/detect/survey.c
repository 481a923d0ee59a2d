#include "config/detect/survey.h"

#include "base/copy.h"
#include "base/process.h"
#include "git/export.h"
#include "git/git.h"

enum { LARGEST_SOURCE = 2 << 20, TOOL_TIMEOUT_MS = 5 * 60 * 1000 };

// Others' code, and projects kept as illustrations or test input. Deeper in a tree, names such as
// "external" are more often packages of the project's own.
static const char FOREIGN_PATHS[] =
    "(?i)(^|/)(\\.[^/]*|node_modules|testdata|site-packages|(third|3rd)[-_]?party)/"
    "|^([^/]+/)?(vendor|vendored|extern|externals?|deps|subprojects|fixtures)/|^examples?/";

static GRegex *compile(const char *pattern)
{
    GRegex *regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_assert(regex);
    return regex;
}

bool pattern_matches(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = compile(pattern);
    return g_regex_match(regex, text, 0, NULL);
}

GPtrArray *pattern_capture_all(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = compile(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    return found;
}

char *pattern_capture(const char *pattern, const char *text)
{
    g_autoptr(GPtrArray) found = pattern_capture_all(pattern, text);
    return found->len ? g_ptr_array_steal_index(found, 0) : NULL;
}

char *path_join(const char *directory, const char *name)
{
    return g_str_equal(directory, ".") ? g_strdup(name) : g_build_filename(directory, name, NULL);
}

const char *path_within(const char *directory, const char *path)
{
    return g_str_equal(directory, ".") ? path : path_below(directory, path);
}

void texts_add_once(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

typedef struct {
    const char *top;
    GPtrArray *paths;
} Listing;

// Outside a repository nothing says what is ignored, but tools mark the directories they make.
static WalkStep list_file(const char *path, const struct stat *status, void *data,
                          G_GNUC_UNUSED GError **error)
{
    static const char *const marks[] = {"CMakeCache.txt", "meson-private", "CACHEDIR.TAG",
                                        "pyvenv.cfg", "conda-meta"};
    Listing *listing = data;
    const char *relative = path_below(listing->top, path);
    if (!S_ISDIR(status->st_mode)) {
        g_ptr_array_add(listing->paths, g_strdup(relative));
        return WALK_ON;
    }
    bool is_made = g_str_has_suffix(path, "/node_modules") || strrchr(path, '/')[1] == '.';
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        is_made |= directory_has(path, marks[i]);
    return *relative && (is_made || access(path, R_OK | X_OK) != 0) ? WALK_PAST : WALK_ON;
}

static GStrv list_files(const Survey *survey, GError **error)
{
    if (survey->git_root)
        return git_list(survey->directory,
                        GIT_WORDS("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
                        error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!walk(survey->directory, list_file, &(Listing){survey->directory, paths}, error))
        return NULL;
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_steal(paths, NULL);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

Survey *survey_new(GError **error)
{
    g_autoptr(Survey) survey = g_new0(Survey, 1);
    survey->directory = realpath(".", NULL) ?: g_get_current_dir();
    survey->git_root = git_find_root();
    survey->paths = g_ptr_array_new_with_free_func(g_free);
    survey->has_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) paths = list_files(survey, error);
    if (!paths)
        return NULL;
    g_autoptr(GRegex) foreign = compile(FOREIGN_PATHS);
    for (char **path = paths; *path; path++) {
        // A name that is not UTF-8 could not be written in tare.yml.
        if (g_regex_match(foreign, *path, 0, NULL) || !g_utf8_validate(*path, -1, NULL) ||
            g_hash_table_contains(survey->has_path, *path))
            continue;
        char *kept = g_strdup(*path);
        g_ptr_array_add(survey->paths, kept);
        g_hash_table_add(survey->has_path, kept);
    }
    g_ptr_array_sort(survey->paths, compare_paths);
    return g_steal_pointer(&survey);
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    g_free(survey->directory);
    g_free(survey->git_root);
    g_hash_table_unref(survey->has_path);
    g_ptr_array_unref(survey->paths);
    scratch_directory_free(survey->scratch);
    g_free(survey->copy);
    g_free(survey);
}

bool survey_has(const Survey *survey, const char *directory, const char *name)
{
    g_autofree char *path = path_join(directory, name);
    return g_hash_table_contains(survey->has_path, path);
}

char *survey_read(const Survey *survey, const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(survey->directory, directory, name, NULL);
    bool is_regular = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return (is_regular ? file_read_text(path, LARGEST_SOURCE, NULL) : NULL) ?: g_strdup("");
}

GPtrArray *survey_find(const Survey *survey, const char *path_pattern, const char *text_pattern)
{
    g_autoptr(GRegex) of_path = compile(path_pattern);
    g_autoptr(GRegex) of_text = text_pattern ? compile(text_pattern) : NULL;
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < survey->paths->len; i++) {
        char *path = survey->paths->pdata[i];
        if (!g_regex_match(of_path, path, 0, NULL))
            continue;
        g_autofree char *text = of_text ? survey_read(survey, ".", path) : NULL;
        if (!of_text || g_regex_match(of_text, text, 0, NULL))
            g_ptr_array_add(found, path);
    }
    return found;
}

char *survey_enclosing(const Survey *survey, const char *path, const char *name,
                       const char *text_pattern)
{
    if (g_str_equal(path, "."))
        return NULL;
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *text =
        survey_has(survey, directory, name) ? survey_read(survey, directory, name) : NULL;
    if (text && (!text_pattern || pattern_matches(text_pattern, text)))
        return g_steal_pointer(&directory);
    return survey_enclosing(survey, directory, name, text_pattern);
}

static int compare_keys(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

GTree *survey_group(const Survey *survey, const GPtrArray *paths, const char *name,
                    const char *text_pattern)
{
    GTree *groups = g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *directory = survey_enclosing(survey, paths->pdata[i], name, text_pattern);
        if (!directory)
            continue;
        if (!g_tree_lookup(groups, directory))
            g_tree_insert(groups, g_strdup(directory), g_ptr_array_new());
        g_ptr_array_add(g_tree_lookup(groups, directory), paths->pdata[i]);
    }
    return groups;
}

static bool copy_files(const Survey *survey, const char *target, GError **error)
{
    if (survey->git_root) {
        g_autoptr(Snapshot) snapshot = snapshot_take(survey->git_root, NULL, NULL, error);
        return snapshot && snapshot_export(snapshot, target, NULL, error);
    }
    g_auto(GStrv) paths = list_files(survey, error);
    for (char **path = paths; path && *path; path++) {
        g_autofree char *from = g_build_filename(survey->directory, *path, NULL);
        g_autofree char *to = g_build_filename(target, *path, NULL);
        if (!copy_file(from, to, error))
            return false;
    }
    return paths != NULL;
}

const char *survey_copy(Survey *survey, GError **error)
{
    if (survey->copy)
        return survey->copy;
    if (!survey->scratch && !(survey->scratch = scratch_directory_new(error)))
        return NULL;
    g_autofree char *top = g_build_filename(survey->scratch, "tree", NULL);
    if (!directory_make(top, error) || !copy_files(survey, top, error))
        return NULL;
    const char *below = survey->git_root ? path_below(survey->git_root, survey->directory) : NULL;
    return survey->copy = g_canonicalize_filename(below ?: ".", top);
}

GString *survey_ask(const char *directory, const char *const *words, GError **error)
{
    g_autoptr(Command) command = command_new(words);
    command->directory = g_strdup(directory);
    command->timeout_ms = TOOL_TIMEOUT_MS;
    return command_output(command, error);
}

void survey_add_build(Survey *survey, const char *directory, const char *line)
{
    g_autofree char *change = command_line(WORDS("cd", directory));
    g_autofree char *whole =
        g_str_equal(directory, ".") ? g_strdup(line) : g_strdup_printf("(%s && %s)", change, line);
    texts_add_once(survey->detection->build, whole);
}

static bool is_taken(const Survey *survey, const char *name)
{
    for (size_t i = 0; i < survey->detection->entries->len; i++) {
        if (g_str_equal(((Entry *)survey->detection->entries->pdata[i])->name, name))
            return true;
    }
    return false;
}

Entry *survey_add_entry(Survey *survey, const char *harness, const char *name,
                        const char *directory, const char *const *words)
{
    Entry *entry = g_new0(Entry, 1);
    *entry = (Entry){harness, g_strdup(name), command_line(words),
                     g_str_equal(directory, ".") ? NULL : g_strdup(directory),
                     g_ptr_array_new_with_free_func(g_free)};
    for (unsigned number = 2; is_taken(survey, entry->name); number++) {
        g_free(entry->name);
        entry->name = g_strdup_printf("%s-%u", name, number);
    }
    g_ptr_array_add(survey->detection->entries, entry);
    return entry;
}

void survey_remark(Survey *survey, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *remark = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    texts_add_once(survey->detection->remarks, remark);
}

void survey_give_up(Survey *survey, const char *path, const char *cause)
{
    g_ptr_array_add(survey->detection->obstacles,
                    g_strdup_printf("%s has benchmarks, but %s", path, cause));
}

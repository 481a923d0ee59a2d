#include "symbol/scripts.h"

#include "base/files.h"
#include "symbol/source_map.h"

#include <dirent.h>
#include <string.h>

enum { LARGEST_SCRIPT = 32 << 20, MOST_ENTRIES = 100000, MOST_DEPTH = 24 };

typedef struct {
    char *text;     // or NULL
    GArray *starts; // of uint32_t: where each line is in it
    SourceMap *map; // or NULL
} Script;

struct Scripts {
    char *directory;
    GStringChunk *strings;
    GHashTable *by_path;
    GHashTable *java_files; // "Parser" to a GPtrArray of paths; NULL until needed
};

static void script_free(void *data)
{
    Script *script = data;
    g_free(script->text);
    g_array_unref(script->starts);
    source_map_free(script->map);
    g_free(script);
}

Scripts *scripts_new(const char *directory, GStringChunk *strings)
{
    Scripts *scripts = g_new(Scripts, 1);
    *scripts = (Scripts){g_strdup(directory), strings,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, script_free)};
    return scripts;
}

void scripts_free(Scripts *scripts)
{
    if (!scripts)
        return;
    g_free(scripts->directory);
    g_hash_table_unref(scripts->by_path);
    g_clear_pointer(&scripts->java_files, g_hash_table_unref);
    g_free(scripts);
}

// Installed packages are many and large, and run as they are.
static bool is_worth_reading(const char *path)
{
    return g_path_is_absolute(path) && !strstr(path, "/node_modules/") &&
           !strstr(path, "/lib/python") && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static const Script *open_script(Scripts *scripts, const char *path)
{
    Script *script = g_hash_table_lookup(scripts->by_path, path);
    if (script)
        return script;
    script = g_new(Script, 1);
    *script = (Script){is_worth_reading(path) ? file_read_text(path, LARGEST_SCRIPT, NULL) : NULL,
                       g_array_new(false, false, sizeof(uint32_t))};
    for (const char *at = script->text; at; at = strchr(at, '\n'), at += at != NULL)
        g_array_append_vals(script->starts, &(uint32_t){at - script->text}, 1);
    script->map = script->text ? source_map_open(path, script->text) : NULL;
    g_hash_table_insert(scripts->by_path, g_strdup(path), script);
    return script;
}

// The one line on which the pattern is found, with `name` for its %s; otherwise 0.
static uint32_t find_only_line(const Script *script, const char *pattern, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autoptr(GString) whole = g_string_new(pattern);
    g_string_replace(whole, "%s", escaped, 0);
    g_autoptr(GRegex) regex = g_regex_new(whole->str, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int offset = 0;
    if (!script->text || !regex || !g_regex_match(regex, script->text, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, &offset, NULL) || g_match_info_next(match, NULL))
        return 0;
    uint32_t line = 0;
    while (line < script->starts->len &&
           g_array_index(script->starts, uint32_t, line) <= (uint32_t)offset)
        line++;
    return line;
}

static const char *last_word(const char *name)
{
    const char *word = name + strlen(name);
    while (word > name && !strchr(". :", word[-1]))
        word--;
    return word;
}

static bool line_has(const Script *script, uint32_t line, const char *text)
{
    if (line < 1 || line > script->starts->len)
        return false;
    const char *start = script->text + g_array_index(script->starts, uint32_t, line - 1);
    return memmem(start, strcspn(start, "\n"), text, strlen(text)) != NULL;
}

// A minifier's name for a function stands just before its parameters, where V8 points.
static void follow_map(Scripts *scripts, const SourceMap *map, SourceFrame *frame, uint32_t column)
{
    Origin origin, named;
    if (!source_map_find(map, frame->function_line, column, &origin))
        return;
    size_t length = strlen(frame->function);
    if (column > length && source_map_find(map, frame->function_line, column - length, &named) &&
        named.name && named.generated_column == column - length)
        frame->function = g_string_chunk_insert_const(scripts->strings, named.name);
    frame->function_file = g_string_chunk_insert_const(scripts->strings, origin.file);
    frame->function_line = origin.line;
}

bool scripts_place_javascript(Scripts *scripts, SourceFrame *frame, uint32_t column)
{
    // A function, a method, or a variable or field that holds one.
    static const char DEFINITION[] =
        "\\bfunction[ *]+%s *[(<]"
        "|^[ \\t]*(?:(?:public|private|protected|static|override|async|get|set) +)*\\*?%s "
        "*(?:<.*>)?"
        "\\((?:.*\\) *(?::.*)?\\{|[^()\\n]*\\).*\\{.*\\}) *$"
        "|\\b%s *(?::[^=\\n]+)?= *(?:async *)?(?:function\\b|(?:<.*>)?\\(.*=>|\\w+ *=>)";
    const Script *script = open_script(scripts, frame->function_file ?: "");
    if (script->map)
        follow_map(scripts, script->map, frame, column);
    if (!script->text || script->map)
        return true;
    const char *name = last_word(frame->function);
    uint32_t line = frame->function_line;
    bool is_plain = g_regex_match_simple("\\.[cm]?js$", frame->function_file, G_REGEX_RAW, 0);
    uint32_t defined = find_only_line(script, DEFINITION, name);
    bool is_there = line_has(script, line, name) || (line == 1 && column == 1) ||
                    line_has(script, line, "=>") || line_has(script, line, "function") ||
                    line_has(script, line, "constructor");
    if (defined ? defined != line : !is_plain || !is_there)
        frame->function_line = defined;
    return is_plain && frame->function_line == line;
}

void scripts_place_line(Scripts *scripts, SourceFrame *frame, const char *path, uint32_t line,
                        uint32_t column)
{
    const SourceMap *map = open_script(scripts, path)->map;
    Origin origin = {path, line};
    if (map && !source_map_find(map, line, column, &origin))
        return;
    frame->file = g_string_chunk_insert_const(scripts->strings, origin.file);
    frame->line = origin.line;
}

void scripts_place_python(Scripts *scripts, SourceFrame *frame)
{
    const Script *script = open_script(scripts, frame->function_file ?: "");
    const char *name = last_word(frame->function);
    frame->function_line = find_only_line(script, "^[ \\t]*(?:async +)?def +%s *[([]", name);
    if (frame->function_line || name == frame->function || name[-1] != '.')
        return;
    // Several classes have such a method, so it is the first after the start of its own.
    g_autofree char *scope = g_strndup(frame->function, name - 1 - frame->function);
    g_autofree char *class = g_regex_escape_string(last_word(scope), -1);
    g_autofree char *pattern =
        g_strconcat("^ *class +", class, "\\b(?s:.*?)\\n[ \\t]+\\K(?:async +)?def +%s *[([]", NULL);
    frame->function_line = find_only_line(script, pattern, name);
}

static void find_java_files(Scripts *scripts, const char *directory, int depth, size_t *entries)
{
    DIR *listing = opendir(directory);
    for (const struct dirent *entry = NULL;
         listing && ++*entries < MOST_ENTRIES && (entry = readdir(listing));) {
        const char *name = entry->d_name, *dot = strrchr(name, '.') ?: "";
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (entry->d_type == DT_DIR && depth && *name != '.' && !g_str_equal(name, "node_modules"))
            find_java_files(scripts, path, depth - 1, entries);
        if (!g_strv_contains((const char *[]){".java", ".kt", ".scala", NULL}, dot))
            continue;
        g_autofree char *stem = g_strndup(name, dot - name);
        GPtrArray *paths = g_hash_table_lookup(scripts->java_files, stem);
        if (!paths)
            g_hash_table_insert(scripts->java_files, g_steal_pointer(&stem),
                                paths = g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    if (listing)
        closedir(listing);
}

// The one file that is named after the class and declares its package.
static const char *find_java_file(Scripts *scripts, const char *package, const char *class)
{
    if (!scripts->java_files) {
        scripts->java_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                    (GDestroyNotify)g_ptr_array_unref);
        find_java_files(scripts, scripts->directory, MOST_DEPTH, &(size_t){0});
    }
    const GPtrArray *paths = g_hash_table_lookup(scripts->java_files, class);
    const char *found = NULL;
    for (size_t i = 0; paths && i < paths->len; i++) {
        const Script *script = open_script(scripts, paths->pdata[i]);
        bool declares =
            find_only_line(script, *package ? "^package +%s *;? *$" : "^package ", package);
        if (declares != (*package != '\0'))
            continue;
        if (found)
            return NULL;
        found = paths->pdata[i];
    }
    return found;
}

void scripts_place_java(Scripts *scripts, SourceFrame *frame)
{
    g_autoptr(GRegex) form =
        g_regex_new("^[\\w.$\\[\\]]+ (?:([\\w.]+)\\.)?(\\w+)(\\$[^(]*)?\\.([\\w$<>]+)\\(",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!scripts->directory || !g_regex_match(form, frame->function, 0, &match))
        return;
    enum { PACKAGE = 1, CLASS, INNER, METHOD };
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    const char *path = find_java_file(scripts, parts[PACKAGE], parts[CLASS]);
    if (!path)
        return;
    frame->function_file = g_string_chunk_insert_const(scripts->strings, path);
    frame->function_line = find_only_line(
        open_script(scripts, path),
        "^[ \\t]*(?!return |new |else |throw )[\\w@<][\\w@<>\\[\\],.? ]*[\\w>\\]] +%s *\\(",
        parts[METHOD]);
}

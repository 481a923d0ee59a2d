#include "config/codspeed.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "config/keys.h"
#include "config/words.h"
#include "config/yaml.h"

typedef struct {
    GString *out;
    GTree *left_out;   // keys that have no counterpart
    GHashTable *names; // a benchmark's name to how often it came
} Conversion;

static void conversion_clear(Conversion *conversion)
{
    g_string_free(conversion->out, true);
    g_tree_unref(conversion->left_out);
    g_hash_table_unref(conversion->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conversion, conversion_clear)

char *codspeed_find(const char *directory)
{
    static const char *const NAMES[] = {"codspeed.yaml", "codspeed.yml", ".codspeed.yaml",
                                        ".codspeed.yml"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *path = g_build_filename(directory, NAMES[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static void append_setting(GString *out, const char *prefix, const char *key, const char *value)
{
    g_string_append_printf(out, "%s%s: ", prefix, key);
    bool is_plain = g_regex_match_simple("^[\\w./]([\\w./=+ -]*[\\w./])?$", value,
                                         G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) &&
                    g_str_is_ascii(value) && g_ascii_strcasecmp(value, "null") != 0;
    g_string_append(out, is_plain ? "" : "\"");
    for (const char *at = value; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '"' || character == '\\' || character == '\n')
            g_string_append_printf(out, "\\%c", character == '\n' ? 'n' : (char)character);
        else if (character == ' ' ||
                 (g_unichar_isprint(character) && !g_unichar_isspace(character)))
            g_string_append_unichar(out, character);
        else
            g_string_append_printf(out, "\\U%08x", character);
    }
    g_string_append(out, is_plain ? "\n" : "\"\n");
}

static void leave_out_others(Conversion *conversion, const Node *mapping, const char *const *used)
{
    for (size_t i = 0; i < mapping->keys->len; i++) {
        const char *key = ((const Node *)mapping->keys->pdata[i])->text;
        if (!g_strv_contains(used, key) && !g_str_equal(key, "$schema"))
            g_tree_insert(conversion->left_out, (char *)key, NULL);
    }
}

static bool convert_options(Conversion *conversion, const Node *owner, const char *indent,
                            GError **error)
{
    const Node *options = node_get(owner, "options");
    if (!options || options->kind == NODE_NULL)
        return true;
    if (options->kind != NODE_MAPPING)
        return node_fail(options, error, "'options' takes a mapping, like {max-time: 3s}");
    leave_out_others(conversion, options, (const char *[]){"working-directory", "max-time", NULL});

    const Node *directory = node_get(options, "working-directory");
    if (directory && !value_expect_text(directory, "working-directory", error))
        return false;
    if (directory)
        append_setting(conversion->out, indent, "directory", directory->text);

    // CodSpeed's time is for one side, and a budget is for both.
    const Node *longest = node_get(options, "max-time");
    int64_t longest_ms = 0;
    if (longest && parse_duration(longest->text, &longest_ms, NULL)) {
        g_autofree char *budget = format_duration(2 * longest_ms);
        append_setting(conversion->out, indent, "budget", budget);
    } else if (longest) {
        g_tree_insert(conversion->left_out, "max-time", NULL);
    }
    return true;
}

// tare.yml allows no name twice.
static char *choose_name(Conversion *conversion, const Node *benchmark, const char *line)
{
    const Node *label = node_get(benchmark, "name") ?: node_get(benchmark, "id");
    const char *wanted = label && *label->text ? label->text : line;
    unsigned use = GPOINTER_TO_UINT(g_hash_table_lookup(conversion->names, wanted));
    char *name = use ? NULL : g_strdup(wanted);
    while (!name || g_hash_table_contains(conversion->names, name)) {
        g_free(name);
        name = g_strdup_printf("%s #%u", wanted, ++use);
    }
    g_hash_table_insert(conversion->names, g_strdup(name), GUINT_TO_POINTER(1));
    g_hash_table_insert(conversion->names, g_strdup(wanted), GUINT_TO_POINTER(MAX(use, 1)));
    return name;
}

static bool convert_benchmark(Conversion *conversion, const Node *benchmark, GError **error)
{
    const Node *exec = node_get(benchmark, "exec");
    const Node *entrypoint = node_get(benchmark, "entrypoint");
    if (!exec == !entrypoint)
        return node_fail(benchmark, error, "a benchmark needs either `exec` or `entrypoint`");
    const Node *command = exec ?: entrypoint;
    if (!value_expect_text(command, exec ? "exec" : "entrypoint", error))
        return false;
    g_autofree char *line = g_strstrip(g_strdup(command->text));
    bool has_shell_syntax = words_syntax(line) != SYNTAX_WORDS;
    g_auto(GStrv) words = words_split(line, entrypoint && has_shell_syntax, error);
    if (!words)
        return node_locate(command, error);
    leave_out_others(conversion, benchmark,
                     (const char *[]){"name", "id", "exec", "entrypoint", "options", NULL});

    g_autofree char *name = choose_name(conversion, benchmark, line);
    bool is_named = !g_str_equal(name, line);
    if (is_named)
        append_setting(conversion->out, "  - ", "name", name);
    append_setting(conversion->out, is_named ? "    " : "  - ", exec ? "run" : "suite", line);
    // CodSpeed splits `exec` into words, and gives `entrypoint` to a shell.
    if (has_shell_syntax)
        append_setting(conversion->out, "    ", "shell", exec ? "false" : "true");
    return convert_options(conversion, benchmark, "    ", error);
}

static gboolean list_key(void *key, G_GNUC_UNUSED void *value, void *out)
{
    // Only what is sure to stay inside a comment.
    g_autofree char *word =
        g_strcanon(g_strdup(key), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '?');
    g_string_append_printf(out, "#   %s\n", word);
    return false;
}

static char *with_heading(const Conversion *conversion)
{
    GString *text = g_string_new("# Converted from CodSpeed's configuration.\n");
    if (g_tree_nnodes(conversion->left_out) > 0)
        g_string_append(text, "# tare chooses its own warm-up and rounds. These were left out:\n");
    g_tree_foreach(conversion->left_out, list_key, text);
    g_string_append(text, "\n# build: make -j2  # if the benchmarks have to be built first\n");
    return g_string_free(g_string_append(text, conversion->out->str), false);
}

char *codspeed_convert(const char *text, const char *file, GError **error)
{
    g_autoptr(Yaml) yaml = yaml_parse(text, file, error);
    if (!yaml)
        return NULL;
    const Node *root = yaml_root(yaml);
    const Node *benchmarks = node_get(root, "benchmarks");
    if (!benchmarks || benchmarks->kind != NODE_SEQUENCE || benchmarks->items->len == 0) {
        node_fail(benchmarks ?: root, error,
                  "there is no list of `benchmarks` to convert; in tare.yml, give the command that "
                  "CodSpeed runs as a `suite`");
        return NULL;
    }

    g_auto(Conversion) conversion = {g_string_new(NULL), g_tree_new((GCompareFunc)g_strcmp0),
                                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    leave_out_others(&conversion, root, (const char *[]){"options", "benchmarks", NULL});
    if (!convert_options(&conversion, root, "", error))
        return NULL;
    g_string_append(conversion.out, "benchmarks:\n");
    for (size_t i = 0; i < benchmarks->items->len; i++) {
        // Aliases can repeat a long entry any number of times.
        if (conversion.out->len > YAML_LARGEST_BYTES) {
            node_fail(benchmarks, error, "this expands to more than %d MiB",
                      YAML_LARGEST_BYTES >> 20);
            return NULL;
        }
        if (!convert_benchmark(&conversion, benchmarks->items->pdata[i], error))
            return NULL;
    }
    return with_heading(&conversion);
}

char *codspeed_convert_file(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, YAML_LARGEST_BYTES, error);
    return text ? codspeed_convert(text, path, error) : NULL;
}

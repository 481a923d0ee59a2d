#include "config/config.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "config/gates.h"
#include "config/keys.h"
#include "config/words.h"

#include <string.h>

// Aliases and matrices multiply text, so a small file could otherwise describe gigabytes.
enum { MOST_VARIABLES = 32, MOST_EXPANDED_BYTES = 256 << 20, BYTES_PER_NODE = 64 };

typedef struct {
    Config *config;
    const Spec *defaults;
    size_t defaults_bytes;
    GHashTable *named; // a benchmark's name to the Node of its entry
    bool modes_given;
    size_t expanded_bytes;
} Loader;

static void variant_free(void *pointer)
{
    Variant *variant = pointer;
    g_free(variant->name);
    g_strfreev(variant->env);
    g_free(variant->build);
    g_free(variant);
}

Config *config_new(void)
{
    Config *config = g_new0(Config, 1);
    config->share = g_new0(char *, 1);
    config->renamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    config->specs = g_ptr_array_new_with_free_func((GDestroyNotify)spec_free);
    config->variants = g_ptr_array_new_with_free_func(variant_free);
    config->diagnostics = diagnostics_new();
    return config;
}

void config_free(Config *config)
{
    if (!config)
        return;
    g_free(config->build);
    g_strfreev(config->share);
    g_hash_table_unref(config->renamed);
    g_ptr_array_unref(config->specs);
    g_ptr_array_unref(config->variants);
    diagnostics_free(config->diagnostics);
    g_free(config);
}

// Adds a bound on what reading the mapping's values allocates, stopping once past the limit.
static void weigh(const Node *node, size_t longest_value, size_t depth, size_t *bytes)
{
    *bytes += BYTES_PER_NODE + strlen(node->text);
    for (const char *at = node->text; (at = strchr(at, '{')); at++)
        *bytes += longest_value;
    for (size_t i = 0; i < node->items->len && *bytes <= MOST_EXPANDED_BYTES && depth < 3; i++) {
        const char *key = node->keys->len ? ((const Node *)node->keys->pdata[i])->text : "";
        *bytes += strlen(key);
        if (depth > 0 || !(g_str_equal(key, "matrix") || g_str_equal(key, "benchmarks") ||
                           g_str_equal(key, "renamed") || g_str_has_prefix(key, "x-")))
            weigh(node->items->pdata[i], longest_value, depth + 1, bytes);
    }
}

static bool check_weight(Loader *loader, const Node *entry, GHashTable *values, GError **error)
{
    size_t longest = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, values);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);)
        longest = MAX(longest, strlen(value));
    loader->expanded_bytes += loader->defaults_bytes + longest * g_hash_table_size(values);
    weigh(entry, longest, 0, &loader->expanded_bytes);
    return loader->expanded_bytes <= MOST_EXPANDED_BYTES ||
           node_fail(entry, error,
                     "the file expands to more than %d MiB; use fewer aliases or "
                     "smaller matrices",
                     MOST_EXPANDED_BYTES >> 20);
}

static const Node *subject_of(const Node *entry)
{
    return node_get(entry, "run") ?: node_get(entry, "suite") ?: node_get(entry, "size");
}

// Its command is never run, but names the file as any other benchmark's would.
static bool read_size(const Node *size, const KeyTarget *target, GError **error)
{
    Spec *spec = target->spec;
    if (!value_expect_text(size, "size", error))
        return false;
    spec->size_path = words_fill(size->text, target->values, false);
    spec->name = spec->name ?: g_strdup(spec->size_path);
    strv_extend(&spec->argv, (const char *[]){"test", "-f", spec->size_path, NULL});
    return true;
}

static bool read_command(const Node *entry, const KeyTarget *target, GError **error)
{
    Spec *spec = target->spec;
    const Node *run = node_get(entry, "run");
    const Node *suite = node_get(entry, "suite");
    const Node *shell = node_get(entry, "shell");
    const Node *size = node_get(entry, "size");
    if ((run != NULL) + (suite != NULL) + (size != NULL) != 1)
        return node_fail(entry, error,
                         "a benchmark needs either `run`, a command to measure, or `suite`, a "
                         "program that names its own benchmarks, or `size`, a file");
    if (size)
        return read_size(size, target, error);
    const Node *command = run ?: suite;
    bool in_shell = false;
    if (!value_expect_text(command, run ? "run" : "suite", error) ||
        (shell && !value_read_switch(shell, "shell", &in_shell, error)))
        return false;

    g_autofree char *line = g_strstrip(words_fill(command->text, target->values, true));
    Syntax syntax = shell ? SYNTAX_WORDS : words_syntax(line);
    if (syntax == SYNTAX_OPERATOR)
        return node_fail(command, error,
                         "this command uses shell syntax but would be run "
                         "directly; add `shell: true`, or quote the character");
    if (syntax == SYNTAX_EXPANSION)
        diagnostics_warn(target->config->diagnostics, "no-shell", command->text,
                         "add `shell: true`, or `shell: false` if that is meant",
                         "$, * and ~ are passed on as they stand");
    g_strfreev(spec->argv);
    spec->argv = words_split(line, in_shell, error);
    spec->is_suite = suite != NULL;
    if (!spec->name)
        spec->name = g_steal_pointer(&line);
    return spec->argv || node_locate(command, error);
}

// Variables that a given name leaves out are appended, to keep names apart.
static void complete_name(Spec *spec, const Node *entry, GHashTable *values)
{
    const Node *matrix = node_get(entry, "matrix");
    const Node *name = node_get(entry, "name") ?: subject_of(entry);
    GString *full = g_string_new(spec->name);
    for (size_t i = 0; matrix && i < matrix->keys->len; i++) {
        const char *variable = ((const Node *)matrix->keys->pdata[i])->text;
        g_autofree char *placeholder = g_strdup_printf("{%s}", variable);
        if (!strstr(name->text, placeholder))
            g_string_append_printf(full, "/%s", (char *)g_hash_table_lookup(values, variable));
    }
    g_free(spec->name);
    spec->name = g_string_free(full, false);
}

static bool add_benchmark(Loader *loader, const Node *entry, GHashTable *values, GError **error)
{
    if (!check_weight(loader, entry, values, error))
        return false;
    g_autoptr(Spec) spec = spec_copy(loader->defaults);
    KeyTarget target = {loader->config, spec, values};
    if (!keys_read(entry, PLACE_BENCHMARK, &target, error) || !read_command(entry, &target, error))
        return false;
    complete_name(spec, entry, values);
    if (*spec->headers && !loader->modes_given && !node_get(entry, "modes"))
        spec->modes |= 1U << MODE_CALLS;
    if (!gates_complete(entry, spec, error))
        return false;

    const Node *earlier = g_hash_table_lookup(loader->named, spec->name);
    if (earlier)
        return node_fail(entry, error,
                         "the name '%s' is already used on line %zu; give each "
                         "benchmark its own",
                         spec->name, earlier->line);
    g_hash_table_insert(loader->named, spec->name, (void *)entry);
    g_ptr_array_add(loader->config->specs, g_steal_pointer(&spec));
    return true;
}

static bool mentions(const Node *node, const char *placeholder, size_t depth)
{
    for (size_t i = 0; i < node->items->len && depth < 2; i++) {
        if (mentions(node->items->pdata[i], placeholder, depth + 1))
            return true;
    }
    return strstr(node->text, placeholder) != NULL;
}

// Also multiplies `combinations` by its number of values.
static bool check_variable(const Node *entry, const Node *name, const Node *values,
                           size_t *combinations, GError **error)
{
    if (values->kind != NODE_SEQUENCE || values->items->len == 0)
        return node_fail(values, error, "'%s' takes a list of values, like [10, 1000]", name->text);
    if (g_str_equal(name->text, "port"))
        return node_fail(name, error, "{port} is a free port that tare picks; use another name");
    for (size_t i = 0; i < values->items->len; i++) {
        const Node *value = values->items->pdata[i];
        if (value->kind != NODE_SCALAR)
            return value_expect_text(value, name->text, error);
    }
    g_autofree char *placeholder = g_strdup_printf("{%s}", name->text);
    if (!mentions(entry, placeholder, 0))
        return node_fail(name, error, "nothing in this benchmark uses %s; check its spelling",
                         placeholder);
    *combinations = MIN(*combinations * values->items->len, CONFIG_MOST_BENCHMARKS + 1);
    return true;
}

// A {word} that is nearly a variable's name would otherwise reach the program as it stands.
static bool check_placeholders(const Node *command, const Node *matrix, GError **error)
{
    const char *variables[MOST_VARIABLES + 1] = {NULL};
    for (size_t i = 0; i < matrix->keys->len; i++)
        variables[i] = ((const Node *)matrix->keys->pdata[i])->text;
    for (const char *at = command->text; (at = strchr(at, '{')); at++) {
        size_t length = strspn(at + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
        if (length < 3 || length > 64 || at[length + 1] != '}' ||
            (at > command->text && at[-1] == '$'))
            continue;
        g_autofree char *word = g_strndup(at + 1, length);
        bool known = g_strv_contains(variables, word) || g_str_equal(word, "port");
        const char *nearest = known ? NULL : text_nearest(word, variables);
        if (nearest)
            return node_fail(command, error, "the matrix has no {%s}; did you mean {%s}?", word,
                             nearest);
    }
    return true;
}

static bool check_matrix(const Node *entry, const Node *matrix, size_t *combinations,
                         GError **error)
{
    if (matrix->kind != NODE_MAPPING || matrix->keys->len > MOST_VARIABLES)
        return node_fail(matrix, error,
                         "'matrix' takes up to %d variables, like "
                         "{size: [10, 1000]}",
                         MOST_VARIABLES);
    const Node *command = subject_of(entry);
    if (command && !check_placeholders(command, matrix, error))
        return false;
    for (size_t i = 0; i < matrix->keys->len; i++) {
        if (!check_variable(entry, matrix->keys->pdata[i], matrix->items->pdata[i], combinations,
                            error))
            return false;
    }
    return true;
}

static bool add_entry(Loader *loader, const Node *entry, GError **error)
{
    if (entry->kind != NODE_MAPPING)
        return node_fail(entry, error, "a benchmark is a mapping, like {name: a, run: ./a}");
    const Node *matrix = node_get(entry, "matrix");
    size_t combinations = 1;
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    if (matrix && !(check_weight(loader, entry, values, error) &&
                    check_matrix(entry, matrix, &combinations, error)))
        return false;
    if (loader->config->specs->len + combinations > CONFIG_MOST_BENCHMARKS)
        return node_fail(entry, error, "more than %d benchmarks; make the matrix smaller",
                         CONFIG_MOST_BENCHMARKS);

    for (size_t combination = 0; combination < combinations; combination++) {
        // The last variable changes fastest.
        size_t rest = combination;
        for (size_t i = matrix ? matrix->keys->len : 0; i-- > 0;) {
            const GPtrArray *choices = ((const Node *)matrix->items->pdata[i])->items;
            g_hash_table_insert(values, ((Node *)matrix->keys->pdata[i])->text,
                                ((Node *)choices->pdata[rest % choices->len])->text);
            rest /= choices->len;
        }
        if (!add_benchmark(loader, entry, values, error))
            return false;
    }
    return true;
}

static bool load(Config *config, const Node *root, GError **error)
{
    g_autoptr(Spec) defaults = spec_new();
    g_autoptr(GHashTable) no_values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    Loader loader = {config, defaults, 0, named, node_get(root, "modes") != NULL};
    if (!check_weight(&loader, root, no_values, error) ||
        !keys_read(root, PLACE_TOP, &(KeyTarget){config, defaults, no_values}, error))
        return false;
    loader.defaults_bytes = loader.expanded_bytes;

    const Node *entries = node_get(root, "benchmarks");
    if (!entries || entries->kind != NODE_SEQUENCE || entries->items->len == 0)
        return node_fail(entries ?: root, error,
                         "expected a list of benchmarks, like:\nbenchmarks:\n"
                         "  - name: parse\n    run: ./parse big.json");
    for (size_t i = 0; i < entries->items->len; i++) {
        if (!add_entry(&loader, entries->items->pdata[i], error))
            return false;
    }
    return true;
}

Config *config_parse(const char *text, const char *file, GError **error)
{
    g_autoptr(Yaml) yaml = yaml_parse(text, file, error);
    g_autoptr(Config) config = config_new();
    return yaml && load(config, yaml_root(yaml), error) ? g_steal_pointer(&config) : NULL;
}

Config *config_read(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, YAML_LARGEST_BYTES, error);
    g_autofree char *here = g_get_current_dir();
    return text ? config_parse(text, path_below(here, path) ?: path, error) : NULL;
}

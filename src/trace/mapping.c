#include "trace/mapping.h"

#include "base/error.h"
#include "base/text.h"
#include "config/yaml.h"
#include "trace/description.h"
#include "trace/infer.h"
#include "trace/names.h"

#include <string.h>

enum { MAX_MISSES_TOLD = 20 };

extern const char MAPPING_OPENCL[], MAPPING_SQLITE[], MAPPING_ZLIB[];

static const struct {
    const char *landmark; // a function by which the library is recognised
    MappingText mapping;
} SHIPPED[] = {
    {"clGetPlatformIDs", {"opencl.yml", MAPPING_OPENCL}},
    {"sqlite3_libversion", {"sqlite.yml", MAPPING_SQLITE}},
    {"zlibVersion", {"zlib.yml", MAPPING_ZLIB}},
};

static const char *const SECTIONS[] = {"enums", "flags", "types", "functions", NULL};

typedef struct {
    Api *api;
    GHashTable *sets; // name to ConstantSet, shared by all the files
    Names *functions;
    Names *constants; // the header's macros and enumerators
    Diagnostics *diagnostics;
    bool is_lenient; // of the file being read
    size_t miss_count;
} Mapper;

typedef bool EntryReader(Mapper *mapper, const Node *key, const Node *value, GError **error);

// Counts a name that the header lacks, and returns whether to tell of it by itself.
static bool count_miss(Mapper *mapper)
{
    if (mapper->is_lenient)
        return false;
    if (++mapper->miss_count <= MAX_MISSES_TOLD)
        return true;
    diagnostics_warn(mapper->diagnostics, "mapping-unmatched", NULL,
                     "is the mapping for another library?", "the header lacks further names");
    return false;
}

static void tell_miss(const Mapper *mapper, const Node *node, const char *what, const char *name,
                      const char *const *candidates)
{
    const char *nearest = is_glob(name) ? NULL : text_nearest(name, candidates);
    g_autofree char *hint = nearest ? g_strdup_printf("did you mean '%s'?", nearest) : NULL;
    g_autofree char *place = g_strdup_printf("%s:%zu:%zu", node->file, node->line, node->column);
    diagnostics_warn(mapper->diagnostics, "mapping-unmatched", place, hint,
                     "the header has no %s '%s'", what, name);
}

// A name, a glob, or FIRST..LAST for those two and all that the header defines between them.
static bool add_constants(Mapper *mapper, ConstantSet *set, const Node *pattern, GError **error)
{
    const char *dots = strstr(pattern->text, ".."), *last = dots ? dots + 2 : NULL;
    g_autofree char *first =
        dots ? g_strndup(pattern->text, dots - pattern->text) : g_strdup(pattern->text);
    g_autoptr(GArray) selected = names_select(mapper->constants, first, last, error);
    if (!selected)
        return node_locate(pattern, error);
    const char *const *names = names_all(mapper->constants);
    for (guint i = 0; i < selected->len; i++)
        g_ptr_array_add(set->members,
                        api_constant(mapper->api, names[g_array_index(selected, guint, i)]));
    if (selected->len || !count_miss(mapper))
        return true;

    bool lacks_last = last && names_contain(mapper->constants, first);
    if (lacks_last && names_contain(mapper->constants, last))
        tell_miss(mapper, pattern, "constants in the order", pattern->text, (const char *[]){NULL});
    else
        tell_miss(mapper, pattern, "constant", lacks_last ? last : first, names);
    return true;
}

static bool read_set(Mapper *mapper, const Node *key, const Node *value, SetStyle style,
                     GError **error)
{
    if (description_reserves(key->text))
        return node_fail(key, error, "'%s' has a meaning already; choose another name", key->text);
    ConstantSet *set = api_add_set(mapper->api, style);
    g_hash_table_insert(mapper->sets, key->text, set);
    bool is_list = value->kind == NODE_SEQUENCE;
    for (guint i = 0; i < (is_list ? value->items->len : 1); i++) {
        const Node *pattern = is_list ? value->items->pdata[i] : value;
        if (pattern->kind != NODE_SCALAR)
            return node_fail(pattern, error,
                             "expected constants, such as [O_RDWR, O_CREAT] or Z_*");
        if (!add_constants(mapper, set, pattern, error))
            return false;
    }
    return true;
}

static bool read_enum(Mapper *mapper, const Node *key, const Node *value, GError **error)
{
    return read_set(mapper, key, value, SET_ENUM, error);
}

static bool read_flags(Mapper *mapper, const Node *key, const Node *value, GError **error)
{
    return read_set(mapper, key, value, SET_FLAGS, error);
}

static bool read_description(Mapper *mapper, const Node *node, Description *description,
                             GError **error)
{
    return description_parse(mapper->api, mapper->sets, node->text, description, error) ||
           node_locate(node, error);
}

static bool read_type(Mapper *mapper, const Node *key, const Node *value, GError **error)
{
    Description description;
    if (!read_description(mapper, value, &description, error))
        return false;
    if (description.direction || description.length || description.kind == SHAPE_BYTES)
        return node_fail(value, error, "a direction or a length belongs under functions");
    GHashTable *typedefs = mapper->api->declarations->typedefs;
    const Type *type = g_hash_table_lookup(typedefs, key->text);
    if (!type && count_miss(mapper)) {
        g_autofree const char **names =
            (const char **)g_hash_table_get_keys_as_array(typedefs, NULL);
        tell_miss(mapper, key, "typedef", key->text, names);
    }
    if (!type)
        return true;
    Shape shape;
    if (!description_shape(&description, mapper->api, type, &shape,
                           mapper->is_lenient ? NULL : error)) {
        if (mapper->is_lenient)
            return true;
        g_prefix_error(error, "%s: ", key->text);
        return node_locate(value, error);
    }
    g_hash_table_insert(mapper->api->type_shapes, (char *)type->name,
                        g_memdup2(&shape, sizeof shape));
    return true;
}

// One entry under `functions`.
typedef struct {
    const Node *key, *body;
    GStrv names; // for the parameters, or NULL
    const Description *descriptions;
} Rule;

static bool rename_parameters(Api *api, const Rule *rule, ApiFunction *function, GError **error)
{
    if (g_strv_length(rule->names) > function->parameter_count)
        return node_fail(rule->key, error, "%s has only %u parameters", function->name,
                         function->parameter_count);
    for (size_t i = 0; rule->names[i]; i++)
        if (!g_str_equal(rule->names[i], "_"))
            function->parameters[i].name = api_intern(api, rule->names[i]);
    return true;
}

// Without `error`, what does not fit this function is passed over.
static bool apply_rule(Mapper *mapper, const Rule *rule, ApiFunction *function, GError **error)
{
    if (rule->names && !rename_parameters(mapper->api, rule, function, error))
        return !error;
    for (guint i = 0; rule->body->kind == NODE_MAPPING && i < rule->body->keys->len; i++) {
        const Node *key = rule->body->keys->pdata[i];
        Parameter *parameter = function_find_parameter(function, key->text, error);
        if (!parameter && error)
            return node_locate(key, error);
        if (parameter &&
            !description_apply(&rule->descriptions[i], mapper->api, function, parameter, error) &&
            error) {
            g_prefix_error(error, "%s of %s: ", parameter->name, function->name);
            return node_locate(rule->body->items->pdata[i], error);
        }
    }
    return true;
}

static bool apply_to_matches(Mapper *mapper, const Rule *rule, const char *pattern, GError **error)
{
    g_autoptr(GArray) selected = names_select(mapper->functions, pattern, NULL, error);
    if (!selected)
        return node_locate(rule->key, error);
    bool is_strict = !is_glob(pattern) && !mapper->is_lenient;
    for (guint i = 0; i < selected->len; i++) {
        ApiFunction *function = mapper->api->functions->pdata[g_array_index(selected, guint, i)];
        if (!function->refusal && !apply_rule(mapper, rule, function, is_strict ? error : NULL))
            return false;
    }
    if (!selected->len && count_miss(mapper))
        tell_miss(mapper, rule->key, "function", pattern, names_all(mapper->functions));
    return true;
}

static GStrv split_names(const char *text)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) words = g_strsplit_set(text, " \t,)\n", -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_strv_builder_add(builder, *word);
    return g_strv_builder_end(builder);
}

// The key is "PATTERN..." or "PATTERN...(NAME, ...)".
static bool read_function(Mapper *mapper, const Node *key, const Node *body, GError **error)
{
    if (body->kind != NODE_MAPPING && body->kind != NODE_NULL)
        return node_fail(body, error,
                         "expected parameters, such as {path: string, return: status}");
    guint count = body->kind == NODE_MAPPING ? body->items->len : 0;
    g_autofree Description *descriptions = g_new(Description, count);
    for (guint i = 0; i < count; i++)
        if (!read_description(mapper, body->items->pdata[i], &descriptions[i], error))
            return false;

    g_auto(GStrv) halves = g_strsplit(key->text, "(", 2);
    g_auto(GStrv) patterns = split_names(halves[0] ?: "");
    g_auto(GStrv) names = halves[0] && halves[1] ? split_names(halves[1]) : NULL;
    for (char **name = names; name && *name; name++)
        if (!is_plain_name(*name))
            return node_fail(key, error, "'%s' is not a parameter's name", *name);
    Rule rule = {key, body, names, descriptions};
    for (char **pattern = patterns; *pattern; pattern++)
        if (!apply_to_matches(mapper, &rule, *pattern, error))
            return false;
    return true;
}

static bool read_section(Mapper *mapper, const Yaml *yaml, const char *name, EntryReader *read,
                         GError **error)
{
    const Node *section = node_get(yaml_root(yaml), name);
    if (!section || section->kind == NODE_NULL)
        return true;
    if (section->kind != NODE_MAPPING)
        return node_fail(section, error, "%s holds lines of the form 'name: ...'", name);
    for (guint i = 0; i < section->keys->len; i++)
        if (!read(mapper, section->keys->pdata[i], section->items->pdata[i], error))
            return false;
    return true;
}

static bool add_document(GPtrArray *documents, const MappingText *mapping, GError **error)
{
    Yaml *yaml = yaml_parse(mapping->text, mapping->name, error);
    if (!yaml)
        return false;
    g_ptr_array_add(documents, yaml);
    const Node *root = yaml_root(yaml);
    if (root->kind != NODE_MAPPING)
        return root->kind == NODE_NULL ||
               node_fail(root, error, "expected the sections enums, flags, types or functions");
    for (guint i = 0; i < root->keys->len; i++) {
        const Node *key = root->keys->pdata[i];
        if (g_strv_contains(SECTIONS, key->text))
            continue;
        g_autofree char *suggestion = text_suggest(key->text, SECTIONS);
        return node_fail(key, error, "unknown section '%s'; %s", key->text, suggestion);
    }
    return true;
}

static Names *constant_names(const Api *api)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < api->tokens->macros->len; i++) {
        const Macro *macro = api->tokens->macros->pdata[i];
        if (macro->may_be_number)
            g_ptr_array_add(names, (char *)macro->name);
    }
    g_ptr_array_extend(names, api->declarations->enumerators, NULL, NULL);
    return names_new_take(names);
}

bool mappings_apply(Api *api, const MappingText *mappings, size_t count, Diagnostics *diagnostics,
                    GError **error)
{
    g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_tree_free);
    g_autoptr(Names) functions = api_function_names(api);
    for (size_t i = 0; i < G_N_ELEMENTS(SHIPPED); i++)
        if (names_contain(functions, SHIPPED[i].landmark) &&
            !add_document(documents, &SHIPPED[i].mapping, error))
            return false;
    guint shipped_count = documents->len;
    for (size_t i = 0; i < count; i++)
        if (!add_document(documents, &mappings[i], error))
            return false;

    g_autoptr(GHashTable) sets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Names) constants = documents->len ? constant_names(api) : NULL;
    Mapper mapper = {api, sets, functions, constants, diagnostics};
    infer_commented_constants(api);
    for (guint i = 0; i < documents->len; i++) {
        mapper.is_lenient = i < shipped_count || mappings[i - shipped_count].is_lenient;
        if (!read_section(&mapper, documents->pdata[i], "enums", read_enum, error) ||
            !read_section(&mapper, documents->pdata[i], "flags", read_flags, error) ||
            !read_section(&mapper, documents->pdata[i], "types", read_type, error))
            return false;
    }
    infer_parameters(api);
    for (guint i = 0; i < documents->len; i++) {
        mapper.is_lenient = i < shipped_count || mappings[i - shipped_count].is_lenient;
        if (!read_section(&mapper, documents->pdata[i], "functions", read_function, error))
            return false;
    }
    return true;
}

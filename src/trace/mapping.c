#include "trace/mapping.h"

#include "base/error.h"
#include "base/text.h"
#include "config/yaml.h"
#include "trace/form.h"
#include "trace/infer.h"
#include "trace/mapper.h"

#include <string.h>

enum { MAX_FIELDS = 64 }; // of one set

extern const char MAPPING_CURL[], MAPPING_OPENCL[], MAPPING_OPENCL_EXTENSIONS[], MAPPING_SQLITE[],
    MAPPING_ZLIB[];

static const struct {
    const char *landmark; // a function by which the library is recognised
    MappingText mapping;
} SHIPPED[] = {
    {"curl_easy_init", {"curl.yml", MAPPING_CURL}},
    {"clGetPlatformIDs", {"opencl.yml", MAPPING_OPENCL}},
    {"clIcdGetPlatformIDsKHR", {"opencl_extensions.yml", MAPPING_OPENCL_EXTENSIONS}},
    {"sqlite3_libversion", {"sqlite.yml", MAPPING_SQLITE}},
    {"zlibVersion", {"zlib.yml", MAPPING_ZLIB}},
};

static const char *const SECTIONS[] = {"enums",   "flags",     "types", "choices",
                                       "structs", "functions", NULL};

static bool read_set(Mapper *mapper, const Node *key, const Node *value, SetStyle style,
                     GError **error)
{
    if (description_reserves(key->text))
        return node_fail(key, error, "'%s' has a meaning already; choose another name", key->text);
    ConstantSet *set = api_add_set(mapper->api, style);
    g_hash_table_insert(mapper->vocabulary.sets, key->text, set);
    g_hash_table_remove(mapper->vocabulary.choices, key->text);
    unsigned field_count = 0;
    bool is_list = value->kind == NODE_SEQUENCE;
    for (guint i = 0; i < (is_list ? value->items->len : 1); i++) {
        const Node *pattern = is_list ? value->items->pdata[i] : value;
        if (pattern->kind != NODE_SCALAR)
            return node_fail(pattern, error,
                             "expected constants, such as [O_RDWR, O_CREAT] or Z_*");
        if (g_str_equal(pattern->text, "|") && ++field_count < MAX_FIELDS) {
            ConstantSet *field = api_add_set(mapper->api, style);
            set->rest = field;
            set = field;
        } else if (!mapper_add_constants(mapper, set->members, pattern, pattern->text, error)) {
            return false;
        }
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

static bool read_type(Mapper *mapper, const Node *key, const Node *value, GError **error)
{
    Description description;
    if (!mapper_read_description(mapper, value, &description, error))
        return false;
    if (!description_is_shape(&description))
        return node_fail(
            value, error,
            "a direction, a length or what a pointer points to belongs under functions "
            "or structs");
    GHashTable *typedefs = mapper->api->declarations->typedefs;
    const Type *type = g_hash_table_lookup(typedefs, key->text);
    if (!type && mapper_count_miss(mapper)) {
        g_autofree const char **names =
            (const char **)g_hash_table_get_keys_as_array(typedefs, NULL);
        mapper_tell_miss(mapper, key, "typedef", key->text, names);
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
    const bool *is_usable; // of each description; a lenient file may name a type that is missing
} Entry;

static bool rename_parameters(Api *api, const Entry *entry, ApiFunction *function, GError **error)
{
    if (g_strv_length(entry->names) > function->parameter_count)
        return node_fail(entry->key, error, "%s has only %u parameters", function->name,
                         function->parameter_count);
    for (size_t i = 0; entry->names[i]; i++)
        if (!g_str_equal(entry->names[i], "_"))
            function->parameters[i].name = api_intern(api, entry->names[i]);
    return true;
}

// Without `error`, what does not fit this function is passed over.
static bool apply_entry(Mapper *mapper, const Entry *entry, ApiFunction *function, GError **error)
{
    if (entry->names && !rename_parameters(mapper->api, entry, function, error))
        return !error;
    for (guint i = 0; entry->body->kind == NODE_MAPPING && i < entry->body->keys->len; i++) {
        const Node *key = entry->body->keys->pdata[i];
        if (!entry->is_usable[i])
            continue;
        Parameter *parameter = function_find_parameter(function, key->text, error);
        if (!parameter && error)
            return node_locate(key, error);
        if (parameter &&
            !description_apply(&entry->descriptions[i], mapper->api, function, parameter, error) &&
            error) {
            g_prefix_error(error, "%s of %s: ", parameter->name, function->name);
            return node_locate(entry->body->items->pdata[i], error);
        }
    }
    return true;
}

static bool apply_to_matches(Mapper *mapper, const Entry *entry, const char *pattern,
                             GError **error)
{
    g_autoptr(GArray) selected = names_select(mapper->functions, pattern, NULL, error);
    if (!selected)
        return node_locate(entry->key, error);
    bool is_strict = !is_glob(pattern) && !mapper->is_lenient;
    for (guint i = 0; i < selected->len; i++) {
        ApiFunction *function = mapper->api->functions->pdata[g_array_index(selected, guint, i)];
        if (!function->refusal && !apply_entry(mapper, entry, function, is_strict ? error : NULL))
            return false;
    }
    if (!selected->len && mapper_count_miss(mapper))
        mapper_tell_miss(mapper, entry->key, "function", pattern, names_all(mapper->functions));
    return true;
}

// The key is "PATTERN..." or "PATTERN...(NAME, ...)".
static bool read_function(Mapper *mapper, const Node *key, const Node *body, GError **error)
{
    if (body->kind != NODE_MAPPING && body->kind != NODE_NULL)
        return node_fail(body, error,
                         "expected parameters, such as {path: string, return: status}");
    guint count = body->kind == NODE_MAPPING ? body->items->len : 0;
    g_autofree Description *descriptions = g_new(Description, count);
    g_autofree bool *is_usable = g_new(bool, count);
    for (guint i = 0; i < count; i++) {
        is_usable[i] =
            mapper_read_description(mapper, body->items->pdata[i], &descriptions[i], error);
        if (!is_usable[i] && !mapper_forgive(mapper, error))
            return false;
    }

    g_auto(GStrv) halves = g_strsplit(key->text, "(", 2);
    g_auto(GStrv) patterns = split_words(halves[0] ?: "", KEY_SEPARATORS);
    g_auto(GStrv) names = halves[0] && halves[1] ? split_words(halves[1], KEY_SEPARATORS) : NULL;
    for (char **name = names; name && *name; name++)
        if (!is_plain_name(*name))
            return node_fail(key, error, "'%s' is not a parameter's name", *name);
    Entry entry = {key, body, names, descriptions, is_usable};
    for (char **pattern = patterns; *pattern; pattern++)
        if (!apply_to_matches(mapper, &entry, *pattern, error))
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
               node_fail(
                   root, error,
                   "expected the sections enums, flags, types, choices, structs or functions");
    for (guint i = 0; i < root->keys->len; i++) {
        const Node *key = root->keys->pdata[i];
        if (g_strv_contains(SECTIONS, key->text))
            continue;
        g_autofree char *suggestion = text_suggest(key->text, SECTIONS);
        return node_fail(key, error, "unknown section '%s'; %s", key->text, suggestion);
    }
    return true;
}

static const Yaml *open_document(Mapper *mapper, const GPtrArray *documents, guint index,
                                 guint shipped_count, const MappingText *mappings)
{
    mapper->vocabulary.prefers_words = index < shipped_count;
    mapper->is_lenient = index < shipped_count || mappings[index - shipped_count].is_lenient;
    return documents->pdata[index];
}

// Functions are described last, over what the header and the other sections say of their types.
static bool read_documents(Mapper *mapper, const GPtrArray *documents, guint shipped_count,
                           const MappingText *mappings, GError **error)
{
    infer_commented_constants(mapper->api);
    for (guint i = 0; i < documents->len; i++) {
        const Yaml *yaml = open_document(mapper, documents, i, shipped_count, mappings);
        if (!read_section(mapper, yaml, "enums", read_enum, error) ||
            !read_section(mapper, yaml, "flags", read_flags, error) ||
            !read_section(mapper, yaml, "types", read_type, error) ||
            !read_section(mapper, yaml, "choices", mapper_read_choice, error) ||
            !read_section(mapper, yaml, "structs", mapper_read_struct, error))
            return false;
    }
    infer_parameters(mapper->api);
    infer_forms(mapper->api);
    for (guint i = 0; i < documents->len; i++)
        if (!read_section(mapper, open_document(mapper, documents, i, shipped_count, mappings),
                          "functions", read_function, error))
            return false;
    return forms_complete(mapper->api, error);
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
    g_autoptr(GHashTable) choices = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GError) cause = NULL;
    Mapper mapper = {api,
                     {sets, choices},
                     functions,
                     documents->len ? api_constant_names(api) : NULL,
                     diagnostics};
    if (read_documents(&mapper, documents, shipped_count, mappings, &cause))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

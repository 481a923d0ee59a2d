#include "config/yaml.h"

#include "base/error.h"

#include <string.h>
#include <yaml.h>

// Merge keys copy entries, so a small file could otherwise describe a vast tree.
enum { MOST_ENTRIES = 2000000 };

struct Yaml {
    char *file;
    GPtrArray *nodes;
    const Node *root;
};

typedef struct {
    Yaml *yaml;
    const char *text;
    yaml_parser_t parser;
    GHashTable *anchors;
    size_t entries;
} Reader;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

static void node_free(void *pointer)
{
    Node *node = pointer;
    g_free(node->text);
    g_ptr_array_unref(node->keys);
    g_ptr_array_unref(node->items);
    g_free(node);
}

static Node *node_new(Yaml *yaml, NodeKind kind, yaml_mark_t mark, const char *text)
{
    Node node = {kind,           yaml->file,        mark.line + 1,    mark.column + 1,
                 g_strdup(text), g_ptr_array_new(), g_ptr_array_new()};
    Node *kept = g_memdup2(&node, sizeof node);
    g_ptr_array_add(yaml->nodes, kept);
    return kept;
}

static const char *hint_for(const char *problem, const char *text)
{
    if (strstr(text, "\u00a0"))
        return "; the file has no-break spaces, as from a web page: replace them with plain ones";
    if (strstr(problem, "cannot start any token") || strstr(problem, "tab character"))
        return "; indent with spaces, not tabs, and quote a value that starts with %, @ or `";
    if (strstr(problem, "mapping values are not allowed"))
        return "; check the indentation, and quote a value that contains ': '";
    if (strstr(problem, "did not find expected"))
        return "; check the indentation and brackets, and quote a value that starts with { or [";
    return "";
}

static bool next_event(Reader *reader, yaml_event_t *event, GError **error)
{
    if (yaml_parser_parse(&reader->parser, event))
        return true;
    const char *problem = reader->parser.problem ?: "unreadable";
    yaml_mark_t mark = reader->parser.problem_mark;
    if (reader->parser.error == YAML_READER_ERROR)
        return fail(error, TARE_ERROR_USAGE, "%s: not text: %s at byte %zu", reader->yaml->file,
                    problem, reader->parser.problem_offset);
    return fail(error, TARE_ERROR_USAGE, "%s:%zu:%zu: invalid YAML: %s%s", reader->yaml->file,
                mark.line + 1, mark.column + 1, problem, hint_for(problem, reader->text));
}

static void add_entry(Node *mapping, GHashTable *seen, Node *key, Node *value)
{
    g_hash_table_insert(seen, key->text, key);
    g_ptr_array_add(mapping->keys, key);
    g_ptr_array_add(mapping->items, value);
}

static bool merge_into(Reader *reader, Node *mapping, GHashTable *seen, const Node *merged,
                       GError **error)
{
    size_t count = merged->kind == NODE_SEQUENCE ? merged->items->len : 1;
    for (size_t i = 0; i < count; i++) {
        const Node *source = merged->kind == NODE_SEQUENCE ? merged->items->pdata[i] : merged;
        if (source->kind != NODE_MAPPING)
            return node_fail(source, error, "only mappings can be merged with <<");
        reader->entries += source->keys->len + 1;
        if (reader->entries > MOST_ENTRIES)
            return node_fail(mapping, error, "more than %d entries once merged", MOST_ENTRIES);
        for (size_t j = 0; j < source->keys->len; j++) {
            Node *key = source->keys->pdata[j];
            if (!g_hash_table_contains(seen, key->text))
                add_entry(mapping, seen, key, source->items->pdata[j]);
        }
    }
    return true;
}

// Turns the alternating keys and values in `items` into entries.
static bool pair_up(Reader *reader, Node *mapping, GError **error)
{
    g_autoptr(GPtrArray) flat = mapping->items;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const Node *merged = NULL;
    mapping->items = g_ptr_array_new();
    for (size_t i = 0; i + 1 < flat->len; i += 2) {
        Node *key = flat->pdata[i];
        const Node *earlier = g_hash_table_lookup(seen, key->text);
        if (key->kind != NODE_SCALAR)
            return node_fail(key, error, "a key must be a word; quote a value that starts with {");
        if (earlier)
            return node_fail(key, error,
                             "'%s' is already given on line %zu; remove one, or start "
                             "a new entry with '- '",
                             key->text, earlier->line);
        if (g_str_equal(key->text, "<<"))
            merged = flat->pdata[i + 1];
        else
            add_entry(mapping, seen, key, flat->pdata[i + 1]);
    }
    return !merged || merge_into(reader, mapping, seen, merged, error);
}

static Node *read_node(Reader *reader, const yaml_event_t *event, size_t depth, GError **error);

static bool read_children(Reader *reader, Node *node, size_t depth, GError **error)
{
    if (depth >= YAML_DEEPEST)
        return node_fail(node, error, "nested more than %d levels deep", YAML_DEEPEST);
    while (true) {
        g_auto(yaml_event_t) event = {0};
        if (!next_event(reader, &event, error))
            return false;
        if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
            return node->kind == NODE_SEQUENCE || pair_up(reader, node, error);
        if (++reader->entries > MOST_ENTRIES)
            return node_fail(node, error, "more than %d entries", MOST_ENTRIES);
        Node *child = read_node(reader, &event, depth + 1, error);
        if (!child)
            return false;
        g_ptr_array_add(node->items, child);
    }
}

static Node *read_scalar(Reader *reader, const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    bool null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                g_strv_contains((const char *[]){"", "~", "null", NULL}, text);
    return node_new(reader->yaml, null ? NODE_NULL : NODE_SCALAR, event->start_mark,
                    null ? "" : text);
}

static Node *read_node(Reader *reader, const yaml_event_t *event, size_t depth, GError **error)
{
    if (event->type == YAML_ALIAS_EVENT) {
        Node *node = g_hash_table_lookup(reader->anchors, event->data.alias.anchor);
        if (!node)
            node_fail(node_new(reader->yaml, NODE_NULL, event->start_mark, ""), error,
                      "no anchor is named '%s'; quote a value that starts with *",
                      (const char *)event->data.alias.anchor);
        return node;
    }
    Node *node = NULL;
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        node = read_scalar(reader, event);
        anchor = event->data.scalar.anchor;
    } else {
        bool mapping = event->type == YAML_MAPPING_START_EVENT;
        node =
            node_new(reader->yaml, mapping ? NODE_MAPPING : NODE_SEQUENCE, event->start_mark, "");
        anchor = mapping ? event->data.mapping_start.anchor : event->data.sequence_start.anchor;
        if (!read_children(reader, node, depth, error))
            return NULL;
    }
    if (anchor)
        g_hash_table_insert(reader->anchors, g_strdup((const char *)anchor), node);
    return node;
}

static bool read_stream(Reader *reader, GError **error)
{
    Yaml *yaml = reader->yaml;
    yaml->root = node_new(yaml, NODE_NULL, (yaml_mark_t){0}, "");
    while (true) {
        g_auto(yaml_event_t) event = {0};
        if (!next_event(reader, &event, error))
            return false;
        if (event.type == YAML_STREAM_END_EVENT)
            return true;
        if (event.type == YAML_STREAM_START_EVENT || event.type == YAML_DOCUMENT_START_EVENT ||
            event.type == YAML_DOCUMENT_END_EVENT)
            continue;
        const Node *root = read_node(reader, &event, 0, error);
        if (!root)
            return false;
        if (root->kind != NODE_NULL && yaml->root->kind != NODE_NULL)
            return node_fail(root, error, "a second document starts here; remove the '---'");
        if (root->kind != NODE_NULL)
            yaml->root = root;
    }
}

Yaml *yaml_parse(const char *text, const char *file, GError **error)
{
    g_autoptr(Yaml) yaml = g_new0(Yaml, 1);
    yaml->file = g_strdup(file);
    yaml->nodes = g_ptr_array_new_with_free_func(node_free);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    Reader reader = {.yaml = yaml, .text = text, .anchors = anchors};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    bool read = read_stream(&reader, error);
    yaml_parser_delete(&reader.parser);
    return read ? g_steal_pointer(&yaml) : NULL;
}

void yaml_tree_free(Yaml *yaml)
{
    if (!yaml)
        return;
    g_ptr_array_unref(yaml->nodes);
    g_free(yaml->file);
    g_free(yaml);
}

const Node *yaml_root(const Yaml *yaml)
{
    return yaml->root;
}

const Node *node_get(const Node *node, const char *key)
{
    for (size_t i = 0; node && i < node->keys->len; i++) {
        if (g_str_equal(((const Node *)node->keys->pdata[i])->text, key))
            return node->items->pdata[i];
    }
    return NULL;
}

bool node_fail(const Node *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TARE_ERROR, TARE_ERROR_USAGE, format, arguments));
    va_end(arguments);
    return node_locate(node, error);
}

bool node_locate(const Node *node, GError **error)
{
    g_prefix_error(error, "%s:%zu:%zu: ", node->file, node->line, node->column);
    return false;
}

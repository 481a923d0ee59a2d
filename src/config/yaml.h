// A YAML document as a tree whose nodes know where they were written.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { YAML_LARGEST_BYTES = 16 << 20, YAML_DEEPEST = 32 };

typedef enum { NODE_NULL, NODE_SCALAR, NODE_SEQUENCE, NODE_MAPPING } NodeKind;

// Aliases share their anchor's node, and merge keys (<<) are already applied.
typedef struct {
    NodeKind kind;
    const char *file;
    size_t line, column; // from 1
    char *text;          // of a scalar; otherwise ""
    GPtrArray *keys;     // of Node: a mapping's keys, all scalars and all different
    GPtrArray *items;    // of Node: a sequence's items or a mapping's values
} Node;

typedef struct Yaml Yaml;

// `text` comes from text_decode(). `file` is for messages.
Yaml *yaml_parse(const char *text, const char *file, GError **error);
void yaml_tree_free(Yaml *yaml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Yaml, yaml_tree_free)

// NODE_NULL for an empty file.
const Node *yaml_root(const Yaml *yaml);

// NULL if `node` is no mapping or lacks the key.
const Node *node_get(const Node *node, const char *key);
// A TARE_ERROR_USAGE that starts with file, line and column. Returns false.
bool node_fail(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Puts that position before an error that is already set. Returns false.
bool node_locate(const Node *node, GError **error);

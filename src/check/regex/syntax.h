// POSIX extended regular expressions, in FileCheck's dialect, as trees.
#pragma once

#include "check/regex/bracket.h"

enum {
    REGEX_MAX_NESTING = 250,
    REGEX_MAX_REPEAT = 255,
    REGEX_MAX_REFERENCE = 9,
    REGEX_UNBOUNDED = REGEX_MAX_REPEAT + 1,
};

// What can be asserted of the place between two bytes.
typedef enum {
    AT_LINE_START = 1 << 0,
    AT_LINE_END = 1 << 1,
    AT_WORD_START = 1 << 2,
    AT_WORD_END = 1 << 3,
} Assertion;

typedef enum {
    NODE_TEXT,      // `length` bytes from `value` in the tree's text
    NODE_SET,       // one byte of the set numbered `value`
    NODE_ASSERTION, // `value` is the Assertion
    NODE_REFERENCE, // what group `value` matched
    NODE_GROUP,     // numbered `value`, from 1
    NODE_REPEAT,
    NODE_SEQUENCE,
    NODE_CHOICE,
} RegexNodeKind;

// Nodes name each other by their position in the tree's array, where 0 means none.
typedef struct {
    RegexNodeKind kind;
    uint32_t first_child, last_child, next, previous;
    uint16_t fewest, most; // of a repeat
    size_t value, length;
} RegexNode;

typedef struct {
    GArray *nodes; // of RegexNode
    GArray *sets;  // of ByteSet
    GString *text;
    uint32_t root;
    uint32_t group_count;
    uint32_t referable[REGEX_MAX_REFERENCE + 1]; // the nodes of the first groups
    bool ignore_case, has_references, matches_newline;
} RegexTree;

// Fails with TARE_ERROR_BAD_DATA for bad syntax and TARE_ERROR_UNSUPPORTED past a limit.
RegexTree *regex_tree_parse(Span source, bool ignore_case, GError **error);
void regex_tree_free(RegexTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegexTree, regex_tree_free)

static inline RegexNode *regex_node(const RegexTree *tree, uint32_t id)
{
    return &g_array_index(tree->nodes, RegexNode, id);
}

static inline Span regex_node_text(const RegexTree *tree, const RegexNode *node)
{
    const char *start = tree->text->str + node->value;
    return (Span){start, start + node->length};
}

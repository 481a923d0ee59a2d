#include "tree.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 256, MAX_WEIGHT_DIGITS = 12 };

typedef struct {
    const char *at;
    int depth;
} Parser;

static void skip_space(Parser *parser)
{
    while (*parser->at == ' ' || *parser->at == '\n' || *parser->at == '\t' || *parser->at == '\r')
        parser->at++;
}

static bool accept(Parser *parser, char mark)
{
    skip_space(parser);
    if (*parser->at != mark)
        return false;
    parser->at++;
    return true;
}

static bool parse_string(Parser *parser, const char **start, size_t *length)
{
    if (!accept(parser, '"'))
        return false;
    *start = parser->at;
    while (*parser->at && *parser->at != '"')
        parser->at += parser->at[0] == '\\' && parser->at[1] ? 2 : 1;
    *length = (size_t)(parser->at - *start);
    return accept(parser, '"');
}

static bool parse_weight(Parser *parser, Node *node)
{
    skip_space(parser);
    uint64_t weight = 0;
    int digits = 0;
    for (; *parser->at >= '0' && *parser->at <= '9'; parser->at++, digits++)
        weight = weight * 10 + (uint64_t)(*parser->at - '0');
    node->weight += weight;
    return digits > 0 && digits <= MAX_WEIGHT_DIGITS;
}

static Node *parse_node(Parser *parser);

static bool parse_children(Parser *parser, Node *parent)
{
    if (parent->first_child || !accept(parser, '['))
        return false;
    if (accept(parser, ']'))
        return true;
    Node **link = &parent->first_child;
    do {
        *link = parse_node(parser);
        if (!*link)
            return false;
        parent->weight += (*link)->weight;
        link = &(*link)->next_sibling;
    } while (accept(parser, ','));
    return accept(parser, ']');
}

static bool is_key(const char *key, size_t length, const char *expected)
{
    return length == strlen(expected) && memcmp(key, expected, length) == 0;
}

static bool parse_member(Parser *parser, Node *node)
{
    const char *key = NULL;
    size_t length = 0;
    if (!parse_string(parser, &key, &length) || !accept(parser, ':'))
        return false;
    if (is_key(key, length, "name"))
        return parse_string(parser, &node->name, &node->name_length);
    if (is_key(key, length, "weight"))
        return parse_weight(parser, node);
    return is_key(key, length, "children") && parse_children(parser, node);
}

static bool parse_members(Parser *parser, Node *node)
{
    do {
        if (!parse_member(parser, node))
            return false;
    } while (accept(parser, ','));
    return accept(parser, '}');
}

static Node *parse_node(Parser *parser)
{
    if (parser->depth == MAX_DEPTH || !accept(parser, '{'))
        return NULL;
    Node *node = calloc(1, sizeof *node);
    parser->depth++;
    bool parsed = node && parse_members(parser, node);
    parser->depth--;
    if (!parsed) {
        tree_free(node);
        return NULL;
    }
    return node;
}

Node *tree_parse(const char *json)
{
    Parser parser = {.at = json};
    Node *tree = parse_node(&parser);
    skip_space(&parser);
    if (*parser.at != '\0') {
        tree_free(tree);
        return NULL;
    }
    return tree;
}

void tree_free(Node *tree)
{
    while (tree) {
        Node *next = tree->next_sibling;
        tree_free(tree->first_child);
        free(tree);
        tree = next;
    }
}

// A tree of weighted files, read from JSON such as
//     {"name": "src", "children": [{"name": "map.c", "weight": 2140}]}
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Node Node;
struct Node {
    const char *name; // points into the JSON, so it keeps its escapes and has no NUL
    size_t name_length;
    uint64_t weight; // its own and that of all below it
    Node *first_child, *next_sibling;
};

// NULL if the text is malformed, has other keys or is nested too deeply, or memory runs out.
Node *tree_parse(const char *json);
void tree_free(Node *tree);

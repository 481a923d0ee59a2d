// The stack on which a function's cost changed most.
#pragma once

#include "compare/functions_graph.h"

typedef struct Paths Paths;

// A stack that ran, on one side. It ends with the function.
typedef struct {
    int side;
    StackId stack;
} Path;

Paths *paths_new(const Graph *graph);
void paths_free(Paths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paths, paths_free)

// `with_callees` counts what it calls, and otherwise only runtimes count with it.
Path paths_find(const Paths *paths, uint32_t match, bool has_grown, bool with_callees);
// Sets the path and its marks. Unless `whole`, a very long one loses its middle.
void paths_describe(const Paths *paths, Path path, bool whole, FunctionChange *change);

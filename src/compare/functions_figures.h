// The cycle model's figures for each function.
#pragma once

#include "compare/functions_graph.h"

// Each is by match, or NULL unless both sides are profiles of the model.
typedef struct {
    Figures *held;  // its own and, unless it is part of one, those of the runtimes that it calls
    Figures *total; // with all that it calls
} FunctionFigures;

FunctionFigures function_figures_sum(const Graph *graph);
void function_figures_clear(FunctionFigures *figures);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FunctionFigures, function_figures_clear)

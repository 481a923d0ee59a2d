// Fills in what a reader asks next about a function whose cost changed.
#pragma once

#include "compare/functions_edited.h"
#include "compare/functions_figures.h"

typedef struct {
    const Graph *graph;
    const Blame *blames;
    const Paths *paths;
    const Edited *edited;
    const FunctionFigures *figures;
} Evidence;

// Given its match and its costs. `rank` is its place in the list, from 0.
void details_add(FunctionChange *change, const Evidence *evidence, size_t rank);
void function_change_free(void *data);

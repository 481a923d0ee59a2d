// A change in cost, explained by function: the rows and sentences that every format shows.
#pragma once

#include "base/json.h"
#include "compare/functions.h"
#include "report/table.h"

// A function that caused some of the change or, below one, a function in which that arose.
typedef struct {
    const FunctionChange *function; // of the row, or of the one that it is below; NULL for the rest
    const Part *part;               // or NULL
    Tone tone;
    const char *cause; // or NULL
    char *amount, *own_change, *name, *place, *calls, *path;
} ExplanationRow;

typedef struct {
    const Column *column;
    const FunctionChange *culprit; // caused most in the direction of the verdict; or NULL
    GArray *rows;                  // of ExplanationRow
    GPtrArray *sentences;          // of char *, about the culprit
} Explanation;

// `functions` are of FunctionChange, and borrowed; `whole_delta` is the change of all functions,
// listed or not. A `limit` of 0 gives the few causes that matter.
Explanation *explanation_new(const GPtrArray *functions, const Column *column, int64_t whole_delta,
                             bool improved, size_t limit);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

// NULL without rows.
Table *explanation_table(const Explanation *explanation, bool with_paths);
// The `functions` of docs/json.md.
json_t *explanation_json(const GPtrArray *functions);

const FunctionChange *explanation_culprit(const GPtrArray *functions, bool improved);
// "src/map.c:12", or failing that its binary.
char *explanation_place(const FunctionChange *function);
// Its callers on one line, or "".
char *explanation_path(const FunctionChange *function);

// The words for what the cycle model found.
#pragma once

#include "base/json.h"
#include "compare/change.h"

// For a column of a table: "branches".  NULL without the model's figures.
const char *causes_word(const FunctionChange *function);
// Of char *: the cause with its place, then the system calls by name. `is_less` is the direction of
// the change that is being explained.
GPtrArray *causes_sentences(const BenchmarkChange *change, bool is_less);
// As docs/explanations.md describes them.
void causes_add_to_function(const Figures *figures, json_t *function);
json_t *causes_system_calls_json(const GArray *calls);

// Runs and comparisons as the JSON documents that scripts rely on. docs/json.md lists the fields.
#pragma once

#include "base/json.h"
#include "compare/comparison.h"

json_t *run_json(const Run *run);
json_t *comparison_json(const Comparison *comparison);

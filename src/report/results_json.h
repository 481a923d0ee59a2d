// Runs and comparisons as the JSON documents that scripts rely on. docs/json.md lists the fields.
#pragma once

#include "base/json.h"
#include "report/view.h"

// `view` is of that run alone, for its rankings.
json_t *run_json(const Run *run, const View *view);
json_t *view_json(const View *view);
// The same for the view of that comparison alone.
json_t *comparison_json(const Comparison *comparison);

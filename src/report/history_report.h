// The stored runs, and benchmarks' histories.
#pragma once

#include "base/json.h"
#include "compare/history.h"
#include "report/style.h"
#include "store/store.h"

// `summaries` holds RunSummary. The text has the newest first, and at most `limit` of them.
GString *runs_text(const GArray *summaries, const Style *style, size_t limit);
json_t *runs_json(const GArray *summaries);

// `history` holds Series, and `subjects` maps commits to their subject lines. Of the points before
// the last `limit`, the text has only the steps.
GString *history_text(const GPtrArray *history, GHashTable *subjects, const Style *style,
                      size_t limit);
json_t *history_json(const GPtrArray *history, GHashTable *subjects);

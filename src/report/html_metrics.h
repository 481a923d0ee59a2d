// What was measured of a benchmark, as the page needs it.
#pragma once

#include "base/json.h"
#include "report/view.h"

// The Metric list of web/types.d.ts: of two sides that were judged, and of one alone.
json_t *html_section_metrics(const Section *section);
json_t *html_lone_metrics(const Benchmark *benchmark, bool is_base);

json_t *html_ranking(const RankingView *view);
// The class of the style sheet.
const char *html_tone(Tone tone);

// The Spread list, for each metric and observed value that varies. Either side may be NULL.
json_t *html_spreads(const Benchmark *base, const Benchmark *head);

// A comparison for people: as text for a terminal, or as Markdown for a pull request.
#pragma once

#include "compare/comparison.h"
#include "report/style.h"

enum { MARKDOWN_COMMENT_BYTES = 65000, MARKDOWN_SUMMARY_BYTES = 1000000 };

// Without the diagnostics, which go to standard error.
GString *comparison_text(const Comparison *comparison, const Style *style);

// Changes first and the unchanged folded away. What does not fit in `most_bytes` is left out, the
// least urgent first, and counted.
GString *comparison_markdown(const Comparison *comparison, size_t most_bytes);

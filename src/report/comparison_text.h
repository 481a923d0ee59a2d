// A view for people: as text for a terminal, or as Markdown for a pull request.
#pragma once

#include "report/style.h"
#include "report/view.h"

enum { MARKDOWN_COMMENT_BYTES = 65000, MARKDOWN_SUMMARY_BYTES = 1000000 };

// Without the diagnostics, which go to standard error.
GString *view_text(const View *view, const Style *style);
// The same for the view of that comparison alone.
GString *comparison_text(const Comparison *comparison, const Style *style);

// Changes first and the unchanged folded away. What does not fit in `most_bytes` is left out, the
// least urgent first, and counted.
GString *view_markdown(const View *view, size_t most_bytes);

// How a report is to look.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { STYLE_TEXT, STYLE_JSON, STYLE_MARKDOWN, STYLE_HTML, STYLE_GITHUB } Markup;

typedef struct {
    Markup markup;
    bool colour;
    size_t width; // of the terminal, or 0
} Style;

static inline bool style_is_markdown(const Style *style)
{
    return style->markup == STYLE_MARKDOWN || style->markup == STYLE_GITHUB;
}

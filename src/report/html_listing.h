// The source lines of one function whose cost changed most or, of one profile, that cost most.
#pragma once

#include "base/json.h"
#include "compare/functions_matching.h"
#include "report/html_sources.h"

typedef struct {
    const Run *run;      // or NULL
    const char *file;    // NULL where the function is missing
    uint32_t first_line; // of the function, or 0
    GArray *costs;       // of LineCost, for this function alone
} ListingSide;

// A Listing of web/types.d.ts, without its name. NULL if no line has anything to show.
json_t *html_listing(const ListingSide sides[SIDES], Sources *sources);

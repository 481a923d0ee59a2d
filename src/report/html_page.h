// The markup around a report. All that comes from users goes in as JSON, never as markup.
#pragma once

#include "base/json.h"

GString *html_page_start(void);
// Adds a block of data that the script finds by `id` and parses only when it needs it.
void html_page_take_data(GString *page, const char *id, json_t *data);
GString *html_page_finish(GString *page);

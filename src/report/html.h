// Results as one web page that needs nothing else. It quotes what Run.sources holds.
// web/types.d.ts describes the data in the page.
#pragma once

#include "report/view.h"

GString *html_view(const View *view);
// `view` has its rankings.
GString *html_run(const Run *run, const View *view);
// Of its default column. `run` is the one that it was taken from, or NULL.
GString *html_profile(const Profile *profile, const char *title, const Run *run,
                      const Diagnostics *diagnostics);
// `history` holds Series, and `subjects` maps commits to their subject lines.
GString *html_history(const GPtrArray *history, GHashTable *subjects,
                      const Diagnostics *diagnostics);

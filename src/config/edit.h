// Changes to tare.yml that leave the rest of the file as it was written.
#pragma once

#include <glib.h>

// The file's new contents, with a time threshold on each entry that has a benchmark or suite in
// `thresholds`, a name to a double *. An entry with a matrix gets the largest of its benchmarks'.
// Comments, layout, line ends and encoding are kept. `file` is for messages.
GBytes *config_set_time_thresholds(GBytes *contents, const char *file, GHashTable *thresholds,
                                   GError **error);

// The JSON files in which CodSpeed's integrations leave wall times. They hold no raw samples.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name;
    double wall_ns;    // the median, per iteration; NaN if it was skipped or failed
    double iterations; // that were timed, at least 1
} ClientTiming;

// An empty array of ClientTiming.
GArray *client_timings_new(void);

// Both append to `timings`, and pass over files of other instruments than wall time. A file that
// is malformed is a TARE_ERROR_FAILED.
bool client_results_parse(const char *text, size_t length, GArray *timings, GError **error);
bool client_results_read(const char *profile_folder, GArray *timings, GError **error);

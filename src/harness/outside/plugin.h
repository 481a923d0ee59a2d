// Harnesses in Python and JavaScript, into which tare puts a plugin of its own for the run.
//
// The plugin reads a plan, in JSON: {"report": PATH, "orders": {ID: ITERATIONS}, "is_first",
// "window_ns", "profiles", "is_timed", "weighs"}. Without "orders" it only lists. It marks windows
// by calling the stopwatch, and appends a line of JSON to the report for each benchmark: {"id",
// "window"} with the window's index, or {"id", "failure"}. If it `weighs`, it may add the "bytes"
// that an iteration takes of its runtime's own heap.
//
// The sides of a duet drift apart over many benchmarks. So the plan also has "meetings", which
// gives each id the path of a file for each side, its own first. Before a window the plugin removes
// its own file, and waits a while for the others to go.
#pragma once

#include "base/json.h"
#include "harness/outside/driver.h"

// Writes the plugin's source into the directory, and returns its path.
char *plugin_install(const char *directory, const char *name, const char *source, GError **error);
// Runs the command to list, and returns the lines of the report as an array. If it fails after
// naming some benchmarks, as when one file cannot be loaded, the failure is listed beside them.
json_t *plugin_list(const Command *command, Program *program, Listing *listing, GError **error);
bool plugin_prepare(Batch *batch, GError **error);
// Returns the lines of the report by their ids.
json_t *plugin_read(Batch *batch);

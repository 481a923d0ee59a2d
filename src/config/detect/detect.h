// Finds the benchmarks that a project already has, and how to build them.
//
// A detector for each build system looks through the project's files for the marks of a harness:
// an #include, an attribute, a function's signature. Names alone prove nothing, so a file called
// bench.c is at most mentioned. Where a build system's language is too rich to read, the detector
// asks the tool itself: Cargo for its metadata, CMake and Meson for their targets. Configuring runs
// the project's own scripts, which may write anywhere in the sources, so it is done in a copy.
//
// Every command found is relative to the project's directory and optimises with debug information.
#pragma once

#include <glib.h>
#include <stdbool.h>

// An entry for tare.yml.
typedef struct {
    const char *harness; // as people call it, or NULL for a command that is measured whole
    char *name;
    char *command;
    char *directory; // or NULL
    GPtrArray *env;  // of char *: NAME=VALUE
} Entry;

typedef struct {
    GPtrArray *build;     // of char *: shell lines
    GPtrArray *entries;   // of Entry
    GPtrArray *remarks;   // of char *: what the user should know, such as what to install
    GPtrArray *obstacles; // of char *: why benchmarks that were seen have no entry
} Detection;

// In the current directory. `progress` is told of each step that may take seconds.
Detection *detect_benchmarks(void (*progress)(const char *activity), GError **error);
void detection_free(Detection *detection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Detection, detection_free)

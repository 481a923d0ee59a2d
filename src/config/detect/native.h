// What native.c, which finds the benchmarks of C and C++, needs of a build system.
#pragma once

#include "config/detect/survey.h"

// A yes-or-no option of the project's.
typedef struct {
    char *name;
    const char *on, *off; // how the values are spelt
} Switch;

typedef struct {
    char *name;         // as the build command takes it
    char *program;      // relative to the project's directory, as `sources` are
    GPtrArray *sources; // of char *
} Target;

typedef struct {
    Survey *survey;
    const char *source; // the directory of the top build file
    char *build;        // the build directory
    char *configured;   // the same within the copy, absolute
    GArray *switches;   // of Switch
    GPtrArray *targets; // of Target: the programs
} NativeProject;

typedef struct {
    const char *file;          // in each directory of a project
    const char *marks_project; // a pattern for that file in the top directory
    const char *marks_command; // likewise in any directory, if it declares a command as a benchmark
    // Adds those that the files declare and, after an attempt to configure, those that it showed.
    void (*find_switches)(NativeProject *project);
    // Leaves the build directory fit to be configured with other options.
    bool (*reset)(const NativeProject *project, GError **error);
    // Options of the form -DNAME=VALUE may follow these words.
    GStrv (*configure_words)(const NativeProject *project);
    bool (*read_targets)(NativeProject *project, GError **error);
    // Adds entries for the declared commands that run none of the programs in `suites`, and the
    // targets that they need to `wanted`. NULL if the system has no such declarations.
    void (*add_commands)(NativeProject *project, const GPtrArray *suites, GPtrArray *wanted);
    char *(*build_line)(const NativeProject *project, const char *const *targets);
} BuildSystem;

extern const BuildSystem BUILD_SYSTEM_CMAKE, BUILD_SYSTEM_MESON;

void native_add_switch(NativeProject *project, const char *name, const char *on, const char *off);
// `program` and each source is absolute, or relative to `base`, which is absolute. A program
// outside the project is no target, and gives NULL.
Target *native_add_target(NativeProject *project, const char *name, const char *base,
                          const char *program);
void native_add_source(const NativeProject *project, Target *target, const char *base,
                       const char *source);
// A JSON file that the build system wrote.
json_t *native_load(const char *directory, const char *name, GError **error);

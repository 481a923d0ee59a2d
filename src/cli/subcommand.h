// What a command of the `tare` program is, and the options that commands share.
#pragma once

#include "base/diagnostics.h"

#include <glib.h>
#include <stdbool.h>

typedef enum {
    EXIT_DONE = 0,
    EXIT_REGRESSED = 1, // or a mismatch
    EXIT_UNABLE = 2,
    EXIT_BENCHMARK_FAILED = 3,
} ExitCode;

// Shared flags, in groups. -C and --help go with every command.
typedef enum {
    FLAGS_OUTPUT = 1 << 0,    // --format, -o
    FLAGS_STORE = 1 << 1,     // --store
    FLAGS_SELECT = 1 << 2,    // --filter
    FLAGS_MEASURE = 1 << 3,   // --mode, --engine, --budget, --timeout, --env, ...
    FLAGS_THRESHOLD = 1 << 4, // --threshold
    FLAGS_PROFILE = 1 << 5,   // --metric, --skip-object
    FLAGS_RECORD = 1 << 6,    // --save, --shard
    FLAGS_REVISIONS = 1 << 7, // --with, --variant
} FlagGroup;

// A command's own flag.
typedef struct {
    const char *name;  // without the dashes
    const char *value; // its placeholder in the help, such as "FILE"; NULL for a switch
    const char *help;
} Flag;

typedef struct Arguments Arguments;

// Whether a flag was given, its last value or NULL, and all of its values. -o is "output".
bool arguments_has(const Arguments *arguments, const char *name);
const char *arguments_value(const Arguments *arguments, const char *name);
const char *const *arguments_values(const Arguments *arguments, const char *name);
// The words that are not flags, and those after "--". Both are NULL-terminated and never NULL.
const char *const *arguments_operands(const Arguments *arguments);
const char *const *arguments_command(const Arguments *arguments);

typedef struct {
    const char *name;
    const char *summary;  // one line
    const char *examples; // lines that open the help: "tare x ...   what it does\n"
    const char *usage;    // what follows the name, such as "[BASE [HEAD]]"
    const char *details;  // further paragraphs, or NULL
    unsigned groups;      // of FlagGroup
    const Flag *flags;    // ends with an empty one; may be NULL
    size_t min_operands, max_operands;
    bool takes_command; // after "--"
    // Returns the exit status. If it sets `error`, that is printed and the status is 2, or 3 for a
    // failed build or benchmark.
    int (*run)(const Arguments *arguments, GError **error);
    // Instead of `run`, for a command that parses its own flags. argv[0] is its name.
    int (*run_raw)(int argc, char **argv);
} Subcommand;

extern const Subcommand SUBCOMMAND_COMPARE, SUBCOMMAND_RUN, SUBCOMMAND_SHOW, SUBCOMMAND_DIFF,
    SUBCOMMAND_ANNOTATE, SUBCOMMAND_CONVERT, SUBCOMMAND_IMPORT, SUBCOMMAND_MERGE, SUBCOMMAND_LOG,
    SUBCOMMAND_PUSH, SUBCOMMAND_FETCH, SUBCOMMAND_BISECT, SUBCOMMAND_CALIBRATE, SUBCOMMAND_TRACE,
    SUBCOMMAND_CHECK, SUBCOMMAND_INIT, SUBCOMMAND_LIST, SUBCOMMAND_DOCTOR, SUBCOMMAND_GC;

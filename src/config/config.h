// tare.yml.
#pragma once

#include "base/diagnostics.h"
#include "model/spec.h"

enum { CONFIG_MOST_BENCHMARKS = 100000 };

// One way to build and run a revision.
typedef struct {
    char *name;
    GStrv env;   // NAME=VALUE
    char *build; // in place of the top level's, or NULL
} Variant;

typedef struct {
    char *build;         // a shell line, or NULL
    bool incremental;    // the build can be trusted to bring an old tree up to date
    GStrv share;         // ignored paths that both sides need
    GHashTable *renamed; // a benchmark's old name to its new one
    GPtrArray *specs;    // of Spec, with matrices expanded
    GPtrArray *variants; // of Variant
    Diagnostics *diagnostics;
} Config;

Config *config_new(void);
// `text` comes from text_decode(). Errors give `file`, line and column.
Config *config_parse(const char *text, const char *file, GError **error);
Config *config_read(const char *path, GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

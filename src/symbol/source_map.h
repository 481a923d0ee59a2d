// Source maps (ECMA-426), which lead from generated JavaScript back to what its author wrote.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct SourceMap SourceMap;

// Lines and columns count from 1.
typedef struct {
    const char *file;
    uint32_t line;
    const char *name;          // the original name of the identifier there, or NULL
    uint32_t generated_column; // at which this piece starts
} Origin;

// The map that the script's last lines refer to, or NULL.
SourceMap *source_map_open(const char *script_path, const char *script);
// Relative sources are in `directory`. NULL if it is no map.
SourceMap *source_map_parse(const char *text, size_t size, const char *directory);
void source_map_free(SourceMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceMap, source_map_free)

// False for generated code that has no origin, and in minified code if `column` is 0, for unknown.
bool source_map_find(const SourceMap *map, uint32_t line, uint32_t column, Origin *origin);

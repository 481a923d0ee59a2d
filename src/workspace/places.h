// What a path says about a file that a benchmark uses.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct ToolPlaces ToolPlaces;

// The caches and stores of compilers and package managers, where `environment` or tare's own has
// them. They key what they keep by its contents or its version, so the sides can share them.
ToolPlaces *tool_places_new(char **environment);
void tool_places_free(ToolPlaces *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ToolPlaces, tool_places_free)
bool tool_places_hold(const ToolPlaces *places, const char *path);

// Whether it lies where the system's package manager installs.
bool path_is_packaged(const char *path);
// Whether its name or its directory's says that it is a cache.
bool path_is_cache(const char *path);
// Whether it is a program, a library or a script, and not data.
bool path_is_code(const char *path, unsigned mode);

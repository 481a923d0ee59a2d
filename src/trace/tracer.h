// A library made ready for tracing: its functions described, and a shim built for them.
#pragma once

#include "base/diagnostics.h"
#include "trace/api.h"

enum { TRACE_DEFAULT_STRING_LIMIT = 1024 };

typedef struct {
    const char *const *headers;  // with any compiler flags among them; see compiler_new()
    const char *const *mappings; // paths, or NULL
    const char *directory;       // where relative paths start; NULL for tare's own
    const char *cache_directory; // a temporary one stands in if it cannot be written
    const char *const *included; // globs of functions; NULL or empty for all
    const char *const *excluded; // likewise, for none
    bool forgives_mappings;      // they were written for another version of the header
    bool wants_internal_calls;   // those that the library makes to itself
    unsigned string_limit;       // in bytes; 0 for the default
} TraceOptions;

typedef struct {
    Api *api;
    char *shim_path;
    char *root; // the options' directory; callers' files are named from there
    bool wants_internal_calls;
    unsigned string_limit;
    char *temporary_cache;
} Tracer;

// Warns once of the wanted functions that cannot be wrapped.
Tracer *tracer_new(const TraceOptions *options, Diagnostics *diagnostics, GError **error);
void tracer_free(Tracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracer, tracer_free)

// Mapping files: what a header does not say about its functions. docs/mappings.md has the format.
#pragma once

#include "base/diagnostics.h"
#include "trace/api.h"

typedef struct {
    const char *name; // for messages
    const char *text;
    bool is_lenient; // what does not fit the header is passed over in silence
} MappingText;

// Describes every function of `api`: by the header, then by the shipped mappings for that library,
// then by `mappings` in order. A name that the header lacks is only a warning, since libraries
// differ between versions.
bool mappings_apply(Api *api, const MappingText *mappings, size_t count, Diagnostics *diagnostics,
                    GError **error);

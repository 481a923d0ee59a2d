// One function's source lines or machine code with their costs. For two profiles it is a diff.
#pragma once

#include "base/json.h"
#include "compare/functions_assembly.h"
#include "compare/functions_lines.h"
#include "model/run.h"
#include "report/style.h"

// The profiles that listings are made from.
typedef struct {
    Sides *sides;
    Profile *stand_in;      // an empty base, where there is only one profile; else NULL
    const Run *runs[SIDES]; // for their sources; either may be NULL
    ColumnPair columns;
    const Column *column;    // the head's
    bool *recursions[SIDES]; // by stack
} Subject;

// `run` may be NULL.
Subject *subject_of_profile(const Profile *profile, size_t column, const Run *run);
Subject *subject_of_pair(const Profile *const profiles[SIDES], ColumnPair columns,
                         const Run *const runs[SIDES]);
void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

typedef struct {
    const Subject *subject;
    uint32_t match;
    GPtrArray *files;        // of FileLines, with only the rows to show
    GArray *assembly;        // of AssemblyRow
    const char *unkept_side; // "base" or "head", if its code ran but was not kept; else NULL
} Listing;

// With the `most_lines` that changed most or cost most, and those around them. With 0, it has every
// line that has a cost, and the short gaps between them. Longer machine code is left out.
Listing *listing_new(const Subject *subject, uint32_t match, size_t most_lines,
                     size_t most_instructions);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

// NULL if it is not known.
const char *listing_source(const Listing *listing, int side, const char *path, uint32_t line);
const char *listing_row_source(const Listing *listing, const FileLines *file, const LineRow *row);

// As docs/explanations.md describes it.
json_t *listing_json(const Listing *listing, bool with_assembly);
// As text or Markdown.
void listing_append_text(const Listing *listing, bool as_assembly, const Style *style,
                         GString *out);

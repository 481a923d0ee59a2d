// Everything that the command line can choose.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Where a flag is repeated, the greatest value of these two wins.
typedef enum { DUMP_UNSET, DUMP_NEVER, DUMP_ON_FAILURE, DUMP_ALWAYS, DUMP_HELP } DumpWhen;
typedef enum {
    FILTER_UNSET,
    FILTER_ERROR,
    FILTER_ANNOTATION,
    FILTER_ANNOTATION_FULL,
    FILTER_ALL,
} DumpFilter;

typedef enum { TYPOS_OFF, TYPOS_WARN, TYPOS_ERROR } TypoPolicy;

typedef struct {
    // Of borrowed strings. With no prefixes of a kind, the defaults apply.
    GPtrArray *prefixes, *comment_prefixes, *implicit_nots, *definitions;
    bool allow_empty, allow_unused_prefixes, allow_dag_overlap;
    bool strict_whitespace, match_full_lines, ignore_case, scope_variables;
    bool verbose, very_verbose;
    DumpWhen dump;
    DumpFilter dump_filter;
    gint64 dump_context; // lines; negative for the default
    TypoPolicy typos;
} CheckOptions;

CheckOptions *check_options_new(void);
void check_options_free(CheckOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckOptions, check_options_free)

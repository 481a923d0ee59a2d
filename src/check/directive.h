// Finds the directives in a check file: a prefix, perhaps a suffix and modifiers, and a colon.
#pragma once

#include "check/options.h"
#include "check/span.h"

#define DEFAULT_PREFIX "CHECK"

typedef enum {
    DIRECTIVE_PLAIN,
    DIRECTIVE_NEXT,
    DIRECTIVE_SAME,
    DIRECTIVE_EMPTY,
    DIRECTIVE_NOT,
    DIRECTIVE_DAG,
    DIRECTIVE_LABEL,
    DIRECTIVE_COUNT,
    DIRECTIVE_COMMENT,
    DIRECTIVE_MALFORMED,
} DirectiveKind;

// By kind, up to DIRECTIVE_COUNT: "", "-NEXT" and so on.
extern const char *const DIRECTIVE_SUFFIXES[];

typedef struct {
    char *text;
    bool is_comment;
    bool is_active; // false for one that only another run of the same file uses
} Prefix;

// An array of Prefix: those that the options give, or the defaults.
GArray *prefixes_new(const CheckOptions *options);
void prefixes_add(GArray *prefixes, Span text, bool is_comment, bool is_active);
Prefix *prefixes_find(const GArray *prefixes, Span text);
// Fails if one is empty, holds a strange character or is given twice.
bool prefixes_validate(const GArray *prefixes, GError **error);

static inline bool is_prefix_byte(char byte)
{
    return is_identifier_byte(byte) || byte == '-';
}

typedef struct {
    DirectiveKind kind;
    const Prefix *prefix;
    Span name;    // such as CHECK-NEXT
    Span pattern; // the rest of the line, blanks included
    size_t line;
    unsigned count;    // how often it must match
    bool is_literal;   // has the LITERAL modifier
    const char *fault; // what is wrong with a malformed one; NULL for a '_' before the suffix
} Directive;

typedef struct {
    const GArray *prefixes;
    Span rest;
    size_t line;
    bool starts_prefix[256];
} DirectiveScanner;

DirectiveScanner directive_scanner(const GArray *prefixes, Span text);
// Only the first directive on a line counts. False after the last one.
bool directive_scan(DirectiveScanner *scanner, Directive *directive);

// Says what is wrong with a malformed directive.
char *directive_describe_fault(const Directive *directive);

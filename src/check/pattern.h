// A directive's pattern: fixed text, {{regexes}} and [[variables]], made into one regex.
#pragma once

#include "check/directive.h"
#include "check/numeric.h"
#include "check/regex/regex.h"

// A use of a variable or an expression, whose value goes into the regex before each search.
typedef struct {
    Span block;             // as written, without the brackets
    size_t offset;          // in the regex
    const Variable *string; // or else:
    NumericBlock number;
    char *quoted_value; // in the last search, for messages
} Substitution;

typedef struct {
    Variable *variable;
    unsigned group;
} Capture;

typedef struct {
    Origin origin;
    Directive directive; // its line is 0 if it comes from the command line
    Span text;
    Variables *variables;
    bool ignore_case;

    // All NULL if the text is matched as it stands.
    GString *regex;
    GArray *substitutions, *captures;

    // Kept from one search to the next.
    Regex *compiled;
    GString *compiled_source;
} Pattern;

typedef enum {
    PATTERN_VALID,
    PATTERN_INVALID,
    PATTERN_STRAY_BRACKET, // invalid too, but FileCheck has another exit code for it
} PatternSyntax;

Pattern *pattern_new(Origin origin, const Directive *directive, Variables *variables);
void pattern_free(Pattern *pattern);

// Reports its own errors. After one, the pattern holds what came before the error.
PatternSyntax pattern_parse(Pattern *pattern, const CheckOptions *options);

// Whether it has a string variable or a numeric expression.
bool pattern_has_variables(const Pattern *pattern);

// Given the text after a "[[", where the closing "]]" is. Failing that, a "]" that closes nothing,
// or the text's end.
const char *pattern_block_end(Span text);

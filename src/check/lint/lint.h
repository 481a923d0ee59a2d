// Finds what FileCheck passes over in silence: misspelt directives and misleading regex escapes.
#pragma once

#include "check/messages.h"
#include "check/options.h"

typedef struct {
    size_t errors, warnings;
} LintCounts;

// Before a check: looks for slips of the prefixes that the options name.
LintCounts lint_check_file(Origin check_file, const CheckOptions *options);
// With no check to follow: also of any prefix that the file's RUN lines declare.
LintCounts lint_file_alone(Origin file, const CheckOptions *options);

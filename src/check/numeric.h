// Parses what stands in a numeric block, [[#%x, NAME: == EXPRESSION]], where each part is optional.
#pragma once

#include "check/arithmetic.h"
#include "check/messages.h"

typedef struct {
    NumberFormat format;
    Variable *defined; // or NULL
    GArray *terms;     // of Term; empty if any number will do
} NumericBlock;

void numeric_block_clear(NumericBlock *block);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NumericBlock, numeric_block_clear)

// `text` is what follows the "#". `line` is 0 on the command line. `after_name` is ":", or "=" in a
// -D flag. Both functions report their own errors.
bool numeric_block_parse(NumericBlock *block, const Origin *origin, Variables *variables, Span text,
                         size_t line, const char *after_name);
// The older form: [[@LINE]], [[@LINE+1]] or [[@LINE-1]].
bool numeric_block_parse_line(NumericBlock *block, const Origin *origin, Variables *variables,
                              Span text);

// A regex for any number in the format.
char *number_format_regex(NumberFormat format);
// Gives a numeric variable the value of text that its format's regex matched.
void number_capture(Variable *variable, Span text);

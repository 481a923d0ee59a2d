// Expressions over integers of any width, held in postfix order.
#pragma once

#include "check/variables.h"

enum { ARITHMETIC_MAX_BITS = 65536 };

typedef enum {
    TERM_LITERAL,
    TERM_VARIABLE,
    // These replace the two values before them.
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_MINIMUM,
    TERM_MAXIMUM,
} TermKind;

typedef struct {
    TermKind kind;
    const Variable *variable;
    Span digits; // of a literal
    unsigned radix;
    bool is_negative;
} Term;

// The value of an array of Term, written in `format`. Fails on an undefined variable, a division
// by zero, a value past the limit, or a negative one that the format cannot show.
char *arithmetic_evaluate(const GArray *terms, NumberFormat format, GError **error);

// Removes an unsigned integer from `rest` and returns its digits, which are empty if there is none.
// A `radix` of 0 is set by the way the integer starts: 0x, 0b, 0o or 0.
Span integer_take(Span *rest, unsigned *radix);

static inline unsigned number_format_radix(NumberFormat format)
{
    return g_ascii_tolower(format.conversion) == 'x' ? 16 : 10;
}

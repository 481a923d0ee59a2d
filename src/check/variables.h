// The string and numeric variables of a check file.
#pragma once

#include "check/span.h"

// How a number is written: what follows the "%" in [[#%#.8x,ADDRESS:]].
typedef struct {
    char conversion;    // 'u', 'd', 'x' or 'X'; NUL while unknown
    unsigned precision; // the fewest digits
    bool has_prefix;    // 0x
} NumberFormat;

typedef struct {
    char *name;
    // Borrowed. A number's value is its digits, perhaps after a minus sign.
    Span value; // starts at NULL while undefined
    unsigned radix;

    bool is_numeric;
    bool is_declared;    // a string variable that has a definition, or any numeric one
    NumberFormat format; // fixed by the first mention
    size_t first_line;   // of the first mention, if that is a definition in the check file
} Variable;

typedef struct Variables Variables;

Variables *variables_new(void);
void variables_free(Variables *variables);

// Both create the variable on its first mention. A string and a number may have one name.
Variable *variables_string(Variables *variables, Span name);
Variable *variables_number(Variables *variables, Span name);
bool variables_declare_string(const Variables *variables, Span name);
bool variables_declare_number(const Variables *variables, Span name);

// `value` is borrowed.
void variables_define_string(Variables *variables, Variable *variable, Span value);
// Gives a numeric variable a copy of decimal `digits`.
void variables_assign(Variables *variables, Variable *variable, const char *digits);
void variables_set_line(Variables *variables, size_t line);
// Undefines the variables whose names do not start with "$".
void variables_end_scope(Variables *variables);

// Removes a name such as X, $X or @LINE from `rest`. Empty if there is none.
Span variable_take_name(Span *rest);

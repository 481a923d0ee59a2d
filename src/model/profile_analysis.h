// Cost by function, by source line and by call. A total counts each unit of cost once, however
// often recursion puts the function, line or call on its stack.
#pragma once

#include "model/profile.h"

typedef struct {
    FunctionId function;
    int64_t self, total;
    int64_t calls; // see profile_counts_calls()
} FunctionCost;

typedef struct {
    FunctionId function;
    uint32_t line;    // or 0
    const char *file; // or NULL
    int64_t self, total;
} LineCost;

typedef struct {
    FunctionId caller, callee;
    int64_t total;
    int64_t calls; // see profile_counts_calls()
} CallCost;

// Of FunctionCost, indexed by FunctionId.
GArray *profile_function_costs(const Profile *profile, size_t column);
// Of LineCost and of CallCost, in order of first appearance. Inlining counts as a call.
GArray *profile_line_costs(const Profile *profile, size_t column);
GArray *profile_call_costs(const Profile *profile, size_t column);

// By stack: whether its innermost function is also further out in it.
bool *profile_stack_recursions(const Profile *profile);
// Whether the stack has self cost in any column.
bool profile_has_cost(const Profile *profile, StackId stack);

// By function: those whose name is `pattern` or, if none is, those in whose name that regular
// expression is found.
bool *profile_select_functions(const Profile *profile, const char *pattern, GError **error);

// What follows the last slash.
const char *path_file_name(const char *path);
// What stands for the code of `module`, which may be NULL, that has no symbol: "[libc.so.6]".
char *unnamed_function_name(const char *module);

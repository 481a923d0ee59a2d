// Which functions a change in cost belongs to, and why.
//
// The functions of two profiles are paired, renamed ones too (functions_matching). Their calls form
// one graph (functions_graph), in which the change is followed from where it arose to the function
// that caused it (functions_blame), and with the diff of the sources, to the edit
// (functions_edited). So each function has two figures: the change in its self cost, and its blame.
// Over all functions, either adds up to the whole change.
#pragma once

#include "compare/figures.h"

// Why cost that arose in one function is blamed on another.
typedef enum {
    PART_CALLS, // that one calls it more often, or less
    PART_WORK,  // that one was edited, and this costs more or less for each call though it was not
    PART_INLINING, // that one was edited, and this has it inlined on one side only
    PART_LIBRARY,  // it is part of a runtime: see function_is_runtime()
    PART_OFFSET,   // it is new or gone, and its cost went to that one or came from it
} PartKind;

enum { CALLS_UNKNOWN = -1 };

typedef struct {
    PartKind kind;
    char *name;
    char *module, *file; // or NULL
    uint32_t line;       // its first, or 0
    int64_t amount;
    int64_t calls[SIDES]; // by the function that is blamed, or CALLS_UNKNOWN
    bool is_new, is_gone; // of that call
    bool costs_the_same;  // for each call, with all that it calls
} Part;

// Lines of the head that an edit wrote. With a count of 0, it removed some before that line.
typedef struct {
    char *function, *file;
    uint32_t first, count;
} ChangedLines;

typedef enum {
    PATH_PLAIN,
    PATH_RUNTIME,
    PATH_PARTING, // the innermost function whose callee has other callers too
} PathMark;

typedef struct {
    char *name;
    char *renamed_from; // or NULL
    char *module;       // or NULL
    char *file;         // or NULL
    uint32_t line;      // the line in `file` that caused most of the change, else its first; or 0
    uint32_t match;     // for the same profiles and edits, as functions_matching.h has it
    int64_t base, head, delta; // self cost
    int64_t calls[SIDES];      // or CALLS_UNKNOWN
    int64_t from_calls;        // the part of `delta` that is due to their number
    int64_t blame;             // the change that it caused, wherever that arose
    GArray *parts;             // of Part, largest first: the most of its blame that arose elsewhere
    GArray *library;           // of Part: its cost in runtimes again, by the innermost function
    char *charged_to;          // for a function of a runtime, the caller on its path; or NULL
    GStrv path;           // the stack on which it changed most, outermost first and without itself
    PathMark *path_marks; // for each of those
    GArray
        *changed_lines; // of ChangedLines: those on its path or, for the first, else any that ran
    Figures *figures;   // the cycle model's, for the code in which its change arose; or NULL
    bool has_edited_path;
    bool is_runtime;
    bool within_noise; // sampling alone could explain the change
} FunctionChange;

// The columns that are compared. Costs are reported in the unit of the head's.
typedef struct {
    size_t base, head;
    double base_factor; // converts the base's costs to that unit
} ColumnPair;

typedef struct {
    const char *metric;        // names a column, or is NULL for the default
    const ColumnPair *columns; // in place of `metric`, or NULL
    const Edits *edits;        // or NULL
    size_t limit;              // or 0
    bool keeps_noise;          // changes within sampling noise are left in
} FunctionQuery;

// Of FunctionChange: those with a notable blame from the largest, then the others from the largest
// change. Where stacks are only estimated, so is blame, and the order is that of what is exact:
// the change in self cost. NULL with an error if the two profiles have no unit in common.
GPtrArray *functions_explain(const Profile *base, const Profile *head, const FunctionQuery *query,
                             GError **error);
// Those of them that have any blame, from the largest. The items are borrowed.
GPtrArray *functions_causes(const GPtrArray *changes);

bool functions_pair_columns(const Profile *base, const Profile *head, const char *metric,
                            ColumnPair *pair, GError **error);

// Where cost went: the one model that every format and every back end converts to.
//
// Self cost is held per stack. A profile is one of two kinds:
// - Of stacks: each stack runs from the outermost caller to the code that had the cost. It may
//   also say how often each stack was entered.
// - Of edges, for tools that record calls but no stacks: each stack is only a real function
//   followed by the functions inlined into it, and edges say what was called from there.
//
// Ids count from 0 in order of creation. Pointers to a Function, Frame, Edge or Column last until
// the next one is added. Strings last as long as the profile, are valid UTF-8, and are interned:
// within one profile, equal strings are the same pointer.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Profile Profile;
typedef uint32_t FunctionId;
typedef uint32_t FrameId;
typedef uint32_t StackId;
typedef uint32_t EdgeId;

// The stack of no frames, which every profile has.
enum { STACK_EMPTY = 0 };
// Readers refuse a file with more.
enum { PROFILE_MOST_COLUMNS = 256 };

// The module of functions that a JIT compiler made.
#define GENERATED_CODE_MODULE "[jit]"
// The name of the function that stands in a stack for calls that were left out to bound its size.
// The frames on either side of it did run in that order.
#define OMITTED_CALLS_NAME "[calls omitted]"

typedef struct {
    const char *name;   // demangled
    const char *module; // the path of its binary, or NULL
    const char *file;   // the source file that defines it, or NULL
    uint32_t line;      // its first line there, or 0
} Function;

// A place in a function: where the cost arose, or where the next frame was called.
typedef struct {
    FunctionId function;
    uint32_t line;    // or 0
    const char *file; // that holds `line`, or NULL
    bool inlined;     // its code was inlined into the frame before it
} Frame;

typedef struct {
    StackId site; // the calling function, then whatever was inlined down to the call
    FunctionId callee;
    bool reentrant; // the callee was running already, so an outer call has this cost too
    int64_t calls;
} Edge;

// One machine instruction of the hottest code, over all the stacks that ran it.
typedef struct {
    FunctionId function; // the real one
    FrameId frame;       // the innermost
    uint64_t elf_address;
    const char *text;
    int64_t count;
} Instruction;

typedef struct {
    const char *name; // "instructions", "Ir", "cpu", "samples"
    const char *unit; // "count", "ns" (or "nanoseconds", as a file has it), "bytes"
    int64_t samples;  // how many random samples it was estimated from; 0 if it is exact
} Column;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

// Building. Interning what is there already returns its id. Strings are copied, and "" is NULL.

// Returns its index. Columns may be added at any time; the first is the default.
size_t profile_add_column(Profile *profile, const char *name, const char *unit);
void profile_set_default_column(Profile *profile, size_t column);
// Says that the column is sampled, and adds to its Column.samples.
void profile_count_samples(Profile *profile, size_t column, int64_t samples);

const char *profile_intern_string(Profile *profile, const char *text);
// Name, module and file identify a function; the first line given that is not 0 is kept.
FunctionId profile_intern_function(Profile *profile, Function function);
// A NULL file stands for the function's own.
FrameId profile_intern_frame(Profile *profile, Frame frame);
// The stack in which `caller` calls `frame`. A stack's id is greater than its caller's, so one
// backward pass turns self costs into totals.
StackId profile_intern_stack(Profile *profile, StackId caller, FrameId frame);
// All three at once, for a function of which only the name is known.
StackId profile_push_function(Profile *profile, StackId caller, const char *name);
void profile_add_cost(Profile *profile, StackId stack, size_t column, int64_t cost);
// In a profile of stacks: the function of the stack's last frame was called that many more times
// from the frames before it. Such a stack need have no cost. One function under one caller has a
// stack for each line, so readers add up the calls of all of them.
void profile_add_calls(Profile *profile, StackId stack, int64_t calls);
// The function and the address identify an instruction, and counts add up.
void profile_add_instruction(Profile *profile, Instruction instruction);

// Adds its calls to the edge, which it creates if need be. This makes it a profile of edges. The
// site is not STACK_EMPTY: a function that nothing calls needs no edge. Marking reentrant calls
// makes the totals of mutually recursive functions exact; otherwise those are upper bounds.
EdgeId profile_add_edge(Profile *profile, Edge edge);
// Inclusive cost: all that was spent during those calls, recursive or not.
void profile_add_edge_cost(Profile *profile, EdgeId edge, size_t column, int64_t cost);

// Says that the stacks were estimated from edges rather than recorded.
void profile_mark_estimated(Profile *profile);

// Reading.

size_t profile_column_count(const Profile *profile);
const Column *profile_column(const Profile *profile, size_t column);
size_t profile_default_column(const Profile *profile);
// How many nanoseconds its unit is; 0 unless that is a unit of time.
double column_nanoseconds(const Column *column);
// A NULL name finds the default. The error lists the columns that there are.
bool profile_find_column(const Profile *profile, const char *name, size_t *column, GError **error);

size_t profile_function_count(const Profile *profile);
const Function *profile_function(const Profile *profile, FunctionId function);

size_t profile_frame_count(const Profile *profile);
const Frame *profile_frame(const Profile *profile, FrameId frame);

// STACK_EMPTY is counted, but has no caller, frame or function.
size_t profile_stack_count(const Profile *profile);
StackId profile_stack_caller(const Profile *profile, StackId stack);
FrameId profile_stack_frame(const Profile *profile, StackId stack);
FunctionId profile_stack_function(const Profile *profile, StackId stack);
int64_t profile_cost(const Profile *profile, StackId stack, size_t column);
int64_t profile_calls(const Profile *profile, StackId stack);
// Whether any stack or edge has calls.
bool profile_counts_calls(const Profile *profile);
// The sum of all self cost.
int64_t profile_total(const Profile *profile, size_t column);

size_t profile_edge_count(const Profile *profile);
const Edge *profile_edge(const Profile *profile, EdgeId edge);
int64_t profile_edge_cost(const Profile *profile, EdgeId edge, size_t column);

size_t profile_instruction_count(const Profile *profile);
const Instruction *profile_instruction(const Profile *profile, size_t index);

bool profile_is_estimated(const Profile *profile);

// Arithmetic on costs stops at plus or minus INT64_MAX, whatever a file holds.
static inline int64_t cost_add(int64_t left, int64_t right)
{
    int64_t sum = 0;
    if (__builtin_add_overflow(left, right, &sum))
        return left < 0 ? -INT64_MAX : INT64_MAX;
    return MAX(sum, -INT64_MAX);
}

static inline int64_t cost_subtract(int64_t left, int64_t right)
{
    return cost_add(left, -MAX(right, -INT64_MAX));
}

static inline int64_t cost_round(double cost)
{
    if (cost >= 0x1p63 || cost <= -0x1p63)
        return cost < 0 ? -INT64_MAX : INT64_MAX;
    return __builtin_isnan(cost) ? 0 : __builtin_llround(cost);
}

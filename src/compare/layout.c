#include "compare/layout.h"

#include "compare/functions_names.h"
#include "model/metric.h"
#include "model/profile_analysis.h"

#include <math.h>

// Of the change: what may lie in other code, such as the loader's work on one more symbol.
static const double STRAY_SHARE = 0.05;
static const double STRAY_MOST = 0.001; // of the whole count
// The most instructions that alignment adds to one call. Beyond it, the data itself has changed.
static const double MOST_PER_COPY = 32, MOST_PER_SCAN = 200;

typedef enum { CODE_OTHER, CODE_ALLOCATOR, CODE_COPY, CODE_SCAN, CODE_KINDS } CodeKind;

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool is_in_libc(const Function *function)
{
    static const char *const LIBRARIES[] = {"libc.so", "libc-", "ld-musl", NULL};
    return function->module && g_path_is_absolute(function->module) &&
           starts_with_any(path_file_name(function->module), LIBRARIES);
}

static CodeKind kind_of(const Function *function)
{
    static const char *const DECORATIONS[] = {"__GI_", "_", "libc_", NULL};
    static const char *const ALLOCATOR[] = {
        "malloc", "calloc",    "realloc",       "free",
        "cfree",  "memalign",  "aligned_alloc", "posix_memalign",
        "int_",   "sysmalloc", "unlink_chunk",  "tcache_",
        NULL};
    static const char *const COPIES[] = {"memcpy", "mempcpy", "memmove", "memset", "wmemset", NULL};
    static const char *const SCANS[] = {
        "memcmp",  "memchr",  "memrchr", "rawmemchr",  "strcmp",      "strncmp", "strlen",
        "strnlen", "strchr",  "strrchr", "strcasecmp", "strncasecmp", "strcpy",  "strncpy",
        "stpcpy",  "stpncpy", "strcat",  "strncat",    "strstr",      "strspn",  "strcspn",
        "strpbrk", "wcslen",  "wcscmp",  "wcschr",     "wmemcmp",     "wmemchr", NULL};
    if (!is_in_libc(function))
        return CODE_OTHER;
    const char *name = function->name;
    for (const char *const *decoration = DECORATIONS; *decoration; decoration++) {
        while (g_str_has_prefix(name, *decoration))
            name += strlen(*decoration);
    }
    return starts_with_any(name, ALLOCATOR) ? CODE_ALLOCATOR
           : starts_with_any(name, COPIES)  ? CODE_COPY
           : starts_with_any(name, SCANS)   ? CODE_SCAN
                                            : CODE_OTHER;
}

// Without its debug symbols, the only nameless code that a program calls in the C library is the
// variant of a string routine that suits the processor.
static bool is_nameless_routine(const Profile *profile, StackId stack)
{
    const Function *function = profile_function(profile, profile_stack_function(profile, stack));
    StackId caller = profile_stack_caller(profile, stack);
    return (function->name[0] == '[' || function_is_nameless(function)) && is_in_libc(function) &&
           caller != STACK_EMPTY &&
           !is_in_libc(profile_function(profile, profile_stack_function(profile, caller)));
}

typedef struct {
    GHashTable *others; // a function's name to its change in self cost, as a double
    double changes[CODE_KINDS], calls[CODE_KINDS];
} Ledger;

static size_t instructions_in(const Profile *profile)
{
    size_t column = 0;
    return profile_find_column(profile, METRIC_INSTRUCTIONS, &column, NULL)
               ? column
               : profile_default_column(profile);
}

static void enter(Ledger *ledger, const Profile *profile, double sign)
{
    size_t column = instructions_in(profile);
    g_autofree CodeKind *of_function = g_new(CodeKind, profile_function_count(profile));
    for (FunctionId id = 0; id < profile_function_count(profile); id++)
        of_function[id] = kind_of(profile_function(profile, id));

    // What the allocator calls is part of it, as realloc's memcpy is.
    g_autofree CodeKind *kinds = g_new0(CodeKind, profile_stack_count(profile));
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        FunctionId id = profile_stack_function(profile, stack);
        CodeKind outer = kinds[profile_stack_caller(profile, stack)];
        CodeKind kind = outer == CODE_ALLOCATOR               ? outer
                        : is_nameless_routine(profile, stack) ? CODE_SCAN
                                                              : of_function[id];
        kinds[stack] = kind;
        double cost = sign * (double)profile_cost(profile, stack, column);
        ledger->changes[kind] += cost;
        ledger->calls[kind] += (double)profile_calls(profile, stack) / 2;
        if (kind != CODE_OTHER || cost == 0)
            continue;
        const char *name = profile_function(profile, id)->name;
        double *change = g_hash_table_lookup(ledger->others, name);
        if (!change)
            g_hash_table_insert(ledger->others, (void *)name, change = g_new0(double, 1));
        *change += cost;
    }
    for (EdgeId id = 0; id < profile_edge_count(profile); id++) {
        const Edge *edge = profile_edge(profile, id);
        ledger->calls[of_function[edge->callee]] += (double)edge->calls / 2;
    }
}

bool layout_explains(const Profile *base, const Profile *head, double ratio)
{
    if (!profile_column_count(base) || !profile_column_count(head))
        return false;
    double before = (double)profile_total(base, instructions_in(base));
    double change = (double)profile_total(head, instructions_in(head)) - before;
    if (!(change / before / (ratio - 1) >= 0.5))
        return false;

    g_autoptr(GHashTable) others = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Ledger ledger = {others};
    enter(&ledger, base, -1);
    enter(&ledger, head, 1);
    double stray = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, others);
    for (void *own = NULL; g_hash_table_iter_next(&iterator, NULL, &own);)
        stray += fabs(*(double *)own);
    stray += fmax(0, fabs(ledger.changes[CODE_COPY]) - MOST_PER_COPY * ledger.calls[CODE_COPY]);
    stray += fmax(0, fabs(ledger.changes[CODE_SCAN]) - MOST_PER_SCAN * ledger.calls[CODE_SCAN]);
    // A few instructions of the user's may ask for much more work, so they must be few indeed.
    return stray <= fmin(STRAY_SHARE * fabs(change), STRAY_MOST * before);
}

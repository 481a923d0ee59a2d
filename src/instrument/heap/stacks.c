#include "instrument/heap/stacks.h"

#include "instrument/count/counted_module.h"
#include "model/runtime_code.h"
#include "symbol/stack_builder.h"

enum { COLUMN_ALLOCATIONS, COLUMN_BYTES, COLUMN_PEAK };
static const char UNKNOWN[] = "[unknown]";

static const char *const STANDARD_MODULES[] = {
    "libc.so", "libc-2.", "ld-linux", "libstdc++.so", "libc++.so", "libc++abi.so", "libgcc_s.so",
};

static const char *const STANDARD_NAMES[] = {
    "std::", "__gnu_cxx::", "operator new", "alloc::", "core::", "hashbrown::", "__rust_", "__rdl_",
};

// Functions of well-known libraries that only pass a request on.
static const char *const WRAPPERS[] = {
    "xmalloc",  "xcalloc",  "xrealloc",  "xstrdup",   "zmalloc",  "zcalloc",
    "zrealloc", "g_malloc", "g_malloc0", "g_realloc", "g_strdup", NULL,
};

// Inlined members of standard templates can lack their namespace, but not their file.
static const char *const STANDARD_DIRECTORIES[] = {"/include/c++/", "/rustc/"};

typedef struct {
    const AllocTable *table;
    StackNames names;
    Profile *profile;
    StackBuilder *builder;
    Module *modules[ALLOC_MAX_MODULES];
    GArray *owners; // of StackId: by stack, the one that its allocations are charged to
} Reader;

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (g_str_has_prefix(text, prefixes[i]))
            return true;
    }
    return false;
}

static bool is_standard(const Function *function)
{
    for (size_t i = 0; function->file && i < G_N_ELEMENTS(STANDARD_DIRECTORIES); i++) {
        if (strstr(function->file, STANDARD_DIRECTORIES[i]))
            return true;
    }
    if (g_strcmp0(function->module, GENERATED_CODE_MODULE) == 0 &&
        g_str_has_suffix(function->name, ")"))
        return function_is_runtime(function);
    const char *name = function->name + (*function->name == '<');
    return g_strv_contains(WRAPPERS, name) ||
           starts_with_any(name, STANDARD_NAMES, G_N_ELEMENTS(STANDARD_NAMES)) ||
           starts_with_any(basename(function->module ?: ""), STANDARD_MODULES,
                           G_N_ELEMENTS(STANDARD_MODULES));
}

// A stack that is standard throughout, such as a library's constructor, keeps its allocations.
static StackId owner_of(Reader *reader, StackId stack)
{
    const Profile *profile = reader->profile;
    for (StackId next = reader->owners->len; next <= stack; next++) {
        StackId owner = next;
        if (next != STACK_EMPTY &&
            is_standard(profile_function(profile, profile_stack_function(profile, next))))
            owner = g_array_index(reader->owners, StackId, profile_stack_caller(profile, next));
        g_array_append_val(reader->owners, owner);
    }
    return g_array_index(reader->owners, StackId, stack) ?: stack;
}

static StackId push_method(Reader *reader, StackId caller, uint64_t place)
{
    size_t offset = place % sizeof reader->table->methods;
    const char *text = reader->table->methods + offset;
    g_autofree char *method =
        g_strndup(text, strnlen(text, sizeof reader->table->methods - offset));
    uint16_t line = place >> ALLOC_METHOD_BITS;
    return stack_builder_push_generated(
        reader->builder, caller,
        *method ? jvm_methods_find(reader->names.methods, method, line) : NULL);
}

static StackId push_place(Reader *reader, StackId caller, uint64_t place)
{
    size_t index = (place >> ALLOC_ADDRESS_BITS) - 1;
    uint64_t call = (place & ((1ULL << ALLOC_ADDRESS_BITS) - 1)) - 1;
    if (index + 1 == ALLOC_METHOD_MODULE)
        return push_method(reader, caller, place);
    if (index >= ALLOC_MAX_MODULES)
        return profile_push_function(reader->profile, caller, UNKNOWN);
    const AllocModule *module = &reader->table->modules[index];
    if (module->pid) {
        JitCode *code =
            jit_files_code(reader->names.jit_files, module->pid, reader->names.diagnostics);
        return stack_builder_push_generated(reader->builder, caller,
                                            jit_code_find(code, call, JIT_LATEST));
    }
    if (!reader->modules[index]) {
        g_autofree char *path = g_strndup(module->path, sizeof module->path);
        reader->modules[index] = counted_module_open(reader->names.modules, path);
    }
    return stack_builder_push_address(reader->builder, caller, reader->modules[index], call);
}

static uint32_t count_nodes(const AllocTable *table)
{
    return MIN(table->node_count, ALLOC_MAX_NODES);
}

// The root of the process that held the most, or 0.
static uint32_t find_peak_root(const AllocTable *table, uint32_t window)
{
    uint32_t best = 0;
    for (uint32_t number = 1; number <= count_nodes(table); number++) {
        const AllocNode *node = &table->nodes[number];
        if (!node->parent && node->place == window &&
            node->live_at_peak > table->nodes[best].live_at_peak)
            best = number;
    }
    return best;
}

// `peak_root` is NULL unless the node is in its tree.
static void charge(Reader *reader, StackId stack, const AllocNode *node, const AllocNode *peak_root)
{
    StackId owner = owner_of(reader, stack);
    profile_add_cost(reader->profile, owner, COLUMN_ALLOCATIONS, node->allocations);
    profile_add_cost(reader->profile, owner, COLUMN_BYTES, node->bytes);
    if (peak_root)
        profile_add_cost(reader->profile, owner, COLUMN_PEAK,
                         node->epoch == peak_root->epoch ? node->live_at_peak : node->live);
}

static void add_nodes(Reader *reader, uint32_t window)
{
    const AllocTable *table = reader->table;
    uint32_t count = count_nodes(table);
    uint32_t peak_root = find_peak_root(table, window);
    g_autofree uint32_t *roots = g_new0(uint32_t, count + 1); // 0 in another window
    g_autofree StackId *stacks = g_new0(StackId, count + 1);
    for (uint32_t number = 1; number <= count; number++) {
        const AllocNode *node = &table->nodes[number];
        uint32_t parent = node->parent;
        if (!parent && node->place == window)
            roots[number] = number;
        if (parent >= number || !roots[parent])
            continue;
        roots[number] = roots[parent];
        stacks[number] = push_place(reader, stacks[parent], node->place);
        if (node->allocations)
            charge(reader, stacks[number], node,
                   roots[number] == peak_root ? &table->nodes[peak_root] : NULL);
    }
}

// Keeps the profile's totals those of the metrics.
static void add_remainder(Profile *profile, size_t column, int64_t total)
{
    int64_t rest = cost_subtract(total, profile_total(profile, column));
    if (rest > 0)
        profile_add_cost(profile, profile_push_function(profile, STACK_EMPTY, UNKNOWN), column,
                         rest);
}

Profile *allocation_stacks_read(const AllocTable *table, uint32_t window, StackNames names)
{
    Profile *profile = profile_new();
    profile_add_column(profile, "allocations", "count");
    profile_add_column(profile, "allocated_bytes", "bytes");
    profile_add_column(profile, "peak_heap", "bytes");
    if (window == 0 || window > ALLOC_MAX_WINDOWS)
        return profile;
    g_autoptr(StackBuilder) builder = stack_builder_new(profile);
    g_autoptr(GArray) owners = g_array_new(false, false, sizeof(StackId));
    Reader reader = {table, names, profile, builder, .owners = owners};
    add_nodes(&reader, window);

    const AllocWindow *totals = &table->windows[window];
    add_remainder(profile, COLUMN_ALLOCATIONS, totals->allocations);
    add_remainder(profile, COLUMN_BYTES, totals->bytes);
    add_remainder(profile, COLUMN_PEAK, totals->peak);
    return profile;
}

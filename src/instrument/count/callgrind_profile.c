// Turns Callgrind's dumps into a profile. Only their addresses are used: Callgrind's own names hide
// inlined functions.
#include "callgrind/launcher.h"
#include "format/callgrind_parser.h"
#include "instrument/count/counted_module.h"
#include "instrument/count/skipped_nodes.h"
#include "instrument/count/source.h"
#include "instrument/count/stripped_copies.h"
#include "symbol/stack_builder.h"

#include <fnmatch.h>

// Callgrind takes .init and some kinds of PLT for code that belongs to no file.
enum { MOST_INSTRUCTIONS_IN_STUB = 8 };

typedef struct {
    Module *module; // NULL for code outside any file
    uint64_t end_address;
    bool skipped;
} Object;

typedef struct {
    CallgrindFunction function;
    const Object *object;
    uint32_t node;
    int64_t instructions, calls;
    bool has_jit_name;
} Context;

typedef struct {
    const Context *context;
    uint64_t address;
    Costs costs;
} HeldCost;

typedef struct {
    Counts *counts;
    Profile *profile;
    StackBuilder *builder;
    Quantities quantities;
    const char *mirror;
    // The rest concerns one dump.
    pid_t pid;
    size_t event_count;
    GHashTable *objects;  // by the parser's string
    GHashTable *contexts; // a set
    GPtrArray *by_node;   // of Context
    GArray *nodes;        // of GraphNode
    GArray *calls;        // of GraphCall
    GArray *held;         // of HeldCost: those of nodes that may yet be moved
} Reader;

static guint hash_context(const void *key)
{
    return g_direct_hash(((const Context *)key)->function.name);
}

static gboolean are_same_context(const void *left, const void *right)
{
    const Context *first = left;
    const Context *second = right;
    return first->function.name == second->function.name && first->object == second->object &&
           first->function.reentrant == second->function.reentrant;
}

static bool matches_any(const GPtrArray *globs, const char *path)
{
    for (size_t i = 0; i < globs->len; i++) {
        if (fnmatch(globs->pdata[i], path, 0) == 0 ||
            fnmatch(globs->pdata[i], basename(path), 0) == 0)
            return true;
    }
    return false;
}

static const Object *object_named(Reader *reader, const char *name)
{
    Object *object = g_hash_table_lookup(reader->objects, name);
    if (object)
        return object;
    object = g_new0(Object, 1);
    g_hash_table_insert(reader->objects, (char *)name, object);
    if (name) {
        const char *path = stripped_copies_original(reader->mirror, name);
        object->module = counted_module_open(reader->counts->source->modules, path);
        object->end_address = module_end_address(object->module);
        object->skipped = matches_any(reader->counts->source->skip_objects, path);
    }
    return object;
}

// Generated code that was entered by a return, as V8 enters a loop that it has just optimised, is
// listed under whichever function ran before it.
static Context *context_of(Reader *reader, const CallgrindFunction *function, uint64_t address)
{
    Context key = {*function, object_named(reader, function->object)};
    if (address >= key.object->end_address)
        key.object = object_named(reader, NULL);
    Context *context = g_hash_table_lookup(reader->contexts, &key);
    if (context)
        return context;
    key.node = reader->nodes->len;
    context = g_memdup2(&key, sizeof key);
    g_hash_table_add(reader->contexts, context);
    g_ptr_array_add(reader->by_node, context);
    GraphNode node = {.skipped = key.object->skipped};
    g_array_append_val(reader->nodes, node);
    return context;
}

static GraphNode *node_at(const Reader *reader, uint32_t node)
{
    return &g_array_index(reader->nodes, GraphNode, node);
}

static const SourceFrame *find_generated(const Reader *reader, uint64_t address)
{
    const CountSource *source = reader->counts->source;
    return jit_code_find(jit_files_code(source->jit_files, reader->pid, source->diagnostics),
                         address, JIT_LATEST);
}

static StackId stack_at(Reader *reader, const Context *context, uint64_t address)
{
    Module *module = context->object->module;
    return module ? stack_builder_push_address(reader->builder, STACK_EMPTY, module, address)
                  : stack_builder_push_generated(reader->builder, STACK_EMPTY,
                                                 find_generated(reader, address));
}

static void charge(Reader *reader, StackId stack, const Costs *costs)
{
    for (size_t column = 0; column < reader->quantities.count; column++)
        profile_add_cost(reader->profile, stack, column, costs->of[column]);
}

static Costs costs_of(const Reader *reader, const int64_t *recorded)
{
    int64_t events[EVENT_COUNT] = {0};
    memcpy(events, recorded, MIN(reader->event_count, EVENT_MODELLED) * sizeof *events);
    Costs costs = {0};
    for (size_t column = 0; column < reader->quantities.count; column++)
        costs.of[column] = quantity_value(&reader->quantities.items[column], events);
    return costs;
}

static bool start_part(void *data, const CallgrindPart *part, G_GNUC_UNUSED GError **error)
{
    ((Reader *)data)->event_count = part->event_count;
    return true;
}

static void add_cost(void *data, const CallgrindCost *cost)
{
    Reader *reader = data;
    Context *context = context_of(reader, &cost->function, cost->address);
    HeldCost held = {context, cost->address, costs_of(reader, cost->costs)};
    if (context->object->module && !context->object->skipped) {
        charge(reader, stack_at(reader, context, cost->address), &held.costs);
        return;
    }
    g_array_append_val(reader->held, held);
    for (size_t column = 0; column < MAX_QUANTITIES; column++) {
        int64_t *self = &node_at(reader, context->node)->self.of[column];
        *self = cost_add(*self, held.costs.of[column]);
    }
    context->instructions = cost_add(context->instructions, cost->costs[EVENT_INSTRUCTIONS]);
    if (context->object->module)
        return;
    if (find_generated(reader, cost->address))
        context->has_jit_name = true;
    else
        reader->counts->unnamed_instructions =
            cost_add(reader->counts->unnamed_instructions, cost->costs[EVENT_INSTRUCTIONS]);
}

// With callers told apart, the mark of recursion is in the middle: fib'2'fib'main.
static bool is_reentrant(const CallgrindFunction *function)
{
    const char *mark = strchr(function->name ?: "", '\'');
    return function->reentrant || (mark && g_str_has_prefix(mark, "'2'"));
}

static void add_call(void *data, const CallgrindCall *call)
{
    Reader *reader = data;
    Context *callee = context_of(reader, &call->callee, call->callee_address);
    callee->calls = cost_add(callee->calls, call->count);
    GraphCall kept = {
        .caller = context_of(reader, &call->site.function, call->site.address)->node,
        .callee = callee->node,
        .site = call->site.address,
        .target = call->callee_address,
        .count = call->count,
        .inclusive = costs_of(reader, call->site.costs),
        .reentrant = is_reentrant(&call->callee),
    };
    g_array_append_val(reader->calls, kept);
}

static void skip_stubs(Reader *reader)
{
    for (size_t node = 0; node < reader->nodes->len; node++) {
        const Context *context = reader->by_node->pdata[node];
        node_at(reader, node)->skipped |=
            !context->object->module && !context->has_jit_name &&
            context->instructions <= MOST_INSTRUCTIONS_IN_STUB * context->calls;
    }
}

static StackId site_of(Reader *reader, const GraphCall *call)
{
    const GraphNode *caller = node_at(reader, call->caller);
    if (caller->moved)
        call = &g_array_index(reader->calls, GraphCall, caller->entry);
    return stack_at(reader, reader->by_node->pdata[call->caller], call->site);
}

static void add_edge(Reader *reader, const GraphCall *call)
{
    const Context *context = reader->by_node->pdata[call->callee];
    Module *module = context->object->module;
    FunctionId callee =
        module ? stack_builder_function(reader->builder, module, call->target)
               : profile_stack_function(reader->profile, stack_at(reader, context, call->target));
    EdgeId edge = profile_add_edge(
        reader->profile, (Edge){site_of(reader, call), callee, call->reentrant, call->count});
    for (size_t column = 0; column < reader->quantities.count; column++)
        profile_add_edge_cost(reader->profile, edge, column, call->inclusive.of[column]);
}

static void finish_dump(Reader *reader)
{
    skip_stubs(reader);
    skipped_nodes_move((void *)reader->nodes->data, reader->nodes->len, (void *)reader->calls->data,
                       reader->calls->len);
    for (size_t i = 0; i < reader->held->len; i++) {
        const HeldCost *held = &g_array_index(reader->held, HeldCost, i);
        if (!node_at(reader, held->context->node)->moved)
            charge(reader, stack_at(reader, held->context, held->address), &held->costs);
    }
    for (size_t i = 0; i < reader->calls->len; i++) {
        const GraphCall *call = &g_array_index(reader->calls, GraphCall, i);
        if (!node_at(reader, call->callee)->moved)
            add_edge(reader, call);
        else if (!node_at(reader, call->caller)->moved)
            charge(reader, site_of(reader, call), &call->taken);
    }
}

static bool add_dump(Reader reader, const Part *part, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(part->path, false, error);
    if (!file)
        return false;
    g_autoptr(GHashTable) objects = reader.objects =
        g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) contexts = reader.contexts =
        g_hash_table_new(hash_context, are_same_context);
    g_autoptr(GPtrArray) by_node = reader.by_node = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) nodes = reader.nodes = g_array_new(false, false, sizeof(GraphNode));
    g_autoptr(GArray) calls = reader.calls = g_array_new(false, false, sizeof(GraphCall));
    g_autoptr(GArray) held = reader.held = g_array_new(false, false, sizeof(HeldCost));
    reader.pid = part->pid;

    const CallgrindHandlers handlers = {
        .part_start = start_part, .cost = add_cost, .call = add_call};
    if (!callgrind_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                         &handlers, &reader, reader.counts->source->diagnostics, error)) {
        g_prefix_error(error, "cannot read what Callgrind wrote: ");
        return false;
    }
    finish_dump(&reader);
    return true;
}

Profile *callgrind_profile(Counts *counts, const Region *region, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    Quantities quantities = quantities_of(counts->source->mode);
    for (size_t column = 0; column < quantities.count; column++)
        profile_add_column(profile, quantities.items[column].name, "count");
    g_autoptr(StackBuilder) builder = stack_builder_new(profile);
    g_autofree char *mirror = g_build_filename(counts->source->directory, LAUNCHER_COPIES, NULL);
    Reader reader = {counts, profile, builder, quantities, mirror};
    for (size_t i = 0; i < region->parts->len; i++) {
        if (!add_dump(reader, region->parts->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&profile);
}

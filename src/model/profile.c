#include "model/profile.h"

#include "base/error.h"
#include "base/text.h"
#include "model/id_index.h"

#include <string.h>

typedef struct {
    StackId caller;
    FrameId frame;
} Stack;

typedef struct {
    Column column;
    // Of int64_t by id. Ids past the end have no cost.
    GArray *stack_costs;
    GArray *edge_costs;
} CostColumn;

struct Profile {
    GStringChunk *text;
    GHashTable *strings;
    GArray *columns, *functions, *frames, *stacks, *edges, *instructions;
    GArray *calls; // of int64_t by stack, like costs
    IdIndex function_index, frame_index, stack_index, edge_index, instruction_index;
    size_t default_column;
    bool estimated;
};

static void cost_column_clear(void *element)
{
    CostColumn *column = element;
    g_array_unref(column->stack_costs);
    g_array_unref(column->edge_costs);
}

Profile *profile_new(void)
{
    Profile *profile = g_new0(Profile, 1);
    profile->text = g_string_chunk_new(4096);
    profile->strings = g_hash_table_new(g_str_hash, g_str_equal);
    profile->columns = g_array_new(false, false, sizeof(CostColumn));
    g_array_set_clear_func(profile->columns, cost_column_clear);
    profile->functions = g_array_new(false, false, sizeof(Function));
    profile->frames = g_array_new(false, false, sizeof(Frame));
    profile->stacks = g_array_new(false, false, sizeof(Stack));
    profile->edges = g_array_new(false, false, sizeof(Edge));
    profile->instructions = g_array_new(false, false, sizeof(Instruction));
    profile->calls = g_array_new(false, true, sizeof(int64_t));
    Stack empty = {0};
    g_array_append_val(profile->stacks, empty);
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    g_string_chunk_free(profile->text);
    g_hash_table_unref(profile->strings);
    g_array_unref(profile->columns);
    g_array_unref(profile->functions);
    g_array_unref(profile->frames);
    g_array_unref(profile->stacks);
    g_array_unref(profile->edges);
    g_array_unref(profile->instructions);
    g_array_unref(profile->calls);
    id_index_clear(&profile->instruction_index);
    id_index_clear(&profile->function_index);
    id_index_clear(&profile->frame_index);
    id_index_clear(&profile->stack_index);
    id_index_clear(&profile->edge_index);
    g_free(profile);
}

static CostColumn *cost_column(const Profile *profile, size_t column)
{
    g_assert(column < profile->columns->len);
    return &g_array_index(profile->columns, CostColumn, column);
}

size_t profile_add_column(Profile *profile, const char *name, const char *unit)
{
    CostColumn column = {
        .column.name = profile_intern_string(profile, name) ?: "samples",
        .column.unit = profile_intern_string(profile, unit) ?: "count",
        .stack_costs = g_array_new(false, true, sizeof(int64_t)),
        .edge_costs = g_array_new(false, true, sizeof(int64_t)),
    };
    g_array_append_val(profile->columns, column);
    return profile->columns->len - 1;
}

void profile_set_default_column(Profile *profile, size_t column)
{
    g_assert(column < profile->columns->len);
    profile->default_column = column;
}

void profile_count_samples(Profile *profile, size_t column, int64_t samples)
{
    Column *counted = &cost_column(profile, column)->column;
    counted->samples = cost_add(counted->samples, samples);
}

const char *profile_intern_string(Profile *profile, const char *text)
{
    if (!text || !*text)
        return NULL;
    char *interned = g_hash_table_lookup(profile->strings, text);
    if (interned)
        return interned;
    if (!g_utf8_validate(text, -1, NULL)) {
        g_autofree char *mended = g_utf8_make_valid(text, -1);
        return profile_intern_string(profile, mended);
    }
    interned = g_string_chunk_insert(profile->text, text);
    g_hash_table_add(profile->strings, interned);
    return interned;
}

static bool function_matches(const void *records, uint32_t id, const void *key)
{
    const Function *have = (const Function *)records + id, *want = key;
    return have->name == want->name && have->module == want->module && have->file == want->file;
}

FunctionId profile_intern_function(Profile *profile, Function function)
{
    function.name = profile_intern_string(profile, function.name)
                        ?: profile_intern_string(profile, "[unknown]");
    function.module = profile_intern_string(profile, function.module);
    function.file = profile_intern_string(profile, function.file);
    uint64_t hash = hash_combine(0, (uintptr_t)function.name);
    hash = hash_combine(hash_combine(hash, (uintptr_t)function.module), (uintptr_t)function.file);

    GArray *functions = profile->functions;
    FunctionId id = id_index_intern(&profile->function_index, hash, functions->len,
                                    function_matches, functions->data, &function);
    if (id == functions->len)
        g_array_append_val(functions, function);
    else if (!g_array_index(functions, Function, id).line)
        g_array_index(functions, Function, id).line = function.line;
    return id;
}

static bool frame_matches(const void *records, uint32_t id, const void *key)
{
    const Frame *have = (const Frame *)records + id, *want = key;
    return have->function == want->function && have->line == want->line &&
           have->file == want->file && have->inlined == want->inlined;
}

FrameId profile_intern_frame(Profile *profile, Frame frame)
{
    const char *own_file = profile_function(profile, frame.function)->file;
    if (frame.file != own_file)
        frame.file = profile_intern_string(profile, frame.file) ?: own_file;
    uint64_t hash = hash_combine(0, (uint64_t)frame.function << 32 | frame.line);
    hash = hash_combine(hash, (uintptr_t)frame.file + frame.inlined);

    GArray *frames = profile->frames;
    FrameId id = id_index_intern(&profile->frame_index, hash, frames->len, frame_matches,
                                 frames->data, &frame);
    if (id == frames->len)
        g_array_append_val(frames, frame);
    return id;
}

static bool stack_matches(const void *records, uint32_t id, const void *key)
{
    const Stack *have = (const Stack *)records + id, *want = key;
    return have->caller == want->caller && have->frame == want->frame;
}

StackId profile_intern_stack(Profile *profile, StackId caller, FrameId frame)
{
    GArray *stacks = profile->stacks;
    Stack stack = {caller, frame};
    // The stacks of a path are mostly made in a row. One that directly follows its caller is found
    // there, which misses no cache, and so it needs no entry in the index.
    if (caller + 1 == stacks->len)
        g_array_append_val(stacks, stack);
    if (stack_matches(stacks->data, caller + 1, &stack))
        return caller + 1;
    uint64_t hash = hash_combine(0, (uint64_t)caller << 32 | frame);
    StackId id = id_index_intern(&profile->stack_index, hash, stacks->len, stack_matches,
                                 stacks->data, &stack);
    if (id == stacks->len)
        g_array_append_val(stacks, stack);
    return id;
}

StackId profile_push_function(Profile *profile, StackId caller, const char *name)
{
    Frame frame = {.function = profile_intern_function(profile, (Function){.name = name})};
    return profile_intern_stack(profile, caller, profile_intern_frame(profile, frame));
}

static void add_to(GArray *costs, uint32_t id, int64_t cost)
{
    if (!cost)
        return;
    if (id >= costs->len)
        g_array_set_size(costs, id + 1);
    int64_t *sum = &g_array_index(costs, int64_t, id);
    *sum = cost_add(*sum, cost);
}

static int64_t cost_at(const GArray *costs, uint32_t id)
{
    return id < costs->len ? g_array_index(costs, int64_t, id) : 0;
}

void profile_add_cost(Profile *profile, StackId stack, size_t column, int64_t cost)
{
    add_to(cost_column(profile, column)->stack_costs, stack, cost);
}

void profile_add_calls(Profile *profile, StackId stack, int64_t calls)
{
    add_to(profile->calls, stack, calls);
}

static bool instruction_matches(const void *records, uint32_t id, const void *key)
{
    const Instruction *have = (const Instruction *)records + id, *want = key;
    return have->function == want->function && have->elf_address == want->elf_address;
}

void profile_add_instruction(Profile *profile, Instruction instruction)
{
    GArray *all = profile->instructions;
    uint64_t hash = hash_combine(hash_combine(0, instruction.function), instruction.elf_address);
    uint32_t id = id_index_intern(&profile->instruction_index, hash, all->len, instruction_matches,
                                  all->data, &instruction);
    if (id < all->len) {
        Instruction *stored = &g_array_index(all, Instruction, id);
        stored->count = cost_add(stored->count, instruction.count);
        return;
    }
    instruction.text = profile_intern_string(profile, instruction.text);
    g_array_append_val(all, instruction);
}

static bool edge_matches(const void *records, uint32_t id, const void *key)
{
    const Edge *have = (const Edge *)records + id, *want = key;
    return have->site == want->site && have->callee == want->callee &&
           have->reentrant == want->reentrant;
}

EdgeId profile_add_edge(Profile *profile, Edge edge)
{
    g_assert(edge.site != STACK_EMPTY);
    GArray *edges = profile->edges;
    uint64_t hash = hash_combine(0, (uint64_t)edge.site << 32 | edge.callee);
    EdgeId id =
        id_index_intern(&profile->edge_index, hash, edges->len, edge_matches, edges->data, &edge);
    if (id == edges->len) {
        Edge uncounted = {edge.site, edge.callee, edge.reentrant};
        g_array_append_val(edges, uncounted);
    }
    Edge *stored = &g_array_index(edges, Edge, id);
    stored->calls = cost_add(stored->calls, edge.calls);
    return id;
}

void profile_add_edge_cost(Profile *profile, EdgeId edge, size_t column, int64_t cost)
{
    add_to(cost_column(profile, column)->edge_costs, edge, cost);
}

void profile_mark_estimated(Profile *profile)
{
    profile->estimated = true;
}

size_t profile_column_count(const Profile *profile)
{
    return profile->columns->len;
}

const Column *profile_column(const Profile *profile, size_t column)
{
    return &cost_column(profile, column)->column;
}

size_t profile_default_column(const Profile *profile)
{
    return profile->default_column;
}

double column_nanoseconds(const Column *column)
{
    static const struct {
        const char *symbol, *name;
        double nanoseconds;
    } units[] = {{"ns", "nanoseconds", 1},
                 {"us", "microseconds", 1e3},
                 {"ms", "milliseconds", 1e6},
                 {"s", "seconds", 1e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(column->unit, units[i].symbol) || g_str_equal(column->unit, units[i].name))
            return units[i].nanoseconds;
    return 0;
}

bool profile_find_column(const Profile *profile, const char *name, size_t *column, GError **error)
{
    size_t count = profile_column_count(profile);
    if (!count)
        return fail(error, TARE_ERROR_BAD_DATA, "the profile has no metric");
    *column = profile->default_column;
    if (!name)
        return true;

    g_autofree const char **names = g_new0(const char *, count + 1);
    for (*column = 0; *column < count; (*column)++) {
        names[*column] = profile_column(profile, *column)->name;
        if (g_str_equal(names[*column], name))
            return true;
    }
    g_autofree char *suggestion = text_suggest(name, names);
    return fail(error, TARE_ERROR_USAGE, "the profile has no metric '%s'; %s", name, suggestion);
}

size_t profile_function_count(const Profile *profile)
{
    return profile->functions->len;
}

const Function *profile_function(const Profile *profile, FunctionId function)
{
    return &g_array_index(profile->functions, Function, function);
}

size_t profile_frame_count(const Profile *profile)
{
    return profile->frames->len;
}

const Frame *profile_frame(const Profile *profile, FrameId frame)
{
    return &g_array_index(profile->frames, Frame, frame);
}

size_t profile_stack_count(const Profile *profile)
{
    return profile->stacks->len;
}

StackId profile_stack_caller(const Profile *profile, StackId stack)
{
    return g_array_index(profile->stacks, Stack, stack).caller;
}

FrameId profile_stack_frame(const Profile *profile, StackId stack)
{
    return g_array_index(profile->stacks, Stack, stack).frame;
}

FunctionId profile_stack_function(const Profile *profile, StackId stack)
{
    return profile_frame(profile, profile_stack_frame(profile, stack))->function;
}

int64_t profile_cost(const Profile *profile, StackId stack, size_t column)
{
    return cost_at(cost_column(profile, column)->stack_costs, stack);
}

int64_t profile_calls(const Profile *profile, StackId stack)
{
    return cost_at(profile->calls, stack);
}

bool profile_counts_calls(const Profile *profile)
{
    return profile->calls->len || profile->edges->len;
}

int64_t profile_total(const Profile *profile, size_t column)
{
    const GArray *costs = cost_column(profile, column)->stack_costs;
    int64_t total = 0;
    for (StackId stack = 0; stack < costs->len; stack++)
        total = cost_add(total, cost_at(costs, stack));
    return total;
}

size_t profile_edge_count(const Profile *profile)
{
    return profile->edges->len;
}

const Edge *profile_edge(const Profile *profile, EdgeId edge)
{
    return &g_array_index(profile->edges, Edge, edge);
}

int64_t profile_edge_cost(const Profile *profile, EdgeId edge, size_t column)
{
    return cost_at(cost_column(profile, column)->edge_costs, edge);
}

size_t profile_instruction_count(const Profile *profile)
{
    return profile->instructions->len;
}

const Instruction *profile_instruction(const Profile *profile, size_t index)
{
    return &g_array_index(profile->instructions, Instruction, index);
}

bool profile_is_estimated(const Profile *profile)
{
    return profile->estimated;
}

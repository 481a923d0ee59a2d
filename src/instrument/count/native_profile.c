// Turns the raw addresses in the engine's records into a profile. A large program has hundreds of
// thousands, so each stretch of code with one source line is resolved once, in address order.
#include "instrument/count/counted_module.h"
#include "instrument/count/record_file.h"
#include "instrument/count/source.h"
#include "symbol/keyed_array.h"
#include "symbol/stack_builder.h"

// Runtime addresses that share a stack.
typedef struct {
    uint64_t start, end;
    StackId stack;
    bool is_unnamed; // generated code of which nothing is known
} Stretch;

typedef struct {
    Module *module;
    uint64_t bias;     // a runtime address less this is an offset in its file
    GArray *stretches; // of Stretch, ascending
} Mapping;

typedef struct {
    Counts *counts;
    Profile *profile;
    StackBuilder *builder;
    GArray *mappings; // of Mapping, by the module's number less one
    pid_t pid;
} Reader;

// A block and the lengths of its instructions, as they lie in the record.
typedef struct {
    uint64_t address;
    const uint8_t *bytes;
} BlockPlace;

static void mapping_clear(Mapping *mapping)
{
    g_array_unref(mapping->stretches);
}

static void add_module(Reader *reader, Cursor body)
{
    RecordModule module;
    const char *path = record_read(&body, &module, sizeof module) ? cursor_string(&body) : NULL;
    if (!path || module.number != reader->mappings->len + 1)
        return;
    Mapping mapping = {counted_module_open(reader->counts->source->modules, path)};
    mapping.bias = module.start - module.file_offset;
    mapping.stretches = g_array_new(false, false, sizeof(Stretch));
    g_array_append_val(reader->mappings, mapping);
}

// The index of the first stretch that ends after `address`.
static size_t find_stretch(const GArray *stretches, uint64_t address)
{
    size_t high = stretches->len;
    size_t low =
        high > 2 && g_array_index(stretches, Stretch, high - 3).end <= address ? high - 2 : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (g_array_index(stretches, Stretch, middle).end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Stretch stretch_in_module(Reader *reader, const Mapping *mapping, uint64_t address)
{
    GArray *known = mapping->stretches;
    size_t index = find_stretch(known, address);
    if (index < known->len && g_array_index(known, Stretch, index).start <= address)
        return g_array_index(known, Stretch, index);

    // By each address, as the first page of a mapping may belong to another segment too.
    uint64_t elf_address = module_address_of_offset(mapping->module, address - mapping->bias);
    uint64_t length = module_resolve(mapping->module, elf_address).end - elf_address;
    Stretch stretch = {
        .start = address,
        .end = address + MIN(length, UINT64_MAX - address),
        .stack =
            stack_builder_push_address(reader->builder, STACK_EMPTY, mapping->module, elf_address),
    };
    if (index == known->len)
        g_array_append_val(known, stretch);
    return stretch;
}

// From `at` on. A block of generated code lies within one function.
static Stretch stretch_at(Reader *reader, RecordAddress at)
{
    if (at.module > 0 && at.module <= reader->mappings->len)
        return stretch_in_module(reader, &g_array_index(reader->mappings, Mapping, at.module - 1),
                                 at.address);
    const CountSource *source = reader->counts->source;
    JitCode *code = jit_files_code(source->jit_files, reader->pid, source->diagnostics);
    const SourceFrame *frame = jit_code_find(code, at.address, at.time_ns ?: JIT_LATEST);
    return (Stretch){at.address, UINT64_MAX,
                     stack_builder_push_generated(reader->builder, STACK_EMPTY, frame), !frame};
}

static void charge(Reader *reader, Stretch stretch, int64_t cost)
{
    profile_add_cost(reader->profile, stretch.stack, 0, cost);
    reader->counts->unnamed_instructions =
        cost_add(reader->counts->unnamed_instructions, stretch.is_unnamed ? cost : 0);
}

// Whatever was inlined at its entry.
static FunctionId function_at(Reader *reader, RecordAddress at)
{
    StackId stack = stretch_at(reader, at).stack;
    while (profile_stack_caller(reader->profile, stack) != STACK_EMPTY)
        stack = profile_stack_caller(reader->profile, stack);
    return profile_stack_function(reader->profile, stack);
}

static void add_block(Reader *reader, const uint8_t *bytes)
{
    RecordBlock block;
    memcpy(&block, bytes, sizeof block);
    const uint8_t *lengths = bytes + sizeof block;
    RecordAddress at = block.start;
    for (uint32_t done = 0; done < block.instructions;) {
        Stretch stretch = stretch_at(reader, at);
        uint32_t first = done;
        do
            at.address += lengths[done++];
        while (done < block.instructions && at.address < stretch.end);
        charge(reader, stretch, block.count * (done - first));
    }
}

static void find_blocks(Cursor body, GArray *places)
{
    while (body.left > 0) {
        const uint8_t *bytes = body.at;
        RecordBlock block;
        if (!record_read(&body, &block, sizeof block) ||
            !cursor_bytes(&body, (block.instructions + 7ULL) & ~7ULL))
            return;
        BlockPlace place = {block.start.address, bytes};
        if (block.count > 0)
            g_array_append_val(places, place);
    }
}

static void add_costs(Reader *reader, Cursor body)
{
    for (RecordCost cost; record_read(&body, &cost, sizeof cost);)
        charge(reader, stretch_at(reader, cost.at), cost.instructions);
}

static void add_calls(Reader *reader, Cursor body)
{
    for (RecordCall call; record_read(&body, &call, sizeof call);) {
        if (call.site.address == 0)
            continue;
        Edge made = {stretch_at(reader, call.site).stack, function_at(reader, call.callee),
                     .calls = call.calls};
        EdgeId edge = profile_add_edge(reader->profile, made);
        profile_add_edge_cost(reader->profile, edge, 0, call.inclusive);
    }
}

// They may lie in any earlier part of the record.
static void add_modules(Reader *reader, RecordFile *record, const Part *part)
{
    const GArray *offsets = g_hash_table_lookup(reader->counts->source->module_offsets, part->path);
    g_array_set_size(reader->mappings, 0);
    for (size_t i = 0; i < offsets->len && g_array_index(offsets, size_t, i) < part->end; i++) {
        record_file_seek(record, g_array_index(offsets, size_t, i));
        RecordChunkType type;
        Cursor body;
        if (record_file_next(record, &type, &body))
            add_module(reader, body);
    }
}

static void add_blocks(Reader *reader, RecordFile *record, const Part *part)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(BlockPlace));
    record_file_seek(record, part->start);
    RecordChunkType type;
    Cursor body;
    while (record_file_offset(record) < part->end && record_file_next(record, &type, &body)) {
        if (type == RECORD_BLOCKS)
            find_blocks(body, places);
    }
    keyed_array_sort(places);
    for (size_t i = 0; i < places->len; i++)
        add_block(reader, g_array_index(places, BlockPlace, i).bytes);
}

static bool add_part(Reader *reader, const Part *part, GError **error)
{
    g_auto(RecordFile) record = {0};
    if (!record_file_open(&record, part->path, error))
        return false;
    reader->pid = part->pid;
    add_modules(reader, &record, part);
    add_blocks(reader, &record, part);
    record_file_seek(&record, part->start);
    RecordChunkType type;
    Cursor body;
    while (record_file_offset(&record) < part->end && record_file_next(&record, &type, &body)) {
        if (type == RECORD_COSTS)
            add_costs(reader, body);
        else if (type == RECORD_CALLS)
            add_calls(reader, body);
    }
    return true;
}

Profile *native_profile(Counts *counts, const Region *region, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    profile_add_column(profile, "instructions", "count");
    g_autoptr(StackBuilder) builder = stack_builder_new(profile);
    g_autoptr(GArray) mappings = g_array_new(false, false, sizeof(Mapping));
    g_array_set_clear_func(mappings, (GDestroyNotify)mapping_clear);
    Reader reader = {counts, profile, builder, mappings};
    for (size_t i = 0; i < region->parts->len; i++) {
        if (!add_part(&reader, region->parts->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&profile);
}

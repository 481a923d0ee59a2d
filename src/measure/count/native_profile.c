// Turns the raw addresses in the engine's records into a profile.
#include "measure/count/record_file.h"
#include "measure/count/source.h"
#include "symbol/stack_builder.h"

typedef struct {
    Module *module;
    uint64_t bias; // a runtime address less this is an ELF address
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

static void add_module(Reader *reader, Cursor body)
{
    RecordModule module;
    const char *path = record_read(&body, &module, sizeof module) ? cursor_string(&body) : NULL;
    if (!path || module.number != reader->mappings->len + 1)
        return;
    Mapping mapping = {module_set_open(reader->counts->source->modules, path, NULL)};
    mapping.bias = module.start - module_address_of_offset(mapping.module, module.file_offset);
    g_array_append_val(reader->mappings, mapping);
}

// NULL for generated code.
static const Mapping *mapping_of(const Reader *reader, RecordAddress at)
{
    bool known = at.module > 0 && at.module <= reader->mappings->len;
    return known ? &g_array_index(reader->mappings, Mapping, at.module - 1) : NULL;
}

// `cost` is what is about to be charged there.
static StackId stack_at(Reader *reader, RecordAddress at, int64_t cost)
{
    const Mapping *mapping = mapping_of(reader, at);
    if (mapping)
        return stack_builder_push_address(reader->builder, STACK_EMPTY, mapping->module,
                                          at.address - mapping->bias);
    const CountSource *source = reader->counts->source;
    JitCode *code = jit_files_code(source->jit_files, reader->pid, source->diagnostics);
    const SourceFrame *frame = jit_code_find(code, at.address, at.time_ns ?: JIT_LATEST);
    if (!frame)
        reader->counts->unnamed_instructions += cost;
    return stack_builder_push_generated(reader->builder, STACK_EMPTY, frame);
}

static FunctionId function_at(Reader *reader, RecordAddress at)
{
    const Mapping *mapping = mapping_of(reader, at);
    if (mapping)
        return stack_builder_function(reader->builder, mapping->module, at.address - mapping->bias);
    return profile_stack_function(reader->profile, stack_at(reader, at, 0));
}

static void charge(Reader *reader, RecordAddress at, int64_t cost)
{
    profile_add_cost(reader->profile, stack_at(reader, at, cost), 0, cost);
}

// Charges each run of instructions that share a source line at once.
static void add_block(Reader *reader, const uint8_t *bytes)
{
    RecordBlock block;
    memcpy(&block, bytes, sizeof block);
    const uint8_t *lengths = bytes + sizeof block;
    const Mapping *mapping = mapping_of(reader, block.start);
    RecordAddress at = block.start;
    for (uint32_t done = 0; done < block.instructions;) {
        RecordAddress start = at;
        uint64_t last = UINT64_MAX;
        if (mapping)
            last = module_resolve(mapping->module, at.address - mapping->bias).end - 1;
        uint32_t first = done;
        do
            at.address += lengths[done++];
        while (done < block.instructions && (!mapping || at.address - mapping->bias <= last));
        charge(reader, start, block.count * (done - first));
    }
}

static int compare_places(const void *left, const void *right)
{
    uint64_t first = ((const BlockPlace *)left)->address;
    uint64_t second = ((const BlockPlace *)right)->address;
    return (first > second) - (first < second);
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
        charge(reader, cost.at, cost.instructions);
}

static void add_calls(Reader *reader, Cursor body)
{
    for (RecordCall call; record_read(&body, &call, sizeof call);) {
        if (call.site.address == 0)
            continue;
        EdgeId edge = profile_add_edge(reader->profile, stack_at(reader, call.site, 0),
                                       function_at(reader, call.callee), call.calls);
        profile_add_edge_cost(reader->profile, edge, 0, call.inclusive);
    }
}

static bool add_part(Reader *reader, const Part *part, GError **error)
{
    g_auto(RecordFile) record = {0};
    if (!record_file_open(&record, part->path, error))
        return false;
    g_array_set_size(reader->mappings, 0);
    reader->pid = part->pid;
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(BlockPlace));
    RecordChunkType type;
    Cursor body;
    while (record_file_offset(&record) < part->end && record_file_next(&record, &type, &body)) {
        if (type == RECORD_MODULE)
            add_module(reader, body);
        else if (record_file_offset(&record) <= part->start)
            continue;
        else if (type == RECORD_BLOCKS)
            find_blocks(body, places);
        else if (type == RECORD_COSTS)
            add_costs(reader, body);
        else if (type == RECORD_CALLS)
            add_calls(reader, body);
    }
    // Symbols are found fastest in address order.
    g_array_sort(places, compare_places);
    for (size_t i = 0; i < places->len; i++)
        add_block(reader, g_array_index(places, BlockPlace, i).bytes);
    return true;
}

Profile *native_profile(Counts *counts, const Region *region, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    profile_add_column(profile, "instructions", "count");
    g_autoptr(StackBuilder) builder = stack_builder_new(profile);
    g_autoptr(GArray) mappings = g_array_new(false, false, sizeof(Mapping));
    Reader reader = {counts, profile, builder, mappings};
    for (size_t i = 0; i < region->parts->len; i++) {
        if (!add_part(&reader, region->parts->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&profile);
}

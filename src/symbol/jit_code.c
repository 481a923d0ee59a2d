#include "symbol/jit_code.h"

#include "symbol/jit_names.h"
#include "symbol/jitdump.h"
#include "symbol/keyed_array.h"
#include "symbol/perf_map.h"
#include "symbol/range_map.h"

// Code from dumps is indexed in cells of the address space. Each piece goes in the one or two cells
// that it touches at the finest level whose cells are as large as it is.
enum { FINEST_CELL_BITS = 9, BITS_PER_LEVEL = 3, LEVEL_COUNT = 9, LEVEL_KEY_BITS = 4 };

typedef struct {
    uint64_t offset;       // in the code
    uint32_t line, column; // 0 for code that was inlined from another file
    SourceFrame frame;     // without a function until needed
} Line;

typedef struct {
    const char *text;
    JitName *described; // NULL until needed
    GArray *lines;      // of Line, ascending; or NULL
} Name;

typedef struct {
    uint64_t cell;
    uint64_t time_ns;
    uint64_t order;
    AddressRange range;
    uint32_t name;
} Load;

struct JitCode {
    GStringChunk *strings;
    Scripts *scripts;
    GArray *names;
    RangeMap *mapped; // from perf maps, to names
    GArray *loads;    // from dumps
    bool is_sorted;
    unsigned used_levels;      // a bit for each
    GHashTable *name_of_index; // a dump's code index to a name
    uint64_t last_load_ns;
    bool dump_is_damaged;
};

JitCode *jit_code_new(void)
{
    return jit_code_new_in(NULL);
}

JitCode *jit_code_new_in(const char *directory)
{
    JitCode *code = g_new0(JitCode, 1);
    code->strings = g_string_chunk_new(1 << 12);
    code->scripts = scripts_new(directory, code->strings);
    code->names = g_array_new(false, false, sizeof(Name));
    code->mapped = range_map_new();
    code->loads = g_array_new(false, false, sizeof(Load));
    code->name_of_index = g_hash_table_new(NULL, NULL);
    return code;
}

void jit_code_free(JitCode *code)
{
    if (!code)
        return;
    for (size_t i = 0; i < code->names->len; i++) {
        g_free(g_array_index(code->names, Name, i).described);
        g_clear_pointer(&g_array_index(code->names, Name, i).lines, g_array_unref);
    }
    scripts_free(code->scripts);
    g_string_chunk_free(code->strings);
    g_array_unref(code->names);
    range_map_free(code->mapped);
    g_array_unref(code->loads);
    g_hash_table_unref(code->name_of_index);
    g_free(code);
}

static uint32_t add_name(JitCode *code, const char *text)
{
    Name name = {g_string_chunk_insert(code->strings, text)};
    return g_array_append_val(code->names, name)->len - 1;
}

static unsigned cell_bits(unsigned level)
{
    return FINEST_CELL_BITS + level * BITS_PER_LEVEL;
}

static uint64_t cell_of(uint64_t address, unsigned level)
{
    return address >> cell_bits(level) << LEVEL_KEY_BITS | level;
}

static void add_load(JitCode *code, Load load)
{
    unsigned level = 0;
    while (level < LEVEL_COUNT && (load.range.end - load.range.start) >> cell_bits(level))
        level++;
    if (level == LEVEL_COUNT || load.range.start >= load.range.end)
        return;
    code->used_levels |= 1U << level;
    code->is_sorted = false;
    code->last_load_ns = MAX(code->last_load_ns, load.time_ns);
    load.order = code->loads->len;
    load.cell = cell_of(load.range.start, level);
    g_array_append_val(code->loads, load);
    if (cell_of(load.range.end - 1, level) != load.cell) {
        load.cell = cell_of(load.range.end - 1, level);
        g_array_append_val(code->loads, load);
    }
}

// The name of the code ends in its script's, as in "JS:*parse /srv/a.js:3:14". Node 18 gives no
// column.
static bool is_in_own_script(const char *name, const JitdumpLine *line)
{
    const char *end = name + strlen(name);
    while (end > name && strchr("0123456789:", end[-1]))
        end--;
    end += strcspn(end, ":");
    size_t length = line->file_length, skipped = MIN(length, V8_SPOILT_BYTES);
    const char *script = (size_t)(end - name) > length ? end - length : NULL;
    return script && script[-1] == ' ' &&
           memcmp(script + skipped, line->file + skipped, length - skipped) == 0;
}

// For code that it has not optimised, V8 logs offsets in the bytecode as if they were addresses.
static GArray *read_lines(JitdumpCode dumped)
{
    if (!dumped.lines.left || !jit_name_is_optimised_v8(dumped.name))
        return NULL;
    GArray *lines = g_array_new(false, false, sizeof(Line));
    bool is_own = false;
    for (JitdumpLine entry; jitdump_next_v8_line(&dumped, &entry);) {
        is_own = entry.file ? is_in_own_script(dumped.name, &entry) : is_own;
        Line line = {entry.address - dumped.address, is_own ? entry.line : 0, entry.column};
        g_array_append_val(lines, line);
    }
    keyed_array_sort(lines);
    return lines;
}

static void visit_dumped(const JitdumpCode *dumped, void *context)
{
    JitCode *code = context;
    void *index = GSIZE_TO_POINTER(dumped->code_index), *name = NULL;
    if (dumped->name) {
        name = GUINT_TO_POINTER(add_name(code, dumped->name));
        g_array_index(code->names, Name, code->names->len - 1).lines = read_lines(*dumped);
        g_hash_table_insert(code->name_of_index, index, name);
    } else if (!g_hash_table_lookup_extended(code->name_of_index, index, NULL, &name)) {
        return;
    }
    add_load(code, (Load){.time_ns = dumped->time_ns,
                          .range = {dumped->address, dumped->address + dumped->size},
                          .name = GPOINTER_TO_UINT(name)});
}

void jit_code_add_dump(JitCode *code, const void *data, size_t size, Diagnostics *diagnostics)
{
    code->dump_is_damaged |= !jitdump_read(data, size, visit_dumped, code, diagnostics);
}

static void visit_mapped(uint64_t address, uint64_t size, const char *name, void *context)
{
    JitCode *code = context;
    range_map_add(code->mapped, address, address + size, add_name(code, name));
}

void jit_code_add_map(JitCode *code, const void *data, size_t size, Diagnostics *diagnostics)
{
    // A few odd lines are usual: a cut last one, or a name that holds a line break.
    size_t names_before = code->names->len;
    if (perf_map_read(data, size, visit_mapped, code) > code->names->len - names_before)
        diagnostics_warn(diagnostics, "damaged-perf-map", NULL, NULL,
                         "most lines of a perf map are not 'ADDRESS SIZE name', and were skipped");
}

static int compare_times(const Load *left, const Load *right)
{
    if (left->time_ns != right->time_ns)
        return left->time_ns < right->time_ns ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static int compare_loads(const void *left, const void *right)
{
    const Load *first = left, *second = right;
    if (first->cell != second->cell)
        return first->cell < second->cell ? -1 : 1;
    return compare_times(first, second);
}

static bool holds(const Load *load, uint64_t address)
{
    return address >= load->range.start && address < load->range.end;
}

typedef struct {
    const Load *before, *after; // the loads at the address that are nearest in time, or NULL
} Nearest;

static void search_cell(const JitCode *code, uint64_t cell, uint64_t address, uint64_t time_ns,
                        Nearest *nearest)
{
    const Load *loads = (const Load *)code->loads->data;
    size_t first = cell ? keyed_array_count_up_to(code->loads, cell - 1) : 0;
    size_t end = keyed_array_count_up_to(code->loads, cell), split = first;
    for (size_t high = end; split < high;) {
        size_t middle = split + (high - split) / 2;
        if (loads[middle].time_ns <= time_ns)
            split = middle + 1;
        else
            high = middle;
    }

    size_t at = split;
    while (at > first && !holds(&loads[at - 1], address))
        at--;
    if (at > first && (!nearest->before || compare_times(&loads[at - 1], nearest->before) > 0))
        nearest->before = &loads[at - 1];
    for (at = split; at < end && !nearest->before && !holds(&loads[at], address);)
        at++;
    if (at < end && !nearest->before &&
        (!nearest->after || compare_times(&loads[at], nearest->after) < 0))
        nearest->after = &loads[at];
}

// Code may run just before its load is logged, so failing an earlier load the next one counts.
static const Load *find_load(JitCode *code, uint64_t address, uint64_t time_ns)
{
    if (!code->is_sorted)
        g_array_sort(code->loads, compare_loads);
    code->is_sorted = true;
    Nearest nearest = {0};
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        if (code->used_levels >> level & 1)
            search_cell(code, cell_of(address, level), address, time_ns, &nearest);
    }
    return nearest.before ? nearest.before : nearest.after;
}

static const SourceFrame *find_line(JitCode *code, const Name *name, uint64_t offset)
{
    size_t count = keyed_array_count_up_to(name->lines, offset);
    if (!count || !g_array_index(name->lines, Line, count - 1).line)
        return &name->described->frame;
    Line *line = &g_array_index(name->lines, Line, count - 1);
    if (!line->frame.function) {
        line->frame = name->described->frame;
        scripts_place_line(code->scripts, &line->frame, name->described->script, line->line,
                           line->column);
    }
    return &line->frame;
}

const SourceFrame *jit_code_find(JitCode *code, uint64_t runtime_address, uint64_t time_ns)
{
    const Load *load = find_load(code, runtime_address, time_ns);
    uint32_t index = load ? load->name : 0;
    // Past the end of a cut dump the address may have been reused, which only the map knows.
    bool load_is_current = load && !(code->dump_is_damaged && time_ns > code->last_load_ns);
    if (!load_is_current && !range_map_find(code->mapped, runtime_address, &index, NULL) && !load)
        return NULL;

    Name *name = &g_array_index(code->names, Name, index);
    if (!name->described) {
        name->described = g_new(JitName, 1);
        *name->described = jit_name_describe(name->text, code->scripts, code->strings);
    }
    if (!load_is_current || !name->lines || !name->described->script)
        return &name->described->frame;
    return find_line(code, name, runtime_address - load->range.start);
}

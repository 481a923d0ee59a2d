#include "symbol/dwarf_index.h"

#include "symbol/dwarf_names.h"

#include <dwarf.h>

enum { MAX_NESTING = 1000 };

typedef struct {
    Dwarf_Die die;       // holds the lines
    Dwarf_Die contents;  // holds the functions: the same, or the unit in a .dwo file
    RangeMap *functions; // to scopes; NULL until needed
    bool is_searched_deeply;
} Unit;

// A function's code, or a call inlined into it.
typedef struct {
    Dwarf_Die die;
    uint32_t caller;   // the scope that it was inlined into; itself for a function
    RangeMap *inlined; // of a function: to the innermost scope; NULL until needed
    bool is_described;
    SourceFrame frame; // its file and line are those of the call, in the caller
} Scope;

struct DwarfIndex {
    Dwarf *dwarf;
    SymbolTable *symbols;
    GStringChunk *strings;
    DwarfNames *names;
    uint64_t code_start;
    RangeMap *unit_ranges;
    GArray *units;
    GArray *scopes;
    GHashTable *paths;   // libdw's string to ours
    GHashTable *origins; // an inlined function's position in memory to a scope that describes it
};

// libdw inflates every compressed section that it knows, so the large ones without a use here are
// hidden from it. The mapping is private: the file does not change.
static void hide_unused_sections(Elf *elf)
{
    static const char *const unused[] = {".debug_loc",     ".debug_loclists", ".debug_macro",
                                         ".debug_macinfo", ".debug_pubnames", ".debug_aranges"};
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++) {
        GElf_Shdr header;
        Elf_Scn *section = elf_file_section(elf, unused[i], &header);
        if (section && header.sh_flags & SHF_COMPRESSED) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

static uint64_t first_code_address(Elf *elf)
{
    uint64_t first = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            first = MIN(first, header.sh_addr);
    }
    return first;
}

// Code that the linker dropped keeps its DWARF, with addresses that count from 0.
static bool add_ranges(const DwarfIndex *index, RangeMap *map, Dwarf_Die *die, uint32_t value)
{
    Dwarf_Addr base = 0, start = 0, end = 0;
    bool added = false;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start >= index->code_start && start < end) {
            range_map_add(map, start, end, value);
            added = true;
        }
    }
    return added;
}

// By their own ranges, since clang writes no .debug_aranges.
static void index_units(DwarfIndex *index)
{
    Dwarf_CU *position = NULL;
    uint8_t type = 0;
    Unit unit = {0};
    while (dwarf_get_units(index->dwarf, position, &position, NULL, &type, &unit.die, NULL) == 0) {
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(index, index->unit_ranges, &unit.die, index->units->len))
            g_array_append_val(index->units, unit);
    }
}

DwarfIndex *dwarf_index_new(Elf *elf, SymbolTable *symbols, GStringChunk *strings)
{
    if (!elf_file_has_dwarf(elf))
        return NULL;
    hide_unused_sections(elf);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return NULL;
    DwarfIndex *index = g_new(DwarfIndex, 1);
    *index = (DwarfIndex){
        .dwarf = dwarf,
        .symbols = symbols,
        .strings = strings,
        .names = dwarf_names_new(),
        .code_start = first_code_address(elf),
        .unit_ranges = range_map_new(),
        .units = g_array_new(false, false, sizeof(Unit)),
        .scopes = g_array_new(false, false, sizeof(Scope)),
        .paths = g_hash_table_new(NULL, NULL),
        .origins = g_hash_table_new(NULL, NULL),
    };
    index_units(index);
    return index;
}

static Scope *scope_at(const DwarfIndex *index, uint32_t id)
{
    return &g_array_index(index->scopes, Scope, id);
}

void dwarf_index_free(DwarfIndex *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->units->len; i++)
        range_map_free(g_array_index(index->units, Unit, i).functions);
    for (size_t i = 0; i < index->scopes->len; i++)
        range_map_free(scope_at(index, i)->inlined);
    g_array_unref(index->units);
    g_array_unref(index->scopes);
    g_hash_table_unref(index->paths);
    g_hash_table_unref(index->origins);
    range_map_free(index->unit_ranges);
    dwarf_names_free(index->names);
    dwarf_end(index->dwarf);
    g_free(index);
}

// Without "." and "..". Reproducible builds have a relative directory, and give relative paths.
static char *join_source_path(const char *directory, const char *name)
{
    bool is_whole = !directory || name[0] == '/' || g_str_has_prefix(name, directory);
    g_autofree char *joined = is_whole ? g_strdup(name) : g_build_filename(directory, name, NULL);
    g_autofree char *plain = g_canonicalize_filename(joined, "/");
    return g_strdup(plain + (joined[0] != '/'));
}

static const char *source_path(DwarfIndex *index, Dwarf_Files *files, const char *name)
{
    char *path = name ? g_hash_table_lookup(index->paths, name) : NULL;
    if (path || !name)
        return path;
    const char *const *directories = NULL;
    size_t count = 0;
    dwarf_getsrcdirs(files, &directories, &count);
    g_autofree char *joined = join_source_path(count ? directories[0] : NULL, name);
    path = g_string_chunk_insert_const(index->strings, joined);
    g_hash_table_insert(index->paths, (void *)name, path);
    return path;
}

// Not dwarf_decl_file(), which refuses the file number 0 that clang uses in DWARF 5.
static const char *file_attribute(DwarfIndex *index, Dwarf_Die *die, int attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    Dwarf_Half version = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return source_path(index, files, dwarf_filesrc(files, number, NULL, NULL));
}

static uint32_t line_attribute(Dwarf_Die *die, int attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &line) ? 0 : line;
}

// Where definitions usually are. Those inside other functions are rare, and dear to look for.
static bool may_hold_functions(int tag, bool deeply)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module ||
           (deeply && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                       tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type ||
                       tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block));
}

static void add_functions(DwarfIndex *index, Unit *unit, Dwarf_Die *parent, unsigned nesting)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        Scope scope = {.die = child, .caller = index->scopes->len};
        if (tag == DW_TAG_subprogram && add_ranges(index, unit->functions, &child, scope.caller))
            g_array_append_val(index->scopes, scope);
        if (may_hold_functions(tag, unit->is_searched_deeply) && nesting < MAX_NESTING)
            add_functions(index, unit, &child, nesting + 1);
    }
}

static void open_unit(DwarfIndex *index, Unit *unit)
{
    uint8_t type = 0;
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->contents, NULL, NULL, NULL);
    if (type != DW_UT_skeleton || !unit->contents.addr)
        unit->contents = unit->die;
    unit->functions = range_map_new();
    add_functions(index, unit, &unit->contents, 0);
}

static bool find_function(DwarfIndex *index, Unit *unit, uint64_t address, uint32_t *function,
                          AddressRange *same)
{
    if (!unit->functions)
        open_unit(index, unit);
    if (!unit->is_searched_deeply && !range_map_find(unit->functions, address, function, NULL)) {
        unit->is_searched_deeply = true;
        add_functions(index, unit, &unit->contents, 0);
    }
    return range_map_find(unit->functions, address, function, same);
}

// Callers come before what was inlined into them, so that the innermost scope wins in the map.
static void add_inlined(DwarfIndex *index, RangeMap *map, Dwarf_Die *parent, uint32_t caller,
                        unsigned nesting)
{
    Dwarf_Die child;
    if (nesting > MAX_NESTING)
        return;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        uint32_t id = index->scopes->len;
        if (tag == DW_TAG_lexical_block) {
            add_inlined(index, map, &child, caller, nesting + 1);
        } else if (tag == DW_TAG_inlined_subroutine) {
            Scope scope = {.die = child, .caller = caller};
            g_array_append_val(index->scopes, scope);
            add_ranges(index, map, &child, id);
            add_inlined(index, map, &child, id, nesting + 1);
        }
    }
}

static uint32_t innermost_scope(DwarfIndex *index, uint32_t function, uint64_t address,
                                AddressRange *same)
{
    RangeMap *map = scope_at(index, function)->inlined;
    if (!map) {
        map = scope_at(index, function)->inlined = range_map_new();
        Dwarf_Die die = scope_at(index, function)->die;
        add_inlined(index, map, &die, function, 0);
    }
    uint32_t scope = function;
    range_map_find(map, address, &scope, same);
    return scope;
}

// The symbol is the name that callers know: malloc, where DWARF has __libc_malloc. A composed name
// is kept, so that a function is the same one whether or not it was inlined.
static const char *function_name(DwarfIndex *index, Dwarf_Die *die)
{
    bool is_composed = false;
    g_autofree char *name = dwarf_names_function(index->names, die, &is_composed);
    Dwarf_Addr base = 0, start = 0, end = 0;
    const char *symbol = NULL;
    if (!is_composed && dwarf_tag(die) == DW_TAG_subprogram &&
        dwarf_ranges(die, 0, &base, &start, &end) > 0)
        symbol = symbol_table_name(index->symbols, start, &(AddressRange){0});
    return symbol || !name ? symbol : g_string_chunk_insert_const(index->strings, name);
}

static SourceFrame describe_function(DwarfIndex *index, Dwarf_Die *die)
{
    return (SourceFrame){
        .function = function_name(index, die),
        .function_file = file_attribute(index, die, DW_AT_decl_file),
        .function_line = line_attribute(die, DW_AT_decl_line),
    };
}

static SourceFrame describe_inlined(DwarfIndex *index, uint32_t id)
{
    Dwarf_Die *die = &scope_at(index, id)->die, origin = *die;
    Dwarf_Attribute attribute;
    dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin);
    void *twin = NULL;
    SourceFrame frame;
    if (g_hash_table_lookup_extended(index->origins, origin.addr, NULL, &twin)) {
        frame = scope_at(index, GPOINTER_TO_UINT(twin))->frame;
    } else {
        frame = describe_function(index, die);
        g_hash_table_insert(index->origins, origin.addr, GUINT_TO_POINTER(id));
    }
    if (!frame.function)
        frame.function = g_string_chunk_insert_const(index->strings, "[inlined]");
    frame.file = file_attribute(index, die, DW_AT_call_file);
    frame.line = line_attribute(die, DW_AT_call_line);
    return frame;
}

static const Scope *described_scope(DwarfIndex *index, uint32_t id)
{
    Scope *scope = scope_at(index, id);
    if (!scope->is_described) {
        scope->frame = scope->caller == id ? describe_function(index, &scope->die)
                                           : describe_inlined(index, id);
        scope->is_described = true;
    }
    return scope;
}

static uint64_t row_address(Dwarf_Lines *lines, size_t row)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(lines, row), &address);
    return address;
}

static SourceFrame find_line(DwarfIndex *index, Unit *unit, uint64_t address, AddressRange *same)
{
    Dwarf_Lines *lines = NULL;
    size_t count = 0, after = 0;
    if (dwarf_getsrclines(&unit->die, &lines, &count) != 0)
        return (SourceFrame){0};
    for (size_t high = count; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (row_address(lines, middle) <= address)
            after = middle + 1;
        else
            high = middle;
    }
    address_range_narrow(same, after ? row_address(lines, after - 1) : 0,
                         after < count ? row_address(lines, after) : UINT64_MAX);

    Dwarf_Line *row = after ? dwarf_onesrcline(lines, after - 1) : NULL;
    Dwarf_Files *files = NULL;
    size_t file = 0;
    bool is_gap = true;
    int line = 0;
    if (!row || dwarf_lineendsequence(row, &is_gap) != 0 || is_gap ||
        dwarf_lineno(row, &line) != 0 || line <= 0 || dwarf_line_file(row, &files, &file) != 0)
        return (SourceFrame){0};
    return (SourceFrame){.file = source_path(index, files, dwarf_filesrc(files, file, NULL, NULL)),
                         .line = line};
}

// Go gives a function no line of its own, but its first instruction has that of its declaration.
static uint32_t line_of_entry(DwarfIndex *index, Unit *unit, Scope *function)
{
    Dwarf_Addr entry = 0;
    SourceFrame first = dwarf_lowpc(&function->die, &entry) == 0
                            ? find_line(index, unit, entry, &(AddressRange){0})
                            : (SourceFrame){0};
    return first.file == function->frame.function_file ? first.line : 0;
}

void dwarf_index_resolve(DwarfIndex *index, uint64_t elf_address, GArray *frames,
                         AddressRange *same)
{
    uint32_t unit_id = 0, function = 0;
    SourceFrame place = {0};
    Unit *unit = NULL;
    if (range_map_find(index->unit_ranges, elf_address, &unit_id, same)) {
        unit = &g_array_index(index->units, Unit, unit_id);
        place = find_line(index, unit, elf_address, same);
    }
    if (!unit || !find_function(index, unit, elf_address, &function, same)) {
        g_array_append_val(frames, place);
        return;
    }
    for (uint32_t id = innermost_scope(index, function, elf_address, same);;) {
        const Scope *scope = described_scope(index, id);
        SourceFrame frame = scope->frame;
        frame.file = place.file;
        frame.line = place.line;
        // Go does not say where an inlined function is declared.
        if (!frame.function_file && id != function)
            frame.function_file = place.file;
        if (!frame.function_line && id == function)
            frame.function_line = line_of_entry(index, unit, scope_at(index, id));
        g_array_prepend_val(frames, frame);
        if (id == function)
            return;
        place = scope->frame;
        id = scope->caller;
    }
}

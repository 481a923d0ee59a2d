#include "symbol/symbol_table.h"

#include "base/cursor.h"
#include "symbol/demangle.h"
#include "symbol/keyed_array.h"
#include "symbol/plt.h"

#include <dwarf.h>

// What glibc puts before the aliases by which it calls its own functions.
#define GLIBC_INTERNAL "__GI_"

typedef struct {
    uint64_t start, end;
    const char *name; // in the file's string table until `is_demangled`
    bool is_demangled;
    bool is_local;
    bool is_sized; // otherwise `end` is that of its section, or the next symbol
} Symbol;

struct SymbolTable {
    Elf *binary;
    GStringChunk *strings;
    GArray *symbols;         // by address, without overlaps
    GArray *function_starts; // of uint64_t, sorted; NULL until needed
    GHashTable *stub_names;  // by the stub's address
    bool is_complete;
};

// Assembly leaves many functions without a type; ARM's "$x" and ".L" labels are not functions.
static bool is_code(const GElf_Sym *symbol, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if (!name || !*name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
        return false;
    return type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && name[0] != '$' && name[0] != '.');
}

static bool add_symbols(SymbolTable *table, Elf *elf, const char *section_name)
{
    GElf_Shdr header, code;
    Elf_Scn *section = elf ? elf_file_section(elf, section_name, &header) : NULL;
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        if (!is_code(&entry, name) || !gelf_getshdr(elf_getscn(elf, entry.st_shndx), &code) ||
            !(code.sh_flags & SHF_EXECINSTR))
            continue;
        Symbol symbol = {
            .start = entry.st_value,
            .end = entry.st_size ? entry.st_value + entry.st_size : code.sh_addr + code.sh_size,
            .name = name,
            .is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
            .is_sized = entry.st_size != 0,
        };
        if (symbol.start < symbol.end)
            g_array_append_val(table->symbols, symbol);
    }
    return data != NULL;
}

// "name@VERSION" is kept for old programs only, as cfree is beside free.
static bool is_obsolete(const char *name)
{
    const char *version = strchr(name, '@');
    return version && version[1] != '@';
}

static bool is_better_alias(const Symbol *left, const Symbol *right)
{
    const long differences[] = {
        right->is_sized - left->is_sized,
        left->is_local - right->is_local,
        is_obsolete(left->name) - is_obsolete(right->name),
        g_str_has_prefix(left->name, GLIBC_INTERNAL) -
            g_str_has_prefix(right->name, GLIBC_INTERNAL),
        (long)strspn(left->name, "_") - (long)strspn(right->name, "_"),
        (long)strcspn(left->name, "@") - (long)strcspn(right->name, "@"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++) {
        if (differences[i])
            return differences[i] < 0;
    }
    return strcmp(left->name, right->name) < 0;
}

static void drop_aliases_and_labels(GArray *symbols)
{
    Symbol *all = (Symbol *)symbols->data;
    size_t count = 0;
    for (size_t i = 0; i < symbols->len; i++) {
        Symbol *last = count ? &all[count - 1] : NULL;
        if (last && all[i].start == last->start) {
            *last = is_better_alias(&all[i], last) ? all[i] : *last;
            continue;
        }
        bool is_inside = last && last->is_sized && all[i].start < last->end &&
                         (!all[i].is_sized || all[i].end <= last->end);
        if (is_inside)
            continue;
        if (last)
            last->end = MIN(last->end, all[i].start);
        all[count++] = all[i];
    }
    g_array_set_size(symbols, count);
}

SymbolTable *symbol_table_new(Elf *binary, Elf *debug, GStringChunk *strings)
{
    SymbolTable *table = g_new0(SymbolTable, 1);
    table->binary = binary;
    table->strings = strings;
    table->symbols = g_array_new(false, false, sizeof(Symbol));
    table->stub_names = g_hash_table_new(NULL, NULL);
    table->is_complete =
        add_symbols(table, debug, ".symtab") || add_symbols(table, binary, ".symtab");
    if (!table->is_complete)
        add_symbols(table, binary, ".dynsym");
    keyed_array_sort(table->symbols);
    drop_aliases_and_labels(table->symbols);
    return table;
}

void symbol_table_free(SymbolTable *table)
{
    if (!table)
        return;
    g_array_unref(table->symbols);
    g_clear_pointer(&table->function_starts, g_array_unref);
    g_hash_table_unref(table->stub_names);
    g_free(table);
}

bool symbol_table_is_complete(const SymbolTable *table)
{
    return table->is_complete;
}

static const char *find_symbol(SymbolTable *table, uint64_t address, AddressRange *same)
{
    size_t after = keyed_array_count_up_to(table->symbols, address);
    Symbol *symbols = (Symbol *)table->symbols->data;
    if (after == 0 || address >= symbols[after - 1].end) {
        address_range_narrow(same, after ? symbols[after - 1].end : 0,
                             after < table->symbols->len ? symbols[after].start : UINT64_MAX);
        return NULL;
    }
    Symbol *symbol = &symbols[after - 1];
    if (!symbol->is_demangled) {
        g_autofree char *name = demangle(symbol->name);
        symbol->name = g_string_chunk_insert_const(table->strings, name);
        symbol->is_demangled = true;
    }
    address_range_narrow(same, symbol->start, symbol->end);
    return symbol->name;
}

static const char *stub_name(SymbolTable *table, const PltStub *stub)
{
    void *key = GSIZE_TO_POINTER(stub->range.start);
    const char *known = g_hash_table_lookup(table->stub_names, key);
    if (known)
        return known;

    uint64_t resolver = 0;
    const char *target = plt_stub_target(table->binary, stub, &resolver);
    if (!target && resolver)
        target = find_symbol(table, resolver, &(AddressRange){0});
    g_autofree char *plain = target ? demangle(target) : NULL;
    g_autofree char *name = plain ? g_strconcat(plain, "@plt", NULL) : g_strdup("[plt]");
    char *interned = g_string_chunk_insert_const(table->strings, name);
    g_hash_table_insert(table->stub_names, key, interned);
    return interned;
}

const char *symbol_table_name(SymbolTable *table, uint64_t elf_address, AddressRange *same)
{
    const char *name = find_symbol(table, elf_address, same);
    PltStub stub;
    if (name || !plt_find_stub(table->binary, elf_address, &stub, same))
        return name;
    return stub_name(table, &stub);
}

// The search table of .eh_frame_hdr, in the one encoding that linkers write.
static GArray *read_function_starts(Elf *binary)
{
    GArray *starts = g_array_new(false, false, sizeof(uint64_t));
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(binary, ".eh_frame_hdr", &header);
    Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    if (!data)
        return starts;

    static const uint8_t layout[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                     DW_EH_PE_datarel | DW_EH_PE_sdata4};
    Cursor cursor = cursor_over(data->d_buf, data->d_size);
    const uint8_t *found = cursor_bytes(&cursor, sizeof layout);
    cursor_u32(&cursor);
    uint32_t count = cursor_u32(&cursor);
    if (cursor.overrun || memcmp(found, layout, sizeof layout) != 0)
        return starts;
    for (uint32_t i = 0; i < count && cursor.left >= 8; i++) {
        uint64_t start = header.sh_addr + (int32_t)cursor_u32(&cursor);
        cursor_u32(&cursor);
        g_array_append_val(starts, start);
    }
    return starts;
}

uint64_t symbol_table_function_start(SymbolTable *table, uint64_t elf_address, AddressRange *same)
{
    if (!table->function_starts)
        table->function_starts = read_function_starts(table->binary);
    const uint64_t *starts = (const uint64_t *)table->function_starts->data;
    size_t after = keyed_array_count_up_to(table->function_starts, elf_address);
    uint64_t start = after ? starts[after - 1] : 0;
    address_range_narrow(same, start,
                         after < table->function_starts->len ? starts[after] : UINT64_MAX);
    return start;
}

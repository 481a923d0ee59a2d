#include "symbol/symbol_list.h"

#include "symbol/elf_file.h"
#include "symbol/keyed_array.h"

struct SymbolList {
    Elf *elf, *debug;
    char *path;
    GArray *symbols; // NULL until needed
};

SymbolList *symbol_list_open(const char *path)
{
    Elf *elf = elf_file_open(path);
    if (!elf)
        return NULL;
    SymbolList *list = g_new0(SymbolList, 1);
    list->elf = elf;
    list->path = g_strdup(path);
    return list;
}

void symbol_list_free(SymbolList *list)
{
    if (!list)
        return;
    g_clear_pointer(&list->symbols, g_array_unref);
    elf_end(list->debug);
    elf_end(list->elf);
    g_free(list->path);
    g_free(list);
}

static bool add_symbols(GArray *symbols, Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = elf ? elf_file_section(elf, ".symtab", &header) : NULL;
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        NamedSymbol symbol = {entry.st_value, entry.st_size,
                              elf_strptr(elf, header.sh_link, entry.st_name),
                              GELF_ST_TYPE(entry.st_info) == STT_FUNC};
        if (symbol.name && symbol.size && entry.st_shndx != SHN_UNDEF)
            g_array_append_val(symbols, symbol);
    }
    return data != NULL;
}

const GArray *symbol_list_all(SymbolList *list)
{
    if (list->symbols)
        return list->symbols;
    list->symbols = g_array_new(false, false, sizeof(NamedSymbol));
    if (!add_symbols(list->symbols, list->elf)) {
        list->debug = elf_file_open_debug(list->elf, list->path);
        add_symbols(list->symbols, list->debug);
    }
    keyed_array_sort(list->symbols);
    return list->symbols;
}

const NamedSymbol *symbol_list_find(SymbolList *list, const char *name)
{
    const GArray *symbols = symbol_list_all(list);
    for (size_t i = 0; i < symbols->len; i++) {
        const NamedSymbol *symbol = &g_array_index(symbols, NamedSymbol, i);
        if (g_str_equal(symbol->name, name))
            return symbol;
    }
    return NULL;
}

const uint8_t *symbol_list_bytes(SymbolList *list, const NamedSymbol *symbol)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(list->elf, ".text", &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf || symbol->elf_address < header.sh_addr)
        return NULL;
    uint64_t offset = symbol->elf_address - header.sh_addr;
    bool fits = offset <= data->d_size && symbol->size <= data->d_size - offset;
    return fits ? (const uint8_t *)data->d_buf + offset : NULL;
}

static bool section_holds(SymbolList *list, const char *name, const char *text)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(list->elf, name, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text));
}

bool symbol_list_has_part(SymbolList *list, const char *text)
{
    return section_holds(list, ".dynstr", text) || section_holds(list, ".strtab", text);
}

bool symbol_list_mentions(SymbolList *list, const char *text)
{
    return section_holds(list, ".rodata", text);
}

#include "symbol/kernel_symbols.h"

#include "base/cursor.h"
#include "symbol/keyed_array.h"

#include <elf.h>

typedef struct {
    uint64_t address;
    const char *name; // in the text
} KernelSymbol;

struct KernelSymbols {
    char *text;
    GArray *symbols; // by address
    uint64_t first_address;
};

static uint64_t padded(uint64_t note_size)
{
    return (note_size + 3) / 4 * 4;
}

static BuildId running_build_id(void)
{
    g_autofree char *notes = NULL;
    size_t size = 0;
    g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL);
    for (Cursor rest = cursor_over(notes, size); rest.left > 0;) {
        uint32_t name_size = cursor_u32(&rest), id_size = cursor_u32(&rest);
        uint32_t type = cursor_u32(&rest);
        Cursor name = cursor_take(&rest, padded(name_size));
        const uint8_t *id = cursor_bytes(&rest, padded(id_size));
        if (type == NT_GNU_BUILD_ID && g_strcmp0(cursor_string(&name), ELF_NOTE_GNU) == 0)
            return build_id_from(id, id_size);
    }
    return (BuildId){0};
}

// "ffffffff81000000 T _text". The symbols of loaded modules have a tab and the module after them.
static void add_line(KernelSymbols *symbols, char *line)
{
    char *kind = NULL;
    KernelSymbol symbol = {g_ascii_strtoull(line, &kind, 16)};
    if (strlen(kind) <= strlen(" T ") || !strchr("tTwW", kind[1]) || strchr(kind, '\t'))
        return;
    symbol.name = kind + strlen(" T ");
    if (g_str_equal(symbol.name, KERNEL_FIRST_SYMBOL))
        symbols->first_address = symbol.address;
    g_array_append_val(symbols->symbols, symbol);
}

KernelSymbols *kernel_symbols_new_take(char *text)
{
    KernelSymbols *symbols = g_new(KernelSymbols, 1);
    *symbols = (KernelSymbols){text, g_array_new(false, false, sizeof(KernelSymbol))};
    for (char *rest = text; rest;)
        add_line(symbols, strsep(&rest, "\n"));
    if (!symbols->first_address)
        g_clear_pointer(&symbols, kernel_symbols_free);
    return symbols;
}

KernelSymbols *kernel_symbols_read(const BuildId *id)
{
    BuildId running = running_build_id();
    char *text = NULL;
    if (!id->size || !build_id_equal(id, &running) ||
        !g_file_get_contents("/proc/kallsyms", &text, NULL, NULL))
        return NULL;
    return kernel_symbols_new_take(text);
}

void kernel_symbols_free(KernelSymbols *symbols)
{
    if (!symbols)
        return;
    g_free(symbols->text);
    g_array_unref(symbols->symbols);
    g_free(symbols);
}

const char *kernel_symbols_find(const KernelSymbols *symbols, uint64_t offset)
{
    const KernelSymbol *all = (const KernelSymbol *)symbols->symbols->data;
    size_t after = keyed_array_count_up_to(symbols->symbols, symbols->first_address + offset);
    return after > 0 && after < symbols->symbols->len ? all[after - 1].name : NULL;
}

// The sources of names: a binary's symbols, PLT, DWARF and unwind tables, or the kernel's list.
#include "symbol/dwarf_index.h"
#include "symbol/kernel_symbols.h"
#include "symbol/unwind_table.h"

enum { BYTES_PER_SECTION = 64, STACK_POINTER = 7 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_up_code(Elf *elf, const StackCopy *stack)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    g_autoptr(GArray) frames = g_array_new(false, true, sizeof(SourceFrame));
    SymbolTable *symbols = symbol_table_new(elf, NULL, strings);
    DwarfIndex *dwarf = dwarf_index_new(elf, symbols, strings);
    UnwindTable *unwind = unwind_table_new(elf, NULL);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        for (uint64_t offset = 0; offset < MIN(header.sh_size, BYTES_PER_SECTION); offset++) {
            uint64_t address = header.sh_addr + offset;
            AddressRange same = {0, UINT64_MAX};
            symbol_table_name(symbols, address, &same);
            symbol_table_function_start(symbols, address, &same);
            if (dwarf)
                dwarf_index_resolve(dwarf, address, g_array_set_size(frames, 0), &same);
            Registers registers = {.known = UINT32_MAX, .pc = address};
            unwind_table_step(unwind, address, STACK_POINTER, stack, &registers);
        }
    }
    unwind_table_free(unwind);
    dwarf_index_free(dwarf);
    symbol_table_free(symbols);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    elf_version(EV_CURRENT);
    g_autofree char *image = g_memdup2(data, size);
    g_autoptr(Elf) elf = elf_memory(image, size);
    if (elf_kind(elf) == ELF_K_ELF) {
        look_up_code(elf, &(StackCopy){.bytes = data, .size = size});
        return 0;
    }
    KernelSymbols *kernel = kernel_symbols_new_take(g_strndup((const char *)data, size));
    if (kernel)
        kernel_symbols_find(kernel, size);
    kernel_symbols_free(kernel);
    return 0;
}

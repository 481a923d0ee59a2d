#include "symbol/plt.h"

#include "base/cursor.h"

enum { USUAL_STUB_SIZE = 16, STATIC_STUB_SIZE = 8 };

static bool is_plt(const char *name)
{
    return g_str_has_prefix(name, ".plt") || g_str_equal(name, ".iplt");
}

// Static executables, and all that lld links, leave the size unstated.
static uint64_t stub_size(Elf_Scn *section, const GElf_Shdr *header)
{
    if (header->sh_entsize >= STATIC_STUB_SIZE)
        return header->sh_entsize;
    static const uint8_t short_jump_padding[] = {0x66, 0x90};
    const Elf_Data *data = elf_rawdata(section, NULL);
    bool is_short = data && data->d_buf && data->d_size >= STATIC_STUB_SIZE &&
                    memcmp((const uint8_t *)data->d_buf + 6, short_jump_padding, 2) == 0;
    return is_short ? STATIC_STUB_SIZE : USUAL_STUB_SIZE;
}

bool plt_find_stub(Elf *binary, uint64_t elf_address, PltStub *stub, AddressRange *same)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            !is_plt(elf_file_section_name(binary, &header)))
            continue;
        uint64_t offset = elf_address - header.sh_addr;
        if (elf_address < header.sh_addr) {
            address_range_narrow(same, 0, header.sh_addr);
        } else if (offset >= header.sh_size) {
            address_range_narrow(same, header.sh_addr + header.sh_size, UINT64_MAX);
        } else {
            uint64_t size = stub_size(section, &header), start = elf_address - offset % size;
            *stub = (PltStub){{start, start + size}, section};
            address_range_narrow(same, start, start + size);
            return true;
        }
    }
    return false;
}

// `jmp *slot(%rip)`, after an optional endbr64 and bnd prefix.
static uint64_t x86_64_slot(Cursor code, uint64_t address)
{
    static const uint8_t landing_pad[] = {0xf3, 0x0f, 0x1e, 0xfa};
    size_t size = code.left;
    if (size > sizeof landing_pad && memcmp(code.at, landing_pad, sizeof landing_pad) == 0)
        cursor_bytes(&code, sizeof landing_pad);
    if (code.left && code.at[0] == 0xf2)
        cursor_u8(&code);
    if (cursor_u16(&code) != 0x25ff)
        return 0;
    int32_t displacement = (int32_t)cursor_u32(&code);
    return address + (size - code.left) + displacement;
}

// `adrp x16, page` and then `ldr x17, [x16, offset]`.
static uint64_t aarch64_slot(Cursor code, uint64_t address)
{
    uint32_t page = cursor_u32(&code), load = cursor_u32(&code);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint32_t pages = (page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3);
    int64_t signed_pages = (int64_t)pages - (pages >> 20 ? 1 << 21 : 0);
    return (address & ~0xfffULL) + signed_pages * 4096 + (load >> 10 & 0xfff) * 8;
}

// The address of the pointer that the stub jumps through, or 0.
static uint64_t stub_slot(Elf *binary, const PltStub *stub)
{
    GElf_Ehdr file;
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(stub->section, NULL);
    if (!data || !data->d_buf || !gelf_getehdr(binary, &file) ||
        !gelf_getshdr(stub->section, &header))
        return 0;
    Cursor code = cursor_over(data->d_buf, data->d_size);
    cursor_bytes(&code, stub->range.start - header.sh_addr);
    if (file.e_machine == EM_X86_64)
        return x86_64_slot(code, stub->range.start);
    return file.e_machine == EM_AARCH64 ? aarch64_slot(code, stub->range.start) : 0;
}

static const char *relocation_symbol(Elf *binary, const GElf_Shdr *relocations, size_t index)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Scn *symbols = elf_getscn(binary, relocations->sh_link);
    if (index == 0 || !gelf_getshdr(symbols, &header) ||
        !gelf_getsym(elf_getdata(symbols, NULL), (int)index, &symbol))
        return NULL;
    return elf_strptr(binary, header.sh_link, symbol.st_name);
}

const char *plt_stub_target(Elf *binary, const PltStub *stub, uint64_t *resolver)
{
    static const char *const section_names[] = {".rela.plt", ".rela.dyn"};
    uint64_t slot = stub_slot(binary, stub);
    for (size_t i = 0; slot && i < G_N_ELEMENTS(section_names); i++) {
        GElf_Shdr header;
        GElf_Rela relocation;
        Elf_Data *data = elf_getdata(elf_file_section(binary, section_names[i], &header), NULL);
        for (int index = 0; data && gelf_getrela(data, index, &relocation); index++) {
            if (relocation.r_offset != slot)
                continue;
            *resolver = relocation.r_addend;
            return relocation_symbol(binary, &header, GELF_R_SYM(relocation.r_info));
        }
    }
    return NULL;
}

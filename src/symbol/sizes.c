#include "symbol/sizes.h"

#include "symbol/demangle.h"
#include "symbol/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

enum { FILE_COLUMN, CODE_COLUMN };

static void charge(Profile *profile, const char *name, const GElf_Shdr *section, uint64_t bytes)
{
    int64_t cost = (int64_t)MIN(bytes, (uint64_t)G_MAXINT32 << 8);
    StackId stack = profile_push_function(profile, STACK_EMPTY, name);
    profile_add_cost(profile, stack, FILE_COLUMN, cost);
    if (section->sh_flags & SHF_EXECINSTR)
        profile_add_cost(profile, stack, CODE_COLUMN, cost);
}

static bool has_bytes(Elf *elf, size_t index, GElf_Shdr *section)
{
    return gelf_getshdr(elf_getscn(elf, index), section) && section->sh_type != SHT_NOBITS;
}

// `covered` has a member for each section. Of symbols at one address, the first counts.
static void add_symbols(Profile *profile, Elf *elf, uint64_t *covered, size_t section_count)
{
    GElf_Shdr table;
    Elf_Scn *found =
        elf_file_section(elf, ".symtab", &table) ?: elf_file_section(elf, ".dynsym", &table);
    Elf_Data *data = found ? elf_getdata(found, NULL) : NULL;
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        GElf_Shdr section;
        const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
        uint64_t place = symbol.st_value ^ (uint64_t)symbol.st_shndx << 48;
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= section_count ||
            !has_bytes(elf, symbol.st_shndx, &section) || symbol.st_size == 0 ||
            symbol.st_size > section.sh_size - covered[symbol.st_shndx] ||
            !g_hash_table_add(places, g_memdup2(&place, sizeof place)))
            continue;
        g_autofree char *plain = demangle(name);
        covered[symbol.st_shndx] += symbol.st_size;
        charge(profile, plain, &section, symbol.st_size);
    }
}

static void add_object(Profile *profile, Elf *elf)
{
    size_t count = 0;
    if (elf_kind(elf) != ELF_K_ELF || elf_getshdrnum(elf, &count) != 0)
        return;
    g_autofree uint64_t *covered = g_new0(uint64_t, count);
    add_symbols(profile, elf, covered, count);
    for (size_t i = 1; i < count; i++) {
        GElf_Shdr section;
        if (!has_bytes(elf, i, &section) || section.sh_size == covered[i])
            continue;
        g_autofree char *name =
            g_strdup_printf("[section %s]", elf_file_section_name(elf, &section));
        charge(profile, name, &section, section.sh_size - covered[i]);
    }
}

static void add_members(Profile *profile, int fd, Elf *archive)
{
    for (Elf_Cmd command = ELF_C_READ_MMAP; command != ELF_C_NULL;) {
        g_autoptr(Elf) member = elf_begin(fd, command, archive);
        if (!member)
            return;
        add_object(profile, member);
        command = elf_next(member);
    }
}

Profile *sizes_read(const char *path, int64_t file_bytes)
{
    g_autoptr(Profile) profile = profile_new();
    profile_add_column(profile, "file_bytes", "bytes");
    profile_add_column(profile, "code_bytes", "bytes");
    elf_version(EV_CURRENT);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) == ELF_K_AR)
        add_members(profile, fd, elf);
    else
        add_object(profile, elf);
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    int64_t explained = profile_total(profile, FILE_COLUMN);
    if (explained == 0)
        return NULL;
    if (explained < file_bytes)
        charge(profile, "[headers and padding]", &(GElf_Shdr){0}, file_bytes - explained);
    return g_steal_pointer(&profile);
}

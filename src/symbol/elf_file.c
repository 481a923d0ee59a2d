#include "symbol/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

Elf *elf_file_open(const char *path)
{
    // A recording can name any path, and opening a device may have effects.
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    bool usable = elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0;
    close(fd);
    return usable ? g_steal_pointer(&elf) : NULL;
}

Elf *elf_file_open_vdso(void)
{
    ElfW(Ehdr) *header = (ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    elf_version(EV_CURRENT);
    return elf_memory((char *)header, header->e_shoff + header->e_shnum * header->e_shentsize);
}

BuildId elf_file_build_id(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return build_id_from(bytes, MAX(size, 0));
}

static Elf *open_by_build_id(const char *directory, const BuildId *id, const char *suffix)
{
    if (id->size < 2)
        return NULL;
    g_autofree char *text = build_id_text(id);
    g_autofree char *path =
        g_strdup_printf("%s/.build-id/%.2s/%s%s", directory, text, text + 2, suffix);
    g_autoptr(Elf) elf = elf_file_open(path);
    if (!elf)
        return NULL;
    BuildId found = elf_file_build_id(elf);
    return build_id_equal(&found, id) ? g_steal_pointer(&elf) : NULL;
}

Elf *elf_file_open_cached(const BuildId *id)
{
    g_autofree char *directory = g_build_filename(g_get_home_dir(), ".debug", NULL);
    Elf *elf = open_by_build_id(directory, id, "/elf");
    return elf ? elf : open_by_build_id(directory, id, "/vdso");
}

static bool belongs_to(Elf *debug, const BuildId *id, GElf_Word checksum)
{
    BuildId found = elf_file_build_id(debug);
    if (id->size || found.size)
        return build_id_equal(&found, id);
    size_t size = 0;
    const uint8_t *bytes = (const uint8_t *)elf_rawfile(debug, &size);
    return bytes && crc32_z(0, bytes, size) == checksum;
}

// The places are GDB's: see "Debugging Information in Separate Files" in its manual.
static Elf *open_by_link(Elf *binary, const char *binary_path, const BuildId *id)
{
    GElf_Word checksum = 0;
    const char *name = dwelf_elf_gnu_debuglink(binary, &checksum);
    g_autofree char *real_path = name ? realpath(binary_path, NULL) : NULL;
    if (!real_path)
        return NULL;
    g_autofree char *directory = g_path_get_dirname(real_path);
    const char *const places[][2] = {
        {directory, "."}, {directory, ".debug"}, {DEBUG_DIRECTORY, directory}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i][0], places[i][1], name, NULL);
        g_autoptr(Elf) debug = elf_file_open(path);
        if (debug && elf_file_has_dwarf(debug) && belongs_to(debug, id, checksum))
            return g_steal_pointer(&debug);
    }
    return NULL;
}

Elf *elf_file_open_debug(Elf *binary, const char *binary_path)
{
    BuildId id = elf_file_build_id(binary);
    Elf *debug = NULL;
    const char *own_directory = g_getenv("TARE_DEBUG_DIRECTORY");
    if (own_directory)
        debug = open_by_build_id(own_directory, &id, ".debug");
    if (!debug)
        debug = open_by_build_id(DEBUG_DIRECTORY, &id, ".debug");
    return debug ? debug : open_by_link(binary, binary_path, &id);
}

const char *elf_file_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names = 0;
    const char *name =
        elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            g_str_equal(elf_file_section_name(elf, header), name))
            return section;
    }
    return NULL;
}

bool elf_file_has_dwarf(Elf *elf)
{
    GElf_Shdr header;
    return elf_file_section(elf, ".debug_info", &header) ||
           elf_file_section(elf, ".zdebug_info", &header);
}

bool elf_file_exports(Elf *elf, const char *name)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = elf_getdata(elf_file_section(elf, ".dynsym", &header), NULL);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        if (symbol.st_shndx != SHN_UNDEF &&
            g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), name) == 0)
            return true;
    }
    return false;
}

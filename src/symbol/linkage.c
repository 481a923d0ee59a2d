#include "symbol/linkage.h"

#include "symbol/elf_file.h"

bool program_is_static(const char *path)
{
    g_autoptr(Elf) elf = elf_file_open(path);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            return false;
    }
    return elf != NULL;
}

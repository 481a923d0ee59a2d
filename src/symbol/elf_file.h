// Opens ELF files, and finds the separate files that hold their debug information. Only local
// files are consulted.
#pragma once

#include "symbol/build_id.h"

#include <gelf.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

// NULL unless it is a regular file in ELF format. It is mapped, and holds no descriptor.
Elf *elf_file_open(const char *path);
// The code that the running kernel maps into every process.
Elf *elf_file_open_vdso(void);
// The copy that `perf record` kept of a binary, or NULL.
Elf *elf_file_open_cached(const BuildId *id);
// By build id, then by .gnu_debuglink; or NULL. A file from another build is never returned.
Elf *elf_file_open_debug(Elf *binary, const char *binary_path);

BuildId elf_file_build_id(Elf *elf);
// Of a section, or "".
const char *elf_file_section_name(Elf *elf, const GElf_Shdr *header);
// NULL unless the section is there with its contents.
Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header);
bool elf_file_has_dwarf(Elf *elf);
// Whether it defines that dynamic symbol.
bool elf_file_exports(Elf *elf, const char *name);

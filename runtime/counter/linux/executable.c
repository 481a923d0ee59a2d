#include "executable.h"

#include <linux/limits.h>
#include <string.h>

#define ADDRESS_LIMIT (UINT64_C(1) << 47)

static bool is_elf(const Elf64_Ehdr *file)
{
    return memcmp(file->e_ident, ELFMAG, SELFMAG) == 0;
}

bool executable_is_foreign(const Elf64_Ehdr *file, unsigned machine)
{
    return is_elf(file) && file->e_type != ET_REL && file->e_machine != EM_NONE &&
           (file->e_machine != machine || file->e_ident[EI_CLASS] == ELFCLASS32);
}

const char *executable_check_header(const Elf64_Ehdr *file, unsigned machine)
{
    if (!is_elf(file))
        return "it is not an ELF file; a script needs #! as its first two bytes";
    if (file->e_type == ET_REL)
        return "it is an object file; link it first";
    if (file->e_machine != machine || (file->e_type != ET_EXEC && file->e_type != ET_DYN) ||
        file->e_phentsize != sizeof(Elf64_Phdr) || file->e_phnum > EXECUTABLE_MAX_SEGMENTS)
        return "its ELF header is damaged; build it again";
    return NULL;
}

static bool lies_within(uint64_t start, uint64_t size, uint64_t limit)
{
    return size <= limit && start <= limit - size;
}

static const char *check_loaded(const Elf64_Phdr *segment, uint64_t file_size)
{
    if (segment->p_filesz > segment->p_memsz ||
        !lies_within(segment->p_vaddr, segment->p_memsz, ADDRESS_LIMIT) ||
        (segment->p_filesz && (segment->p_vaddr - segment->p_offset) % EXECUTABLE_PAGE_BYTES))
        return "one of its segments is damaged; build it again";
    // The rest of a file's last page reads as zeros.
    uint64_t readable = (file_size + EXECUTABLE_PAGE_BYTES - 1) & -(uint64_t)EXECUTABLE_PAGE_BYTES;
    if (segment->p_filesz && !lies_within(segment->p_offset, segment->p_filesz, readable))
        return "it is cut short; build it again";
    return NULL;
}

const char *executable_check_segments(const ElfHeaders *headers, uint64_t file_size)
{
    const Elf64_Phdr *loader = executable_find_segment(headers, PT_INTERP);
    if (loader && (loader->p_filesz < 2 || loader->p_filesz > PATH_MAX ||
                   !lies_within(loader->p_offset, loader->p_filesz, file_size)))
        return "the name of its loader is damaged; build it again";
    const char *fault = NULL;
    bool has_contents = false;
    for (size_t i = 0; i < headers->file.e_phnum && !fault; i++) {
        const Elf64_Phdr *segment = &headers->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        fault = check_loaded(segment, file_size);
        has_contents |= segment->p_memsz > 0;
    }
    return fault || has_contents ? fault : "it has no segment to load; build it again";
}

const Elf64_Phdr *executable_find_segment(const ElfHeaders *headers, uint32_t type)
{
    for (size_t i = 0; i < headers->file.e_phnum; i++)
        if (headers->segments[i].p_type == type)
            return &headers->segments[i];
    return NULL;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

// Whatever follows the interpreter is one argument. Only that may be cut short.
const char *executable_split_line(char line[EXECUTABLE_LINE_BYTES], ScriptLine *script)
{
    char *name = line + 2, *end = name, *last = line + EXECUTABLE_LINE_BYTES - 1;
    while (end < last && *end && *end != '\n')
        end++;
    while (name < end && is_blank(*name))
        name++;
    char *rest = name;
    while (rest < end && !is_blank(*rest))
        rest++;
    if (rest == name)
        return "its #! line names no interpreter";
    if (rest == last && *last && *last != '\n' && !is_blank(*last))
        return "the interpreter on its #! line has too long a path; 253 bytes fit";
    while (is_blank(end[-1]))
        end--;
    *end = '\0';
    while (is_blank(*rest))
        *rest++ = '\0';
    *script = (ScriptLine){name, *rest ? rest : NULL};
    return NULL;
}

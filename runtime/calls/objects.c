#include "objects.h"

#include <stdatomic.h>
#include <stddef.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { VERSION_INDEX_MASK = 0x7fff };

typedef struct {
    uintptr_t address; // to look for, or 0 to count down `position`
    unsigned position;
    Object *object;
} Search;

static int examine(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    Object object = {info->dlpi_name, info->dlpi_addr, UINTPTR_MAX, 0,
                     info->dlpi_phdr, info->dlpi_phnum};
    for (unsigned i = 0; i < object.segment_count; i++) {
        const Elf64_Phdr *segment = &object.segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!object.end)
            object.start = object.bias + segment->p_vaddr;
        object.end = object.bias + segment->p_vaddr + segment->p_memsz;
    }
    if (search->address ? !object_holds(&object, (void *)search->address) : search->position--)
        return 0;
    *search->object = object;
    return 1;
}

bool object_find(uintptr_t address, Object *object)
{
    return address && dl_iterate_phdr(examine, &(Search){.address = address, .object = object});
}

bool object_at(unsigned position, Object *object)
{
    return dl_iterate_phdr(examine, &(Search){.position = position, .object = object});
}

static int read_unloaded(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = info->dlpi_subs;
    return 1;
}

uint64_t objects_unloaded(void)
{
    uint64_t count = 0;
    dl_iterate_phdr(read_unloaded, &count);
    return count;
}

static const Elf64_Phdr *find_segment(const Object *object, uint32_t type)
{
    for (unsigned i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == type)
            return &object->segments[i];
    return NULL;
}

static uintptr_t dynamic_value(const Object *object, int64_t tag)
{
    const Elf64_Phdr *segment = find_segment(object, PT_DYNAMIC);
    if (!segment)
        return 0;
    const Elf64_Dyn *entry = (const Elf64_Dyn *)(object->bias + segment->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

// The dynamic linker has added the bias to some entries and not to others.
static const void *dynamic_table(const Object *object, int64_t tag)
{
    uintptr_t value = dynamic_value(object, tag);
    return (const void *)(!value || value >= object->start ? value : value + object->bias);
}

static bool visit_table(const Object *object, int64_t table_tag, int64_t size_tag,
                        bool (*visit)(const Reference *reference, void *data), void *data)
{
    const Elf64_Rela *relocations = dynamic_table(object, table_tag);
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    size_t count = relocations ? dynamic_value(object, size_tag) / sizeof *relocations : 0;
    for (size_t i = 0; i < count; i++) {
        unsigned index = ELF64_R_SYM(relocations[i].r_info);
        if (!index)
            continue;
        const Elf64_Sym *symbol = &symbols[index];
        bool is_own = symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
        Reference reference = {
            .symbol = names + symbol->st_name,
            .symbol_index = index,
            .place = (void **)(object->bias + relocations[i].r_offset),
            .is_call = table_tag == DT_JMPREL,
            .own_definition = is_own ? (void *)(object->bias + symbol->st_value) : NULL,
        };
        if (visit(&reference, data))
            return true;
    }
    return false;
}

bool object_visit_references(const Object *object,
                             bool (*visit)(const Reference *reference, void *data), void *data)
{
    return visit_table(object, DT_JMPREL, DT_PLTRELSZ, visit, data) ||
           visit_table(object, DT_RELA, DT_RELASZ, visit, data);
}

static const void *follow(const void *entry, uint32_t offset)
{
    return offset ? (const char *)entry + offset : NULL;
}

const char *object_needed_version(const Object *object, unsigned symbol_index)
{
    const Elf64_Half *indices = dynamic_table(object, DT_VERSYM);
    const Elf64_Verneed *file = indices ? dynamic_table(object, DT_VERNEED) : NULL;
    for (; file; file = follow(file, file->vn_next)) {
        const Elf64_Vernaux *version = follow(file, file->vn_aux);
        for (; version; version = follow(version, version->vna_next))
            if (version->vna_other == (indices[symbol_index] & VERSION_INDEX_MASK))
                return (const char *)dynamic_table(object, DT_STRTAB) + version->vna_name;
    }
    return NULL;
}

bool object_defines_versions(const Object *object)
{
    return dynamic_value(object, DT_VERDEF) != 0;
}

bool object_redirect(const Object *object, void **place, void *target)
{
    static atomic_flag is_unprotecting = ATOMIC_FLAG_INIT;

    // The dynamic linker protects the pages up to the one in which the segment ends.
    uintptr_t page_size = getauxval(AT_PAGESZ), page = (uintptr_t)place & -page_size;
    const Elf64_Phdr *sealed = find_segment(object, PT_GNU_RELRO);
    uintptr_t start = sealed ? object->bias + sealed->p_vaddr : 0;
    if (!sealed || page < (start & -page_size) ||
        page >= ((start + sealed->p_memsz) & -page_size)) {
        __atomic_store_n(place, target, __ATOMIC_RELAXED);
        return true;
    }

    while (atomic_flag_test_and_set(&is_unprotecting))
        continue;
    bool is_writable = mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) == 0;
    if (is_writable) {
        __atomic_store_n(place, target, __ATOMIC_RELAXED);
        mprotect((void *)page, page_size, PROT_READ);
    }
    atomic_flag_clear(&is_unprotecting);
    return is_writable;
}

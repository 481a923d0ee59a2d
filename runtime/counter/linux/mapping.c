#include "linux/mapping.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "base/options.h"
#include "base/output.h"
#include "base/world.h"
#include "core/memory.h"
#include "linux/loader.h"
#include "linux/reuse.h"
#include "probes/modules.h"

enum { LOWEST_ADDRESS = 0x10000, ACCESS = PROT_READ | PROT_WRITE | PROT_EXEC };

#define STACK_RESERVE (2 * GIBIBYTE)

static uint64_t heap_start, heap_end;

static bool is_valid(uint64_t address, uint64_t size)
{
    return address % PAGE_BYTES == 0 && size && size < LAYOUT_END && address < LAYOUT_END - size;
}

static bool belongs_to_engine(uint64_t start, uint64_t end)
{
    return (start < LAYOUT_ENGINE_END && end > LAYOUT_ENGINE) ||
           (start < LAYOUT_RESERVE_END && end > LAYOUT_RESERVE) || end > LAYOUT_HOST;
}

// Readies a range for being replaced or changed.
static void claim(uint64_t start, uint64_t size)
{
    if (belongs_to_engine(start, start + size))
        refuse_at("it needs memory where the engine is", start);
    if (memory_has_code_between(start, start + size))
        reuse_save();
    memory_release_code(start, start + size);
}

// The translator reads what the guest runs.
static int readable(int protection)
{
    return protection & PROT_EXEC ? protection | PROT_READ : protection;
}

uint64_t mapping_choose_address(uint64_t hint, uint64_t size, bool near)
{
    hint = page_floor(hint);
    if (hint >= LOWEST_ADDRESS && is_valid(hint, size) && !belongs_to_engine(hint, hint + size) &&
        memory_is_free(hint, hint + size))
        return hint;
    uint64_t address = near ? memory_find_near_gap(size) : 0;
    return address ?: memory_find_far_gap(size);
}

static bool is_elf(int descriptor)
{
    char magic[SELFMAG];
    return KERNEL(pread64, descriptor, magic, sizeof magic, 0) == sizeof magic &&
           memcmp(magic, ELFMAG, sizeof magic) == 0;
}

static uint64_t place(uint64_t hint, uint64_t size, int protection, int flags, int descriptor)
{
    if (flags & MAP_32BIT)
        return memory_find_near_gap(size);
    if (flags & MAP_HUGETLB) {
        uint64_t gap = mapping_choose_address(0, size + 2 * GIBIBYTE, false);
        return (gap + GIBIBYTE - 1) & -GIBIBYTE;
    }
    bool near = protection & PROT_EXEC || (!(flags & MAP_ANONYMOUS) && is_elf(descriptor));
    return mapping_choose_address(hint, size, near);
}

static uint64_t locate_frame_header(const ElfHeaders *elf, uint64_t start, uint64_t file_offset)
{
    uint64_t bias = 0, header = 0;
    for (const Elf64_Phdr *segment = elf->segments; segment < elf->segments + elf->file.e_phnum;
         segment++) {
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            bias = start - file_offset - (segment->p_vaddr - segment->p_offset);
        if (segment->p_type == PT_GNU_EH_FRAME)
            header = segment->p_vaddr;
    }
    return header ? bias + header : 0;
}

static void note_module(uint64_t start, uint64_t end, int descriptor, uint64_t file_offset)
{
    reuse_note_code(start, descriptor);
    ElfHeaders elf;
    if (options.profile && !loader_read_headers(descriptor, &elf))
        modules_map(start, end, descriptor, file_offset,
                    locate_frame_header(&elf, start, file_offset));
}

long mapping_map(uint64_t address, uint64_t size, int protection, int flags, int descriptor,
                 uint64_t offset)
{
    if (size >= LAYOUT_END)
        return -ENOMEM;
    size = page_ceiling(size);
    if (!(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE))) {
        address = place(address, size, protection, flags, descriptor);
        if (!address)
            return -ENOMEM;
        flags |= MAP_FIXED;
    } else if (!is_valid(address, size)) {
        return address % PAGE_BYTES || !size ? -EINVAL : -ENOMEM;
    } else if (!(flags & MAP_FIXED_NOREPLACE)) {
        claim(address, size);
    } else if (belongs_to_engine(address, address + size)) {
        return -EEXIST;
    }
    protection = readable(protection);
    long result = KERNEL(mmap, address, size, protection, flags, descriptor, offset);
    if (result < 0)
        return result;

    bool file = !(flags & MAP_ANONYMOUS), shared = (flags & MAP_TYPE) != MAP_PRIVATE;
    memory_add((Region){address, address + size, protection & ACCESS,
                        (file ? REGION_FILE : 0) | (shared ? REGION_SHARED : 0) |
                            (shared && !file ? REGION_UNSHARED : 0) |
                            (flags & MAP_STACK ? REGION_ONE_STACK : 0)});
    modules_unmap(address, address + size);
    if (file && protection & PROT_EXEC)
        note_module(address, address + size, descriptor, offset);
    return result;
}

static long unmap(uint64_t address, uint64_t size)
{
    size = page_ceiling(size);
    if (!is_valid(address, size))
        return -EINVAL;
    if (memory_is_free(address, address + size))
        return 0;
    claim(address, size);
    long result = KERNEL(munmap, address, size);
    if (result == 0) {
        memory_remove(address, address + size);
        modules_unmap(address, address + size);
    }
    return result;
}

long mapping_syscall_map(Thread *thread UNUSED, Syscall *call)
{
    const uint64_t *argument = call->argument;
    return mapping_map(argument[0], argument[1], argument[2], argument[3], argument[4],
                       argument[5]);
}

long mapping_syscall_unmap(Thread *thread UNUSED, Syscall *call)
{
    return unmap(call->argument[0], call->argument[1]);
}

long mapping_protect(Thread *thread UNUSED, Syscall *call)
{
    uint64_t address = call->argument[0], size = page_ceiling(call->argument[1]);
    int protection = call->argument[2];
    if (!is_valid(address, size))
        return KERNEL(mprotect, address, size, protection);
    const Region *region = memory_find(address);
    if (!region)
        return -ENOMEM;
    protection = readable(protection);
    if (region->protection == protection && address + size <= region->end)
        return 0;
    uint64_t start = protection & PROT_GROWSDOWN ? region->start : address, end = address + size;
    claim(start, end - start);
    long result = KERNEL(mprotect, address, size, protection);
    if (result == 0) {
        memory_protect(start, end, protection & ACCESS);
        reuse_note_protection();
    }
    return result;
}

long mapping_remap(Thread *thread UNUSED, Syscall *call)
{
    uint64_t address = call->argument[0], size = page_ceiling(call->argument[1]);
    uint64_t new_address = call->argument[4], new_size = page_ceiling(call->argument[2]);
    int flags = call->argument[3];
    if (!is_valid(address, new_size) || size >= LAYOUT_END)
        return -EINVAL;
    if (!memory_find(address))
        return -EFAULT;
    claim(address, size);
    if (memory_find(address)->traits & REGION_UNSHARED)
        memory_share();
    Region region = *memory_find(address);
    bool stays = new_size <= size || (memory_is_free(address + size, address + new_size) &&
                                      !belongs_to_engine(address, address + new_size));
    if (flags & MREMAP_FIXED) {
        claim(new_address, new_size);
    } else if (stays && !(flags & MREMAP_DONTUNMAP)) {
        flags &= ~MREMAP_MAYMOVE;
    } else {
        new_address = mapping_choose_address(0, new_size, false);
        if (!(flags & MREMAP_MAYMOVE) || !new_address)
            return -ENOMEM;
        flags |= MREMAP_FIXED;
    }
    long result = KERNEL(mremap, address, size, new_size, flags, new_address);
    if (result < 0)
        return result;
    if (!(flags & MREMAP_DONTUNMAP))
        memory_remove(address, address + size);
    modules_unmap(address, address + size);
    region.start = result;
    region.end = result + new_size;
    memory_add(region);
    return result;
}

long mapping_advise(Thread *thread UNUSED, Syscall *call)
{
    uint64_t address = call->argument[0], size = call->argument[1];
    int advice = call->argument[2];
    if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE)
        memory_release_code(address, address + page_ceiling(size));
    return KERNEL(madvise, address, size, advice);
}

// Where it starts within its page decides which of malloc's blocks straddle two.
long mapping_set_break(Thread *thread UNUSED, Syscall *call)
{
    uint64_t address = call->argument[0];
    if (!heap_start)
        heap_start = heap_end = LAYOUT_HEAP + world_offset(WORLD_HEAP, 256 * MEBIBYTE, 16);
    uint64_t mapped = heap_end != heap_start ? page_ceiling(heap_end) : page_floor(heap_start);
    uint64_t wanted = address == heap_start ? page_floor(address) : page_ceiling(address);
    if (address < heap_start || address >= LAYOUT_MAPPINGS)
        return heap_end;
    if (wanted > mapped &&
        mapping_map(mapped, wanted - mapped, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) < 0)
        return heap_end;
    if (wanted < mapped)
        unmap(wanted, mapped - wanted);
    return heap_end = address;
}

long mapping_attach(Thread *thread UNUSED, Syscall *call)
{
    int segment = call->argument[0], flags = call->argument[2];
    uint64_t address = call->argument[1];
    struct shmid_ds status = {0};
    long result = KERNEL(shmctl, segment, IPC_STAT, &status);
    if (result < 0)
        return result;
    uint64_t size = page_ceiling(status.shm_segsz);
    if (address)
        claim(page_floor(address), size);
    result = KERNEL(shmat, segment, address ?: mapping_choose_address(0, size, false), flags);
    if (result < 0)
        return result;
    int protection =
        PROT_READ | (flags & SHM_RDONLY ? 0 : PROT_WRITE) | (flags & SHM_EXEC ? PROT_EXEC : 0);
    memory_add((Region){result, result + size, protection, REGION_SHARED});
    output_disturb(RECORD_MOVED_BY_PROCESSES);
    return result;
}

long mapping_detach(Thread *thread UNUSED, Syscall *call)
{
    uint64_t address = call->argument[0];
    const Region *region = memory_find(address);
    uint64_t limit = region ? region->end : address, end = address;
    memory_release_code(address, limit);
    long result = KERNEL(shmdt, address);
    // The segment may have been merged with a neighbour, so see how much is gone.
    while (end < limit && KERNEL(msync, end, PAGE_BYTES, MS_ASYNC) == -ENOMEM)
        end += PAGE_BYTES;
    memory_remove(address, end);
    return result;
}

// The kernel grows it, so that the limit on its size works as usual.
void mapping_create_stack(uint64_t size, bool executable)
{
    int protection = PROT_READ | PROT_WRITE | (executable ? PROT_EXEC : 0);
    if (KERNEL(mmap, LAYOUT_STACK_END - size, size, protection,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN | MAP_FIXED_NOREPLACE, -1, 0) < 0)
        refuse("its stack cannot be mapped");
    memory_add(
        (Region){LAYOUT_STACK_END - STACK_RESERVE, LAYOUT_STACK_END, protection, REGION_STACK});
}

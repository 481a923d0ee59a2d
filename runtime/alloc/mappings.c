// Notes the memory that a program takes straight from the kernel: the sign of an allocator of its
// own. The C library's calls to these functions do not come here.
#include "recorder.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Smaller changes of protection are those of loaders and code generators.
enum { LEAST_HEAP_COMMIT = 128 * 1024 };

// The C library's headers give these parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

static void note_mapping(size_t size, void *caller)
{
    recorder_start();
    if (recorder.program && !recorder_is_in_allocator(caller))
        recorder.program->mapped += size;
}

EXPORTED void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *mapping =
        (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd, offset);
    int kind = flags & (MAP_ANONYMOUS | MAP_SHARED | MAP_STACK | MAP_GROWSDOWN);
    if (mapping != MAP_FAILED && kind == MAP_ANONYMOUS && protection & PROT_WRITE)
        note_mapping(size, __builtin_return_address(0));
    return mapping;
}

EXPORTED __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

EXPORTED void *sbrk(intptr_t increment)
{
    static __typeof__(sbrk) *_Atomic next;
    if (!next)
        next = dlsym(RTLD_NEXT, "sbrk");
    if (increment > 0)
        note_mapping(increment, __builtin_return_address(0));
    return next(increment);
}

EXPORTED int mprotect(void *address, size_t size, int protection)
{
    int result = syscall(SYS_mprotect, address, size, (long)protection);
    if (result == 0 && protection == (PROT_READ | PROT_WRITE) && size >= LEAST_HEAP_COMMIT)
        note_mapping(size, __builtin_return_address(0));
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#include "code_pages.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

// Copying more would take longer than a round.
enum { LARGEST_SEGMENT_BYTES = 32 << 20 };

// Both sides run the very same pages of these.
static bool is_system_library(const char *path)
{
    return strncmp(path, "/lib", strlen("/lib")) == 0 ||
           strncmp(path, "/usr/lib", strlen("/usr/lib")) == 0;
}

static int rewrite_code(struct dl_phdr_info *object, size_t size, void *memory_fd)
{
    (void)size;
    bool is_program = !*object->dlpi_name;
    if (!is_program && (!strchr(object->dlpi_name, '/') || is_system_library(object->dlpi_name)))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X) &&
            segment->p_filesz <= LARGEST_SEGMENT_BYTES &&
            pwrite(*(int *)memory_fd, (const void *)start, segment->p_filesz, (off_t)start) < 0)
            return 1;
    }
    return 0;
}

// Writing code onto itself, as a debugger would, makes the kernel copy its pages.
void tare_code_pages_renew(void)
{
    int memory_fd = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
    if (memory_fd < 0)
        return;
    dl_iterate_phdr(rewrite_code, &memory_fd);
    close(memory_fd);
}

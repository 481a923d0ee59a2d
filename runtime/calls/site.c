#include "site.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONGEST_PATH = 1024 }; // a signal handler's stack may be small

// Returns its length, or 0.
static size_t find_path(const Object *object, char *path)
{
    if (!*object->path) {
        long length = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, LONGEST_PATH);
        return length > 0 && length < LONGEST_PATH ? length : 0;
    }
    long start = *object->path == '/' ? 0 : syscall(SYS_getcwd, path, LONGEST_PATH);
    size_t length = strlen(object->path);
    if (start < 0 || start + length >= LONGEST_PATH)
        return 0;
    if (start)
        path[start - 1] = '/';
    memcpy(path + start, object->path, length);
    return start + length;
}

// Two processes may add the same path at once, which only takes room.
static uint32_t intern(Control *control, const char *path, size_t size)
{
    uint32_t used = control->path_bytes;
    const char *known = memmem(control->paths, used, path, size);
    if (known)
        return known - control->paths;
    while (used + size <= CALLS_PATH_BYTES)
        if (atomic_compare_exchange_weak(&control->path_bytes, &used, used + size)) {
            memcpy(control->paths + used, path, size);
            return used;
        }
    return 0;
}

uint64_t site_offset_of(const Object *object, Control *control)
{
    char path[LONGEST_PATH] = "";
    size_t length = find_path(object, path);
    uint64_t offset = length ? intern(control, path, length + 1) : 0;
    return offset ? (offset << CALLS_SITE_ADDRESS_BITS) - object->bias : 0;
}

#include "linux/procfs.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/output.h"
#include "linux/loader.h"
#include "linux/memory.h"
#include "linux/syscall.h"

static const char *const CHANGING_FILES[] = {"stat", "statm", "status", "uptime", "loadavg"};

// What follows /proc/self/ or its like, or NULL.
static const char *own_entry(const Thread *thread, const char *path)
{
    if (!text_starts_with(path, "/proc/"))
        return NULL;
    path += strlen("/proc/");
    if (text_starts_with(path, "self/"))
        return path + strlen("self/");
    if (text_starts_with(path, "thread-self/"))
        return path + strlen("thread-self/");
    return (int64_t)text_read_number(&path, 10) == thread->pid && *path == '/' ? path + 1 : NULL;
}

bool procfs_is_own_executable(const Thread *thread, const char *path)
{
    const char *entry = own_entry(thread, path);
    return entry && strcmp(entry, "exe") == 0;
}

static void copy_map_line(int to, Text *line)
{
    const char *cursor = line->bytes;
    uint64_t start = text_read_number(&cursor, 16);
    cursor++;
    if (text_read_number(&cursor, 16) == LAYOUT_STACK_END)
        text_append(line, " [stack]");
    text_append(line, "\n");
    if (memory_find(start))
        KERNEL(write, to, line->bytes, line->length);
}

static void copy_guest_mappings(int to)
{
    long from = KERNEL(open, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char buffer[4096] = {0};
    Text line;
    text_set(&line, "");
    for (long size; (size = KERNEL(read, from, buffer, sizeof buffer)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (buffer[i] != '\n') {
                text_append(&line, (char[]){buffer[i], '\0'});
                continue;
            }
            copy_map_line(to, &line);
            text_set(&line, "");
        }
    }
    KERNEL(close, from);
}

// `contents` is NULL for the map.
static long open_substitute(const Extent *contents, int flags)
{
    long descriptor = KERNEL(memfd_create, "proc", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (descriptor < 0)
        return descriptor;
    if (contents)
        KERNEL(write, descriptor, contents->address, contents->size);
    else
        copy_guest_mappings(descriptor);
    KERNEL(lseek, descriptor, 0, SEEK_SET);
    return descriptor;
}

bool procfs_open(const Thread *thread, const char *path, int flags, long *result)
{
    if (!text_starts_with(path, "/proc/"))
        return false;
    const char *entry = own_entry(thread, path) ?: path + strlen("/proc/");
    for (size_t i = 0; i < COUNT_OF(CHANGING_FILES); i++)
        if (strcmp(entry, CHANGING_FILES[i]) == 0)
            output_disturb(RECORD_MOVED_BY_IO);
    if (!own_entry(thread, path))
        return false;
    if (strcmp(entry, "mem") == 0 && (flags & O_ACCMODE) != O_RDONLY)
        refuse("it opens /proc/self/mem for writing, and so could change its code unseen");
    const Image *image = loader_image();
    if (strcmp(entry, "exe") == 0)
        *result = KERNEL(open, image->path.bytes, flags);
    else if (strcmp(entry, "maps") == 0)
        *result = open_substitute(NULL, flags);
    else if (strcmp(entry, "cmdline") == 0)
        *result = open_substitute(&image->arguments, flags);
    else if (strcmp(entry, "environ") == 0)
        *result = open_substitute(&image->environment, flags);
    else if (strcmp(entry, "auxv") == 0)
        *result = open_substitute(&image->auxiliary_vector, flags);
    else
        return false;
    return true;
}

long procfs_read_link(Thread *thread, const Syscall *call)
{
    const uint64_t *argument = call->argument + (call->number == SYS_readlinkat);
    Text path;
    if (!memory_read_text(&path, argument[0]) || !procfs_is_own_executable(thread, path.bytes))
        return syscall_forward(thread, call);
    if ((int)argument[2] <= 0)
        return -EINVAL;
    const Text *executable = &loader_image()->path;
    long size = MINIMUM(executable->length, (uint32_t)argument[2]);
    return memory_give(argument[1], executable->bytes, size) ?: size;
}

long procfs_stat(Thread *thread, Syscall *call)
{
    bool relative = call->number != SYS_stat;
    int flags = relative ? call->argument[call->number == SYS_statx ? 2 : 3] : 0;
    Text path;
    if (!(flags & AT_SYMLINK_NOFOLLOW) && memory_read_text(&path, call->argument[relative]) &&
        procfs_is_own_executable(thread, path.bytes))
        call->argument[relative] = (uint64_t)loader_image()->path.bytes;
    return syscall_forward(thread, call);
}

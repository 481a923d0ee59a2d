#include "linux/procfs.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/output.h"
#include "core/memory.h"
#include "linux/forward.h"
#include "linux/loader.h"
#include "linux/proc_text.h"

static bool is_own(const Thread *thread, int32_t owner)
{
    const Thread *other = thread;
    while (other->tid != owner && other->next != thread)
        other = other->next;
    return owner == thread->pid || owner == other->tid;
}

static int32_t owner_of(int directory, const char *path)
{
    Text parent;
    text_set(&parent, path);
    parent.length = text_file_name(path) - path;
    text_append(&parent, ".");
    long descriptor = KERNEL(openat, directory, parent.bytes, O_PATH | O_CLOEXEC);
    bool named = descriptor >= 0 && text_set_descriptor_path(&parent, descriptor);
    KERNEL(close, descriptor);
    return named ? proc_text_owner(parent.bytes) : PROC_NO_PROCESS;
}

bool procfs_is_own_executable(const Thread *thread, int directory, const char *path)
{
    return proc_text_entry(text_file_name(path)) == PROC_EXECUTABLE &&
           is_own(thread, owner_of(directory, path));
}

static void copy_map_line(int to, Text *line)
{
    uint64_t start, end;
    if (!proc_text_range(line->bytes, &start, &end) || !memory_find(start))
        return;
    if (end == LAYOUT_STACK_END)
        text_append(line, " [stack]");
    else if (start >= LAYOUT_HEAP && end <= LAYOUT_MAPPINGS)
        text_append(line, " [heap]");
    text_append(line, "\n");
    KERNEL(write, to, line->bytes, line->length);
}

static void copy_guest_mappings(int to)
{
    long from = KERNEL(open, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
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

static long open_own(ProcEntry entry, int flags)
{
    const Image *image = loader_image();
    switch (entry) {
    case PROC_EXECUTABLE:
        return KERNEL(open, image->path.bytes, flags);
    case PROC_ARGUMENTS:
        return open_substitute(&image->arguments, flags);
    case PROC_ENVIRONMENT:
        return open_substitute(&image->environment, flags);
    case PROC_AUXILIARY_VECTOR:
        return open_substitute(&image->auxiliary_vector, flags);
    default:
        return open_substitute(NULL, flags);
    }
}

bool procfs_open(const Thread *thread, int directory, const char *path, int flags, long *result)
{
    ProcEntry entry = proc_text_entry(text_file_name(path));
    int32_t owner = entry == PROC_OTHER ? PROC_NO_PROCESS : owner_of(directory, path);
    if (owner == PROC_NO_PROCESS)
        return false;
    if (entry == PROC_CHANGING)
        output_disturb(RECORD_MOVED_BY_IO);
    if (entry == PROC_CHANGING || !is_own(thread, owner))
        return false;
    bool writes = (flags & O_ACCMODE) != O_RDONLY;
    if (entry == PROC_MEMORY && writes)
        refuse("it opens /proc/self/mem for writing, and so could change its code unseen");
    // What the kernel would turn down is left for it to.
    if (entry == PROC_MEMORY || writes || flags & O_DIRECTORY ||
        (entry == PROC_EXECUTABLE && flags & O_NOFOLLOW))
        return false;
    *result = open_own(entry, flags);
    return true;
}

long procfs_read_link(Thread *thread, Syscall *call)
{
    bool relative = call->number == SYS_readlinkat;
    const uint64_t *argument = call->argument + relative;
    Text path;
    if (!memory_read_text(&path, argument[0]) ||
        !procfs_is_own_executable(thread, relative ? (int)call->argument[0] : AT_FDCWD, path.bytes))
        return forward(thread, call);
    if ((int)argument[2] <= 0)
        return -EINVAL;
    const Text *executable = &loader_image()->path;
    long size = MINIMUM(executable->length, (uint32_t)argument[2]);
    return memory_give(argument[1], executable->bytes, size) ?: size;
}

uint64_t procfs_descriptor_room(void)
{
    char text[1024] = {0};
    uint64_t room;
    long descriptor = KERNEL(open, "/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    KERNEL(read, descriptor, text, sizeof text - 1);
    KERNEL(close, descriptor);
    return proc_text_field(text, "FDSize:", &room) ? room : 0;
}

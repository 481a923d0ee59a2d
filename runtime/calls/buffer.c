// Files are opened only for a moment, since programs count and close descriptors, and through
// syscall(), since libc's wrappers are cancellation points.
#include "buffer.h"

#include "recorder.h"
#include "shim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_WINDOW_END = 4096 };

Control *buffers_control;
_Atomic uint32_t *buffers_process;

static char directory[PATH_MAX];
static uint32_t inherited_process; // outlives a fork, and so names the parent
static uint32_t parent_process;

static int open_file(const char *name, int flags)
{
    char path[sizeof directory + 16];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return syscall(SYS_openat, AT_FDCWD, path, flags | O_RDWR | O_CLOEXEC, 0600);
}

static Control *map_control(void)
{
    int fd = open_file(CALLS_CONTROL, 0);
    if (fd < 0)
        return NULL;
    off_t size = lseek(fd, 0, SEEK_END);
    Control *control = size >= (off_t)sizeof(Control)
                           ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                           : MAP_FAILED;
    syscall(SYS_close, fd);
    if (control == MAP_FAILED)
        return NULL;
    if (control->function_count == tare_function_count)
        return control;
    munmap(control, size);
    return NULL;
}

static void attach(void)
{
    const char *place = getenv(CALLS_VARIABLE);
    if (!place)
        return;
    snprintf(directory, sizeof directory, "%s", place);
    Control *control = map_control();
    if (!control)
        return;
    control->load_count++;

    size_t size = sizeof *buffers_process;
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED || madvise(page, size, MADV_WIPEONFORK) != 0) {
        control->failure = errno;
        return;
    }
    buffers_process = page;
    buffers_control = control;
}

void buffers_attach(void)
{
    int saved = errno;
    attach();
    errno = saved;
}

static uint32_t this_process(void)
{
    uint32_t none = 0;
    if (!*buffers_process) {
        uint32_t parent = inherited_process, number = ++buffers_control->process_count;
        if (atomic_compare_exchange_strong(buffers_process, &none, number)) {
            parent_process = parent;
            inherited_process = number;
        }
    }
    return *buffers_process;
}

static uint32_t this_thread(uint32_t process)
{
    static THREAD_LOCAL uint32_t number, numbered_in;
    if (numbered_in != process) {
        number = ++buffers_control->thread_count;
        numbered_in = process;
    }
    return number;
}

// Going past the limit would kill the program with SIGXFSZ.
static bool may_reach(uint64_t file_size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || file_size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

static bool map_window(Buffer *buffer, int fd)
{
    // A full disk must show here as an error, not later as SIGBUS.
    if (!may_reach(FIRST_WINDOW_END) || (errno = posix_fallocate(fd, 0, FIRST_WINDOW_END)))
        return false;
    StreamHeader *header = mmap(NULL, CALLS_WINDOW_END, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (header == MAP_FAILED)
        return false;

    *header = (StreamHeader){.process = buffer->process,
                             .parent = parent_process,
                             .thread = this_thread(buffer->process),
                             .pid = getpid(),
                             .tid = gettid()};
    buffer->header = header;
    buffer->at = (uint8_t *)(header + 1);
    buffer->end = (uint8_t *)header + FIRST_WINDOW_END;
    recorder_release_with_thread();
    return true;
}

static bool grow_window(Buffer *buffer, int fd)
{
    size_t size = 4 * (buffer->end - (uint8_t *)buffer->header);
    if (!may_reach(size) || (errno = posix_fallocate(fd, 0, size)))
        return false;
    buffer->end = (uint8_t *)buffer->header + size;
    return true;
}

static bool flush_window(Buffer *buffer, int fd)
{
    StreamHeader *header = buffer->header;
    uint8_t *start = (uint8_t *)(header + 1);
    if (!may_reach(CALLS_WINDOW_END + header->written))
        return false;
    for (uint8_t *from = start; from < buffer->at;) {
        long size = syscall(SYS_pwrite64, fd, from, buffer->at - from,
                            CALLS_WINDOW_END + header->flushed + (from - start));
        if (size < 0 && errno != EINTR)
            return false;
        from += size < 0 ? 0 : size;
    }
    header->flushed = header->written;
    buffer->at = start;
    return true;
}

static bool make_room(Buffer *buffer, size_t size)
{
    if (!buffer->header)
        buffer->stream = buffers_control->stream_count++;
    char name[16];
    snprintf(name, sizeof name, "%u", buffer->stream);
    int fd = open_file(name, O_CREAT);
    if (fd < 0)
        return false;

    bool sound = buffer->header || map_window(buffer, fd);
    while (sound && (size_t)(buffer->end - buffer->at) < size) {
        bool is_full_size = buffer->end == (uint8_t *)buffer->header + CALLS_WINDOW_END;
        sound = is_full_size ? flush_window(buffer, fd) : grow_window(buffer, fd);
    }
    syscall(SYS_close, fd);
    return sound;
}

bool buffer_make_room(Buffer *buffer, size_t size)
{
    uint32_t process = this_process();
    if (buffer->process != process) {
        buffer_release(buffer);
        *buffer = (Buffer){.process = process};
    }
    if (buffer->has_failed)
        return false;

    int saved = errno;
    if (!make_room(buffer, size)) {
        buffers_control->failure = errno;
        buffer->has_failed = true;
        buffer_release(buffer);
    }
    errno = saved;
    return !buffer->has_failed;
}

void buffer_release(Buffer *buffer)
{
    if (buffer->header)
        munmap(buffer->header, CALLS_WINDOW_END);
    buffer->header = NULL;
    buffer->at = buffer->end = NULL;
}

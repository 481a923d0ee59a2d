#include "linux/files.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/output.h"
#include "core/watch.h"
#include "linux/clock.h"
#include "linux/entropy.h"
#include "linux/file_times.h"
#include "linux/memory.h"
#include "linux/process.h"
#include "linux/procfs.h"
#include "linux/scheduler.h"
#include "linux/signals.h"
#include "linux/syscall.h"

typedef enum {
    FILE_UNKNOWN,
    FILE_STEADY,
    FILE_RANDOM,
    FILE_INTERNAL,
    FILE_OUTSIDE,
    FILE_PIPE, // outside too, and its writer has so far kept up
} FileKind;

#define PIPE_PATIENCE_NS (SECOND_NS / 2)

// Device numbers: /dev/null, /dev/zero and the like have major 1.
enum { MEMORY_DEVICES = 1, DEVICE_RANDOM = 0x108, DEVICE_URANDOM = 0x109 };

static uint8_t kinds[4096];

static void set_kind(int descriptor, FileKind kind)
{
    if ((unsigned)descriptor < COUNT_OF(kinds))
        kinds[descriptor] = kind;
}

static FileKind kind_of(int descriptor)
{
    if ((unsigned)descriptor < COUNT_OF(kinds) && kinds[descriptor])
        return kinds[descriptor];
    struct stat status = {0};
    if (KERNEL(fstat, descriptor, &status) < 0)
        return FILE_STEADY;
    FileKind kind = S_ISFIFO(status.st_mode) ? FILE_PIPE : FILE_OUTSIDE;
    if (S_ISCHR(status.st_mode) && status.st_rdev >> 8 == MEMORY_DEVICES)
        kind = status.st_rdev == DEVICE_RANDOM || status.st_rdev == DEVICE_URANDOM ? FILE_RANDOM
                                                                                   : FILE_STEADY;
    else if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode))
        kind = FILE_STEADY;
    set_kind(descriptor, kind);
    return kind;
}

bool files_is_steady(int descriptor)
{
    return kind_of(descriptor) == FILE_STEADY;
}

void files_note_internal(int descriptor)
{
    set_kind(descriptor, FILE_INTERNAL);
}

void files_note_polled(int descriptor)
{
    if (kind_of(descriptor) >= FILE_OUTSIDE)
        output_disturb(RECORD_MOVED_BY_IO);
}

void files_forget(int descriptor)
{
    set_kind(descriptor, FILE_UNKNOWN);
}

void files_forget_all(void)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i] != FILE_OUTSIDE)
            kinds[i] = FILE_UNKNOWN;
}

long files_open(Thread *thread, const Syscall *call)
{
    bool relative = call->number == SYS_openat;
    int directory = relative ? (int)call->argument[0] : AT_FDCWD;
    uint64_t path_address = call->argument[relative];
    int flags = call->argument[relative + 1];
    Text path;
    long result;
    if (memory_read_text(&path, path_address) && procfs_open(thread, path.bytes, flags, &result))
        return result;
    struct stat status = {0};
    bool may_block = scheduler_has_others(thread) && !(flags & O_NONBLOCK) &&
                     KERNEL(newfstatat, directory, path_address, &status, 0) == 0 &&
                     S_ISFIFO(status.st_mode);
    result = may_block ? scheduler_forward_blocking(thread, call) : syscall_forward(thread, call);
    if (result >= 0)
        file_times_note_open(result, flags);
    return result;
}

static int message_flags(const Syscall *call)
{
    switch (call->number) {
    case SYS_recvmsg:
    case SYS_sendmsg:
        return call->argument[2];
    case SYS_recvfrom:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmmsg:
        return call->argument[3];
    default:
        return 0;
    }
}

static bool is_ready(int descriptor, short events)
{
    return KERNEL(poll, &((struct pollfd){descriptor, events}), 1, 0) > 0;
}

static bool never_blocks(const Syscall *call)
{
    return message_flags(call) & MSG_DONTWAIT ||
           KERNEL(fcntl, call->argument[0], F_GETFL) & O_NONBLOCK;
}

// `completes` says that the call will not block once the descriptor is ready.
static long transfer(Thread *thread, const Syscall *call, short events, bool completes)
{
    int descriptor = call->argument[0];
    if ((completes && is_ready(descriptor, events)) || never_blocks(call))
        return syscall_forward(thread, call);
    if (!completes || kind_of(descriptor) != FILE_INTERNAL)
        return scheduler_forward_blocking(thread, call);
    Wait wait = {UINT64_MAX, &(struct pollfd){descriptor, events}, 1};
    if (scheduler_wait(thread, wait) == WAKE_SIGNAL)
        return signals_interruption(thread);
    return syscall_forward(thread, call);
}

// How much a pipe holds depends on timing, so the reader gets a full buffer unless the writer is
// slow: then it may be waiting for an answer, and is not waited for again.
static long read_pipe(Thread *thread, const Syscall *call)
{
    int descriptor = call->argument[0];
    uint64_t buffer = call->argument[1], size = call->argument[2];
    long done = scheduler_forward_blocking(thread, call);
    if (done <= 0 || (uint64_t)done == size ||
        KERNEL(fcntl, descriptor, F_GETFL) & (O_NONBLOCK | O_DIRECT))
        return done;
    struct pollfd readable = {descriptor, POLLIN};
    // The kernel counts this down.
    struct timespec patience = clock_timespec(PIPE_PATIENCE_NS);
    const Syscall await_more = {SYS_ppoll, {(uint64_t)&readable, 1, (uint64_t)&patience}};
    while ((uint64_t)done < size) {
        long ready = syscall_forward(thread, &await_more);
        if (ready == 0)
            set_kind(descriptor, FILE_OUTSIDE);
        long more = ready > 0 ? KERNEL(read, descriptor, buffer + done, size - done) : 0;
        if (more <= 0)
            break;
        done += more;
    }
    return done;
}

static long scatter_random(uint64_t address, uint64_t count)
{
    long done = 0;
    for (uint64_t i = 0; i < count; i++) {
        struct iovec piece;
        long result = memory_read(&piece, address + i * sizeof piece, sizeof piece)
                          ? entropy_fill((uint64_t)piece.iov_base, piece.iov_len)
                          : -EFAULT;
        if (result < 0)
            return done ?: result;
        done += result;
    }
    return done;
}

long files_read(Thread *thread, const Syscall *call)
{
    const uint64_t *argument = call->argument;
    FileKind kind = kind_of(argument[0]);
    if (call->number == SYS_read || call->number == SYS_pread64) {
        if (kind == FILE_RANDOM)
            return entropy_fill(argument[1], argument[2]);
        watch_allow_write(argument[1], argument[1] + argument[2]);
    }
    bool scatters =
        call->number == SYS_readv || call->number == SYS_preadv || call->number == SYS_preadv2;
    if (kind == FILE_RANDOM && scatters)
        return scatter_random(argument[1], argument[2]);
    if (kind == FILE_STEADY)
        return syscall_forward(thread, call);
    if (kind != FILE_INTERNAL)
        output_disturb(RECORD_MOVED_BY_IO);
    if (!scheduler_has_others(thread))
        return kind == FILE_PIPE && call->number == SYS_read
                   ? read_pipe(thread, call)
                   : scheduler_forward_blocking(thread, call);
    return transfer(thread, call, POLLIN,
                    !(message_flags(call) & MSG_WAITALL) && call->number != SYS_recvmmsg);
}

long files_write(Thread *thread, const Syscall *call)
{
    int descriptor = call->argument[0];
    FileKind kind = kind_of(descriptor);
    bool sized = call->number == SYS_write || call->number == SYS_sendto;
    // Whoever reads the standard streams does not depend on the other threads.
    bool may_stall =
        kind < FILE_INTERNAL || !scheduler_has_others(thread) ||
        (kind >= FILE_OUTSIDE && descriptor <= STDERR_FILENO && !process_has_children());
    long result = may_stall
                      ? syscall_forward(thread, call)
                      : transfer(thread, call, POLLOUT, sized && call->argument[2] <= PIPE_BUF);
    bool cut_short = result == -EAGAIN || result == -EPIPE ||
                     (sized && result >= 0 && (uint64_t)result < call->argument[2]);
    if (kind >= FILE_OUTSIDE && cut_short)
        output_disturb(RECORD_MOVED_BY_IO);
    return result;
}

// libc tries for a name service's socket whenever it looks up a user; finding none is no event.
long files_connect(Thread *thread, const Syscall *call)
{
    struct sockaddr_un address = {0};
    memory_read(&address, call->argument[1], MINIMUM(call->argument[2], sizeof address - 1));
    bool absent = address.sun_family == AF_UNIX && address.sun_path[0] &&
                  KERNEL(access, address.sun_path, F_OK) < 0;
    if (!absent)
        output_disturb(RECORD_MOVED_BY_IO);
    return absent || never_blocks(call) ? syscall_forward(thread, call)
                                        : scheduler_forward_blocking(thread, call);
}

#include "linux/files.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/output.h"
#include "core/memory.h"
#include "linux/clock.h"
#include "linux/descriptors.h"
#include "linux/entropy.h"
#include "linux/file_times.h"
#include "linux/forward.h"
#include "linux/pipes.h"
#include "linux/procfs.h"
#include "linux/scheduler.h"
#include "linux/signals.h"
#include "linux/waits.h"

// The guest's flags. What openat2 may not resolve is left for the kernel to turn down.
static int open_flags(const Syscall *call)
{
    if (call->number != SYS_openat2)
        return call->argument[call->number == SYS_open ? 1 : 2];
    struct open_how how = {0};
    memory_read(&how, call->argument[2], sizeof how);
    return how.flags | (how.resolve & ~RESOLVE_CACHED ? O_NOFOLLOW : 0);
}

long files_open(Thread *thread, Syscall *call)
{
    bool relative = call->number != SYS_open;
    int directory = relative ? (int)call->argument[0] : AT_FDCWD, flags = open_flags(call);
    uint64_t path_address = call->argument[relative];
    Text path;
    long result;
    if (memory_read_text(&path, path_address) &&
        procfs_open(thread, directory, path.bytes, flags, &result))
        return result;
    struct stat status = {0};
    bool may_block = scheduler_has_others(thread) && !(flags & O_NONBLOCK) &&
                     KERNEL(newfstatat, directory, path_address, &status, 0) == 0 &&
                     S_ISFIFO(status.st_mode);
    result = may_block ? scheduler_forward_blocking(thread, call) : forward(thread, call);
    if (result >= 0) {
        descriptors_set_kind(result, FILE_UNKNOWN);
        file_times_note_open(result, flags);
    }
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

// No thread may be blocked on the descriptor meanwhile.
static long try_without_blocking(Thread *thread, const Syscall *call)
{
    int descriptor = call->argument[0], flags = KERNEL(fcntl, descriptor, F_GETFL);
    KERNEL(fcntl, descriptor, F_SETFL, flags | O_NONBLOCK);
    long result = forward(thread, call);
    KERNEL(fcntl, descriptor, F_SETFL, flags);
    return result;
}

// `completes` says that the call will not block once the descriptor is ready. It need not block
// before that either: it may be for no bytes, or a mistake. Only the kernel can tell.
static long transfer(Thread *thread, const Syscall *call, short events, bool completes)
{
    int descriptor = call->argument[0];
    if ((completes && is_ready(descriptor, events)) || never_blocks(call))
        return forward(thread, call);
    if (!completes || descriptors_kind(descriptor) != FILE_INTERNAL)
        return scheduler_forward_blocking(thread, call);
    long result = scheduler_has_any_in_kernel(thread) ? scheduler_forward_blocking(thread, call)
                                                      : try_without_blocking(thread, call);
    if (result != -EAGAIN)
        return result;
    Wait wait = {CLOCK_NEVER, &(struct pollfd){descriptor, events}, 1};
    if (scheduler_wait(thread, wait) == WAKE_SIGNAL)
        return signals_interruption(thread);
    return forward(thread, call);
}

// Processes compete for connections and for the tokens of a job server, so those can be gone by
// the time that a thread which saw them reads.
static bool read_completes(const Syscall *call, FileKind kind)
{
    bool contested = call->number == SYS_accept || call->number == SYS_accept4 ||
                     (call->number == SYS_read && call->argument[2] == 1 && kind != FILE_INTERNAL);
    return !contested && !(message_flags(call) & MSG_WAITALL) && call->number != SYS_recvmmsg;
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

long files_read(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument;
    FileKind kind = descriptors_kind(argument[0]);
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
        return forward(thread, call);
    if (kind != FILE_INTERNAL)
        output_disturb(RECORD_MOVED_BY_IO);
    long result;
    if (scheduler_has_others(thread))
        result = transfer(thread, call, POLLIN, read_completes(call, kind));
    else if (kind == FILE_PIPE && call->number == SYS_read)
        result = pipes_read(thread, call);
    else
        result = scheduler_forward_blocking(thread, call);
    if (result == -EAGAIN && kind != FILE_INTERNAL)
        pipes_note_time_limit();
    return result;
}

// UINT64_MAX where that is not known.
static uint64_t bytes_to_write(const Syscall *call, bool sized)
{
    struct iovec pieces[16];
    uint64_t count = call->argument[2], bytes = 0;
    if (sized)
        return count;
    if (call->number != SYS_writev || count > COUNT_OF(pieces) ||
        !memory_read(pieces, call->argument[1], count * sizeof *pieces))
        return UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        bytes += MINIMUM(pieces[i].iov_len, UINT32_MAX);
    return bytes;
}

static long write_beside_others(Thread *thread, const Syscall *call, FileKind kind, bool sized)
{
    int descriptor = call->argument[0];
    if (kind == FILE_PIPE && call->number == SYS_write && !never_blocks(call))
        return pipes_write(thread, call);
    // Whoever reads a terminal does not depend on the other threads.
    char settings[64];
    if (kind == FILE_OUTSIDE && descriptor <= STDERR_FILENO &&
        KERNEL(ioctl, descriptor, TCGETS, settings) == 0)
        return forward(thread, call);
    // The queue of a datagram's receiver may be full although this socket is ready.
    if (call->number == SYS_sendto && call->argument[4] && !never_blocks(call)) {
        Syscall attempt = *call;
        attempt.argument[3] |= MSG_DONTWAIT;
        long result = call->argument[2] <= PIPE_BUF ? forward(thread, &attempt) : -EAGAIN;
        return result == -EAGAIN ? scheduler_forward_blocking(thread, call) : result;
    }
    return transfer(thread, call, POLLOUT, bytes_to_write(call, sized) <= PIPE_BUF);
}

long files_write(Thread *thread, Syscall *call)
{
    FileKind kind = descriptors_kind(call->argument[0]);
    bool sized = call->number == SYS_write || call->number == SYS_sendto;
    long result = kind < FILE_INTERNAL || !scheduler_has_others(thread)
                      ? forward(thread, call)
                      : write_beside_others(thread, call, kind, sized);
    bool cut_short = result == -EAGAIN || result == -EPIPE ||
                     (sized && result >= 0 && (uint64_t)result < call->argument[2]);
    if (kind >= FILE_OUTSIDE && cut_short)
        output_disturb(RECORD_MOVED_BY_IO);
    return result;
}

// libc tries for a name service's socket whenever it looks up a user; finding none is no event.
long files_connect(Thread *thread, Syscall *call)
{
    struct sockaddr_un address = {0};
    memory_read(&address, call->argument[1], MINIMUM(call->argument[2], sizeof address - 1));
    bool absent = address.sun_family == AF_UNIX && address.sun_path[0] &&
                  KERNEL(access, address.sun_path, F_OK) < 0;
    if (!absent)
        output_disturb(RECORD_MOVED_BY_IO);
    return absent || never_blocks(call) ? forward(thread, call)
                                        : scheduler_forward_blocking(thread, call);
}

long files_await_outside(Thread *thread, Syscall *call)
{
    output_disturb(RECORD_MOVED_BY_IO);
    return scheduler_forward_blocking(thread, call);
}

long files_await_queue(Thread *thread, Syscall *call)
{
    output_disturb(RECORD_MOVED_BY_IO);
    return waits_forward_with_deadline(thread, call, 4, CLOCK_REALTIME);
}

long files_splice(Thread *thread, Syscall *call)
{
    int first = call->argument[0], second = call->argument[call->number == SYS_splice ? 2 : 1];
    bool steady = descriptors_kind(first) == FILE_STEADY && descriptors_kind(second) == FILE_STEADY;
    return steady ? forward(thread, call) : files_await_outside(thread, call);
}

// A lock that is free costs no wait, and so leaves the count exact.
static long take_lock(Thread *thread, Syscall *call, uint64_t without_waiting)
{
    Syscall attempt = *call;
    attempt.argument[1] = without_waiting;
    long result = forward(thread, &attempt);
    return result == -EAGAIN || result == -EACCES ? files_await_outside(thread, call) : result;
}

long files_lock(Thread *thread, Syscall *call)
{
    return take_lock(thread, call, call->argument[1] | LOCK_NB);
}

long files_control(Thread *thread, Syscall *call)
{
    int operation = call->argument[1];
    if ((int)call->argument[0] == directory_held())
        return -EBADF;
    if (operation == F_SETLKW || operation == F_OFD_SETLKW)
        return take_lock(thread, call, operation == F_SETLKW ? F_SETLK : F_OFD_SETLK);
    bool copies = operation == F_DUPFD || operation == F_DUPFD_CLOEXEC;
    return copies ? descriptors_copy(thread, call) : forward(thread, call);
}

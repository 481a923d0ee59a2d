#include "linux/descriptors.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/directory.h"
#include "base/output.h"
#include "core/memory.h"
#include "linux/forward.h"

// Device numbers: /dev/null, /dev/zero and the like have major 1.
enum { MEMORY_DEVICES = 1, DEVICE_RANDOM = 0x108, DEVICE_URANDOM = 0x109 };

static uint8_t kinds[4096];

static FileKind known_kind(int descriptor)
{
    return (unsigned)descriptor < COUNT_OF(kinds) ? kinds[descriptor] : FILE_UNKNOWN;
}

void descriptors_set_kind(int descriptor, FileKind kind)
{
    if ((unsigned)descriptor < COUNT_OF(kinds))
        kinds[descriptor] = kind;
}

FileKind descriptors_kind(int descriptor)
{
    if (known_kind(descriptor))
        return known_kind(descriptor);
    struct stat status = {0};
    if (KERNEL(fstat, descriptor, &status) < 0)
        return FILE_STEADY;
    FileKind kind = S_ISFIFO(status.st_mode) ? FILE_PIPE : FILE_OUTSIDE;
    if (S_ISCHR(status.st_mode) && status.st_rdev >> 8 == MEMORY_DEVICES)
        kind = status.st_rdev == DEVICE_RANDOM || status.st_rdev == DEVICE_URANDOM ? FILE_RANDOM
                                                                                   : FILE_STEADY;
    else if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode))
        kind = FILE_STEADY;
    descriptors_set_kind(descriptor, kind);
    return kind;
}

// Whoever has polled expects the read that follows to return at once.
void descriptors_note_polled(int descriptor)
{
    if (descriptors_kind(descriptor) < FILE_OUTSIDE)
        return;
    output_disturb(RECORD_MOVED_BY_IO);
    descriptors_set_kind(descriptor, FILE_OUTSIDE);
}

// Those known to lead outside stay so, which is the safe thing to assume.
void descriptors_forget_all(void)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i] != FILE_OUTSIDE)
            kinds[i] = FILE_UNKNOWN;
}

long descriptors_create_channel(Thread *thread, Syscall *call)
{
    long result = forward(thread, call);
    if (result < 0)
        return result;
    int pair[2] = {result, result};
    if (call->number == SYS_pipe || call->number == SYS_pipe2)
        memory_read(pair, call->argument[0], sizeof pair);
    else if (call->number == SYS_socketpair)
        memory_read(pair, call->argument[3], sizeof pair);
    descriptors_set_kind(pair[0], FILE_INTERNAL);
    descriptors_set_kind(pair[1], FILE_INTERNAL);
    return result;
}

static bool is_engines(int descriptor)
{
    return descriptor == directory_held() && descriptor != DIRECTORY_NOT_HELD;
}

long descriptors_copy(Thread *thread, Syscall *call)
{
    if ((call->number == SYS_dup2 || call->number == SYS_dup3) && is_engines(call->argument[1]))
        directory_move();
    long result = forward(thread, call);
    if (result >= 0)
        descriptors_set_kind(result, known_kind(call->argument[0]));
    return result;
}

long descriptors_close(Thread *thread, Syscall *call)
{
    descriptors_set_kind(call->argument[0], FILE_UNKNOWN);
    return is_engines(call->argument[0]) ? -EBADF : forward(thread, call);
}

long descriptors_close_range(Thread *thread, Syscall *call)
{
    uint32_t first = call->argument[0], last = call->argument[1], held = directory_held();
    for (size_t i = first; i <= last && i < COUNT_OF(kinds); i++)
        kinds[i] = FILE_UNKNOWN;
    if (!is_engines(held) || held < first || held > last)
        return forward(thread, call);
    long result = held > first ? KERNEL(close_range, first, held - 1, call->argument[2]) : 0;
    return result ?: held < last ? KERNEL(close_range, held + 1, last, call->argument[2]) : 0;
}

// Only the kernel can wait as these options ask, and they hold for copies of the descriptor too.
long descriptors_set_socket_option(Thread *thread, Syscall *call)
{
    int option = call->argument[2];
    if ((int)call->argument[1] == SOL_SOCKET &&
        (option == SO_RCVTIMEO || option == SO_SNDTIMEO || option == SO_RCVLOWAT) &&
        known_kind(call->argument[0]) == FILE_INTERNAL)
        descriptors_forget_all();
    return forward(thread, call);
}

long descriptors_control_poller(Thread *thread, Syscall *call)
{
    if ((int)call->argument[1] != EPOLL_CTL_DEL)
        descriptors_note_polled(call->argument[2]);
    return forward(thread, call);
}

#include "linux/file_times.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/memory.h"
#include "linux/calendar.h"
#include "linux/clock.h"
#include "linux/forward.h"
#include "linux/loader.h"
#include "linux/procfs.h"

// What a call asks about: a descriptor, or a path from it.
typedef struct {
    int descriptor;
    uint64_t path; // its address, or 0
    int flags;
} Subject;

typedef struct {
    uint32_t mode;
    uint64_t links, changed_ns;
} Status;

// The kernel dates the files of these from when they are first looked up.
static bool is_made_up(int descriptor)
{
    struct statfs system = {0};
    KERNEL(fstatfs, descriptor, &system);
    return system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
           system.f_type == CGROUP_SUPER_MAGIC || system.f_type == CGROUP2_SUPER_MAGIC;
}

static bool has_telling_time(const Subject *subject, const Status *status)
{
    // Everybody writes to a directory such as /tmp.
    bool common = S_ISDIR(status->mode) && status->mode & S_ISVTX;
    if (!(S_ISREG(status->mode) || S_ISDIR(status->mode)) || !status->links || common)
        return false;
    // stdio asks about the standard streams only to choose a buffer.
    if (!subject->path)
        return subject->descriptor > STDERR_FILENO && !is_made_up(subject->descriptor);
    long descriptor = KERNEL(openat, subject->descriptor, subject->path, O_PATH | O_CLOEXEC);
    bool made_up = is_made_up(descriptor);
    KERNEL(close, descriptor);
    return !made_up;
}

static Status read_status(const Syscall *call, int index)
{
    if (call->number == SYS_statx) {
        const struct statx *status = (const void *)call->argument[index];
        return (Status){status->stx_mode, status->stx_nlink,
                        status->stx_mtime.tv_sec * SECOND_NS + status->stx_mtime.tv_nsec};
    }
    const struct stat *status = (const void *)call->argument[index];
    return (Status){status->st_mode, status->st_nlink,
                    status->st_mtim.tv_sec * SECOND_NS + status->st_mtim.tv_nsec};
}

// Also gives the index of the argument that receives the answer.
static Subject read_subject(const Syscall *call, int *index)
{
    const uint64_t *argument = call->argument;
    switch (call->number) {
    case SYS_fstat:
        *index = 1;
        return (Subject){argument[0]};
    case SYS_newfstatat:
        *index = 2;
        return (Subject){argument[0], argument[1], argument[3]};
    case SYS_statx:
        *index = 4;
        return (Subject){argument[0], argument[1], argument[2]};
    default:
        *index = 1;
        return (Subject){AT_FDCWD, argument[0], call->number == SYS_stat ? 0 : AT_SYMLINK_NOFOLLOW};
    }
}

long file_times_stat(Thread *thread, Syscall *call)
{
    int index;
    Subject subject = read_subject(call, &index);
    Text path;
    if (subject.path && !(subject.flags & AT_SYMLINK_NOFOLLOW) &&
        memory_read_text(&path, subject.path) &&
        procfs_is_own_executable(thread, subject.descriptor, path.bytes))
        subject.path = call->argument[call->number != SYS_stat] =
            (uint64_t)loader_image()->path.bytes;
    long result = forward(thread, call);
    if (result < 0)
        return result;
    // The call has succeeded, so its pointers are good.
    if (subject.path && !*(const char *)subject.path)
        subject.path = 0;
    Status status = read_status(call, index);
    if (calendar_is_new(status.changed_ns) && has_telling_time(&subject, &status))
        calendar_note_new_file(subject.path && S_ISREG(status.mode));
    return result;
}

long file_times_touch(Thread *thread, Syscall *call)
{
    long result = forward(thread, call);
    if (result >= 0)
        calendar_note_write();
    return result;
}

void file_times_note_open(int descriptor, int flags)
{
    struct stat status = {0};
    if (((flags & O_ACCMODE) != O_RDONLY || flags & O_CREAT) &&
        KERNEL(fstat, descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink &&
        !is_made_up(descriptor))
        calendar_note_write();
}

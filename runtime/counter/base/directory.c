#include "base/directory.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "file_remarks.h"

// Out of a program's way, yet low enough not to swell the kernel's table.
enum { HELD_NUMBER = 1000 };

static const char *directory_path;
static int held = DIRECTORY_NOT_HELD;
static bool may_evict;

void directory_init(const char *path)
{
    directory_path = path;
}

// Sets `path`, and returns the descriptor that it starts from.
static int locate(Text *path, const char *name)
{
    text_set(path, held == DIRECTORY_NOT_HELD ? directory_path : ".");
    text_append(path, "/");
    text_append(path, name);
    return held == DIRECTORY_NOT_HELD ? AT_FDCWD : held;
}

long directory_open(const char *name, int flags)
{
    Text path;
    int from = locate(&path, name);
    long descriptor = KERNEL(openat, from, path.bytes, flags | O_CLOEXEC, 0600, 0, FILE_REMARK_OWN);
    if (descriptor != -EMFILE)
        return descriptor;
    struct rlimit limit = {0};
    KERNEL(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    KERNEL(prlimit64, 0, RLIMIT_NOFILE, &((struct rlimit){limit.rlim_max, limit.rlim_max}), NULL);
    int last = limit.rlim_cur - 1;
    if (may_evict)
        KERNEL(close, last == held ? last - 1 : last);
    descriptor = KERNEL(openat, from, path.bytes, flags | O_CLOEXEC, 0600, 0, FILE_REMARK_OWN);
    KERNEL(prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
    return descriptor;
}

void directory_remove(const char *name)
{
    Text path;
    int from = locate(&path, name);
    KERNEL(unlinkat, from, path.bytes, 0, 0, 0, FILE_REMARK_OWN);
}

void directory_may_evict(void)
{
    may_evict = true;
}

// If there is no room, the record is refused when it cannot be written.
static void hold_copy(long descriptor)
{
    long copy = -1;
    for (int lowest = HELD_NUMBER; copy < 0 && lowest > 2; lowest /= 2)
        copy = KERNEL(fcntl, descriptor, F_DUPFD, lowest);
    KERNEL(close, descriptor);
    held = copy < 0 ? DIRECTORY_NOT_HELD : copy;
}

void directory_hold(void)
{
    if (held == DIRECTORY_NOT_HELD)
        hold_copy(directory_open(".", O_PATH));
}

void directory_move(void)
{
    hold_copy(held);
}

int directory_held(void)
{
    return held;
}

void directory_adopt(int descriptor)
{
    held = descriptor;
}

void directory_share(const char *name)
{
    KERNEL(fchmodat, held, ".", 0733);
    KERNEL(fchmodat, held, name, 0666);
}

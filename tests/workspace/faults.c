// Preloaded, makes the file system full or without locks, as FAULT says.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

int flock(int fd, int operation)
{
    if (!is_fault("no-locks"))
        return (int)syscall(SYS_flock, fd, operation);
    errno = ENOLCK;
    return -1;
}

int statvfs64(const char *restrict path, struct statvfs64 *restrict disk)
{
    (void)path;
    fsblkcnt64_t room = is_fault("full") ? 100 : 1 << 30;
    *disk = (struct statvfs64){
        .f_frsize = 4096, .f_blocks = 1 << 30, .f_bfree = room, .f_bavail = room};
    return 0;
}

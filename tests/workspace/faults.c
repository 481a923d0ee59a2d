// Preloaded, makes the file system full or without locks, or takes seccomp or ptrace too
// away, as FAULT says.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

__attribute__((constructor)) static void forbid_seccomp(void)
{
    unsigned other = is_fault("no-watch") ? SYS_ptrace : SYS_seccomp;
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_seccomp, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, other, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    if ((is_fault("no-seccomp") || is_fault("no-watch")) &&
        (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){5, code}) != 0))
        abort();
}

int flock(int fd, int operation)
{
    if (!is_fault("no-locks"))
        return (int)syscall(SYS_flock, fd, operation);
    errno = ENOLCK;
    return -1;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
int statvfs64(const char *restrict path, struct statvfs64 *restrict disk)
{
    (void)path;
    fsblkcnt64_t room = is_fault("full") ? 100 : 1 << 30;
    *disk = (struct statvfs64){
        .f_frsize = 4096, .f_blocks = 1 << 30, .f_bfree = room, .f_bavail = room};
    return 0;
}

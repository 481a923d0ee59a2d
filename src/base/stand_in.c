// All of this runs after fork, so it calls only what is safe in a signal handler.
#include "base/stand_in.h"

#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALL_STOP = SIGTRAP | 0x80, EVENT_SHIFT = 16 };

static bool stops(const struct sock_filter *at, const struct seccomp_data *call)
{
    for (uint32_t value = 0; BPF_CLASS(at->code) != BPF_RET; at++) {
        if (BPF_CLASS(at->code) == BPF_LD)
            memcpy(&value, (const char *)call + at->k, sizeof value);
        else if (BPF_OP(at->code) == BPF_JSET)
            at += value & at->k ? at->jt : at->jf;
        else
            at += value == at->k ? at->jt : at->jf;
    }
    return at->k != SECCOMP_RET_ALLOW;
}

// False once nobody listens.
static bool report_call(pid_t thread, const struct sock_filter *filter, int socket_fd)
{
    struct __ptrace_syscall_info info = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) < 0 ||
        info.op != PTRACE_SYSCALL_INFO_ENTRY)
        return true;
    struct seccomp_notif request = {.pid = thread, .data = {(int)info.entry.nr, info.arch}};
    memcpy(request.data.args, info.entry.args, sizeof request.data.args);
    return (request.data.nr != SYS_ptrace && !stops(filter, &request.data)) ||
           (send(socket_fd, &request, sizeof request, MSG_NOSIGNAL) > 0 &&
            read(socket_fd, &(char){0}, 1) == 1);
}

static void follow(const struct sock_filter *filter, int socket_fd)
{
    int status = 0;
    for (pid_t thread; (thread = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status))
            continue;
        long signal_number = WSTOPSIG(status);
        int event = status >> EVENT_SHIFT;
        if (signal_number == CALL_STOP && !report_call(thread, filter, socket_fd))
            return;
        bool is_suspended = event == PTRACE_EVENT_STOP && signal_number != SIGTRAP;
        ptrace(is_suspended ? PTRACE_LISTEN : PTRACE_SYSCALL, thread, 0,
               event || signal_number == CALL_STOP ? 0 : signal_number);
    }
}

// It keeps no other descriptor, or the ends of its subject's pipes would stay open.
static _Noreturn void trace(pid_t subject, const struct sock_filter *filter, int socket_fd)
{
    const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
    dup2(socket_fd, 0);
    close_range(1, ~0U, 0);
    if (read(0, &(char){0}, 1) == 1 && ptrace(PTRACE_SEIZE, subject, 0, options) == 0 &&
        ptrace(PTRACE_INTERRUPT, subject, 0, 0) == 0 && write(0, "", 1) == 1)
        follow(filter, 0);
    _exit(0);
}

int stand_in_start(const struct sock_filter *filter)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t subject = getpid();
    // As a sibling, so that the subject finds no child that it did not start.
    long tracer = syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
    if (tracer == 0)
        trace(subject, filter, ends[1]);
    close(ends[1]);
    if (tracer < 0)
        return -1;
    prctl(PR_SET_PTRACER, tracer);
    return write(ends[0], "", 1) == 1 && read(ends[0], &(char){0}, 1) == 1 ? ends[0] : -1;
}

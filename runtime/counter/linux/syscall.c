#include "linux/syscall.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "arch/x86_64/sigframe.h"
#include "core/output.h"
#include "core/tally.h"
#include "core/watch.h"
#include "linux/clock.h"
#include "linux/entropy.h"
#include "linux/exec.h"
#include "linux/file_times.h"
#include "linux/files.h"
#include "linux/futex.h"
#include "linux/mapping.h"
#include "linux/memory.h"
#include "linux/process.h"
#include "linux/procfs.h"
#include "linux/scheduler.h"
#include "linux/signals.h"
#include "linux/waits.h"
#include "probes/profile.h"

// Newer than some supported kernel headers.
enum {
    SYSCALL_FUTEX_WAITV = 449,
    SYSCALL_MAP_SHADOW_STACK = 453,
    SYSCALL_FUTEX_REQUEUE = 456,
    SYSCALL_SEAL = 462
};
enum { PROCESS_GET_AUXILIARY_VECTOR = 0x41555856, PROCESS_DISPATCH_SYSCALLS = 59 };

enum { SYSCALL_INSTRUCTION_BYTES = 2 };

long syscall_forward(Thread *thread, const Syscall *call)
{
    long result = gate_syscall(&thread->interrupts, call);
    // The kernel cannot write to pages that are protected for the sake of their code.
    if (result == -EFAULT && watch_allow_write(0, LAYOUT_END))
        result = gate_syscall(&thread->interrupts, call);
    return result;
}

// `pair_address` is where the kernel puts two descriptors, or 0 if it returns one.
static long create_channel(Thread *thread, const Syscall *call, uint64_t pair_address)
{
    long result = syscall_forward(thread, call);
    int pair[2] = {result, result};
    if (result >= 0 && (!pair_address || memory_read(pair, pair_address, sizeof pair))) {
        files_note_internal(pair[0]);
        files_note_internal(pair[1]);
    }
    return result;
}

static long control_architecture(Thread *thread, const Syscall *call)
{
    int operation = call->argument[0];
    if (operation == ARCH_SET_GS)
        refuse("it uses the gs segment register");
    if (operation == ARCH_GET_GS)
        return memory_give(call->argument[1], &(uint64_t){0}, sizeof(uint64_t));
    // Shadow stacks and further register files are not part of any CPU profile.
    bool allowed = operation == ARCH_SET_FS || operation == ARCH_GET_FS;
    return allowed ? syscall_forward(thread, call) : -EINVAL;
}

static long control_process(Thread *thread, const Syscall *call)
{
    int operation = call->argument[0];
    bool absent = operation == PR_SET_SECCOMP || operation == PROCESS_GET_AUXILIARY_VECTOR ||
                  operation == PROCESS_DISPATCH_SYSCALLS;
    return absent ? -EINVAL : syscall_forward(thread, call);
}

// The engine's reservations count towards these limits, so the guest would run out too soon.
static long set_limit(Thread *thread, const Syscall *call)
{
    const uint64_t *argument = call->argument + (call->number == SYS_prlimit64);
    int resource = argument[0];
    struct rlimit limit;
    if ((resource == RLIMIT_AS || resource == RLIMIT_DATA) && argument[1] &&
        memory_read(&limit, argument[1], sizeof limit) &&
        limit.rlim_cur < record_address_space(options.profile))
        refuse("it limits its address space or its data");
    return syscall_forward(thread, call);
}

static long get_processor(const uint64_t *argument)
{
    for (size_t i = 0; i < 2; i++)
        if (argument[i] && !memory_write(argument[i], &(uint32_t){0}, sizeof(uint32_t)))
            return -EFAULT;
    return 0;
}

static long forward_outside(Thread *thread, const Syscall *call)
{
    output_disturb(RECORD_MOVED_BY_IO);
    return scheduler_forward_blocking(thread, call);
}

// A lock that is free costs no wait, and so leaves the count exact.
static long take_lock(Thread *thread, const Syscall *call, uint64_t without_waiting)
{
    Syscall attempt = *call;
    attempt.argument[1] = without_waiting;
    long result = syscall_forward(thread, &attempt);
    return result == -EAGAIN || result == -EACCES ? forward_outside(thread, call) : result;
}

static long control_file(Thread *thread, const Syscall *call)
{
    int operation = call->argument[1];
    if (operation == F_SETLKW || operation == F_OFD_SETLKW)
        return take_lock(thread, call, operation == F_SETLKW ? F_SETLK : F_OFD_SETLK);
    return syscall_forward(thread, call);
}

static long splice_files(Thread *thread, const Syscall *call, int from, int to)
{
    return files_is_steady(from) && files_is_steady(to) ? syscall_forward(thread, call)
                                                        : forward_outside(thread, call);
}

static long wait_for_child(Thread *thread, const Syscall *call, int flags)
{
    return flags & WNOHANG ? syscall_forward(thread, call)
                           : scheduler_forward_blocking(thread, call);
}

// A socket with a timeout is no longer waited for in the scheduler.
static long change_descriptors(Thread *thread, const Syscall *call)
{
    const uint64_t *argument = call->argument;
    if (call->number == SYS_close_range)
        files_forget_all();
    else if (call->number == SYS_dup2 || call->number == SYS_dup3)
        files_forget(argument[1]);
    else if (call->number == SYS_close || argument[2] == SO_RCVTIMEO || argument[2] == SO_SNDTIMEO)
        files_forget(argument[0]);
    return syscall_forward(thread, call);
}

static long carry_out(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument;
    switch (call->number) {
    case SYS_mmap:
        return mapping_map(argument[0], argument[1], argument[2], argument[3], argument[4],
                           argument[5]);
    case SYS_munmap:
        return mapping_unmap(argument[0], argument[1]);
    case SYS_mprotect:
    case SYS_pkey_mprotect:
        return mapping_protect(argument[0], argument[1], argument[2]);
    case SYS_mremap:
        return mapping_remap(argument[0], argument[1], argument[2], argument[3], argument[4]);
    case SYS_madvise:
        return mapping_advise(argument[0], argument[1], argument[2]);
    case SYS_brk:
        return mapping_set_break(argument[0]);
    case SYS_shmat:
        return mapping_attach(argument[0], argument[1], argument[2]);
    case SYS_shmdt:
        return mapping_detach(argument[0]);
    case SYS_mlockall: // would fill the engine's reservations, and changes no count
        return 0;
    case SYS_setrlimit:
    case SYS_prlimit64:
        return set_limit(thread, call);

    case SYS_open:
    case SYS_openat:
        return files_open(thread, call);
    case SYS_readlink:
    case SYS_readlinkat:
        return procfs_read_link(thread, call);
    case SYS_stat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_lstat:
    case SYS_fstat:
        return file_times_stat(thread, call);
    case SYS_creat:
    case SYS_mkdir:
    case SYS_mkdirat:
    case SYS_utime:
    case SYS_utimes:
    case SYS_utimensat:
    case SYS_futimesat:
        return file_times_touch(thread, call);
    case SYS_read:
    case SYS_pread64:
    case SYS_readv:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_accept:
    case SYS_accept4:
        return files_read(thread, call);
    case SYS_write:
    case SYS_writev:
    case SYS_pwritev2:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
        return files_write(thread, call);
    case SYS_pipe:
    case SYS_pipe2:
        return create_channel(thread, call, argument[0]);
    case SYS_socketpair:
        return create_channel(thread, call, argument[3]);
    case SYS_eventfd:
    case SYS_eventfd2:
    case SYS_epoll_create:
    case SYS_epoll_create1:
        return create_channel(thread, call, 0);
    case SYS_close:
    case SYS_close_range:
    case SYS_dup2:
    case SYS_dup3:
    case SYS_setsockopt:
        return change_descriptors(thread, call);
    case SYS_fcntl:
        return control_file(thread, call);
    case SYS_flock:
        return take_lock(thread, call, argument[1] | LOCK_NB);
    case SYS_sendfile:
    case SYS_tee:
        return splice_files(thread, call, argument[0], argument[1]);
    case SYS_splice:
        return splice_files(thread, call, argument[0], argument[2]);
    case SYS_epoll_ctl:
        if ((int)argument[1] != EPOLL_CTL_DEL)
            files_note_polled(argument[2]);
        return syscall_forward(thread, call);
    case SYS_connect:
        return files_connect(thread, call);
    case SYS_vmsplice:
    case SYS_msgsnd:
    case SYS_msgrcv:
    case SYS_semop:
    case SYS_semtimedop:
    case SYS_io_getevents:
    case SYS_io_pgetevents:
        return forward_outside(thread, call);
    case SYS_rt_sigtimedwait:
        return signals_wait_for_any(thread, call);
    case SYS_mq_timedsend:
    case SYS_mq_timedreceive:
        output_disturb(RECORD_MOVED_BY_IO);
        return clock_forward_with_deadline(thread, call, 4, CLOCK_REALTIME);

    case SYS_futex:
        return futex_syscall(thread, call);
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        return waits_sleep(thread, call);
    case SYS_poll:
    case SYS_ppoll:
        return waits_poll(thread, call);
    case SYS_select:
    case SYS_pselect6:
        return waits_select(thread, call);
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
        return waits_epoll(thread, call);
    case SYS_pause:
        return waits_for_signal(thread, 0);
    case SYS_rt_sigsuspend:
        return waits_for_signal(thread, argument[0]);
    case SYS_sched_yield:
        scheduler_yield(thread);
        return scheduler_has_others(thread) ? 0 : syscall_forward(thread, call);

    case SYS_clock_gettime:
    case SYS_gettimeofday:
    case SYS_time:
    case SYS_times:
    case SYS_getrusage:
    case SYS_sysinfo:
    case SYS_alarm:
    case SYS_setitimer:
    case SYS_timer_settime:
    case SYS_timerfd_settime:
        return clock_syscall(thread, call);
    case SYS_getrandom:
        return entropy_get_random(thread, call);
    case SYS_getcpu:
        return get_processor(argument);

    case SYS_rt_sigaction:
        return signals_set_action(thread, argument[0], argument[1], argument[2]);
    case SYS_rt_sigprocmask:
        return signals_set_mask(thread, argument[0], argument[1], argument[2]);
    case SYS_rt_sigreturn:
        return signals_return(thread);
    case SYS_sigaltstack:
        return sigframe_set_stack(thread, argument[0], argument[1]);
    case SYS_tkill:
    case SYS_tgkill:
        return signals_send_to_thread(thread, call);

    case SYS_clone:
    case SYS_fork:
    case SYS_vfork:
        return process_clone(thread, call);
    case SYS_execve:
    case SYS_execveat:
        return exec_syscall(thread, call);
    case SYS_wait4:
        return wait_for_child(thread, call, argument[2]);
    case SYS_waitid:
        return wait_for_child(thread, call, argument[3]);
    case SYS_set_tid_address:
        thread->clear_tid = argument[0];
        return thread->tid;
    case SYS_exit:
        return thread_exit(thread, argument[0]);
    case SYS_exit_group:
        process_exit(thread, argument[0]);
    case SYS_arch_prctl:
        return control_architecture(thread, call);
    case SYS_prctl:
        return control_process(thread, call);
    case SYS_ptrace:
        refuse("it traces a process");

    // Programs do without these on older kernels. They would act behind the engine's back, or
    // keep it from writing its record.
    case SYS_clone3:
    case SYS_rseq:
    case SYS_io_uring_setup:
    case SYS_seccomp:
    case SYS_landlock_create_ruleset:
    case SYS_pkey_alloc:
    case SYSCALL_FUTEX_WAITV:
    case SYSCALL_MAP_SHADOW_STACK ... SYSCALL_FUTEX_REQUEUE:
    case SYSCALL_SEAL:
        return -ENOSYS;
    default:
        return syscall_forward(thread, call);
    }
}

void syscall_handle(Thread *thread)
{
    Registers *registers = &thread->registers;
    long number = (int)registers->rax;
    Syscall call = {number,
                    {registers->rdi, registers->rsi, registers->rdx, registers->r10, registers->r8,
                     registers->r9}};
    registers->rcx = registers->rip;
    registers->r11 = registers->flags;
    tally_publish();
    long result = thread->signalled ? SYSCALL_RESTART : carry_out(thread, &call);
    if (result == SYSCALL_RESTART || (result == -EINTR && signals_is_nudged(thread))) {
        registers->rip -= SYSCALL_INSTRUCTION_BYTES;
        gate_totals[0]--;
        if (options.profile)
            profile_add_cost(registers->rip, -1);
    } else if (number != SYS_rt_sigreturn) {
        registers->rax = result;
    }
}

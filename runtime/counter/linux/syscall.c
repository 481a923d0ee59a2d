#include "linux/syscall.h"

#include "base/output.h"
#include "core/memory.h"
#include "core/model.h"
#include "core/tally.h"
#include "linux/clock_calls.h"
#include "linux/descriptors.h"
#include "linux/entropy.h"
#include "linux/exec.h"
#include "linux/file_times.h"
#include "linux/files.h"
#include "linux/forward.h"
#include "linux/futexes.h"
#include "linux/looks.h"
#include "linux/mapping.h"
#include "linux/process.h"
#include "linux/procfs.h"
#include "linux/settings.h"
#include "linux/signals.h"
#include "linux/waits.h"

// Newer than some supported kernel headers.
enum {
    SYSCALL_FUTEX_WAITV = 449,
    SYSCALL_MAP_SHADOW_STACK = 453,
    SYSCALL_FUTEX_WAKE,
    SYSCALL_FUTEX_WAIT,
    SYSCALL_FUTEX_REQUEUE,
    SYSCALL_SEAL = 462
};

// Returns the call's result, or SYSCALL_RESTART. It may change `call`, which is the engine's copy.
typedef long Handler(Thread *thread, Syscall *call);

// For mlockall, which would fill the engine's reservations, and changes no count.
static long pretend(Thread *thread UNUSED, Syscall *call UNUSED)
{
    return 0;
}

// The guest's idea of the time must not become the machine's.
static long forbid(Thread *thread UNUSED, Syscall *call UNUSED)
{
    return -EPERM;
}

static long absent(Thread *thread UNUSED, Syscall *call UNUSED)
{
    return -ENOSYS;
}

static long refuse_tracing(Thread *thread UNUSED, Syscall *call UNUSED)
{
    refuse("it traces a process");
}

// A call without a row goes straight to the kernel, so it must not wait for another thread.
static Handler *const HANDLERS[] = {
    // Memory
    [SYS_mmap] = mapping_syscall_map,
    [SYS_munmap] = mapping_syscall_unmap,
    [SYS_mprotect] = mapping_protect,
    [SYS_pkey_mprotect] = mapping_protect,
    [SYS_mremap] = mapping_remap,
    [SYS_madvise] = mapping_advise,
    [SYS_brk] = mapping_set_break,
    [SYS_shmat] = mapping_attach,
    [SYS_shmdt] = mapping_detach,
    [SYS_mlockall] = pretend,

    // Descriptors
    [SYS_pipe] = descriptors_create_channel,
    [SYS_pipe2] = descriptors_create_channel,
    [SYS_socketpair] = descriptors_create_channel,
    [SYS_eventfd] = descriptors_create_channel,
    [SYS_eventfd2] = descriptors_create_channel,
    [SYS_epoll_create] = descriptors_create_channel,
    [SYS_epoll_create1] = descriptors_create_channel,
    [SYS_dup] = descriptors_copy,
    [SYS_dup2] = descriptors_copy,
    [SYS_dup3] = descriptors_copy,
    [SYS_close] = descriptors_close,
    [SYS_close_range] = descriptors_close_range,
    [SYS_setsockopt] = descriptors_set_socket_option,
    [SYS_epoll_ctl] = descriptors_control_poller,

    // Files and sockets
    [SYS_open] = files_open,
    [SYS_openat] = files_open,
    [SYS_openat2] = files_open,
    [SYS_read] = files_read,
    [SYS_pread64] = files_read,
    [SYS_readv] = files_read,
    [SYS_preadv] = files_read,
    [SYS_preadv2] = files_read,
    [SYS_recvfrom] = files_read,
    [SYS_recvmsg] = files_read,
    [SYS_recvmmsg] = files_read,
    [SYS_accept] = files_read,
    [SYS_accept4] = files_read,
    [SYS_write] = files_write,
    [SYS_writev] = files_write,
    [SYS_pwritev2] = files_write,
    [SYS_sendto] = files_write,
    [SYS_sendmsg] = files_write,
    [SYS_sendmmsg] = files_write,
    [SYS_sendfile] = files_splice,
    [SYS_tee] = files_splice,
    [SYS_splice] = files_splice,
    [SYS_connect] = files_connect,
    [SYS_fcntl] = files_control,
    [SYS_flock] = files_lock,
    [SYS_vmsplice] = files_await_outside,
    [SYS_msgsnd] = files_await_outside,
    [SYS_msgrcv] = files_await_outside,
    [SYS_semop] = files_await_outside,
    [SYS_semtimedop] = files_await_outside,
    [SYS_io_getevents] = files_await_outside,
    [SYS_io_pgetevents] = files_await_outside,
    [SYS_mq_timedsend] = files_await_queue,
    [SYS_mq_timedreceive] = files_await_queue,
    [SYS_readlink] = procfs_read_link,
    [SYS_readlinkat] = procfs_read_link,
    [SYS_stat] = file_times_stat,
    [SYS_lstat] = file_times_stat,
    [SYS_fstat] = file_times_stat,
    [SYS_newfstatat] = file_times_stat,
    [SYS_statx] = file_times_stat,
    [SYS_creat] = file_times_touch,
    [SYS_mkdir] = file_times_touch,
    [SYS_mkdirat] = file_times_touch,
    [SYS_utime] = file_times_touch,
    [SYS_utimes] = file_times_touch,
    [SYS_utimensat] = file_times_touch,
    [SYS_futimesat] = file_times_touch,

    // Waiting
    [SYS_futex] = futexes_syscall,
    [SYS_nanosleep] = waits_sleep,
    [SYS_clock_nanosleep] = waits_sleep,
    [SYS_poll] = waits_poll,
    [SYS_ppoll] = waits_poll,
    [SYS_select] = waits_select,
    [SYS_pselect6] = waits_select,
    [SYS_epoll_wait] = waits_epoll,
    [SYS_epoll_pwait] = waits_epoll,
    [SYS_epoll_pwait2] = waits_epoll,
    [SYS_pause] = waits_for_signal,
    [SYS_rt_sigsuspend] = waits_for_signal,
    [SYS_wait4] = waits_for_child,
    [SYS_waitid] = waits_for_child,
    [SYS_sched_yield] = waits_yield,

    // Time and chance
    [SYS_clock_gettime] = clock_calls_get_time,
    [SYS_gettimeofday] = clock_calls_get_time_of_day,
    [SYS_time] = clock_calls_get_seconds,
    [SYS_times] = clock_calls_get_ticks,
    [SYS_getrusage] = clock_calls_get_usage,
    [SYS_sysinfo] = clock_calls_get_system_information,
    [SYS_alarm] = clock_calls_set_alarm,
    [SYS_setitimer] = clock_calls_set_interval_timer,
    [SYS_timer_settime] = clock_calls_set_timer,
    [SYS_timerfd_settime] = clock_calls_set_timer,
    [SYS_clock_settime] = forbid,
    [SYS_settimeofday] = forbid,
    [SYS_getrandom] = entropy_get_random,

    // Signals
    [SYS_rt_sigaction] = signals_set_action,
    [SYS_rt_sigprocmask] = signals_set_mask,
    [SYS_rt_sigreturn] = signals_return,
    [SYS_rt_sigtimedwait] = signals_wait_for_any,
    [SYS_signalfd] = signals_open_descriptor,
    [SYS_signalfd4] = signals_open_descriptor,
    [SYS_sigaltstack] = signals_set_stack,
    [SYS_tkill] = signals_send_to_thread,
    [SYS_tgkill] = signals_send_to_thread,

    // Processes and threads
    [SYS_clone] = process_clone,
    [SYS_fork] = process_clone,
    [SYS_vfork] = process_clone,
    [SYS_execve] = exec_syscall,
    [SYS_execveat] = exec_syscall,
    [SYS_set_tid_address] = thread_set_tid_address,
    [SYS_exit] = thread_exit,
    [SYS_exit_group] = process_exit,
    [SYS_prctl] = settings_control_process,
    [SYS_setrlimit] = settings_set_limit,
    [SYS_prlimit64] = settings_set_limit,
    [SYS_setuid] = settings_set_user,
    [SYS_setreuid] = settings_set_user,
    [SYS_setresuid] = settings_set_user,
    [SYS_setfsuid] = settings_set_user,
    [SYS_chroot] = settings_change_root,
    [SYS_pivot_root] = settings_change_root,
    [SYS_setns] = settings_change_root,
    [SYS_getcpu] = settings_get_processor,
    [SYS_ptrace] = refuse_tracing,

    // Programs do without these on older kernels. They would act behind the engine's back, or keep
    // it from writing its record.
    [SYS_clone3] = absent,
    [SYS_rseq] = absent,
    [SYS_io_uring_setup] = absent,
    [SYS_userfaultfd] = absent,
    [SYS_seccomp] = absent,
    [SYS_landlock_create_ruleset] = absent,
    [SYS_pkey_alloc] = absent,
    [SYSCALL_FUTEX_WAITV] = absent,
    [SYSCALL_MAP_SHADOW_STACK] = absent,
    [SYSCALL_FUTEX_WAKE] = absent,
    [SYSCALL_FUTEX_WAIT] = absent,
    [SYSCALL_FUTEX_REQUEUE] = absent,
    [SYSCALL_SEAL] = absent,
};

static long carry_out(Thread *thread, Syscall *call)
{
    looks_note(call);
    Handler *handler = (size_t)call->number < COUNT_OF(HANDLERS) ? HANDLERS[call->number] : NULL;
    if (handler)
        return handler(thread, call);
    long result;
    return abi_answer_syscall(call, memory_write, &result) ? result : forward(thread, call);
}

void syscall_handle(Thread *thread)
{
    Registers *registers = &thread->registers;
    const Syscall asked = abi_begin_syscall(registers);
    Syscall call = asked;
    uint64_t address = registers->pc - 1;
    tally_publish();
    if (model)
        model->begin_syscall(address, &asked);
    long result = thread->signalled ? SYSCALL_RESTART : carry_out(thread, &call);
    result = result == -EINTR && signals_is_nudged(thread) ? SYSCALL_RESTART : result;
    if (model)
        model->end_syscall(address, &asked, result);
    if (result == SYSCALL_RESTART) {
        abi_rewind_syscall(registers);
        gate_totals[0]--;
        if (probe)
            probe->add_cost(registers->pc, -1);
    } else if (asked.number != SYS_rt_sigreturn) {
        abi_set_result(registers, result);
    }
}

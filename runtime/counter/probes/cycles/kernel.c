#include "probes/cycles/kernel.h"

#include <sched.h>
#include <sys/mman.h>

#include "probes/cycles/caches.h"
#include "probes/cycles/ledger.h"
#include "probes/cycles/pages.h"
#include "probes/cycles/prices.h"

static int64_t price_of(const Syscall *call)
{
    switch (call->number) {
    // clang-format off
    case SYS_clock_gettime: case SYS_clock_getres: case SYS_gettimeofday: case SYS_time:
    case SYS_getcpu:
        return CALL_IN_VDSO;
    case SYS_read: case SYS_pread64: case SYS_readv: case SYS_preadv: case SYS_preadv2:
    case SYS_write: case SYS_pwrite64: case SYS_writev: case SYS_pwritev: case SYS_pwritev2:
    case SYS_sendfile: case SYS_splice: case SYS_copy_file_range: case SYS_getrandom:
    case SYS_getdents64: case SYS_recvfrom: case SYS_recvmsg: case SYS_sendto: case SYS_sendmsg:
        return CALL_TRANSFER;
    case SYS_open: case SYS_openat: case SYS_openat2: case SYS_stat: case SYS_lstat:
    case SYS_newfstatat: case SYS_statx: case SYS_statfs: case SYS_access: case SYS_faccessat:
    case SYS_faccessat2: case SYS_readlink: case SYS_readlinkat: case SYS_chdir: case SYS_chmod:
    case SYS_fchmodat: case SYS_utimensat: case SYS_pipe: case SYS_pipe2: case SYS_socket:
    case SYS_socketpair:
        return CALL_PATH;
    case SYS_mmap: case SYS_munmap: case SYS_mremap: case SYS_mprotect: case SYS_madvise:
    case SYS_brk:
        return CALL_MAPPING;
    case SYS_futex: case SYS_nanosleep: case SYS_clock_nanosleep: case SYS_wait4: case SYS_waitid:
    case SYS_rt_sigreturn:
        return CALL_SWITCH;
    case SYS_creat: case SYS_mkdir: case SYS_mkdirat: case SYS_rmdir: case SYS_unlink:
    case SYS_unlinkat: case SYS_rename: case SYS_renameat: case SYS_renameat2: case SYS_link:
    case SYS_linkat: case SYS_symlink: case SYS_symlinkat: case SYS_ftruncate: case SYS_connect:
    case SYS_accept: case SYS_accept4:
        return CALL_DIRECTORY;
    case SYS_fsync: case SYS_fdatasync: case SYS_msync: case SYS_sync: case SYS_syncfs:
        return CALL_SYNC;
    case SYS_execve: case SYS_execveat:
        return CALL_EXEC;
    case SYS_vfork:
        return CALL_THREAD;
    case SYS_clone: case SYS_fork:
        return call->number == SYS_clone && call->argument[0] & CLONE_VM ? CALL_THREAD : CALL_FORK;
    // clang-format on
    default:
        return CALL_PLAIN;
    }
}

static void charge_kernel(uint64_t address, const Syscall *call, int64_t ticks)
{
    ledger_charge_at(address, RECORD_KERNEL_TICKS, (uint16_t)(call->number + 1), ticks);
}

static void charge_call(uint64_t address, const Syscall *call, int times)
{
    int64_t cycles = price_of(call);
    if (cycles == CALL_IN_VDSO) {
        ledger_charge_at(address, RECORD_LATENCY_TICKS, 0, TICKS(cycles * times));
        return;
    }
    ledger_charge_at(address, RECORD_SYSTEM_CALLS, (uint16_t)(call->number + 1), times);
    charge_kernel(address, call, TICKS(cycles * times));
}

void kernel_begin_call(uint64_t address, const Syscall *call)
{
    charge_call(address, call, 1);
}

static void populate(Site *site, uint64_t start, uint64_t size)
{
    for (uint64_t page = start; page < start + size; page += PAGE_BYTES)
        pages_touch(site, page);
}

static void follow_memory(Site *site, const Syscall *call, uint64_t result)
{
    static uint64_t heap_end;
    const uint64_t *argument = call->argument;
    switch (call->number) {
    case SYS_read:
    case SYS_pread64:
    case SYS_recvfrom:
        caches_sweep(site, argument[1], MINIMUM(result, argument[2]));
        return;
    case SYS_mmap:
        pages_release(result, argument[1], 0);
        if (argument[3] & MAP_POPULATE)
            populate(site, result, argument[1]);
        return;
    case SYS_madvise:
    case SYS_munmap:
        if (call->number == SYS_munmap || argument[2] == MADV_DONTNEED)
            pages_release(argument[0], argument[1], 0);
        return;
    case SYS_mremap:
        if (argument[2] < argument[1])
            pages_release(argument[0] + argument[2], argument[1] - argument[2], 0);
        if (result != argument[0])
            pages_release(argument[0], argument[1], result);
        return;
    case SYS_brk:
        if (result < heap_end)
            pages_release(result, heap_end - result, 0);
        heap_end = result;
        return;
    default:
        return;
    }
}

void kernel_end_call(uint64_t address, const Syscall *call, long result)
{
    if (result == SYSCALL_RESTART)
        charge_call(address, call, -1);
    int64_t price = price_of(call);
    // An exec that comes back has only looked for its program, as in a search of PATH.
    if (price == CALL_EXEC && result != SYSCALL_RESTART)
        charge_kernel(address, call, TICKS(CALL_PATH - CALL_EXEC));
    if (result < 0)
        return;
    if (price == CALL_TRANSFER)
        charge_kernel(address, call, TICKS(result) / COPIED_BYTES_PER_CYCLE);
    if (price == CALL_FORK && result)
        charge_kernel(address, call, TICKS(pages_count() * FORK_PAGE));
    follow_memory(&(Site){address}, call, result);
}

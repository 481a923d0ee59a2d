#include "layout.h"

#include "common/clock.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

void layout_await(void)
{
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
}

#ifndef __x86_64__

bool layout_is_possible(const char *program)
{
    (void)program;
    return false;
}

int64_t layout_set(pid_t pid, uint64_t number)
{
    (void)pid;
    (void)number;
    return 0;
}

#else

enum { MOST_MAPPINGS = 16, MOST_HEADERS = 32, CALLER_BYTES = 24, AUXV_PAIRS = 32 };
// Addresses are made equal modulo this. AMD's Zen 5 heeds more than 21 bits, and no more than 26.
static const uint64_t SPAN = 1ULL << 30;
// Further than any program is long, so that no mapping lands on one that has yet to move.
static const uint64_t CLEARANCE = 1ULL << 34;

typedef struct {
    uint64_t number, arguments[6];
} Call;

typedef struct {
    pid_t pid;
    int memory;
    struct user_regs_struct registers;
    Call calls[MOST_MAPPINGS + 2];
    size_t call_count;
} Child;

// Makes the system calls that are on its stack, up to one whose number is 0, and stops.
extern const char layout_caller[];
__asm__(".pushsection .rodata\n"
        "layout_caller:\n"
        "1: pop %rax; test %eax, %eax; jz 2f\n"
        "   pop %rdi; pop %rsi; pop %rdx; pop %r10; pop %r8; pop %r9\n"
        "   syscall; jmp 1b\n"
        "2: .fill 8, 1, 0xcc\n"
        ".popsection");

bool layout_is_possible(const char *program)
{
    struct stat status;
    struct rlimit space;
    return stat(program, &status) == 0 && !(status.st_mode & (S_ISUID | S_ISGID)) &&
           getxattr(program, "security.capability", NULL, 0) < 0 &&
           getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur == RLIM_INFINITY;
}

static int open_file_of(pid_t pid, const char *name, int flags)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return open(path, flags | O_CLOEXEC);
}

static bool peek(const Child *child, uint64_t address, void *bytes, size_t size)
{
    return pread(child->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static bool poke(const Child *child, uint64_t address, const void *bytes, size_t size)
{
    return pwrite(child->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static bool is_traced(pid_t pid)
{
    char status[1024] = "";
    int fd = open_file_of(pid, "status", O_RDONLY);
    const char *tracer =
        read(fd, status, sizeof status - 1) > 0 ? strstr(status, "TracerPid:") : NULL;
    close(fd);
    return tracer && strtol(tracer + strlen("TracerPid:"), NULL, 10) == getpid();
}

// False if it has ended instead, in which case it is left to be reaped.
static bool await_trap(pid_t pid)
{
    siginfo_t change;
    while (waitid(P_PID, pid, &change, WEXITED | WSTOPPED | WNOWAIT) == 0 &&
           change.si_code == CLD_TRAPPED) {
        if (change.si_status == SIGTRAP)
            return true;
        ptrace(PTRACE_CONT, pid, NULL, change.si_status);
    }
    return false;
}

// The auxiliary vector follows the count of arguments and two lists, each of which ends in 0.
static uint64_t find_auxv(const Child *child)
{
    uint64_t words[256];
    uint64_t address = child->registers.rsp + sizeof *words;
    for (int ends = 0; ends < 2;) {
        ssize_t size = pread(child->memory, words, sizeof words, (off_t)address);
        if (size <= 0)
            return 0;
        for (size_t i = 0; ends < 2 && i < (size_t)size / sizeof *words; i++) {
            ends += words[i] == 0;
            address += sizeof *words;
        }
    }
    return address;
}

static uint64_t *auxv_value(Elf64_auxv_t *auxv, uint64_t type)
{
    Elf64_auxv_t *pair = auxv;
    while (pair->a_type != type && pair->a_type != AT_NULL && pair < auxv + AUXV_PAIRS - 1)
        pair++;
    return &pair->a_un.a_val;
}

static bool is_on_tmpfs(pid_t pid)
{
    struct statfs system;
    int fd = open_file_of(pid, "exe", O_PATH);
    bool is_on_it = fstatfs(fd, &system) == 0 && system.f_type == TMPFS_MAGIC;
    close(fd);
    return is_on_it;
}

// Writing code onto itself makes the kernel copy its pages.
static void renew_pages(const Child *child, uint64_t start, uint64_t size)
{
    char page[PAGE_SIZE];
    for (uint64_t at = start; at < start + size && peek(child, at, page, sizeof page);
         at += sizeof page)
        poke(child, at, page, sizeof page);
}

// What the program's place must be a multiple of, or 0 if it cannot be moved.
static uint64_t find_alignment(const Child *child, uint64_t address, size_t count)
{
    Elf64_Phdr headers[MOST_HEADERS];
    if (count > MOST_HEADERS || !peek(child, address, headers, count * sizeof *headers))
        return 0;
    uint64_t alignment = PAGE_SIZE;
    bool is_relocated = false;
    for (const Elf64_Phdr *header = headers; header < headers + count; header++) {
        is_relocated |= header->p_type == PT_PHDR && header->p_vaddr != address;
        if (header->p_type == PT_LOAD && header->p_align > alignment)
            alignment = header->p_align;
    }
    return is_relocated && address > 2 * CLEARANCE ? alignment : 0;
}

// Only the program, its loader, the vDSO and the stack are mapped as yet, in that order. Libraries
// will go below the loader, so a filler there decides their places. Returns how far the program
// moves down.
static uint64_t plan_calls(Child *child, uint64_t number, uint64_t alignment, uint64_t loader)
{
    char maps[8192] = "";
    int fd = open_file_of(child->pid, "maps", O_RDONLY);
    size_t length = 0;
    for (ssize_t size; (size = read(fd, maps + length, sizeof maps - 1 - length)) > 0;)
        length += size;
    close(fd);

    uint64_t first = strtoull(maps, NULL, 16);
    uint64_t distance =
        alignment ? CLEARANCE + ((first - number * PAGE_SIZE) % SPAN & -alignment) : 0;
    bool needs_new_pages = is_on_tmpfs(child->pid);
    for (char *line = maps; line && child->call_count < MOST_MAPPINGS;) {
        char *rest = NULL;
        uint64_t start = strtoull(line, &rest, 16);
        uint64_t size = strtoull(rest + 1, NULL, 16) - start;
        if (start + CLEARANCE > loader) {
            uint64_t filler = (start - (number >> 32) * PAGE_SIZE) % SPAN;
            child->calls[child->call_count++] =
                (Call){SYS_mmap,
                       {start - filler, filler, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE}};
            return distance;
        }
        if (strchr(rest, ' ')[3] == 'x' && needs_new_pages)
            renew_pages(child, start, size);
        if (distance)
            child->calls[child->call_count++] = (Call){
                SYS_mremap, {start, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start - distance}};
        line = strchr(rest, '\n');
    }
    child->calls[0].number = 0;
    return 0;
}

// Borrows the loader's first bytes and the stack beyond its end.
static bool make_calls(const Child *child)
{
    char saved[CALLER_BYTES];
    struct user_regs_struct calling = child->registers;
    calling.rsp -= sizeof child->calls;
    return peek(child, calling.rip, saved, sizeof saved) &&
           poke(child, calling.rsp, child->calls, sizeof child->calls) &&
           poke(child, calling.rip, layout_caller, sizeof saved) &&
           ptrace(PTRACE_SETREGS, child->pid, NULL, &calling) == 0 &&
           ptrace(PTRACE_CONT, child->pid, NULL, 0) == 0 && await_trap(child->pid) &&
           poke(child, calling.rip, saved, sizeof saved) &&
           ptrace(PTRACE_SETREGS, child->pid, NULL, &child->registers) == 0;
}

static void move(Child *child, uint64_t number)
{
    static const uint64_t CODE_SEGMENT_OF_64_BITS = 0x33;
    Elf64_auxv_t auxv[AUXV_PAIRS] = {0};
    uint64_t auxv_address = child->registers.cs == CODE_SEGMENT_OF_64_BITS ? find_auxv(child) : 0;
    ssize_t size = pread(child->memory, auxv, sizeof auxv, (off_t)auxv_address);
    uint64_t loader = *auxv_value(auxv, AT_BASE);
    if (!loader)
        return;
    uint64_t *headers = auxv_value(auxv, AT_PHDR);
    uint64_t alignment = find_alignment(child, *headers, *auxv_value(auxv, AT_PHNUM));
    uint64_t distance = plan_calls(child, number, alignment, loader);
    *headers -= distance;
    *auxv_value(auxv, AT_ENTRY) -= distance;
    if (make_calls(child))
        poke(child, auxv_address, auxv, size);
}

int64_t layout_set(pid_t pid, uint64_t number)
{
    clockid_t clock = 0;
    clock_getcpuclockid(pid, &clock);
    if (!is_traced(pid) || !await_trap(pid))
        return 0;
    int64_t cost_ns = -read_clock_ns(clock);
    Child child = {pid, open_file_of(pid, "mem", O_RDWR)};
    if (ptrace(PTRACE_GETREGS, pid, NULL, &child.registers) == 0)
        move(&child, number);
    close(child.memory);
    cost_ns += read_clock_ns(clock);
    ptrace(PTRACE_DETACH, pid, NULL, 0);
    return cost_ns;
}

#endif

// Signals and faults, each checked from the inside.
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "scenario.h"

static volatile sig_atomic_t arrived;
static sigjmp_buf escape;
static siginfo_t last_info;
static mcontext_t last_context;
static char *page;
static int channel[2];

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void note(int number, siginfo_t *info, void *context)
{
    last_info = *info;
    last_context = ((ucontext_t *)context)->uc_mcontext;
    arrived += number > 0;
}

static void note_and_escape(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    siglongjmp(escape, 1);
}

static void note_and_unprotect(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static void set_timer(long microseconds, long interval)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, microseconds}}, NULL);
}

static void fault_has_exact_context(void)
{
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, note_and_unprotect, 0);
    long value = 41, at;
    __asm__ volatile("lea 1f(%%rip), %1; inc %0; stc; 1: mov %0, 8(%2); adc $0, %0"
                     : "+c"(value), "=&d"(at)
                     : "b"(page)
                     : "memory", "cc");
    CHECK(arrived == 1 && value == 43 && ((long *)page)[1] == 42);
    CHECK(last_info.si_addr == page + 8 && last_info.si_code == SEGV_ACCERR);
    CHECK(last_context.gregs[REG_RIP] == at && last_context.gregs[REG_RCX] == 42);
    CHECK(last_context.gregs[REG_EFL] & 1 && last_context.gregs[REG_ERR] & 2);
}

static void fault_in_indirect_call(void)
{
    handle(SIGSEGV, note_and_escape, 0);
    static long sp, at;
    if (!sigsetjmp(escape, 1))
        __asm__ volatile("mov %%rsp, %0; lea 1f(%%rip), %%rax; mov %%rax, %1; 1: call *(%%rcx)"
                         : "=m"(sp), "=m"(at)
                         : "c"(24L)
                         : "rax");
    CHECK(last_context.gregs[REG_RCX] == 24 && last_info.si_addr == (void *)24);
    CHECK(last_context.gregs[REG_RSP] == sp && last_context.gregs[REG_RIP] == at);
}

// The engine copies so short a function into its callers.
long load_plus_one(const void *address);
__asm__(".text; load_plus_one: xor %eax, %eax; stc; adc (%rdi), %rax; ret");

static uint64_t return_address;

static void note_return_address(int number, siginfo_t *info, void *context)
{
    note_and_unprotect(number, info, context);
    return_address = *(uint64_t *)last_context.gregs[REG_RSP];
}

static void fault_in_a_leaf(void)
{
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, note_return_address, 0);
    for (int i = 1; i <= 3; i++) {
        CHECK(load_plus_one(page) == 1 && load_plus_one(page) == 1 && arrived == i);
        CHECK(last_context.gregs[REG_RIP] == (greg_t)load_plus_one + 3);
        CHECK(return_address - (uint64_t)fault_in_a_leaf < 1024);
        mprotect(page, 4096, PROT_NONE);
    }
}

static void fault_in_a_hot_loop(void)
{
    static long readable;
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, note_and_unprotect, 0);
    const void *addresses[100];
    for (size_t i = 0; i < 100; i++)
        addresses[i] = i == 10 ? (void *)page : &readable;
    long left = 99;
    __asm__ volatile("1: mov (%1,%0,8), %%rax; sub $1, %0; mov (%%rax), %%rax; jnz 1b"
                     : "+r"(left)
                     : "r"(addresses)
                     : "rax", "memory", "cc");
    CHECK(arrived == 1 && left == 0);
}

static void timer_interrupts_leaves(void)
{
    handle(SIGALRM, note, 0);
    set_timer(200, 200);
    long sum = 0, trips = 0;
    for (; arrived < 100; trips++)
        sum = load_plus_one(&sum);
    set_timer(0, 0);
    CHECK(sum == trips);
}

static void fault_inside_rep(void)
{
    char *start = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page = start + 4096;
    mprotect(page, 4096, PROT_NONE);
    handle(SIGSEGV, note_and_unprotect, 0);
    long left = 8000;
    __asm__ volatile("rep stosb" : "+D"(start), "+c"(left) : "a"(7) : "memory");
    CHECK(arrived == 1 && left == 0 && page[3903] == 7 && page[3904] == 0);
}

static void call_into_nowhere(void)
{
    static char data[16];
    handle(SIGSEGV, note_and_escape, 0);
    if (!sigsetjmp(escape, 1))
        ((void (*)(void))4096)();
    CHECK(last_context.gregs[REG_RIP] == 4096 && last_info.si_code == SEGV_MAPERR);
    if (!sigsetjmp(escape, 1))
        ((void (*)(void))data)();
    CHECK(last_info.si_addr == data && last_info.si_code == SEGV_ACCERR);
}

static void skip_two_bytes(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += 2;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = number;
}

static void handler_changes_context(void)
{
    handle(SIGILL, skip_two_bytes, 0);
    handle(SIGFPE, skip_two_bytes, 0);
    handle(SIGTRAP, note, 0);
    long result, at;
    __asm__ volatile("lea 1f(%%rip), %1; 1: ud2" : "=a"(result), "=b"(at) : : "memory");
    CHECK(result == SIGILL && last_info.si_addr == (void *)at);
    __asm__ volatile("lea 1f(%%rip), %1; 1: div %%ecx"
                     : "=&a"(result), "=&b"(at)
                     : "c"(0)
                     : "rdx", "memory");
    CHECK(result == SIGFPE && last_info.si_addr == (void *)at);
    __asm__ volatile("lea 1f(%%rip), %0; int3; 1:" : "=b"(at) : : "memory");
    CHECK(arrived == 3 && last_context.gregs[REG_RIP] == at);
}

static int recurse(volatile int depth)
{
    return depth < 0 ? 0 : recurse(depth + 1) + depth;
}

static void stack_overflow_on_alternate_stack(void)
{
    static char stack[65536];
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    handle(SIGSEGV, note_and_escape, SA_ONSTACK);
    if (!sigsetjmp(escape, 1))
        recurse(0);
    stack_t after;
    CHECK(arrived == 1 && sigaltstack(NULL, &after) == 0 && after.ss_flags == 0);
}

static void masks_hold_and_queue(void)
{
    sigset_t blocked, former, pending;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGRTMIN);
    handle(SIGRTMIN, note, 0);
    sigprocmask(SIG_BLOCK, &blocked, &former);
    for (int i = 0; i < 5; i++)
        sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i});
    CHECK(arrived == 0 && sigpending(&pending) == 0 && sigismember(&pending, SIGRTMIN));
    CHECK(sigsuspend(&former) == -1 && arrived == 1 && last_info.si_value.sival_int == 0);
    CHECK(pselect(0, NULL, NULL, NULL, NULL, &former) == -1 && errno == EINTR && arrived == 2);
    sigprocmask(SIG_SETMASK, &former, NULL);
    CHECK(arrived == 5 && last_info.si_value.sival_int == 4);
}

static void feed_channel(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    CHECK(write(channel[1], "x", 1) == 1);
}

static void calls_restart_or_fail(void)
{
    char byte;
    CHECK(pipe(channel) == 0);
    handle(SIGALRM, feed_channel, SA_RESTART);
    set_timer(2000, 0);
    CHECK(read(channel[0], &byte, 1) == 1);
    handle(SIGALRM, note, 0);
    set_timer(2000, 2000);
    CHECK(read(channel[0], &byte, 1) == -1 && errno == EINTR);
    struct timespec left;
    CHECK(nanosleep(&(struct timespec){100}, &left) == -1 && left.tv_sec > 10);
    set_timer(0, 0);
}

static void clobber_vectors(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    if (arrived >= 5)
        set_timer(0, 0);
    __asm__ volatile("pcmpeqd %%xmm7, %%xmm7" : : : "xmm7");
}

static void timer_interrupts_a_loop(void)
{
    handle(SIGALRM, clobber_vectors, 0);
    set_timer(500, 500);
    long kept;
    __asm__ volatile("movq %1, %%xmm7; 1: cmpl $5, %2; jl 1b; movq %%xmm7, %0"
                     : "=r"(kept)
                     : "r"(1234L), "m"(arrived)
                     : "xmm7", "cc");
    CHECK(kept == 1234);
    if (!sigsetjmp(escape, 1)) {
        handle(SIGALRM, note_and_escape, 0);
        set_timer(500, 0);
        __asm__ volatile("1: jmp 1b");
    }
}

static void dies_of_a_fault(void)
{
    *(volatile char *)page = 1;
}

static void dies_of_abort(void)
{
    abort();
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {SCENARIO(fault_has_exact_context),
                                         SCENARIO(fault_in_indirect_call),
                                         SCENARIO(fault_inside_rep),
                                         SCENARIO(call_into_nowhere),
                                         SCENARIO(handler_changes_context),
                                         SCENARIO(stack_overflow_on_alternate_stack),
                                         SCENARIO(masks_hold_and_queue),
                                         SCENARIO(calls_restart_or_fail),
                                         SCENARIO(timer_interrupts_a_loop),
                                         SCENARIO(dies_of_a_fault),
                                         SCENARIO(dies_of_abort),
                                         SCENARIO(fault_in_a_leaf),
                                         SCENARIO(fault_in_a_hot_loop),
                                         SCENARIO(timer_interrupts_leaves),
                                         {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}

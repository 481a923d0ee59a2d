// Code that is written, changed, moved and removed while the program runs.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "scenario.h"

#define ALL (PROT_READ | PROT_WRITE | PROT_EXEC)
#define FAR 0x123400000000

enum { PAGE = 4096, ROUNDS = 300 };

static uint8_t *map(uint64_t address, int protection)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);
    void *memory = mmap((void *)address, 2UL * PAGE, protection, flags, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

// mov $value, %eax; ret
static uint8_t *write_constant(uint8_t *code, int value)
{
    code[0] = 0xb8;
    memcpy(code + 1, &value, sizeof value);
    code[5] = 0xc3;
    return code;
}

static int call(const uint8_t *code)
{
    return ((int (*)(void))code)();
}

static void rewrite_in_place(void)
{
    uint8_t *code = map(0, ALL);
    for (int i = 0; i < ROUNDS; i++)
        CHECK(call(write_constant(code + PAGE - 3, i)) == i);
}

static void rewrite_behind_a_direct_jump(void)
{
    uint8_t *code = map(0, ALL);
    code[0] = 0xe9;
    memcpy(code + 1, &(int){PAGE + 100 - 5}, sizeof(int));
    for (int i = 0; i < ROUNDS; i++) {
        write_constant(code + PAGE + 100, i);
        CHECK(call(code) == i);
    }
}

static void rewrite_the_next_instruction(void)
{
    // incl 1(%rip); mov $0, %eax; ret
    static const uint8_t COUNTER[] = {0xff, 0x05, 1, 0, 0, 0, 0xb8, 0, 0, 0, 0, 0xc3};
    uint8_t *code = memcpy(map(0, ALL), COUNTER, sizeof COUNTER);
    for (int i = 1; i < ROUNDS; i++)
        CHECK(call(code) == i);
}

static void flip_protection(void)
{
    uint8_t *code = map(0, PROT_NONE);
    for (int i = 0; i < ROUNDS; i++) {
        mprotect(code, PAGE, PROT_READ | PROT_WRITE);
        write_constant(code, i);
        mprotect(code, PAGE, PROT_READ | PROT_EXEC);
        CHECK(call(code) == i);
    }
}

static void write_through_another_mapping(void)
{
    int file = memfd_create("code", 0);
    CHECK(ftruncate(file, PAGE) == 0);
    uint8_t *data = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    uint8_t *code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    for (int i = 0; i < ROUNDS; i++) {
        write_constant(data, i);
        CHECK(call(code) == i);
    }
}

static void let_the_kernel_write(void)
{
    int channel[2];
    uint8_t *code = map(0, ALL), source[6];
    CHECK(pipe(channel) == 0 && call(write_constant(code, 1)) == 1);
    CHECK(write(channel[1], write_constant(source, 2), 6) == 6 && read(channel[0], code, 6) == 6);
    CHECK(call(code) == 2 && getcwd((char *)code + 100, 2000));
}

static void reuse_an_address(void)
{
    for (int i = 0; i < 5; i++) {
        CHECK(call(write_constant(map(FAR, ALL), i)) == i);
        uint8_t *moved = mremap((void *)FAR, 2UL * PAGE, 2UL * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
                                FAR + (1 << 20));
        CHECK(call(moved) == i);
    }
}

static void differ_only_in_the_high_half(void)
{
    uint8_t *first = write_constant(map(FAR, ALL), 1);
    CHECK(call(first) == 1);
    uint8_t *second = write_constant(map(FAR + (1UL << 32), ALL), 2);
    for (int i = 0; i < 10; i++)
        CHECK(call(second) == 2 && call(first) == 1);
}

__attribute__((noinline)) static int patched(void)
{
    int value;
    __asm__ volatile("mov $1000, %0; nop; nop; nop; nop; nop" : "=a"(value));
    return value;
}

static void patch_own_text(void)
{
    uint8_t *page = (uint8_t *)((uint64_t)patched & -PAGE);
    CHECK(patched() == 1000 && mprotect(page, 2UL * PAGE, ALL) == 0);
    for (int i = 0; i < 3; i++) {
        write_constant((uint8_t *)patched, i);
        CHECK(patched() == i);
    }
}

// Its caller has had a copy of it.
static void patch_a_leaf(void)
{
    uint8_t *page = (uint8_t *)((uint64_t)patched & -PAGE);
    for (int i = 0; i < 3; i++) {
        CHECK(patched() == 1000 + i && mprotect(page, 2UL * PAGE, ALL) == 0);
        write_constant((uint8_t *)patched, 1001 + i);
    }
}

static ucontext_t contexts[3];

__attribute__((noinline)) static void produce(int which)
{
    for (;;) {
        spin(5000L * which);
        swapcontext(&contexts[which], &contexts[0]);
    }
}

static void switch_stacks(void)
{
    for (int i = 1; i < 3; i++) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack = (stack_t){.ss_sp = malloc(65536), .ss_size = 65536};
        makecontext(&contexts[i], (void (*)(void))produce, 1, i);
    }
    for (int i = 0; i < 100; i++)
        swapcontext(&contexts[0], &contexts[1 + i % 2]);
}

static sigjmp_buf after_fault;

static void leave_fault(int number)
{
    siglongjmp(after_fault, number);
}

static void bring_old_code_back(void)
{
    uint8_t *code = map(0, PROT_READ | PROT_WRITE);
    signal(SIGSEGV, leave_fault);
    for (volatile int i = 0; i < ROUNDS; i++) {
        write_constant(code, i % 3);
        CHECK(sigsetjmp(after_fault, 1) || call(code) < 0);
        mprotect(code, PAGE, PROT_READ | PROT_EXEC);
        CHECK(call(code) == i % 3);
        mprotect(code, PAGE, PROT_READ | PROT_WRITE);
    }
}

static void let_a_child_write(void)
{
    uint8_t *code = mmap(NULL, PAGE, ALL, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(call(write_constant(code, 1)) == 1);
    if (fork() == 0)
        _exit(!write_constant(code, 2));
    wait(NULL);
    CHECK(call(code) == 2);
}

static void load_files_in_turn(void)
{
    uint8_t text[PAGE] = {0}, *code = map(0, PROT_NONE);
    int files[2] = {memfd_create("0", 0), memfd_create("1", 0)};
    for (int i = 0; i < 2; i++)
        CHECK(write(files[i], write_constant(text, i), PAGE) == PAGE);
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(mmap(code, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, files[i % 2], 0));
        CHECK(call(code) == i % 2);
        munmap(code, PAGE);
    }
}

static int one(void)
{
    return 1;
}

static int two(void)
{
    return 2;
}

__attribute__((used)) static int (*const SLOT)(void) = one;

static void rebind_a_read_only_slot(void)
{
    void *volatile slot = (void *)&SLOT, *page = (void *)((uintptr_t)&SLOT & -(uintptr_t)PAGE);
    for (int i = 0; i < 6; i++) {
        int result;
        __asm__ volatile("call *SLOT(%%rip)" : "=a"(result) : : "memory");
        CHECK(result == 1 + i % 2);
        mprotect(page, PAGE, PROT_READ | PROT_WRITE);
        *(int (**)(void))slot = i % 2 ? one : two;
        mprotect(page, PAGE, PROT_READ);
    }
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {SCENARIO(rewrite_in_place),
                                         SCENARIO(rewrite_behind_a_direct_jump),
                                         SCENARIO(rewrite_the_next_instruction),
                                         SCENARIO(flip_protection),
                                         SCENARIO(write_through_another_mapping),
                                         SCENARIO(let_the_kernel_write),
                                         SCENARIO(reuse_an_address),
                                         SCENARIO(differ_only_in_the_high_half),
                                         SCENARIO(patch_own_text),
                                         SCENARIO(patch_a_leaf),
                                         SCENARIO(switch_stacks),
                                         SCENARIO(bring_old_code_back),
                                         SCENARIO(let_a_child_write),
                                         SCENARIO(load_files_in_turn),
                                         SCENARIO(rebind_a_read_only_slot),
                                         {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}

// Prints two numbers. A test can change the first by patching the code, and the second by making a
// file named "other", which changes nothing but a word of the GOT.
#include <stdio.h>
#include <sys/syscall.h>

static __attribute__((noinline)) int patched(void)
{
    volatile int answer = 0x1234501;
    return answer & 0xff;
}

static int one(void)
{
    return 1;
}

static int two(void)
{
    return 2;
}

// libc is not ready yet.
static int (*choose(void))(void)
{
    long result = SYS_access;
    __asm__ volatile("syscall" : "+a"(result) : "D"("other"), "S"(0) : "rcx", "r11", "memory");
    return result ? one : two;
}

int chosen(void) __attribute__((ifunc("choose")));

int main(void)
{
    printf("%d %d\n", patched(), chosen());
}

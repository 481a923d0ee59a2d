// Functions so short that the engine copies them into their callers.
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

enum { TRIPS = 50000, STRIDE = 320 };

long fetch(const char *address);
long divide(long number);
void clear(char *address);
__asm__(".macro leaf name, body:vararg; .text; .type \\name, @function; \\name: .cfi_startproc;"
        ".irp step, \\body; \\step; .endr; ret; .cfi_endproc; .size \\name, . - \\name; .endm;"
        "leaf fetch, \"mov (%rdi), %rax\", \"inc %rax\";"
        "leaf divide, \"mov %rdi, %rax\", \"xor %edx, %edx\", \"div %rdi\";"
        "leaf clear, \"mov $8, %ecx\", \"xor %eax, %eax\", \"rep stosb\"");

static char memory[3][2 * TRIPS * STRIDE];
static volatile long sink;

__attribute__((noipa)) static void once(void)
{
    for (size_t i = 0; i < TRIPS; i++)
        sink = fetch(&memory[0][i * STRIDE]) + divide((long)i + 1);
}

__attribute__((noipa)) static void twice(void)
{
    for (size_t i = 0; i < 2 * (size_t)TRIPS; i++) {
        sink = fetch(&memory[1][i * STRIDE]);
        clear(&memory[2][i * STRIDE]);
    }
}

static void ignore(int number)
{
    sink = number;
}

// With an argument, a timer interrupts it.
int main(int count, char **words)
{
    signal(SIGALRM, ignore);
    if (count > 1)
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    once();
    twice();
    return !words;
}

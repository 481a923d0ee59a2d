// Allocates known amounts and nothing else: `heap WAY`. Exits with 1 if the allocator misbehaves.
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile sink;

static void check(bool condition)
{
    if (!condition)
        _exit(1);
}

static void *filled(void *block, size_t size, size_t alignment)
{
    check(block && (uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= size);
    return sink = memset(block, 0x5a, malloc_usable_size(block));
}

// 9 allocations of 7,100 bytes in all, of which at most 3,000 are held at once.
static void use_family(void)
{
    char *grown = filled(malloc(1000), 1000, 16);
    free(filled(calloc(10, 200), 2000, 16));
    grown = reallocarray(grown, 2, 1000);
    check(grown[999] == 0x5a);
    free(filled(grown, 2000, 16));
    void *aligned = NULL;
    check(posix_memalign(&aligned, 256, 512) == 0);
    free(filled(aligned, 512, 256));
    free(filled(aligned_alloc(64, 1024), 1024, 64));
    free(filled(memalign(128, 500), 500, 128));
    free(filled(valloc(60), 60, 4096));
    free(sink = strdup("abc"));
    free(sink = malloc(0)); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
}

// 1 allocation of 100 bytes.
static void fail_to_allocate(void)
{
    volatile size_t huge = SIZE_MAX - 4;
    void *block = filled(malloc(100), 100, 16);
    check(!(sink = malloc(huge)) && errno == ENOMEM);
    check(!(sink = calloc(huge, 2)) && !(sink = realloc(block, huge)));
    check(posix_memalign((void **)&sink, 3, 8) == EINVAL);
    free(block);
}

__attribute__((noinline)) static void churn(int count, size_t size)
{
    for (int i = 0; i < count; i++)
        free(sink = malloc(size));
}

static inline __attribute__((always_inline)) void label(int count)
{
    for (int i = 0; i < count; i++)
        free(sink = strdup("a label"));
}

__attribute__((noinline)) static void hoard(bool frees)
{
    for (int i = 0; i < 100; i++) {
        sink = malloc(1000);
        if (frees)
            free(sink);
    }
}

// The compiler describes such a frame by an expression.
__attribute__((noinline)) static void realigned(size_t size)
{
    _Alignas(64) char fixed[64];
    sink = fixed;
    sink = __builtin_alloca(size);
    churn(1, 10);
    sink = NULL;
}

static void in_child(char **command)
{
    churn(1, 100);
    if (fork() == 0) {
        churn(10, 1000);
        if (*command)
            execv(command[0], command);
        _exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    if (strcmp(way, "family") == 0)
        use_family();
    if (strcmp(way, "fail") == 0)
        fail_to_allocate();
    if (strcmp(way, "child") == 0)
        in_child(argv + 2);
    if (strcmp(way, "realigned") == 0)
        realigned(argc);
    if (strcmp(way, "arena") == 0)
        sink = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (strcmp(way, "mixed") == 0 && argc > 4) {
        label(atoi(argv[2]));
        churn(100, atoi(argv[3]));
        hoard(atoi(argv[4]));
    }
    return 0;
}

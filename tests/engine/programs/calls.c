// Every ordinary way for control to move, for holding the engine against Callgrind.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

static jmp_buf escape;
static volatile int sink;

OPAQUE static long fibonacci(int n)
{
    long sum = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    sink = n;
    return sum;
}

OPAQUE static int is_odd(int n);

OPAQUE static int is_even(int n)
{
    sink = n;
    return n == 0 ? 1 : is_odd(n - 1);
}

static int is_odd(int n)
{
    sink = n;
    return n == 0 ? 0 : is_even(n - 1);
}

OPAQUE static void descend(int depth)
{
    if (depth == 0 && sink >= 0)
        longjmp(escape, 1);
    if (depth > 0)
        descend(depth - 1);
    sink = depth;
}

OPAQUE static int jump_out(void)
{
    if (setjmp(escape) == 0)
        descend(5);
    for (int i = 0; i < 1000; i++)
        sink = i;
    return 1;
}

OPAQUE static int choose(int n)
{
    switch (n % 7) {
    case 0:
        return sink * 3;
    case 1:
        return is_even(n);
    case 2:
        return sink ^ n;
    case 3:
        return sink << 2;
    case 4:
        return (int)fibonacci(3);
    case 5:
        return sink / 5;
    default:
        return -n;
    }
}

OPAQUE static int compare(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

OPAQUE static size_t repeat(size_t size, size_t difference)
{
    char first[64] = {0}, second[64] = {0};
    char *from = first, *to = second;
    size_t left = size;
    __asm__ volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(left) : : "memory");
    second[difference] = 1;
    from = first, to = second, left = size;
    __asm__ volatile("repe cmpsb" : "+S"(from), "+D"(to), "+c"(left) : : "memory", "cc");
    return left;
}

int main(void)
{
    static int (*volatile const FUNCTIONS[])(int) = {is_even, is_odd, choose};
    int numbers[200];
    long total = fibonacci(15);
    for (int i = 0; i < 200; i++)
        numbers[i] = FUNCTIONS[i % 3](i) % 1000 + (int)repeat(i % 40, i % 23);
    qsort(numbers, 200, sizeof *numbers, compare);
    for (int i = 0; i < 10; i++) {
        char text[32];
        snprintf(text, sizeof text, "%d", numbers[i * 20]);
        total += jump_out() + (long)strlen(text);
    }
    printf("%ld\n", total);
    return 0;
}

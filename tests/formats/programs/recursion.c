// Direct and mutual recursion, and a callback from the C library.
#include <stdlib.h>

enum { COUNT = 300 };

static int is_even(int n);

static int is_odd(int n)
{
    return n == 0 ? 0 : is_even(n - 1);
}

static int is_even(int n)
{
    return n == 0 ? 1 : is_odd(n - 1);
}

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int order(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

int main(void)
{
    int numbers[COUNT];
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i * 7919 % COUNT;
    qsort(numbers, COUNT, sizeof *numbers, order);
    return fibonacci(20) + is_even(1000) + numbers[0] != 6766;
}

// A program for bench/blame.py to slow down in many ways.
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

enum { COUNT = 2048, ROUNDS = 40 };

typedef struct {
    int prices[256];
} Basket;

static int numbers[COUNT];
static char text[COUNT];
static Basket basket;
static volatile unsigned sink;

APART static unsigned scan(void)
{
    unsigned hash = 1;
    for (int i = 0; i < 40 * COUNT; i++)
        hash = hash * 31 + text[i % COUNT];
    return hash;
}

APART static unsigned checksum(const char *bytes, int length)
{
    unsigned hash = sink;
    for (int i = 0; i < length; i++)
        hash = hash * 33 + bytes[i];
    return hash;
}

APART static void store(void)
{
    sink = checksum(text, COUNT / 2);
    sink++;
}

APART static int sum(void)
{
    int total = 0;
    for (int i = 0; i < COUNT; i++)
        total += numbers[i];
    return total;
}

static inline int clamp(int value)
{
    return value > 100 ? 100 : value;
}

APART static void limit_all(void)
{
    for (int i = 0; i < COUNT; i++)
        sink = clamp(numbers[i]);
}

APART static int order(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

APART static int find(int wanted)
{
    return bsearch(&wanted, numbers, COUNT, sizeof wanted, order) != NULL;
}

APART static void look_up_all(void)
{
    for (int i = 0; i < COUNT; i += 64)
        sink = find(i);
}

APART static int first_price(const Basket *items)
{
    return items->prices[sink % 256];
}

APART static void check_out(void)
{
    for (int i = 0; i < 200; i++)
        sink = first_price(&basket);
}

APART static int depth(int levels)
{
    sink++;
    return levels ? depth(levels - 1) + depth(levels - 1) + (int)sink : 0;
}

APART static void serve(void)
{
    sink = scan();
    store();
    sink = sum();
    limit_all();
    look_up_all();
    check_out();
    sink = depth(6);
}

int main(void)
{
    memset(text, 'x', COUNT - 1);
    for (int i = 0; i < COUNT; i++)
        numbers[i] = basket.prices[i % 256] = i;
    for (int i = 0; i < ROUNDS; i++)
        serve();
}

// strings OFFSET LENGTH: compares two strings of that length, one at that offset in its page.
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, ROUNDS = 20000 };

int main(int argc, char **argv)
{
    static char pages[4 * PAGE] __attribute__((aligned(PAGE)));
    if (argc != 3)
        return 2;
    char *first = pages + strtol(argv[1], NULL, 10);
    char *second = pages + sizeof pages / 2;
    size_t length = strtoul(argv[2], NULL, 10);
    memset(first, 'a', length);
    memset(second, 'a', length);
    int differences = 0;
    for (int round = 0; round < ROUNDS; round++) {
        __asm__ volatile("" : "+r"(first), "+r"(second) : : "memory");
        differences += strcmp(first, second) != 0;
    }
    return differences;
}

// Ordinary work of several kinds, to be laid out in several ways. Each PART is one object file.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t next(void), sort_words(void), search_tree(void), interpret(void);

#ifdef UNUSED
__attribute__((used)) static char unused_data[UNUSED] = {1};
__attribute__((used)) static void unused_code(void)
{
    __asm__ volatile(".skip %c0, 0x90" : : "i"(UNUSED));
}
#endif

#if PART == 0
uint64_t next(void)
{
    static uint64_t seed = 1;
    return (seed = seed * 6364136223846793005 + 1442695040888963407) >> 33;
}

// The arguments are how far to shift the heap and the stack.
int main(int count, char **arguments)
{
    void *heap = malloc(count > 1 ? atoi(arguments[1]) : 0);
    void *stack = __builtin_alloca(count > 2 ? atoi(arguments[2]) : 0);
    __asm__ volatile("" : : "r"(heap), "r"(stack));
    return printf("%lu\n", sort_words() + search_tree() + interpret()) < 0;
}
#elif PART == 1
// strcmp() would run other instructions, and not just cost more, where the heap is shifted.
static int by_text(const void *left, const void *right)
{
    const char *first = *(char *const *)left, *second = *(char *const *)right;
    while (*first && *first == *second)
        first++, second++;
    return *first - *second;
}

uint64_t sort_words(void)
{
    static char *words[10000];
    for (size_t i = 0; i < 10000; i++) {
        char word[32];
        snprintf(word, sizeof word, "%lx-%lu", next() % 4096, next());
        words[i] = strdup(word);
    }
    qsort(words, 10000, sizeof *words, by_text);
    return strlen(words[0]);
}
#elif PART == 2
typedef struct Node {
    struct Node *children[2];
    uint64_t key;
} Node;

uint64_t search_tree(void)
{
    Node *root = NULL;
    uint64_t steps = 0;
    for (size_t i = 0; i < 40000; i++) {
        uint64_t key = next() % 60000;
        Node **place = &root;
        for (; *place && (*place)->key != key; steps++)
            place = &(*place)->children[key > (*place)->key];
        if (!*place)
            (*place = calloc(1, sizeof(Node)))->key = key;
    }
    return steps;
}
#else
uint64_t interpret(void)
{
    static uint8_t code[200];
    static uint64_t memory[1 << 15];
    for (size_t i = 0; i < sizeof code; i++)
        code[i] = next() % 7;
    uint64_t value = 1;
    for (size_t step = 0; step < 500000; step++) {
        switch (code[step % sizeof code]) {
        case 0:
            value += next();
            break;
        case 1:
            value ^= memory[value % (1 << 15)];
            break;
        case 2:
            memory[step % (1 << 15)] = value;
            break;
        case 3:
            step += value % 16 == 0;
            break;
        case 4:
            value /= step | 1;
            break;
        case 5:
            value *= 31;
            break;
        default:
            value++;
        }
    }
    return value;
}
#endif

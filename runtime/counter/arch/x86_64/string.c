// The <string.h> functions that the engine and its compiler call. libc's use vector registers.
#include <stddef.h>

// Calls to these may arise only after optimising at link time.
#define KEPT __attribute__((used, noinline))

KEPT void *memcpy(void *to, const void *from, size_t size);
KEPT void *memmove(void *to, const void *from, size_t size);
KEPT void *memset(void *to, int value, size_t size);
KEPT int memcmp(const void *first, const void *second, size_t size);
size_t strlen(const char *text);
int strcmp(const char *first, const char *second);

void *memcpy(void *to, const void *from, size_t size)
{
    void *cursor = to;
    __asm__ volatile("rep movsb" : "+D"(cursor), "+S"(from), "+c"(size) : : "memory");
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    if (to <= from)
        return memcpy(to, from, size);
    for (size_t word; size >= sizeof word; size -= sizeof word) {
        __builtin_memcpy(&word, (const char *)from + size - sizeof word, sizeof word);
        __builtin_memcpy((char *)to + size - sizeof word, &word, sizeof word);
    }
    while (size--)
        ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int value, size_t size)
{
    void *cursor = to;
    __asm__ volatile("rep stosb" : "+D"(cursor), "+c"(size) : "a"(value) : "memory");
    return to;
}

int memcmp(const void *first, const void *second, size_t size)
{
    const unsigned char *a = first, *b = second;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int strcmp(const char *first, const char *second)
{
    while (*first && *first == *second)
        first++, second++;
    return (unsigned char)*first - (unsigned char)*second;
}

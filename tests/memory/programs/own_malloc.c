// A program with a malloc of its own.
#include <stddef.h>

static _Alignas(16) char arena[1 << 20];
static size_t used;

void *malloc(size_t size)
{
    void *block = arena + used;
    used += (size + 15) & ~(size_t)15;
    return block;
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    void *volatile block = malloc(100);
    return block == NULL;
}

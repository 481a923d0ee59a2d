// A program with a malloc of its own, which must also be the one that serves new.
#include <cstddef>

alignas(16) static char arena[1 << 20];
static size_t used;

extern "C" void *malloc(size_t size)
{
    void *block = arena + used;
    used += (size + 15) & ~size_t{15};
    return block;
}

extern "C" void free(void *)
{
}

int main()
{
    char *volatile block = new char[100];
    bool is_in_arena = block >= arena && block < arena + sizeof arena;
    delete[] block;
    return is_in_arena ? 0 : 1;
}

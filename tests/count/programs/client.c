// outer() asks little of the library but is called back; inner() asks for ten times as much.
#include <stddef.h>

void library_run(int steps, void (*callback)(void));

static volatile int sink;

__attribute__((noinline)) static void inner(void)
{
    library_run(100000, NULL);
    sink++;
}

__attribute__((noinline)) static void outer(void)
{
    library_run(10000, inner);
    sink++;
}

int main(void)
{
    outer();
    return 0;
}

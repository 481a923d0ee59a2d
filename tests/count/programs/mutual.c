// Two functions that call each other, and a third that only one of them calls.
static volatile unsigned sink;

void even(int depth);

__attribute__((noinline)) static void leaf(void)
{
    for (int i = 0; i < 10000; i++)
        sink++;
}

__attribute__((noinline)) static void odd(int depth)
{
    even(depth - 1);
    sink++;
}

__attribute__((noinline)) void even(int depth)
{
    leaf();
    if (depth > 0)
        odd(depth - 1);
    sink++;
}

int main(void)
{
    even(20);
    return 0;
}

// Executes the same instructions whatever its one-digit argument: `stride 4` reads every 16th int.
static volatile int table[1 << 20];

__attribute__((noinline)) static int walk(unsigned stride)
{
    int sum = 0;
    for (unsigned i = 0; i < 200000; i++)
        sum += table[(i * stride) % (1 << 20)];
    return sum;
}

int main(int argc, char **argv)
{
    return argc > 1 ? walk(1U << (argv[1][0] - '0')) : 1;
}

// What the C++ projects measure. Tests rewrite these constants.
#include <cstdlib>

constexpr int STEPS = 1000;
constexpr int PREPARATION = 5000;
constexpr bool BROKEN = false;

#define SPIN(count)                                                                                \
    for (int i = 0; i < (count); i++)                                                              \
    __asm__ volatile("")

__attribute__((noinline)) static void planted_work()
{
    SPIN(STEPS);
}

__attribute__((noinline)) static void steady_work()
{
    SPIN(700);
    void *volatile block = malloc(48);
    free(block);
}

__attribute__((noinline)) static void prepare_input()
{
    SPIN(PREPARATION);
    void *volatile block = malloc(PREPARATION);
    free(block);
}

// Each scenario spends its time in burn(), under stacks that are known from the source.
#include "scenario.h"

#include <csignal>
#include <thread>
#include <ucontext.h>

#define OPAQUE __attribute__((noinline, noclone))
#define INLINE __attribute__((always_inline)) inline

static volatile int sink;

extern "C" {

OPAQUE void burn(long thousands)
{
    spin(thousands * 500);
}

OPAQUE void stay(long thousands)
{
    burn(thousands);
    sink = 0;
}

INLINE void rarely(void)
{
    burn(1);
}

INLINE void often(void)
{
    burn(20);
}

OPAQUE void shared(bool is_rare)
{
    if (is_rare) {
        rarely();
        sink = 1;
    } else {
        often();
        __asm__ volatile("nop");
    }
}

OPAQUE void left(void)
{
    shared(true);
    sink = 0;
}

OPAQUE void right(void)
{
    shared(false);
    sink = 0;
}

OPAQUE void inlining(void)
{
    left();
    right();
    sink = 0;
}

OPAQUE void jump_directly(void)
{
    burn(3);
}

OPAQUE void jump_through(void (*volatile function)(void))
{
    function();
}

OPAQUE void tail_calls(void)
{
    jump_through(jump_directly);
    stay(5);
    sink = 0;
}

struct Guard {
    ~Guard()
    {
        stay(2);
    }
};

OPAQUE void fail(int a, int b, int c, int d, int e, int f, int g, int h)
{
    if (sink >= 0)
        throw a + b + c + d + e + f + g + h;
}

OPAQUE void guarded(void)
{
    Guard guard;
    fail(sink, sink, sink, sink, sink, sink, sink, sink);
}

OPAQUE void recover(void)
{
    try {
        guarded();
    } catch (int) {
        burn(7);
    }
    sink = 0;
}

OPAQUE void again(void)
{
    recover();
    sink = 0;
}

OPAQUE void exceptions(void)
{
    recover();
    again();
    sink = 0;
}

static ucontext_t contexts[3];

OPAQUE void pass_on(int from)
{
    swapcontext(&contexts[from], &contexts[(from + 1) % 3]);
    burn(from + 1);
    sink = 0;
}

OPAQUE void first(void)
{
    for (;;)
        pass_on(1);
}

OPAQUE void second(void)
{
    for (;;)
        pass_on(2);
}

OPAQUE void coroutines(void)
{
    for (int i = 1; i < 3; i++) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack = {malloc(65536), 0, 65536};
        makecontext(&contexts[i], i == 1 ? first : second, 0);
    }
    for (int i = 0; i < 4; i++)
        pass_on(0);
    sink = 0;
}

OPAQUE void helper(void)
{
    stay(5000);
    sink = 0;
}

OPAQUE void threads(void)
{
    std::thread thread(helper);
    stay(3000);
    thread.join();
}

OPAQUE void handler(int)
{
    stay(4);
    sink = 0;
}

OPAQUE void signals(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    stay(6);
    sink = 0;
}
}

// Half a million different stacks, each of which is cheap.
template <int DEPTH, int SIDE> OPAQUE void branch()
{
    if constexpr (DEPTH > 0) {
        branch<DEPTH - 1, 0>();
        branch<DEPTH - 1, 1>();
    }
    sink = SIDE;
}

extern "C" OPAQUE void crowd(void)
{
    stay(300);
    branch<18, 0>();
    left();
    stay(100);
    sink = 0;
}

int main(int, char **arguments)
{
    static const Scenario SCENARIOS[] = {
        SCENARIO(inlining), SCENARIO(tail_calls), SCENARIO(exceptions), SCENARIO(coroutines),
        SCENARIO(threads),  SCENARIO(signals),    SCENARIO(crowd),      {},
    };
    return scenario_main(SCENARIOS, arguments);
}

// outer() asks little of the library but is called back; inner() asks for ten times as much.
#include <stddef.h>
#ifdef SKIPS
#include <instrument-hooks/core.h>
#include <unistd.h>
#endif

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
#ifdef SKIPS
    InstrumentHooks *hooks = instrument_hooks_init();
    instrument_hooks_callgrind_add_obj_skip(SKIPS);
    instrument_hooks_start_benchmark(hooks);
    outer();
    instrument_hooks_stop_benchmark(hooks);
    instrument_hooks_set_executed_benchmark(hooks, getpid(), "outer");
    instrument_hooks_deinit(hooks);
#else
    outer();
#endif
    return 0;
}

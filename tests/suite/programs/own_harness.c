// A harness built on instrument_hooks_*. Each argument is one step of what it does.
#include <instrument-hooks/core.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((noinline)) static void work(int blocks)
{
    for (int i = 0; i < blocks; i++) {
        void *volatile block = malloc(64);
        free(block);
    }
}

static void measure(InstrumentHooks *hooks, const char *name, int blocks)
{
    work(1);
    instrument_hooks_start_benchmark(hooks);
    work(blocks);
    instrument_hooks_stop_benchmark(hooks);
    if (name)
        instrument_hooks_set_executed_benchmark(hooks, getpid(), name);
}

// Rounds of 1, 2 and 3 microseconds, by its own account.
static void measure_rounds(InstrumentHooks *hooks)
{
    instrument_hooks_start_benchmark_inline(hooks);
    uint64_t start = instrument_hooks_current_timestamp();
    usleep(1000);
    instrument_hooks_stop_benchmark_inline(hooks);
    instrument_hooks_executed_benchmark(hooks, getpid(), "rounds");
    for (uint64_t i = 1; i <= 3; i++) {
        instrument_hooks_add_marker(hooks, getpid(), MARKER_TYPE_BENCHMARK_START, start + i * 5000);
        instrument_hooks_add_marker(hooks, getpid(), MARKER_TYPE_BENCHMARK_END, start + i * 6000);
    }
}

static void take_step(InstrumentHooks *hooks, const char *step)
{
    const char *equals = strchr(step, '=');
    if (equals) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)(equals - step), step);
        measure(hooks, *name ? name : NULL, (int)strtol(equals + 1, NULL, 10));
    } else if (strcmp(step, "rounds") == 0) {
        measure_rounds(hooks);
    } else if (step[0] == '/') {
        instrument_hooks_callgrind_add_obj_skip(step);
    } else {
        instrument_hooks_start_benchmark(hooks);
        if (strcmp(step, "abort") == 0)
            abort();
        exit(0);
    }
}

int main(int argc, char **argv)
{
    InstrumentHooks *hooks = instrument_hooks_init();
    for (int i = 1; i < argc; i++)
        take_step(hooks, argv[i]);
    instrument_hooks_deinit(hooks);
    return 0;
}

// Calls every hook with no runner present, and checks what each returns.
#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <instrument-hooks/core.h>

static void call_all(InstrumentHooks *hooks)
{
    const char *const flags[] = {"-O2", "\"quoted\"\n"};
    int results = instrument_hooks_is_instrumented(hooks);
    results |= instrument_hooks_set_integration(hooks, "demo", "1.0.0");
    results |= instrument_hooks_start_benchmark(hooks);
    results |= instrument_hooks_stop_benchmark(hooks);
    results |= instrument_hooks_start_benchmark_inline(hooks);
    results |= instrument_hooks_stop_benchmark_inline(hooks);
    results |= instrument_hooks_set_executed_benchmark(hooks, 1, "a.c::b");
    results |= instrument_hooks_executed_benchmark(hooks, 1, "a.c::b");
    results |= instrument_hooks_add_marker(hooks, 1, MARKER_TYPE_SAMPLE_END, 5);
    results |= instrument_hooks_callgrind_add_obj_skip("/no/such/file");
    assert(results == 0);

    int failures = instrument_hooks_set_environment(hooks, "cc", "version", "1");
    failures += instrument_hooks_set_environment(hooks, "os", "name", "linux");
    failures += instrument_hooks_set_environment(hooks, "cc", "version", "2");
    failures += instrument_hooks_set_environment_list(hooks, "cc", "flags", flags, 2);
    assert(failures == (hooks ? 0 : 4));
    results = instrument_hooks_write_environment(hooks, 7);
    assert(results == 0);
}

int main(void)
{
    errno = EDOM;
    InstrumentHooks *hooks = instrument_hooks_init();
    call_all(NULL);
    call_all(hooks);
    int unknown_marker = instrument_hooks_add_marker(hooks, 1, 9, 5);
    int null_value = instrument_hooks_set_environment(hooks, "cc", "version", NULL);
    int null_path = instrument_hooks_callgrind_add_obj_skip(NULL);
    assert(unknown_marker == 2 && null_value == 1 && null_path == 1);

    instrument_hooks_set_feature(FEATURE_DISABLE_CALLGRIND_MARKERS, false);
    callgrind_start_instrumentation();
    callgrind_toggle_collect();
    callgrind_stop_instrumentation();
    CALLGRIND_ZERO_STATS;
    CALLGRIND_DUMP_STATS_AT("nothing");
    unsigned depth = RUNNING_ON_VALGRIND;
    instrument_hooks_deinit(hooks);
    instrument_hooks_deinit(NULL);
    assert(depth == 0 && errno == EDOM);
    return 0;
}

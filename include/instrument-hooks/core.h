// The instrument_hooks_* API, with which a harness of your own tells a runner what to measure.
// It is source compatible with CodSpeed's library of that name. Link with -ltare.
//
//     InstrumentHooks *hooks = instrument_hooks_init();
//     instrument_hooks_start_benchmark(hooks);
//     work();
//     instrument_hooks_stop_benchmark(hooks);
//     instrument_hooks_set_executed_benchmark(hooks, getpid(), "bench.c::work");
//     instrument_hooks_deinit(hooks);
//
// A uint8_t result is 0 for success and 1 for failure. With no runner, or a NULL handle, a hook
// succeeds at once. Every call is thread-safe and keeps errno; instrument_hooks_deinit() comes
// last.
#ifndef TARE_INSTRUMENT_HOOKS_CORE_H
#define TARE_INSTRUMENT_HOOKS_CORE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __has_include
#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define TARE_HOOK __attribute__((visibility("default")))
#define TARE_ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    TARE_REQUEST_RUNNING_ON_VALGRIND = 0x1001,
    TARE_REQUEST_DUMP_STATS = 0x43540000,
    TARE_REQUEST_ZERO_STATS,
    TARE_REQUEST_TOGGLE_COLLECT,
    TARE_REQUEST_DUMP_STATS_AT,
    TARE_REQUEST_START_INSTRUMENTATION,
    TARE_REQUEST_STOP_INSTRUMENTATION,
    TARE_REQUEST_ADD_OBJ_SKIP
};

// Sends Valgrind, or tare's counting engine, a request and five arguments. They recognise this run
// of instructions, which on a real processor changes nothing and gives 0.
TARE_ALWAYS_INLINE uintptr_t tare_send_request(const uintptr_t *words)
{
#if defined(__x86_64__)
    uintptr_t answer = 0;
    __asm__ __volatile__("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
                         "xchgq %%rbx, %%rbx"
                         : "+d"(answer)
                         : "a"(words)
                         : "cc", "memory");
    return answer;
#elif defined(__aarch64__)
    uintptr_t answer;
    __asm__ __volatile__("mov x3, #0; mov x4, %1\n\t"
                         "ror x12, x12, #3; ror x12, x12, #13\n\t"
                         "ror x12, x12, #51; ror x12, x12, #61\n\t"
                         "orr x10, x10, x10\n\t"
                         "mov %0, x3"
                         : "=r"(answer)
                         : "r"(words)
                         : "x3", "x4", "cc", "memory");
    return answer;
#else
    (void)words;
    return 0;
#endif
}

// A request without arguments. Its words are constant, so it adds little to the region it ends.
#define TARE_REQUEST(code)                                                                         \
    __extension__({                                                                                \
        static const uintptr_t tare_words[6] = {(code), 0, 0, 0, 0, 0};                            \
        tare_send_request(tare_words);                                                             \
    })

TARE_ALWAYS_INLINE void tare_request_with_text(uintptr_t code, const char *text)
{
    const uintptr_t words[6] = {code, (uintptr_t)text, 0, 0, 0, 0};
    tare_send_request(words);
}

// Where Valgrind's headers are not installed, the macros of theirs that benchmarks use.
#ifndef CALLGRIND_ZERO_STATS
#define CALLGRIND_DUMP_STATS (void)TARE_REQUEST(TARE_REQUEST_DUMP_STATS)
#define CALLGRIND_DUMP_STATS_AT(text) tare_request_with_text(TARE_REQUEST_DUMP_STATS_AT, text)
#define CALLGRIND_ZERO_STATS (void)TARE_REQUEST(TARE_REQUEST_ZERO_STATS)
#define CALLGRIND_TOGGLE_COLLECT (void)TARE_REQUEST(TARE_REQUEST_TOGGLE_COLLECT)
#define CALLGRIND_START_INSTRUMENTATION (void)TARE_REQUEST(TARE_REQUEST_START_INSTRUMENTATION)
#define CALLGRIND_STOP_INSTRUMENTATION (void)TARE_REQUEST(TARE_REQUEST_STOP_INSTRUMENTATION)
#endif
#ifndef RUNNING_ON_VALGRIND
#define RUNNING_ON_VALGRIND (unsigned)TARE_REQUEST(TARE_REQUEST_RUNNING_ON_VALGRIND)
#endif
// Only CodSpeed's fork of Valgrind has this one.
#ifndef CALLGRIND_ADD_OBJ_SKIP
#define CALLGRIND_ADD_OBJ_SKIP(path) tare_request_with_text(TARE_REQUEST_ADD_OBJ_SKIP, path)
#endif

typedef struct InstrumentHooks InstrumentHooks;

#define MARKER_TYPE_SAMPLE_START 0
#define MARKER_TYPE_SAMPLE_END 1
#define MARKER_TYPE_BENCHMARK_START 2
#define MARKER_TYPE_BENCHMARK_END 3

typedef enum {
    // Start and stop send no Callgrind requests; the caller sends its own.
    FEATURE_DISABLE_CALLGRIND_MARKERS = 0
} instrument_hooks_feature_t;

// NULL only when memory runs out.
TARE_HOOK InstrumentHooks *instrument_hooks_init(void);
TARE_HOOK void instrument_hooks_deinit(InstrumentHooks *hooks);
// Whether a runner is measuring this process.
TARE_HOOK bool instrument_hooks_is_instrumented(InstrumentHooks *hooks);
TARE_HOOK uint8_t instrument_hooks_set_integration(InstrumentHooks *hooks, const char *name,
                                                   const char *version);

// Open and close the measured window. Windows do not nest.
TARE_HOOK uint8_t instrument_hooks_start_benchmark(InstrumentHooks *hooks);
TARE_HOOK uint8_t instrument_hooks_stop_benchmark(InstrumentHooks *hooks);
// Names the window that has just closed. Earlier windows without a name were warm-up.
TARE_HOOK uint8_t instrument_hooks_set_executed_benchmark(InstrumentHooks *hooks, int32_t pid,
                                                          const char *uri);
// An older name for the same.
TARE_HOOK uint8_t instrument_hooks_executed_benchmark(InstrumentHooks *hooks, int32_t pid,
                                                      const char *uri);

// BENCHMARK_START and BENCHMARK_END bracket one timed round inside a window. An unknown type
// gives 2.
TARE_HOOK uint8_t instrument_hooks_add_marker(InstrumentHooks *hooks, int32_t pid,
                                              uint8_t marker_type, uint64_t timestamp);
// CLOCK_MONOTONIC in nanoseconds.
TARE_HOOK uint64_t instrument_hooks_current_timestamp(void);

// For the whole process.
TARE_HOOK void instrument_hooks_set_feature(uint64_t feature, bool enabled);

// Facts about the toolchain, held until written. A repeated key replaces the earlier value, and any
// NULL argument fails.
TARE_HOOK uint8_t instrument_hooks_set_environment(InstrumentHooks *hooks, const char *section,
                                                   const char *key, const char *value);
TARE_HOOK uint8_t instrument_hooks_set_environment_list(InstrumentHooks *hooks, const char *section,
                                                        const char *key, const char *const *values,
                                                        uint32_t count);
// Writes $CODSPEED_PROFILE_FOLDER/environment-PID.json, or nothing if that variable is unset.
TARE_HOOK uint8_t instrument_hooks_write_environment(InstrumentHooks *hooks, int32_t pid);

// Charges the cost of a binary, such as an interpreter, to its callers. Totals do not change.
// Fails only for NULL.
TARE_HOOK uint8_t instrument_hooks_callgrind_add_obj_skip(const char *path);

// The Callgrind requests as functions, for languages without inline assembly.
TARE_HOOK void callgrind_start_instrumentation(void);
TARE_HOOK void callgrind_stop_instrumentation(void);
TARE_HOOK void callgrind_toggle_collect(void);

// Start and stop with the fewest instructions inside the window. They turn
// FEATURE_DISABLE_CALLGRIND_MARKERS on and leave it on, so do not mix them with the plain pair.
TARE_ALWAYS_INLINE uint8_t instrument_hooks_start_benchmark_inline(InstrumentHooks *hooks)
{
    instrument_hooks_set_feature(FEATURE_DISABLE_CALLGRIND_MARKERS, true);
    if (instrument_hooks_start_benchmark(hooks) != 0)
        return 1;
    TARE_REQUEST(TARE_REQUEST_ZERO_STATS);
    TARE_REQUEST(TARE_REQUEST_START_INSTRUMENTATION);
    return 0;
}

TARE_ALWAYS_INLINE uint8_t instrument_hooks_stop_benchmark_inline(InstrumentHooks *hooks)
{
    TARE_REQUEST(TARE_REQUEST_STOP_INSTRUMENTATION);
    return instrument_hooks_stop_benchmark(hooks);
}

#ifdef __cplusplus
}
#endif

#endif

// libtare: benchmarks for C and C++.
//
//     #include <tare.h>
//
//     TARE_BENCHMARK(parse)
//     {
//         char *text = load("big.json"); // set-up is not measured
//         TARE_LOOP {
//             TARE_KEEP(parse(text));
//         }
//         free(text);
//     }
//
// Link with -ltare, which supplies main() unless you have your own. Run by itself the program
// prints timings; under `tare run --suite` or `tare compare` it serves every mode.
//
// tare_observe() and tare_now_ns() may be called from any thread, and all else only from the
// benchmark's own. Nothing here changes errno.
#ifndef TARE_H
#define TARE_H

#include <stddef.h>
#include <stdint.h>

#define TARE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// Defines a benchmark, whose body follows and must run TARE_LOOP exactly once.
#define TARE_BENCHMARK(name)                                                                       \
    static void tare_benchmark_##name(void);                                                       \
    __attribute__((constructor)) static void tare_declare_##name(void)                             \
    {                                                                                              \
        tare_add(#name, tare_benchmark_##name);                                                    \
    }                                                                                              \
    static void tare_benchmark_##name(void)

// Defines one benchmark for each integer, which the body receives as the int64_t `parameter`.
// TARE_BENCHMARK_WITH(sort, size, 100, 10000) gives sort/100 and sort/10000.
#define TARE_BENCHMARK_WITH(name, parameter, ...)                                                  \
    static void tare_benchmark_##name(int64_t);                                                    \
    __attribute__((constructor)) static void tare_declare_##name(void)                             \
    {                                                                                              \
        const int64_t tare_values[] = {__VA_ARGS__};                                               \
        for (size_t tare_i = 0; tare_i < sizeof tare_values / sizeof *tare_values; tare_i++)       \
            tare_add_with(#name, tare_benchmark_##name, tare_values[tare_i]);                      \
    }                                                                                              \
    static void tare_benchmark_##name(int64_t parameter)

// Repeats and measures the statement that follows, after running it to warm up. Every iteration
// should do the same work. Leaving by break or return fails the benchmark.
#define TARE_LOOP                                                                                  \
    for (TARE_REGISTER uint64_t tare_left = tare_next_batch(); tare_left; __extension__({          \
             __asm__ __volatile__("");                                                             \
             if (--tare_left == 0)                                                                 \
                 tare_left = tare_next_batch();                                                    \
         }))

// Makes the compiler compute `value`, and complete every write to memory before it.
#define TARE_KEEP(...) __asm__ __volatile__("" : : "r,m"(__VA_ARGS__) : "memory")

// Makes the compiler forget what `variable` holds, so that work on it cannot be done in advance.
#ifdef __clang__
#define TARE_HIDE(variable) __asm__ __volatile__("" : "+r,m"(variable) : : "memory")
#else
#define TARE_HIDE(variable) __asm__ __volatile__("" : "+m,r"(variable) : : "memory")
#endif

// Inside TARE_LOOP, what runs between these two is left out. They do not nest.
TARE_API void tare_pause(void);
TARE_API void tare_resume(void);

// How much one iteration handles, for a throughput beside its time.
TARE_API void tare_set_bytes(uint64_t bytes);
TARE_API void tare_set_items(uint64_t items);

// Instructions, cache misses and allocations are counted over one iteration. Where iterations
// differ, as when a table grows now and then, call this before the loop to average over more.
TARE_API void tare_set_counted_iterations(uint64_t iterations);

// Records a number, such as one request's latency, in the histogram named `id`. `unit` is "ns",
// "bytes" or a word of your own; NULL means a count. It takes no lock and allocates nothing, and
// does nothing outside a benchmark or while the loop warms up.
TARE_API void tare_observe(const char *id, double value, const char *unit);

// The monotonic clock.
TARE_API uint64_t tare_now_ns(void);

// Ends the running benchmark as failed, with a message. The others still run.
TARE_API void tare_fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

// For benchmarks that are known only at run time: add them, then return tare_main() from main().
// Names are copied. The program may be started many times, and must add the same ones each time.
TARE_API void tare_add(const char *name, void (*run)(void));
TARE_API void tare_add_with(const char *name, void (*run)(int64_t), int64_t parameter);
TARE_API void tare_add_with_data(const char *name, void (*run)(void *), void *data);
TARE_API int tare_main(int argc, char **argv);

// For TARE_LOOP alone: ends a batch of iterations, and gives the size of the next or 0.
TARE_API uint64_t tare_next_batch(void);

// Keeps the loop's counter out of memory even without optimisation. C++17 has no such keyword.
#ifdef __cplusplus
#define TARE_REGISTER
#else
#define TARE_REGISTER register
#endif

#ifdef __cplusplus
}
#endif

#endif

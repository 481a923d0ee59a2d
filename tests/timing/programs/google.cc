// Google Benchmark's awkward output: rates, counters that are not finite, errors and complexity.
#include <benchmark/benchmark.h>
#include <cmath>

static void sum(benchmark::State &state)
{
    while (state.KeepRunning()) {
        for (int64_t i = 0; i < state.range(0); i++)
            benchmark::DoNotOptimize(i);
    }
    state.SetBytesProcessed(state.iterations() * state.range(0));
    state.SetComplexityN(state.range(0));
    state.counters["unknown"] = NAN;
}
BENCHMARK(sum)->Arg(10)->Arg(1000)->Unit(benchmark::kMicrosecond)->Complexity();

static void broken(benchmark::State &state)
{
    state.SkipWithError("no input");
}
BENCHMARK(broken);

BENCHMARK_MAIN();

#include "work.h"

#include <benchmark/benchmark.h>
#include <cstdio>

static void planted(benchmark::State &state)
{
    if (FILE *log = getenv("ITERATION_LOG") ? fopen(getenv("ITERATION_LOG"), "a") : nullptr) {
        fprintf(log, "%d %ld\n", STEPS, (long)state.max_iterations);
        fclose(log);
    }
    for (auto _ : state)
        planted_work();
}
BENCHMARK(planted);

static void steady(benchmark::State &state)
{
    prepare_input();
    while (state.KeepRunning())
        steady_work();
    state.SetBytesProcessed(state.iterations() * 48);
}
BENCHMARK(steady);
BENCHMARK(steady)->Name("form<(a+b)*>")->Arg(8)->UseRealTime();
BENCHMARK(steady)->Name("form")->Threads(3);
BENCHMARK(steady)->Name("form")->Iterations(37);
BENCHMARK(steady)->Name("form")->MinTime(2)->Repetitions(2)->ReportAggregatesOnly();
BENCHMARK(steady)->Name("form")->MeasureProcessCPUTime();

static void paused(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        prepare_input();
        state.ResumeTiming();
        steady_work();
    }
}
BENCHMARK(paused);

static void failing(benchmark::State &state)
{
    if (BROKEN)
        state.SkipWithError("no input today");
    for (auto _ : state)
        steady_work();
}
BENCHMARK(failing);

static void crashing(benchmark::State &state)
{
    for (auto _ : state)
        BROKEN ? abort() : steady_work();
}
BENCHMARK(crashing);

BENCHMARK_MAIN();

#include "words.hh"

#include <benchmark/benchmark.h>
#include <string>

static std::string sample_text()
{
    std::string text;
    for (int i = 0; i < 200; i++)
        text += "weigh the jar before the jam ";
    return text;
}

static void BM_count_words(benchmark::State &state)
{
    std::string text = sample_text();
    for (auto _ : state)
        benchmark::DoNotOptimize(count_words(text));
}
BENCHMARK(BM_count_words);

static void BM_checksum(benchmark::State &state)
{
    std::string text = sample_text();
    for (auto _ : state)
        benchmark::DoNotOptimize(checksum(text));
}
BENCHMARK(BM_checksum);

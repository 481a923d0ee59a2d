#include "work.h"

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif
#include <stdexcept>

TEST_CASE("no benchmark")
{
    REQUIRE(STEPS > 0);
}

TEST_CASE("work, [mostly]")
{
    prepare_input();
    BENCHMARK("steady")
    {
        steady_work();
    };
    SECTION("part")
    {
        BENCHMARK("planted")
        {
            planted_work();
        };
    }
}

TEST_CASE("exception")
{
    BENCHMARK("failing")
    {
        BROKEN ? throw std::runtime_error("no input today") : steady_work();
    };
}

TEST_CASE("hidden", "[!benchmark]")
{
    BENCHMARK_ADVANCED("paused")(Catch::Benchmark::Chronometer meter)
    {
        for (int run = 0; run < meter.runs(); run++)
            prepare_input();
        meter.measure([] { steady_work(); });
    };
    BENCHMARK("crashing")
    {
        BROKEN ? abort() : steady_work();
    };
}

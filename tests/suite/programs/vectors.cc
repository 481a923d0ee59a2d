// Both headers from C++.
#include <instrument-hooks/core.h>
#include <numeric>
#include <tare.h>
#include <vector>

TARE_BENCHMARK_WITH(accumulate, size, 16)
{
    std::vector<double> numbers(static_cast<size_t>(size), 1.5);
    double start = 0;
    TARE_LOOP {
        TARE_HIDE(start);
        TARE_KEEP(std::accumulate(numbers.begin(), numbers.end(), start));
        TARE_KEEP(std::pair<int, long>(1, 2));
        TARE_KEEP(numbers);
    }
    if (instrument_hooks_current_timestamp() > tare_now_ns())
        tare_fail("the two clocks differ");
}

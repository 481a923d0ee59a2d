"""Result files that could be taken for something else, or in which two figures could be mixed."""

import json


def medians(tare, text):
    [benchmark] = tare.json("show", "-", input=text)["benchmarks"]
    return {name: metric["value"] for name, metric in benchmark["metrics"].items()}


def test_a_go_benchmarks_own_units_are_no_rounds_of_the_standard_ones(tare):
    text = "BenchmarkA 10 200 ns/op 3 MB/s 7 GB/s 4 MB/op 9 ms/op 64 B/op 2 allocs/op\n"
    assert medians(tare, text) == {
        "wall_time": 200,
        "bytes_per_second": 3e6,
        "allocated_bytes": 64,
        "allocations": 2,
        "GB/s": 7,
        "MB/op": 4,
        "ms/op": 9,
    }


def test_a_go_log_line_is_not_taken_for_callgrinds_header(tare):
    assert medians(tare, "events: 12\nBenchmarkA 10 2 us/op\n") == {"wall_time": 2000}


def test_a_counter_may_be_named_results(tare):
    document = {"context": {}, "benchmarks": [{"name": "a", "real_time": 5, "results": 3}]}
    assert medians(tare, json.dumps(document)) == {"wall_time": 5, "results": 3}


def test_an_exit_code_may_have_a_decimal_point(tare):
    text = '{"results": [{"command": "a", "times": [1], "exit_codes": [0.0]}]}'
    assert tare.json("show", "-", input=text)["diagnostics"] == []

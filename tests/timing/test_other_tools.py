"""Results of Google Benchmark, hyperfine, go test and pytest-benchmark."""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

STEADY = [1.00, 1.01, 0.99, 1.005, 0.995, 1.002, 0.998, 1.003]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="results"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return name

    return save


def by_name(document):
    return {benchmark["name"]: benchmark for benchmark in document["benchmarks"]}


def values(document, metric="wall_time"):
    return {name: one["metrics"][metric]["value"] for name, one in by_name(document).items()}


def codes(document):
    return {diagnostic["code"] for diagnostic in document["diagnostics"]}


def google(scale, unit="ns", **counters):
    return {
        "context": {},
        "benchmarks": [
            {"name": "a", "real_time": scale * noise, "time_unit": unit}
            | {key: value / noise for key, value in counters.items()}
            for noise in STEADY
        ],
    }


def test_real_samples_have_the_agreed_values(tare, samples):
    with (samples / "RESULTS.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        medians = values(tare.json("show", samples / row["file"]))
        assert len(medians) == int(row["benchmarks"]), row
        assert medians[row["name"]] == pytest.approx(float(row["median_ns"]), rel=1e-5), row


def test_google_benchmark_itself(tare, tmp_path, compiled):
    program = compiled(Path(__file__).parent / "programs/google.cc", "-lbenchmark", compiler="g++")
    command = [program, "--benchmark_min_time=0.001", "--benchmark_repetitions=3"]
    for name, flags in ("all", []), ("summary", ["--benchmark_report_aggregates_only"]):
        output = [f"--benchmark_out={tmp_path / name}"]
        subprocess.run(command + flags + output, check=True, capture_output=True)
        entries = by_name(json.loads((tmp_path / name).read_text()))
        document = tare.json("show", name)
        assert values(document) == {
            case: pytest.approx(entries[f"{case}_median"]["real_time"] * 1000)
            for case in ("sum/10", "sum/1000")
        }
        assert by_name(document)["sum/10"]["metrics"]["bytes_per_second"]["higher_is_better"]
        assert {"result-not-finite", "summary-only" if flags else "result-dropped"} <= codes(
            document
        )


def test_hyperfine_itself(tare, tmp_path):
    words = "hyperfine -N -i --runs 4 --export-json out true true false"
    subprocess.run(words.split(), cwd=tmp_path, check=True, capture_output=True)
    medians = [one["median"] * 1e9 for one in json.loads((tmp_path / "out").read_text())["results"]]
    document = tare.json("show", "out")
    assert list(values(document)) == ["true", "true #2", "false"]
    assert list(values(document).values()) == pytest.approx(medians)
    assert codes(document) == {"result-failed"}


def test_hyperfine_2(tare, saved):
    runs = [{"time_wall_clock": {"value": time, "unit": "second"}} for time in (1, 2, 4)]
    name = saved({"results": [{"command": "a b", "name": "a", "measurements": runs}]})
    assert values(tare.json("show", name)) == {"a": 2e9}


def test_pytest_benchmark_itself(tare, tmp_path, saved):
    saved("def test_sum(benchmark):\n    benchmark.pedantic(sum, [[1]], rounds=9)\n", "test_it.py")
    command = [sys.executable, "-m", "pytest", "--benchmark-json=out", "test_it.py"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    median = json.loads((tmp_path / "out").read_text())["benchmarks"][0]["stats"]["median"]
    assert values(tare.json("show", "out")) == {"test_it.py::test_sum": pytest.approx(median * 1e9)}


@pytest.mark.parametrize("word", ["nan", "-nan", "inf", "-inf", "NaN", "Infinity", "-Infinity"])
def test_values_that_are_not_finite_are_read_and_never_written(tare, saved, word):
    entry = f'{{"name": "x: {word},", "real_time": 5, "cpu_time": {word}, "big": {2**64}}}'
    report = tare("show", "--format", "json", saved(f'{{"benchmarks": [{entry}]}}')).stdout
    document = json.loads(report, parse_constant=pytest.fail)
    assert values(document) == {f"x: {word},": 5}
    assert codes(document) == {"result-not-finite"}


def test_a_skipped_repetition_is_dropped(tare, saved):
    results = google(100)
    results["benchmarks"] += [{"name": "a", "skipped": True, "real_time": 0}] * 20
    document = tare.json("show", saved(results))
    assert values(document) == {"a": pytest.approx(100 * statistics.median(STEADY))}
    assert [(one["code"], one["count"]) for one in document["diagnostics"]] == [
        ("result-dropped", 20)
    ]


def test_zero_time_is_incomparable(tare, saved):
    document = tare.json("diff", saved(google(0), "old"), saved(google(5), "new"))
    assert by_name(document)["a"]["verdict"] == "incomparable"
    assert by_name(document)["a"]["metrics"]["wall_time"]["ratio"] is None


def test_units_are_normalised_and_the_test_is_unpaired(tare, saved):
    old = saved(google(2000, "us"), "old")
    assert tare.json("diff", old, saved(google(2, "ms")))["verdict"] == "unchanged"
    document = tare.json("diff", old, saved(google(0.0022, "s")), status=1)
    wall = by_name(document)["a"]["metrics"]["wall_time"]
    assert (wall["ratio"], wall["method"]) == (pytest.approx(1.1), "unpaired")
    assert "not-interleaved" in codes(document)


def test_more_throughput_is_better(tare, saved):
    old = saved(google(5, items_per_second=100), "old")
    new = saved(google(5, items_per_second=200), "new")
    assert tare.json("diff", old, new)["verdict"] == "improved"
    assert tare.json("diff", new, old, status=1)["verdict"] == "regressed"


def test_one_value_a_side_proves_only_counts(tare, saved):
    old = saved("BenchmarkA 9 100 ns/op 0 B/op 0 allocs/op\nBenchmarkB 9 100 ns/op\n", "old")
    new = saved("BenchmarkA 9 100 ns/op 16 B/op 1 allocs/op\nBenchmarkB 9 900 ns/op\n", "new")
    results = by_name(tare.json("diff", old, new, status=1))
    assert results["BenchmarkA"]["verdict"] == "regressed"
    assert results["BenchmarkB"]["verdict"] == "inconclusive"


def test_go_namesakes_are_kept_apart(tare, saved):
    text = (
        "pkg: x/a\nBenchmarkSame-2 1 10 ns/op\nBenchmarkOwn-2 1 2 us/op\nPASS\n"
        "pkg: x/b\nBenchmarkSame-2 1 20 ns/op\nPASS\n\n"
        "note: old\nBenchmarkTwice 1 1 ns/op\n\nnote: new\nBenchmarkTwice 1 2 ns/op\n"
    )
    assert values(tare.json("show", saved(text))) == {
        "x/a.BenchmarkSame-2": 10,
        "BenchmarkOwn-2": 2000,
        "x/b.BenchmarkSame-2": 20,
        "BenchmarkTwice [note=old]": 1,
        "BenchmarkTwice [note=new]": 2,
    }
    one, other = (saved(f"pkg: {name}\nBenchmarkSame 1 1 ns/op\n", name) for name in "ab")
    assert tare.json("diff", one, other)["benchmarks"][0]["verdict"] == "incomparable"


def test_go_verbose_output_and_logs_are_skipped(tare, saved):
    text = (
        "BenchmarkA\n    a_test.go:9: log\nBenchmarkA-2 \t 1 \t 10 ns/op \t 3.5 MB/s\n"
        "setup: took 3s\nBenchmarking again\nBenchmarkA-2 \t 1 \t 30 ns/op \t 3.5 MB/s\nPASS\n"
    )
    document = tare.json("show", saved(text))
    assert values(document) == {"BenchmarkA-2": 20}
    assert values(document, "bytes_per_second") == {"BenchmarkA-2": 3.5e6}
    assert not codes(document)


@pytest.mark.parametrize("broken", ["\tlog\n 5 20 ns/op\n", "\t\n 5 20 ns/op\n", " 5 2"])
def test_a_broken_go_result_is_left_out_with_a_warning(tare, saved, broken):
    document = tare.json("show", saved(f"BenchmarkA 1 10 ns/op\nBenchmarkB {broken}"))
    assert values(document) == {"BenchmarkA": 10}
    assert [(one["code"], one["count"]) for one in document["diagnostics"]] == [
        ("result-broken", 1)
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    ["\nBenchmarkÉ 1 7 ns/op", '\n{"benchmarks": [\n{"name": "BenchmarkÉ", "real_time": 7}]}'],
)
def test_files_saved_on_windows(tare, tmp_path, text, encoding):
    (tmp_path / "results").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert values(tare.json("show", "results")) == {"BenchmarkÉ": 7}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (json.dumps(google(1))[:-20], "invalid JSON"),
        (json.dumps(google(1, "weeks")), "time_unit 'weeks'"),
        ('{"context": {}, "benchmarks": []}', "holds no results"),
        ("goos: linux\n--- FAIL: BenchmarkA\nFAIL\n", "BenchmarkA: a run that failed"),
    ],
)
def test_unusable_files_are_refused(tare, saved, text, words):
    assert words in tare("show", saved(text), status=2).stderr


def test_show_gives_the_distribution(tare, saved):
    name = saved({"results": [{"command": "a", "times": [*range(100, 200), 1000]}]})
    spread = tare.json("show", name)["benchmarks"][0]["metrics"]["wall_time"]["distribution"]
    figures = [spread[key] / 1e9 for key in ("min", "p25", "p50", "p95", "p99", "max")]
    assert figures == pytest.approx([100, 125, 150, 195, 199, 1000])
    counts = [bucket["count"] for bucket in spread["histogram"]]
    assert (sum(counts), counts[-1]) == (101, 1)
    assert max(counts) < 40
    text = tare("show", name).stdout
    assert "min 100 s  p25 125 s  p50 150 s" in text
    assert "█" in text

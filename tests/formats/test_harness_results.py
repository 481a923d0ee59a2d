"""Result files of Catch2, Criterion, libtest, Vitest, JMH and Bencher, and `go test -json`."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

RECORDED = Path(__file__).parent / "recorded"
STEADY = [1.00, 1.01, 0.99, 1.005, 0.995, 1.002, 0.998, 1.003, 1.0]


def values(document, metric="wall_time"):
    return {one["name"]: one["metrics"][metric]["value"] for one in document["benchmarks"]}


def verdicts(document):
    return {one["name"]: one["verdict"] for one in document["benchmarks"]}


def warnings(document):
    return "\n".join(one["message"] for one in document["diagnostics"])


# Each writes the benchmarks "a" and "b"; a time of None stands for a failure.
def catch2(times):
    def element(name, time):
        inner = '<failed message="boom"/>'
        if time:
            inner = (
                f'<mean value="{time}" lowerBound="{time * 0.995}" upperBound="{time * 1.005}"/>'
            )
        return f'<BenchmarkResults name="{name}">{inner}</BenchmarkResults>'

    results = "\n".join(element(*one) for one in times.items())
    return (
        f'<Catch2TestRun name="x">\n<TestCase name="">\n{results}\n</TestCase>\n</Catch2TestRun>\n'
    )


def criterion_text(times):
    return "".join(
        f"Benchmarking {name}: Warming up for 3.0000 s\n"
        + (f"{name:24}time:   [{t * 0.995} ns {t / 1000} µs {t * 1005} ps]\n" if t else "")
        for name, t in times.items()
    )


def criterion_messages(times):
    return "".join(
        json.dumps(
            {"reason": "benchmark-complete", "id": name, "unit": "ns"}
            | {"iteration_count": [4] * len(STEADY)}
            | {"measured_values": [4 * time * noise for noise in STEADY if time]}
        )
        + "\n"
        for name, time in times.items()
    )


def libtest_text(times):
    return "".join(
        f"test {name} ... " + (f"bench: {time:>11,} ns/iter (+/- 9)\n" if time else "FAILED\n")
        for name, time in times.items()
    )


def libtest_json(times):
    events = [
        {"type": "bench", "name": name, "median": time, "deviation": 9}
        if time
        else {"type": "test", "name": name, "event": "failed"}
        for name, time in times.items()
    ]
    return "".join(json.dumps(event) + "\n" for event in events)


def go_text(times):
    return "".join(
        f"{name}-2 \t 9 \t {time * noise} ns/op\n" if time else f"--- FAIL: {name}\n"
        for name, time in ((f"Benchmark_{name}", time) for name, time in times.items())
        for noise in STEADY
    )


def go_events(times):
    pieces = go_text(times).replace("\t", "\t\0").split("\0")
    return "".join(json.dumps({"Action": "output", "Output": one}) + "\n" for one in pieces)


def vitest(times):
    entries = [
        {"name": name} | ({"median": time / 1e6, "mean": 1, "rme": 0.5} if time else {})
        for name, time in times.items()
    ]
    return json.dumps({"files": [{"filepath": "/x.js", "groups": [{"benchmarks": entries}]}]})


def jmh_entry(name, unit, scores, **more):
    metric = {"score": "NaN", "scoreError": "NaN", "scoreUnit": unit, "rawData": [scores]}
    return {"benchmark": name, "mode": "avgt", "primaryMetric": metric} | more


def jmh(times):
    return json.dumps(
        [
            jmh_entry(name, "ops/ms", [1e6 / time / noise for noise in STEADY if time])
            for name, time in times.items()
        ]
    )


def bmf(times):
    def latency(time):
        return {"value": time, "lower_value": time * 0.995, "upper_value": time * 1.005}

    return json.dumps({name: {"latency": latency(t)} if t else {} for name, t in times.items()})


def google(times):
    entries = [
        {"name": name, "real_time": (time or 0) * noise, "error_occurred": not time}
        for name, time in times.items()
        for noise in STEADY
    ]
    return json.dumps({"context": {}, "benchmarks": entries})


def hyperfine(times):
    entries = [
        {"command": name, "times": [(time or 1) * noise / 1e9 for noise in STEADY]}
        | {"exit_codes": [0 if time else 1] * len(STEADY)}
        for name, time in times.items()
    ]
    return json.dumps({"results": entries})


WRITERS = [
    *(catch2, criterion_text, criterion_messages, libtest_text, libtest_json),
    *(go_text, go_events, vitest, jmh, bmf, google, hyperfine),
]


@pytest.fixture
def diff(tare, tmp_path):
    def run(old, new, status=0):
        (tmp_path / "old").write_text(old)
        (tmp_path / "new").write_text(new)
        return tare.json("diff", "old", "new", status=status)

    return run


@pytest.mark.parametrize("write", WRITERS)
def test_each_format_gives_nanoseconds_and_verdicts(tare, diff, write):
    old = write({"a": 2000, "b": 3000})
    assert list(values(tare.json("show", "-", input=old)).values()) == pytest.approx([2000, 3000])
    slower = diff(old, write({"a": 2000, "b": 3300}), status=1)
    assert list(verdicts(slower).values()) == ["unchanged", "regressed"]


@pytest.mark.parametrize("write", WRITERS)
def test_a_failure_fails_the_side_that_alone_has_it(diff, write):
    broken = write({"a": 2000, "b": None})
    document = diff(write({"a": 2000, "b": 3000}), broken, status=3)
    assert list(verdicts(document).values()) == ["unchanged", "failed"]
    assert not document["benchmarks"][1]["metrics"]
    assert diff(broken, broken)["verdict"] == "unchanged"


@pytest.mark.parametrize("write", WRITERS)
def test_a_file_cut_anywhere_gives_no_wrong_figure(tare, write):
    text = write({"a": 2000, "b": 3000})
    for length in random.Random(1).sample(range(len(text)), 6):
        result = tare("show", "--format", "json", "-", input=text[:length], status=None)
        assert result.returncode in (0, 2)
        if result.returncode == 0 and "benchmarks" in (document := json.loads(result.stdout)):
            for name, value in values(document).items():
                assert value == pytest.approx(2000 if name.strip("-2")[-1] == "a" else 3000, 0.011)


def test_imported_summaries_and_failures_are_judged_as_the_files_are(tare, tmp_path):
    for name, times in ("old", {"a": 2000, "b": 9}), ("new", {"a": 2400, "b": None}):
        (tmp_path / name).write_text(catch2(times))
    tare("import", "old", "new")
    assert verdicts(tare.json("diff", "1", "2", status=3)) == {"a": "regressed", "b": "failed"}


def test_overlapping_bounds_and_rounded_figures_prove_nothing(diff):
    line = "test a ... bench: {} ns/iter (+/- {})\n"
    assert diff(line.format(100, 40), line.format(110, 40))["verdict"] == "inconclusive"
    assert diff(line.format(2, 0), line.format(3, 0))["verdict"] == "inconclusive"


def test_hyperfine_runs_that_crashed_give_no_time(tare):
    entries = [
        {"command": name, "times": [1, 1], "exit_codes": [0, code]}
        for name, code in (("killed", None), ("missing", 127), ("grep", 1))
    ]
    document = tare.json("show", "-", input=json.dumps({"results": entries}))
    assert values(document) == {"grep": 1e9}


def test_a_base_that_failed_is_no_baseline(diff):
    assert diff(hyperfine({"a": None}), hyperfine({"a": 9}), status=3)["verdict"] == "failed"


def google_entries(name, walls, cpus, **more):
    return [
        {"name": name, "real_time": wall, "cpu_time": cpu, "bytes_per_second": 1e9 / cpu} | more
        for wall, cpu in zip(walls, cpus, strict=True)
    ]


def google_file(entries):
    return json.dumps({"context": {}, "benchmarks": entries})


def steady(time):
    return [time * noise for noise in STEADY]


@pytest.mark.parametrize("name", ["blur", "blur/process_time"])
def test_work_done_sooner_with_more_cpu_time_is_improved(diff, name):
    old = google_file(google_entries(name, steady(40), steady(10)))
    new = google_file(google_entries(name, steady(20), steady(20)))
    assert diff(old, new)["verdict"] == "improved"
    assert diff(new, old, status=1)["verdict"] == "regressed"


@pytest.mark.parametrize(("threads", "verdict"), [(1, "regressed"), (4, "inconclusive")])
def test_one_threads_cpu_time_stands_in_for_a_noisy_wall(diff, threads, verdict):
    walls = [300, 900, 150, 700, 200, 1200, 450, 160, 800]
    old = google_file(google_entries("a", walls, steady(100), threads=threads))
    new = google_file(google_entries("a", walls[::-1], steady(125), threads=threads))
    assert diff(old, new, status=int(threads == 1))["verdict"] == verdict


def test_google_namesakes_are_numbered_as_the_program_lists_them(tare):
    entries = [
        *google_entries("a", steady(70), steady(70), family_index=10),
        *google_entries("a", steady(10), steady(10), family_index=2),
        *google_entries("a #2", steady(5), steady(5), family_index=3),
    ]
    document = tare.json("show", "-", input=google_file(entries))
    assert values(document) == {"a": 10, "a #2": 5, "a #3": 70}


@pytest.mark.parametrize("write", [catch2, criterion_text, criterion_messages, libtest_text])
def test_namesakes_are_never_rounds_of_each_other(tare, write):
    document = tare.json("show", "-", input=write({"a": 2000}) + write({"a": 9000}))
    assert values(document) == pytest.approx({"a": 2000, "a #2": 9000})


def test_a_repeated_key_in_benchers_format_is_another_benchmark(tare):
    text = bmf({'a": {': 2000})[:-1] + "," + bmf({'a": {': 9000})[1:]
    assert values(tare.json("show", "-", input=text)) == {'a": {': 2000, 'a": { #2': 9000}


@pytest.mark.parametrize("suffix", ["", "-16"])
def test_go_times_under_unlike_processor_counts_are_incomparable(tare, tmp_path, suffix):
    (tmp_path / "old").write_text(
        "BenchmarkA-4 9 100 ns/op 1 allocs/op\nBenchmarkB/n-1-4 9 1 ns/op\n"
    )
    (tmp_path / "new").write_text(
        f"BenchmarkA{suffix} 9 100 ns/op 3 allocs/op\nBenchmarkB/n-1{suffix} 9 3 ns/op\n"
    )
    document = tare.json("diff", "old", "new", status=1)
    assert list(verdicts(document).values()) == ["regressed", "incomparable"]
    assert "the base ran on 4 processors" in warnings(document)


def test_a_new_go_namesake_does_not_hide_a_slowdown(diff):
    old = "pkg: x/a\n" + go_text({"a": 100})
    new = "pkg: x/a\n" + go_text({"a": 200}) + "PASS\npkg: x/b\n" + go_text({"a": 5})
    assert verdicts(diff(old, new, status=1)) == {
        "x/a.Benchmark_a-2": "regressed",
        "x/b.Benchmark_a-2": "added",
    }


def test_jmh_modes_parameters_and_allocations(tare):
    collector = {"gc.alloc.rate.norm": {"scoreUnit": "B/op", "rawData": [[24.0, 24.0]]}}
    sampled = {"scoreUnit": "us/op", "rawDataHistogram": [[[[1.0, 3], [5.0, 1]]]]}
    entries = [
        jmh_entry("p.C.a", "us/op", [1, 2, 3], params={"n": "1", "kind": "x"}),
        jmh_entry("p.C.b", "ops/s", [4e6], mode="thrpt", threads=4, secondaryMetrics=collector),
        {"benchmark": "p.C.b", "mode": "sample", "primaryMetric": sampled},
    ]
    document = tare.json("show", "-", input=json.dumps(entries))
    assert values(document) == {
        "p.C.a:n=1,kind=x": 2000,
        "p.C.b [thrpt]": 1000,
        "p.C.b [sample]": 2000,
    }
    assert document["benchmarks"][1]["metrics"]["allocated_bytes"]["value"] == 24
    text = json.dumps([jmh_entry("a", "laps", [1])])
    assert "scoreUnit 'laps'" in tare("show", "-", input=text, status=2).stderr


def test_bencher_measures(diff):
    def document(size, rate, own):
        bounds = {"lower_value": rate - 1, "value": rate, "upper_value": rate + 1}
        return json.dumps(
            {"results": {"File Size": {"value": size}}, "command": {"throughput": bounds}}
            | {"own": {"hits": {"value": own}, "file-size": {"value": 1}}}
        )

    assert verdicts(diff(document(1000, 100, 1), document(2000, 200, 9), status=1)) == {
        "results": "regressed",
        "command": "improved",
        "own": "unchanged",
    }


@pytest.mark.parametrize(
    ("table", "cure"),
    [
        (
            "Benchmark           Time             CPU   Iterations\nBM_a 1 ns 1 ns 9\n",
            "--benchmark_out",
        ),
        ("benchmark name  samples\n     mean          low mean      high mean\n", "--reporter xml"),
        ("# JMH version: 1.37\n", "-rf json"),
    ],
)
def test_a_table_for_people_is_refused_with_the_flag_to_use(tare, table, cure):
    assert cure in tare("show", "-", input=table, status=2).stderr


def test_go_itself_as_text_and_as_json(tare, tmp_path, diff):
    (tmp_path / "go.mod").write_text("module example.org/a\n")
    (tmp_path / "a_test.go").write_text(
        """package a
import ("os"; "testing")
func BenchmarkFine(b *testing.B) {}
func BenchmarkSkips(b *testing.B) { b.Skip() }
func BenchmarkCrashes(b *testing.B) { if os.Getenv("BREAK") != "" { panic("boom") } }
func BenchmarkLast(b *testing.B) {}
"""
    )

    def run(*flags, **env):
        command = ["go", "test", "-vet=off", "-bench=.", "-benchtime=1x", "-cpu=1", *flags]
        options = {"cwd": tmp_path, "env": os.environ | env, "capture_output": True, "text": True}
        return subprocess.run(command, check=False, **options).stdout

    document = diff(run("-json"), run(BREAK="1"), status=3)
    assert verdicts(document) == {
        "BenchmarkFine": "inconclusive",
        "BenchmarkCrashes": "failed",
        "BenchmarkLast": "failed",
    }
    assert "BenchmarkSkips: a run that was skipped" in warnings(document)
    assert values(tare.json("show", "old")).keys() == verdicts(document).keys()


@pytest.mark.parametrize("name", ["libtest.txt", "libtest.json"])
def test_recorded_libtest(tare, name):
    document = tare.json("show", RECORDED / name)
    assert values(document) == {"ok": pytest.approx(5.1e6, rel=0.05)}
    assert "bad: a run that failed" in warnings(document)
    assert "empty: a run that failed was left out: it measured nothing" in warnings(document)


@pytest.mark.parametrize("name", ["catch2-2.xml", "catch2-3.xml"])
def test_recorded_catch2(tare, name):
    document = tare.json("show", RECORDED / name)
    assert list(values(document)) == [
        "sums/small/a < b",
        "sums/large",
        "throws/first",
        "crashes/first",
    ]
    assert values(document)["sums/large"] > 10 * values(document)["sums/small/a < b"]
    for failed in "throws/second", "asserts/doubtful", "crashes/second":
        assert f"{failed}: a run that failed" in warnings(document)


def test_recorded_vitest(tare):
    document = tare.json("show", RECORDED / "vitest.json")
    assert list(values(document)) == ["a.bench.js > sums > small", "a.bench.js > sums > small #2"]
    assert "a.bench.js > sums > throws: a run that failed" in warnings(document)


def test_recorded_criterion_as_text_and_as_a_directory(tare, tmp_path):
    printed = values(tare.json("show", RECORDED / "criterion.txt"))
    assert list(printed) == ["sum", "a group with a long name/sum/1000"]
    shutil.copytree(RECORDED / "criterion", tmp_path / "kept")
    assert values(tare.json("show", "kept")) == pytest.approx(printed, rel=0.5)
    assert list(values(tare.json("show", "kept/sum/new/sample.json"))) == ["sum"]
    (tmp_path / "kept/sum/new/sample.json").write_text("{}")
    assert "kept/sum/new: not as Criterion" in tare("show", "kept", status=2).stderr


def test_recorded_jmh(tare):
    document = tare.json("show", RECORDED / "jmh.json")
    times = values(document)
    name = "p.Sums.allocate:size=1000"
    assert list(times) == [f"{name} [{mode}]" for mode in ("thrpt", "avgt", "ss")]
    scores = [
        one["primaryMetric"]["rawData"][0]
        for one in json.loads((RECORDED / "jmh.json").read_text())
    ]
    assert times[f"{name} [thrpt]"] == pytest.approx(1e9 / sorted(scores[0])[1])
    assert times[f"{name} [avgt]"] == pytest.approx(1e9 * sorted(scores[1])[1])
    assert values(document, "allocated_bytes")[f"{name} [avgt]"] == pytest.approx(4016, abs=1)

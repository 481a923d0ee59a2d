"""Programs that use instrument_hooks_*, Callgrind's macros or the bare FIFO protocol."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
RAW_CLIENT = (sys.executable, "-S", PROGRAMS / "raw_client.py")
START, STOP, PING = "0400000001000000", "0400000002000000", "0400000004000000"
NAME_FIB = "18000000 00000000 00000000 0800000000000000 612e633a3a666962"


def value(benchmark, metric):
    return benchmark["metrics"][metric]["value"]


@pytest.fixture
def measure(tare):
    def run_suite(mode, *command, flags=(), **options):
        words = ("--mode", mode, "--budget", "50ms", *flags, "--suite", "--", *command)
        return tare.json("run", *words, **options)

    return run_suite


def only_failure(document):
    (failure,) = [each["error"] for each in document["benchmarks"] if each["status"] != "ok"]
    return failure


def test_windows_are_measured_in_three_modes(measure, linked, by_name):
    steps = ("=500", "few=10", "many=1000", "few=20", "rounds")
    results = by_name(measure("instructions,time,memory", linked("own_harness.c"), *steps))
    assert list(results) == ["few", "many", "few #2", "rounds"]
    assert [value(result, "allocations") for result in results.values()] == [10, 1000, 20, 0]
    few, many, twenty, _ = (value(result, "instructions") for result in results.values())
    assert many - few == 99 * (twenty - few)
    assert value(results["rounds"], "wall_time") == 2000


def test_a_change_is_named_and_a_missing_benchmark_is_absent(tare, linked, two_revisions, by_name):
    program = linked("own_harness.c")
    settings = "budget: 20ms\ngate: [instructions]"
    two_revisions([program, "kept=100", "old=1"], [program, "kept=103", "new=1"], settings)
    results = by_name(tare.json("compare", "--mode", "instructions,time,memory", status=1))
    verdicts = {name: result["verdict"] for name, result in results.items()}
    assert verdicts == {"kept": "regressed", "old": "removed", "new": "added"}
    assert "work" in [function["name"] for function in results["kept"]["functions"]]


def test_a_repeat_takes_no_other_benchmark_s_name(measure, linked, by_name):
    results = by_name(measure("memory", linked("own_harness.c"), "a=1", "a #2=2", "a=3", "a #3=4"))
    counts = {name: value(result, "allocations") for name, result in results.items()}
    assert counts == {"a": 1, "a #2": 2, "a #3": 3, "a #3 #2": 4}


def test_names_that_never_come_again_are_not_waited_for(tare, linked):
    words = ("--mode", "time", "--budget", "1h", "--suite", "--", "sh", "-c", '"$0" "job $$=1"')
    assert len(tare.json("run", *words, linked("own_harness.c"))["benchmarks"]) == 2


def test_a_shard_without_benchmarks_passes(measure, linked):
    program = linked("own_harness.c")
    shards = [measure("time,memory", program, "a=1", flags=("--shard", f"{i}/2")) for i in (1, 2)]
    assert sorted(len(shard["benchmarks"]) for shard in shards) == [0, 1]


def test_list_hears_the_names(tare, repository, linked):
    repository.commit({"tare.yml": f"benchmarks:\n  - suite: {linked('own_harness.c')} a=1 b=1\n"})
    assert tare("list").stdout.split() == ["a", "b"]


@pytest.mark.parametrize("engine", ["native", "callgrind"])
def test_a_skipped_object_s_cost_moves_to_its_caller(tare, measure, linked, engine):
    program = linked("own_harness.c")
    libc = re.search(r"(/\S*libc\.so\S*)", subprocess.check_output(["ldd", program], text=True))[1]
    profiles = []
    for steps in ("a=100",), (libc, "a=100"):
        measure("instructions", program, *steps, flags=("--engine", engine, "--profile", "p.pb.gz"))
        profiles.append(tare.json("show", "p.pb.gz"))
    plain, skipped = profiles
    assert skipped["total"] == plain["total"]
    assert plain["functions"][0]["name"] != "work"
    assert skipped["functions"][0]["name"] == "work"
    assert skipped["functions"][0]["self"] > 0.99 * skipped["total"]


@pytest.mark.parametrize("arguments", [(), ("counted from the start",)])
def test_callgrind_s_own_macros_mark_regions(measure, compiled, arguments):
    document = measure(
        "instructions,time", compiled(PROGRAMS / "bare_requests.c", "-O1"), *arguments
    )
    short, unnamed = document["benchmarks"]
    assert short["name"] == "short"
    assert unnamed["name"].endswith(" #1")
    assert value(unnamed, "instructions") == pytest.approx(2 * value(short, "instructions"), abs=40)
    assert "counted-only" in [diagnostic["code"] for diagnostic in document["diagnostics"]]


@pytest.mark.parametrize("mode", ["instructions", "time", "memory"])
@pytest.mark.parametrize("ending, cause", [("abort", "SIGABRT"), ("exit", "in the middle")])
def test_dying_mid_benchmark_fails_and_keeps_earlier_results(
    measure, linked, by_name, mode, ending, cause
):
    document = measure(mode, linked("own_harness.c"), "done=5", ending, status=3)
    assert cause in only_failure(document)
    assert by_name(document)["done"]["metrics"]


@pytest.mark.parametrize("mode", ["instructions", "time", "memory"])
def test_reporting_nothing_fails(measure, linked, mode):
    assert "reported no benchmark" in only_failure(measure(mode, "true", status=3))
    assert "reported no benchmark" in only_failure(measure(mode, linked("own_harness.c"), status=3))
    assert "without naming" in only_failure(measure(mode, linked("own_harness.c"), "=1", status=3))


@pytest.mark.parametrize(
    "frames, cause",
    [
        (["ffffffff 01000000"], "malformed frame: it claims 4294967295 bytes"),
        (["04000000 63000000"], "malformed frame: no request has the tag 99"),
        (["20000000 0100"], "malformed frame: it stops after 6 bytes"),
        (["0c000000 08000000 0300000000000000"], "version 3"),
        ([NAME_FIB], "without starting it"),
        ([START, STOP, NAME_FIB, '{"benchmarks": [{'], "malformed result file"),
    ],
)
def test_breaking_the_protocol_fails(measure, frames, cause):
    assert cause in only_failure(measure("time", *RAW_CLIENT, *frames, status=3))


def test_an_old_client_s_result_file_is_preferred_to_its_window(measure):
    result = {"uri": "a.c::fib", "stats": {"median_ns": 12.5, "mean_ns": 13, "total_time": 1}}
    file = json.dumps({"instrument": {"type": "walltime"}, "benchmarks": [result]})
    (fib,) = measure("time", *RAW_CLIENT, PING, START, STOP, NAME_FIB, file)["benchmarks"]
    assert (fib["name"], value(fib, "wall_time")) == ("a.c::fib", 12.5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_result_file_may_have_a_byte_order_mark_and_crlf(measure, tmp_path, encoding):
    results = {"benchmarks": [{"uri": "café", "stats": {"median_ns": 12.5}}]}
    text = json.dumps(results, indent=1, ensure_ascii=False).replace("\n", "\r\n\r\n")
    (tmp_path / "1.json").write_bytes(text.encode(encoding))
    script = 'cp -r . "$CODSPEED_PROFILE_FOLDER/results"'
    (result,) = measure("time", "sh", "-c", script)["benchmarks"]
    assert (result["name"], value(result, "wall_time")) == ("café", 12.5)


def leaving(tmp_path, *entries):
    """A command that leaves a result file with those benchmarks, each given as its members."""
    listed = ", ".join(f"{{{entry}}}" for entry in entries)
    (tmp_path / "1.json").write_text(f'{{"benchmarks": [{listed}]}}')
    return 'mkdir "$CODSPEED_PROFILE_FOLDER/results"; cp 1.json "$CODSPEED_PROFILE_FOLDER/results"'


def test_a_skipped_benchmark_s_nan_loses_no_other(measure, tmp_path):
    skipped = '"uri": "skipped", "stats": {"median_ns": -nan, "mean_ns": -nan, "total_time": 0}'
    script = leaving(tmp_path, skipped, '"uri": "kept", "stats": {"median_ns": 12.5}')
    document = measure("time", "sh", "-c", script, status=3)
    assert "skipped" in only_failure(document)
    (kept,) = [each for each in document["benchmarks"] if each["name"] == "kept"]
    assert value(kept, "wall_time") == 12.5


def test_a_median_in_whole_nanoseconds_gives_way_to_the_total(measure, tmp_path):
    stats = {"median_ns": 2, "mean_ns": 2, "min_ns": 2, "max_ns": 3}
    stats |= {"rounds": 100, "iter_per_round": 1_000_000, "total_time": 0.29}
    script = leaving(tmp_path, f'"uri": "add", "stats": {json.dumps(stats)}')
    (result,) = measure("time", "sh", "-c", script)["benchmarks"]
    assert value(result, "wall_time") == pytest.approx(2.9)


def test_a_wall_time_build_is_not_counted_whole(measure, linked, tmp_path):
    script = leaving(tmp_path, '"uri": "own", "stats": {"median_ns": 12.5}')
    command = ("sh", "-c", f"{linked('own_harness.c')} own=1000; {script}")
    (counted,) = measure("instructions", *command)["benchmarks"]
    assert value(counted, "instructions") == 12.5
    assert measure("memory", *command)["benchmarks"][0]["metrics"] == {}


def test_a_short_window_without_markers_gets_a_warning(measure):
    document = measure("time", *RAW_CLIENT, START + STOP + NAME_FIB)
    assert [benchmark["name"] for benchmark in document["benchmarks"]] == ["a.c::fib"]
    # On a slow machine, starting the client twice takes more than the budget.
    codes = [diagnostic["code"] for diagnostic in document["diagnostics"]]
    assert [code for code in codes if code != "over-budget"] == ["short-window"]


def test_runs_at_the_same_time_do_not_cross(measure, linked, by_name):
    program = linked("own_harness.c")

    def run_own(number):
        steps = [f"run{number}/{i}={number * 100 + i}" for i in range(20)]
        return by_name(measure("time,memory", program, *steps, flags=("--store", f"s{number}")))

    with ThreadPoolExecutor(4) as pool:
        for number, results in enumerate(pool.map(run_own, range(4))):
            counts = {name: value(result, "allocations") for name, result in results.items()}
            assert counts == {f"run{number}/{i}": number * 100 + i for i in range(20)}


def test_a_client_that_tare_did_not_start_gives_no_result(measure, linked, tmp_path):
    # While the script waits, the FIFOs are those of this test's own tare.
    os.mkfifo(tmp_path / "ready")
    program = linked("own_harness.c")
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(measure, "memory", "sh", "-c", "echo >ready; sleep 200", status=3)
        (tmp_path / "ready").read_text()
        subprocess.run([program, "ignored=1"], env={}, check=True)
        subprocess.run([program, "stranger=1"], env={"CODSPEED_ENV": "runner"}, check=True)
        assert "tare did not start" in only_failure(run.result())
    assert len(run.result()["benchmarks"]) == 1


def test_calls_are_declined_in_words(tare, linked):
    words = ("--header", "stdlib.h", "--suite", "--", linked("own_harness.c"), "a=1")
    assert "can be run one by one" in tare("run", "--mode", "calls", *words, status=2).stderr
    assert "can be run one by one" in tare("run", "--mode", "memory,calls", *words).stderr

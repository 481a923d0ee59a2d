"""Recording the allocations of whole commands."""

import ctypes.util
import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture
def heap(compiled):
    return compiled(PROGRAMS / "heap.c", "-O2")


@pytest.fixture
def workers(compiled):
    return compiled(PROGRAMS / "workers.cpp", "-O1", "-pthread", compiler="g++")


def record(tare, *command, flags=()):
    """The metrics' values, and the diagnostics' messages by code."""
    run = tare.json("run", "--mode", "memory", *flags, "--", *command)
    metrics = run["benchmarks"][0]["metrics"]
    diagnostics = {each["code"]: each["message"] for each in run["diagnostics"]}
    return {name: metric["value"] for name, metric in metrics.items()}, diagnostics


def figures(allocations, allocated_bytes, peak_heap):
    return {"allocations": allocations, "allocated_bytes": allocated_bytes, "peak_heap": peak_heap}


def functions(tare, *command, flags=(), metric="allocations"):
    values, _ = record(tare, *command, flags=["--profile", "heap.pprof", *flags])
    shown = tare.json("show", "heap.pprof", "--metric", metric)
    assert shown["total"] == values[metric]
    return {function["name"]: function for function in shown["functions"]}


def test_the_whole_malloc_family_is_counted(tare, heap):
    assert record(tare, heap, "family") == (figures(9, 7100, 3000), {})


def test_failed_allocations_fail_as_usual_and_are_not_counted(tare, heap):
    assert record(tare, heap, "fail") == (figures(1, 100, 100), {})


def test_threaded_cxx_equals_valgrind(tare, workers):
    log = subprocess.run(["valgrind", workers], capture_output=True, text=True, check=True).stderr
    usage = re.search(r"usage: (\d+) allocs \d+ frees (\d+) bytes", log.replace(",", ""))
    values, diagnostics = record(tare, workers)
    assert (values["allocations"], values["allocated_bytes"]) == tuple(map(int, usage.groups()))
    assert diagnostics == {}


def test_new_still_throws(tare, workers):
    assert record(tare, workers, "refuse")[0]["allocations"] > 0


def test_overaligned_new_is_counted(tare, compiled, workers):
    flags = ("-O1", "-pthread", "-DOVERALIGNED")
    more, _ = record(tare, compiled(PROGRAMS / "workers.cpp", *flags, compiler="g++"))
    plain, _ = record(tare, workers)
    assert more["allocations"] - plain["allocations"] == 4 * 2
    assert more["allocated_bytes"] - plain["allocated_bytes"] == 4 * 4 * 128


@pytest.mark.skipif(not ctypes.util.find_library("jemalloc"), reason="jemalloc is not installed")
def test_a_shared_allocator_gives_the_same_counts(tare, workers):
    preload = 'export LD_PRELOAD="$LD_PRELOAD:$0"; exec "$1"'
    usual, _ = record(tare, "sh", "-c", preload, "libpthread.so.0", workers)
    other, diagnostics = record(tare, "sh", "-c", preload, "libjemalloc.so.2", workers)
    assert other["allocations"] == usual["allocations"]
    assert diagnostics == {}


def test_children_add_up_and_the_peak_is_the_largest_process(tare, heap):
    assert record(tare, heap, "child")[0] == figures(11, 10_100, 1000)
    assert record(tare, heap, "child", heap, "family")[0] == figures(20, 17_200, 3000)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("arguments", "metric", "culprit"),
    [
        ("200 10 1", "allocations", "label"),
        ("100 500 1", "allocated_bytes", "churn"),
        ("100 10 0", "peak_heap", "hoard"),
    ],
)
def test_compare_names_the_function(tare, compiled, compiler, arguments, metric, culprit):
    program = compiled(PROGRAMS / "heap.c", "-O2", compiler=compiler)
    commands = (f"{program} mixed 100 10 1", f"{program} mixed {arguments}")
    compared = tare.json("compare", "--mode", "memory", "--commands", *commands, status=1)
    benchmark = compared["benchmarks"][0]
    regressed = [
        key for key, each in benchmark["metrics"].items() if each["verdict"] == "regressed"
    ]
    assert regressed == [metric]
    assert benchmark["functions"][0]["name"] == culprit


def test_containers_are_charged_to_the_code_that_fills_them(tare, workers):
    found = functions(tare, workers)
    first = max(found.values(), key=lambda function: function["self"])
    assert "index_names" in first["name"]
    assert first["self"] > 0.99 * sum(function["self"] for function in found.values())
    assert found["start_thread"]["total"] >= first["self"]


@pytest.mark.parametrize("layout", [(), ("-no-pie", "-Wl,-z,max-page-size=0x200000")])
def test_stacks_pass_through_realigned_frames(tare, compiled, layout):
    found = functions(tare, compiled(PROGRAMS / "heap.c", "-O2", *layout), "realigned")
    assert [found[name]["total"] for name in ("churn", "main", "_start")] == [1, 1, 1]


def test_the_peak_is_explained_for_the_largest_process(tare, heap):
    found = functions(tare, heap, "child", heap, "mixed", "1", "1", "0", metric="peak_heap")
    assert found["hoard"]["self"] == 100_000


@pytest.mark.parametrize(
    ("source", "flags", "code"),
    [
        ("heap.c", ["-static"], "allocations-unseen"),
        ("heap.c", ["-O2"], "own-allocator"),
        ("own_malloc.cpp", ["-fno-builtin", "-lstdc++"], "own-allocator"),
    ],
)
def test_a_program_that_cannot_be_seen_gets_no_zero(tare, compiled, source, flags, code):
    values, diagnostics = record(tare, compiled(PROGRAMS / source, *flags), "arena")
    assert (values, list(diagnostics)) == ({}, [code])


def test_a_child_that_cannot_be_seen_is_named(tare, compiled, heap):
    static = compiled(PROGRAMS / "heap.c", "-static")
    assert "heap" in record(tare, "sh", "-c", f"{static} family; :")[1]["allocations-unseen"]
    assert "true" in record(tare, "env", "-i", "/bin/true")[1]["allocations-unseen"]


def test_a_program_that_never_allocates_says_so(tare, heap):
    values, diagnostics = record(tare, heap)
    assert (values, list(diagnostics)) == (figures(0, 0, 0), ["no-allocations"])


def test_a_failing_program_has_no_figures(tare):
    run = tare.json("run", "--mode", "memory", "--", "sh", "-c", "exit 7", status=3)
    assert (run["benchmarks"][0]["status"], run["benchmarks"][0]["metrics"]) == ("failed", {})


def test_pythons_small_objects_are_seen(tare):
    commands = [f"/usr/bin/python3 -S -c 'for i in range({n}): (i, i + 1)'" for n in (50000, 90000)]
    (result,) = tare.json("compare", "--mode", "memory", "--commands", *commands, status=1)[
        "benchmarks"
    ]
    assert result["metrics"]["allocations"]["ratio"] > 1.5

"""`go test -bench`, and programs that only print its format."""

import os
from pathlib import Path

import pytest

COUNT = ("--mode", "instructions")
LOOP = """package demo

import "testing"

func Benchmark_loop(b *testing.B) {
	prepare_input()
	for b.Loop() {
		steady_work()
	}
	prepare_input()
}
"""


def test_go(sample, prefix):
    has_loop = prefix != Path("/usr")
    sample.env["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
    sample.create("go", "work.go", more={"loop_test.go": LOOP} if has_loop else {})
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("steady", "paused", "OwnDirectory", *["loop"] * has_loop, within=0.01)
    found.check_broken(failing="no input today", skipped="not today", crashing="no luck")
    assert {"Benchmark_group/n=(1+1)/steady", "inner.BenchmarkOwnDirectory"} < set(sample.names())
    sample.check_allocations("steady", "paused")


@pytest.mark.parametrize("form", ["go", "json"])
def test_a_program_that_prints_its_figures_is_a_suite(tare, root, compiled, form):
    source = root / "tests/harness/projects/printed/loop.c"
    commands = [f"{compiled(source, '-O1', f'-DSTEPS={steps}')} {form}" for steps in (1000, 1100)]
    found = tare.json("compare", *COUNT, "--suite", "--commands", *commands, status=1)
    planted, steady = found["benchmarks"]
    assert "planted" in planted["name"] and steady["verdict"] == "unchanged"
    assert planted["metrics"]["instructions"]["ratio"] == pytest.approx(1.1, abs=0.01)

    timed = tare.json(
        "run", "--mode", "time", "--budget", "100ms", "--suite", "--", *commands[0].split()
    )
    assert [item["metrics"]["wall_time"]["value"] > 0 for item in timed["benchmarks"]] == [True] * 2

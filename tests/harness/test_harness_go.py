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
TIMED_SET_UP = """package demo

import "testing"

var sink int

//go:noinline
func spin(steps int) {
	for i := 0; i < steps; i++ {
		sink = sink*31 + i
	}
}

func measure(b *testing.B, set_up, steps int) {
	spin(set_up)
	for i := 0; i < b.N; i++ {
		spin(steps)
	}
}

var kept *[6]int

func Benchmark_allocating(b *testing.B) {
	for i := 0; i < 10000+b.N; i++ {
		kept = new([6]int)
	}
}

func Benchmark_slower_loop(b *testing.B)   { measure(b, 1000000, %(steps)d) }
func Benchmark_slower_set_up(b *testing.B) { measure(b, %(set_up)d, 1000) }
func Benchmark_slower_dwarfed(b *testing.B) { measure(b, 10000000, %(steps)d/50) }
func Benchmark_slower_call(b *testing.B) { spin(100 * %(steps)d) }
func Benchmark_slower_batches(b *testing.B) { spin(b.N / 100000 * %(steps)d) }
func Benchmark_slower_alone(b *testing.B) { measure(b, 0, %(steps)d/50) }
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


def test_set_up_before_the_loop_neither_hides_a_change_nor_makes_one(sample, repository):
    base, head = {"steps": 1000, "set_up": 5000}, {"steps": 1200, "set_up": 10000}
    repository.write({"go.mod": "module demo\n", "a_test.go": TIMED_SET_UP % base})
    repository.write({"tare.yml": "benchmarks:\n  - suite: go test -bench .\n"})
    repository.commit()
    repository.write({"a_test.go": TIMED_SET_UP % head})
    found = sample.compare(*COUNT, "--filter=*slower*")
    assert found.metric("slower_loop")["ratio"] == pytest.approx(1.2, abs=0.01)
    found.check_unchanged("slower_set_up", within=0.01)
    assert found.metric("slower_batches")["ratio"] == pytest.approx(1.2, abs=0.01)
    call = found.metric("slower_call")
    assert call["ratio"] == pytest.approx(1.2, abs=0.01) and call["base"] > 100000
    dwarfed, alone = (found.metric(f"slower_{name}")["ratio"] - 1 for name in ("dwarfed", "alone"))
    assert alone > 0.15 and dwarfed == pytest.approx(alone, rel=0.1)
    sample.check_allocations("allocating")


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

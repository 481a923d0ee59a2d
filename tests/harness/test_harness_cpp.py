"""Google Benchmark and Catch2, as Debian has them and in their latest versions."""

import collections
import shutil

import pytest

COUNT = ("--mode", "instructions")


@pytest.fixture(params=["debian", "newer"])
def create(request, sample):
    if request.param == "newer":
        sample.env["CMAKE_PREFIX_PATH"] = str(request.getfixturevalue("newer"))
    return lambda name: sample.create(name, "work.h")


def test_google_benchmark(sample, create):
    create("google")
    assert sample.names()[:3] == ["planted", "steady", "form<(a+b)*>/8/real_time"]
    sample.run("--mode", "memory").check_allocations("steady", "paused")
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("steady", "paused", "form")
    found.check_broken(failing="no input today", crashing="SIGABRT")
    for form in found.each("form"):
        each = form["metrics"]["instructions"]["base"]
        assert each == pytest.approx(found.metric("steady")["base"], rel=0.02), form["name"]


def test_catch2(sample, create, catch_main):
    sample.env["CATCH_MAIN"] = str(catch_main)
    create("catch2")
    assert sorted(sample.names()) == [
        "exception/failing",
        "hidden/crashing",
        "hidden/paused",
        "work, [mostly]/part/planted",
        "work, [mostly]/steady",
    ]
    sample.run("--mode", "memory").check_allocations("steady", "paused")
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("steady", "paused")
    found.check_broken(failing="no input today", crashing="SIGABRT")


@pytest.fixture
def programs(root, tmp_path, compiled):
    """Two builds of one Google Benchmark program; the second is thirty times slower."""
    projects = root / "tests/harness/projects"
    built = []
    for steps in (1000, 30000):
        folder = tmp_path / str(steps)
        folder.mkdir()
        work = (projects / "work.h").read_text().replace("STEPS = 1000", f"STEPS = {steps}")
        (folder / "work.h").write_text(work)
        source = shutil.copy(projects / "google/bench.cc", folder)
        built.append(compiled(source, "-O1", "-lbenchmark", compiler="g++"))
    return built


def test_a_command_is_measured_as_the_suite_that_it_is(tare, programs, tmp_path):
    log = tmp_path / "iterations"
    commands = [f"env ITERATION_LOG={log} {program}" for program in programs]
    found = tare.json(
        "compare", *COUNT, "--suite", "--filter", "planted", "--commands", *commands, status=1
    )
    (planted,) = found["benchmarks"]
    assert planted["metrics"]["instructions"]["ratio"] == pytest.approx(30, rel=0.01)

    rounds = collections.defaultdict(list)
    for line in log.read_text().splitlines():
        steps, iterations = line.split()
        rounds[steps].append(int(iterations))
    assert rounds["1000"] == rounds["30000"] and max(rounds["1000"]) > 1

    log.unlink()
    tare("compare", *COUNT, "--suite", "--filter", "steady", "--commands", *commands)
    assert not log.exists()


def test_a_program_that_only_knows_of_harnesses_is_a_command(tare):
    (whole,) = tare.json("run", "--mode", "time", "--budget", "1ms", "--", tare.path, "--version")[
        "benchmarks"
    ]
    assert whole["status"] == "ok" and "suite" not in whole

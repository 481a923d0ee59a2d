"""Google Benchmark and Catch2, as Debian has them and in their latest versions."""

import collections
import shutil
from pathlib import Path

import pytest

COUNT = ("--mode", "instructions")


def test_google_benchmark(sample, prefix):
    sample.env["CMAKE_PREFIX_PATH"] = str(prefix)
    sample.create("google", "work.h")
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("steady", "paused", "form")
    found.check_broken(failing="no input today", crashing="SIGABRT")
    for form in found.each("form"):
        each = form["metrics"]["instructions"]["base"]
        assert each == pytest.approx(found.metric("steady")["base"], rel=0.02), form["name"]
    assert sample.names()[:3] == ["planted", "steady", "form<(a+b)*>/8/real_time"]
    sample.check_allocations("steady", "paused")


def test_catch2(sample, prefix, compiled, root):
    sample.env["CMAKE_PREFIX_PATH"] = str(prefix)
    if prefix == Path("/usr"):
        main = root / "tests/harness/projects/catch2/main.cc"
        sample.env["CATCH_MAIN"] = str(compiled(main, "-g0", "-c", compiler="g++"))
    sample.create("catch2", "work.h")
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("steady", "paused")
    found.check_broken(failing="no input today", crashing="SIGABRT")
    assert sorted(sample.names()) == [
        "exception/failing",
        "hidden/crashing",
        "hidden/paused",
        "work, [mostly]/part/planted",
        "work, [mostly]/steady",
    ]
    sample.check_allocations("steady", "paused")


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
    found = tare.json("compare", *COUNT, "--filter", "planted", "--commands", *commands, status=1)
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


def test_a_filter_looks_inside_a_harness_and_sets_up_nothing_else(tare, programs, repository):
    entries = [
        f"{{name: inside, run: {programs[0]}}}",
        f"{{name: plain, run: ls, setup: touch {repository.path}/set-up}}",
    ]
    repository.commit({"tare.yml": f"benchmarks: [{', '.join(entries)}]\n"})
    (found,) = tare.json("run", *COUNT, "--filter", "steady")["benchmarks"]
    assert (found["name"], found["suite"]) == ("steady", "inside")
    assert not (repository.path / "set-up").exists()
    assert "no benchmark matches" in tare("run", *COUNT, "--filter", "none", status=2).stderr


def test_a_program_that_only_knows_of_harnesses_is_a_command(tare):
    (whole,) = tare.json("run", "--mode", "time", "--budget", "1ms", "--", tare.path, "--version")[
        "benchmarks"
    ]
    assert whole["status"] == "ok" and "suite" not in whole

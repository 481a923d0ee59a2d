"""pytest-benchmark and Vitest."""

import os
from pathlib import Path

import pytest

COUNT = ("--mode", "instructions")
LATE = """import os, time

def note(step):
    if len(os.sched_getaffinity(0)) == 1:
        with open("{log}", "a") as log:
            print(step, file=log)

def test_late(benchmark):
    time.sleep({delay})
    note("ready")
    benchmark.pedantic(note, ["run"])

def test_other(benchmark):
    benchmark.pedantic(dict)
"""


def create_python(sample, bin_directory):
    sample.env["PATH"] = f"{bin_directory}:{os.environ['PATH']}"
    more = {
        "pytest.ini": "[pytest]\naddopts = --benchmark-disable\n",
        ".gitignore": "__pycache__\n",
    }
    sample.create("pytest", "work.py", {"pytest/speed.py": "test_speed.py"}, more)


def test_pytest_benchmark(sample, prefix):
    create_python(sample, prefix / "bin")
    sample.plant(broken="True")
    found = sample.compare(*COUNT, *(f"--filter=*::test_{start}*" for start in "psf"))
    found.check_planted()
    found.check_unchanged("test_steady[a b]", "paused", within=0.01)
    found.check_broken(failing="no input today", skipped="not today")


def test_a_crash_of_pytest_loses_one_benchmark(sample):
    create_python(sample, "/usr/bin")
    sample.plant(broken="True")
    found = sample.run("--mode", "memory", "--filter", "*crashing", "--filter", "*steady*")
    found.check_broken(crashing="SIGABRT")
    assert found.metric("steady", "allocations")["value"] > 400


def test_the_sides_of_a_duet_wait_for_each_other(tare, tmp_path):
    """A side that ran its window alone would not meet the same machine as the other."""
    if len(os.sched_getaffinity(0)) == 1:
        pytest.skip("with one core, a duet cannot be told by its affinity")
    log = tmp_path / "log"
    for side, delay in (("base", 0), ("head", 0.2)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "test_late.py").write_text(LATE.format(log=log, delay=delay))
    commands = [
        f"sh -c 'cd {side} && /usr/bin/python3 -m pytest -p no:cacheprovider'"
        for side in ("base", "head")
    ]
    flags = ("--mode", "time", "--budget", "1ms", "--pairing", "duet", "--suite")
    tare("compare", *flags, "--commands", *commands, status=(0, 1))
    steps = log.read_text().split()
    assert steps and steps == ["ready", "ready", "run", "run"] * (len(steps) // 4)


def test_a_file_that_fails_to_load_loses_no_other(tare, tmp_path):
    (tmp_path / "test_sound.py").write_text("def test_sound(benchmark): benchmark(dict)\n")
    (tmp_path / "test_broken.py").write_text("import no_such_module\n")
    pytest_command = ("/usr/bin/python3", "-m", "pytest")
    document = tare.json("run", "--mode", "memory", "--suite", "--", *pytest_command, status=3)
    found = {item["name"]: item for item in document["benchmarks"]}
    assert found["test_sound.py::test_sound"]["status"] == "ok"
    assert "no_such_module" in found["files that failed to load"]["error"]


def test_tests_without_benchmarks_stay_one_command(tare, tmp_path):
    (tmp_path / "test_plain.py").write_text("def test_plain(): pass\n")
    found = tare.json("run", "--mode", "memory", "--", "/usr/bin/python3", "-m", "pytest", "-q")
    (whole,) = found["benchmarks"]
    assert whole["status"] == "ok" and "suite" not in whole


def test_vitest(sample):
    (sample.path / "node_modules").symlink_to(Path(__file__).parent / "node/node_modules")
    sample.create("vitest", "work.js", more={".gitignore": "node_modules\n"})
    sample.plant()
    found = sample.compare(*COUNT)
    assert len(found.benchmarks) == 3
    found.check_planted(within=0.03)
    found.check_unchanged("work.bench.js > group > steady", within=0.01)
    found.check_broken(failing="no input today")

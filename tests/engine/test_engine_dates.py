"""The wall clock agrees with the times of files, and repeats for as long as it can."""

import os
import time

import pytest

MOVED_BY_DATE = 16
PYTHON = ["/usr/bin/python3", "-BSE", "-c"]
# A comparison may go on for long after it has chosen its date.
DELAYS = [0, 1000]


def dated(delay):
    return "--date", f"{time.time() - delay:.6f}"


def make_file(path, age):
    path.touch()
    os.utime(path, (time.time() - age,) * 2)


def test_files_have_their_real_ages_and_times(counted, tmp_path):
    for name, age in {"new": 0, "recent": 200, "old": 400, "ancient": 10**8}.items():
        make_file(tmp_path / name, age)
    command = ["find", tmp_path, "-type", "f", "-mmin", "+5", "-printf", "%f %Ts\n"]
    lines = counted(command, *dated(0)).process.stdout.decode().splitlines()
    assert sorted(lines) == [
        f"{name} {int((tmp_path / name).stat().st_mtime)}" for name in ("ancient", "old")
    ]


def test_the_clock_repeats_while_no_file_is_new(counted, tmp_path):
    make_file(tmp_path / "old", 2000)
    script = """import os, time
os.stat("old"), os.stat("/proc/self/comm"), open("/dev/null", "w")
print(time.time_ns())"""
    flags = dated(0)
    first, second = (counted([*PYTHON, script], *flags, cwd=tmp_path) for _ in range(2))
    assert first.process.stdout == second.process.stdout
    assert int(first.process.stdout) / 1e9 == pytest.approx(float(flags[1]), abs=1)
    assert not first.records[0].disturbances


@pytest.mark.parametrize("delay", DELAYS)
@pytest.mark.parametrize("write", ["touch f", ": > f", "mkdir f"])
def test_after_a_write_every_process_has_the_real_time(counted, tmp_path, delay, write):
    before = time.time()
    result = counted(["sh", "-c", f"{write}; date +%s.%N"], *dated(delay), cwd=tmp_path)
    assert before <= float(result.process.stdout) <= time.time()
    assert any(record.disturbances & MOVED_BY_DATE for record in result.records)


@pytest.mark.parametrize("delay", DELAYS)
def test_make_sees_no_file_from_the_future(counted, tmp_path, delay):
    flags = dated(delay)
    (tmp_path / "Makefile").write_text("c: b\n\tcp b c\nb: a\n\tcp a b\n")
    (tmp_path / "a").touch()
    first, second = (counted(["make"], *flags, cwd=tmp_path).process for _ in range(2))
    assert (first.stdout, first.stderr) == (b"cp a b\ncp b c\n", b"")
    assert b"up to date" in second.stdout and second.stderr == b""


@pytest.mark.parametrize("delay", DELAYS)
def test_a_cache_expires_when_it_should(counted, tmp_path, delay):
    script = """import os, time
open("cache", "w").close()
time.sleep(0.05)
print(time.time() - os.path.getmtime("cache"))"""
    before = time.time()
    age = float(counted([*PYTHON, script], *dated(delay), cwd=tmp_path).process.stdout)
    assert 0.05 <= age <= time.time() - before + 0.01


def test_a_clock_that_has_run_ahead_neither_goes_back_nor_ages_a_new_file(counted, tmp_path):
    script = """import os, time
ahead = time.time()
open("new", "w").close()
os.stat("new")
assert time.time() >= ahead
print(time.time())"""
    flags = [*dated(0), "--clock-world", 2]
    shown = float(counted([*PYTHON, script], *flags, cwd=tmp_path).process.stdout)
    assert shown <= time.time() + 0.2

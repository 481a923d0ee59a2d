"""Translations that the processes of one run hand to each other."""

import os
import random
import shutil

import counter
import pytest


class Run:
    """One output directory, in which ./answers is started by exec again and again."""

    def __init__(self, engine, directory):
        self.engine, self.directory, self.output = engine, directory, directory / "output"
        self.output.mkdir()

    def answer(self, line="exec ./answers"):
        """What it printed, and its count."""
        for old in self.output.glob("*.record"):
            old.unlink()
        words = [self.engine, "--output", self.output, "--", "sh", "-c", line]
        process = counter.run(words, cwd=self.directory, check=True, text=True, timeout=20)
        [record] = self.output.glob("*-1.record")
        return process.stdout, counter.Record(record).instructions

    def snapshots(self):
        """One that is not taken over is written again, and so no longer has the time 0."""
        paths = list(self.output.glob("*.code"))
        written = [path for path in paths if path.stat().st_mtime]
        for path in paths:
            os.utime(path, (0, 0))
        return written


@pytest.fixture
def run(counted, compiled, programs, tmp_path):
    shutil.copy(compiled(programs / "answers.c", "-O1", "-Wl,-z,now"), tmp_path / "answers")
    return Run(counted.args[0], tmp_path)


def warmed(run):
    first = run.answer()
    assert first[0] == "1 1\n"
    assert run.snapshots() == []
    assert run.answer() == first
    snapshots = run.snapshots()
    assert len(snapshots) == 2  # the loader's, and the program's
    return first, snapshots


def test_the_third_process_takes_over_and_counts_the_same(run):
    first, _ = warmed(run)
    assert run.answer() == first
    assert run.snapshots() == []


def test_code_that_has_been_patched_is_translated_again(run):
    warmed(run)
    program = run.directory / "answers"
    status, data = program.stat(), program.read_bytes()
    with program.open("r+b") as file:
        file.write(data.replace(bytes.fromhex("01452301"), bytes.fromhex("07452301")))
    os.utime(program, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert run.answer()[0] == "7 1\n"


def test_a_call_that_is_bound_otherwise_is_translated_again(run):
    warmed(run)
    (run.directory / "other").touch()
    assert run.answer()[0] == "1 2\n"


def test_a_damaged_snapshot_is_never_taken_over(run):
    first, snapshots = warmed(run)
    chance = random.Random(1)
    for turn in range(24):
        for path in snapshots:
            data = bytearray(path.read_bytes())
            at = chance.randrange(96 if turn % 3 == 0 else len(data))
            data[at] ^= 1 << chance.randrange(8)
            path.write_bytes(data[:at] if turn % 4 == 0 else data)
        run.snapshots()
        assert run.answer() == first
        assert len(run.snapshots()) == 2


def test_a_limit_on_the_size_of_files_is_not_met(run):
    for _ in range(3):
        assert run.answer("ulimit -f 64; exec ./answers")[0] == "1 1\n"
    assert run.snapshots() == []


def test_a_script_counts_as_it_does_with_nothing_shared(as_native, programs):
    line = "for i in 1 2 3 4; do ls; sed s/a/b/ answers.c; grep -c e answers.c; done; echo"
    plain, profiled = (
        sorted(record.instructions for record in result.records)
        for result in as_native(["sh", "-c", line], cwd=programs)
    )
    assert plain == profiled

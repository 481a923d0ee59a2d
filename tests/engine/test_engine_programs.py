"""Real programs and runtimes give their native output and a repeatable count."""

import shlex
import shutil
import subprocess

import pytest

COMMANDS = {
    "pipeline": "sh -c 'seq 50000 | tr 1 2 | sort -r | uniq | grep 3 | wc -l'",
    "make": "make -B -j2",
    "xz": "xz -T2 -1 --block-size=100000 -c numbers",
    "python": "/usr/bin/python3 -B workers.py",
    "luajit": "luajit traces.lua",
    "node": "node events.js",
    "rust": "./channels",
    "go": "./routines",
    "java": "java Workers",
}
PREPARATIONS = {
    "make": r"printf 'run: calls\n\t./calls\n' > Makefile",
    "xz": "seq 60000 > numbers",
    "rust": "rustc channels.rs",
    "go": "go build routines.go",
    "java": "javac Workers.java",
}


def digits_in_id(result):
    return len(str(result.records[0].id[0]))


@pytest.mark.parametrize("name", COMMANDS)
def test_output_is_native_and_counts_agree(as_native, counted, programs, tmp_path, name):
    shutil.copytree(programs, tmp_path, dirs_exist_ok=True)
    subprocess.run(PREPARATIONS.get(name, ":"), shell=True, cwd=tmp_path, check=True)
    command = shlex.split(COMMANDS[name])
    flat, profiled = as_native(command, cwd=tmp_path)
    assert flat.process.returncode == 0
    assert flat.process.stdout
    results = [
        flat,
        profiled,
        *(counted(command, cwd=tmp_path) for _ in range(1 if name == "java" else 3)),
    ]
    totals = [result.total for result in results]
    # Process ids are real, and Node spends 200 instructions on each digit of its own.
    steady = {(digits_in_id(result), result.total) for result in results if not result.disturbances}
    assert len(steady) == len({digits for digits, _ in steady}), steady
    assert max(totals) - min(totals) <= min(totals) / 1000, totals

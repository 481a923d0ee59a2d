"""Runs each GLib test program in this directory."""

import subprocess
from pathlib import Path

import pytest

PROGRAMS = sorted(source.stem for source in Path(__file__).parent.glob("test_*.c"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_program(program, build, tmp_path):
    result = subprocess.run(
        [build / "tests/unit" / program],
        cwd=tmp_path,
        capture_output=True,
        errors="replace",
        timeout=300,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "\nok 1 " in result.stdout

"""The table of common instructions says just what Zydis says, and has nearly all of real code."""

import subprocess

import pytest


@pytest.fixture(scope="module")
def share_in_table(build, counted):
    program = build / "tests/engine/decoder"

    def run(*arguments):
        found, tried = map(int, subprocess.check_output([program, *arguments]).split())
        return found / tried

    return run


def test_random_instructions(share_in_table):
    assert share_in_table() > 0.5


def test_a_compilers_instructions(share_in_table, tmp_path):
    words = ["objcopy", "-O", "binary", "--only-section=.text", "/bin/bash", tmp_path / "code"]
    subprocess.run(words, check=True)
    assert share_in_table(tmp_path / "code") > 0.97

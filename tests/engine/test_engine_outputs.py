"""`tare run` needs no warm-up for files that the run wrote without having looked for them."""

import os
from pathlib import Path

import pytest

RUSTUP_HOME = os.environ.get("RUSTUP_HOME", Path.home() / ".rustup")  # the runs have no home
ONCE = "sleep 0.26"  # a count that can move is repeated only if it is quick
# A script, and how often it runs where its files are missing and then where they are there.
CASES = {
    "a redirection": ("echo >out", 1, 1),
    "written and then read": ("echo >out; read _ <out", 1, 1),
    "a log that grows": ("echo >>log", 2, 2),
    "asked about": ("[ -e out ]; echo >out", 2, 2),
    "read first": ("true <out; echo >out", 2, 2),
    "its age is asked": ("[ out -nt / ]; echo >out", 2, 2),
    "listed": (": *; echo >out", 2, 1),
    "renamed into place": (f"{ONCE}; perl -e 'open F, q(>a); rename q(a), q(b)'", 1, 1),
}


def runs_of(tare, log, script):
    log.write_text("")
    line = f"echo >>{log}; {script}"
    tare("run", "--mode", "instructions", "--", "sh", "-c", line, env={"HOME": "/nonexistent"})
    return len(log.read_text())


@pytest.fixture
def log(counted, tmp_path_factory):
    return tmp_path_factory.mktemp("outside") / "runs"


@pytest.mark.parametrize(("script", "at_first", "later"), CASES.values(), ids=CASES)
def test_only_a_file_that_was_looked_for_costs_a_warm_up(tare, log, script, at_first, later):
    assert [runs_of(tare, log, script) for _ in range(2)] == [at_first, later]


BUILD = f"{ONCE}; gcc -c a.c; gcc a.o -o a"


@pytest.mark.parametrize(("script", "runs"), [(BUILD, 1), (f"[ -e a ]; {BUILD}", 2)])
def test_a_compilers_own_questions_do_not_count(tare, log, tmp_path, script, runs):
    (tmp_path / "a.c").write_text("int main(void) { return 0; }\n")
    assert runs_of(tare, log, script) == runs


def test_a_linker_may_open_the_output_that_it_replaces(tare, log, tmp_path):
    (tmp_path / "a.rs").write_text("fn main() {}\n")
    (tmp_path / "a").write_text("an earlier build")
    assert runs_of(tare, log, f"{ONCE}; RUSTUP_HOME={RUSTUP_HOME} rustc a.rs") == 1

"""Runs that fill a cache are not measured, and those that only write output are."""

import pytest

# Each is one process, as several would be counted more often.
CASES = {
    "nothing": ("true", 1),
    "one output": ("echo >out", 1),
    "a new log each time": ("while read _; do n=$((n+1)); done <$RUNS; echo >>run-$n.log", 2),
    "a cache in two stages": ("for f in part1 part2; do [ -e $f ] || exec touch $f; done", 3),
    "one found by listing": ("set -- ind*; case $1 in index) : >table;; *) : >index;; esac", 3),
    "one that never ends": ("f=a; while [ -e $f ]; do f=$f.a; done; : >$f", 4),
}


@pytest.mark.parametrize(("script", "runs"), CASES.values(), ids=CASES)
def test_a_run_is_repeated_while_it_fills_a_cache(tare, tmp_path_factory, script, runs):
    log = tmp_path_factory.mktemp("outside") / "runs"
    log.touch()
    words = ["--mode", "instructions", "--env", f"RUNS={log}"]
    line = f"echo >>$RUNS; {script}"
    tare("run", *words, "--", "sh", "-c", line, env={"HOME": "/nonexistent"})
    assert len(log.read_text()) == runs

"""A count is exact only if it survives other worlds, and it is of the warm state."""

import platform
import subprocess

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs the engine")
COUNT = ("--mode", "instructions")


@pytest.fixture
def compare(tare, program):
    def run(base, head, *words, status=0):
        commands = [f"{program('luck.c')} {side}" for side in (base, head)]
        document = tare.json("compare", *COUNT, *words, "--commands", *commands, status=status)
        return document["benchmarks"][0]

    return run


@pytest.fixture
def known_secret(tmp_path):
    """So that luck is the same in every run of the test."""
    (tmp_path / ".tare").mkdir()
    (tmp_path / ".tare/runs.secret").write_bytes(bytes(range(32)))


@pytest.mark.parametrize(
    "base, head, cause",
    [
        ("draw 1", "draw 2", "random numbers"),
        ("draw 1", "draw 5", "random numbers"),
        ("address 1", "address 2", "memory layout"),
        ("address 1", "address 9", "memory layout"),
    ],
)
def test_luck_is_no_change_and_is_named(compare, known_secret, base, head, cause):
    result = compare(base, head)
    count = result["metrics"]["instructions"]
    assert result["verdict"] not in ("regressed", "improved")
    assert count["method"] == "counted" and count["low"] < 1 < count["high"]
    assert any(f"because of {cause}." in note for note in result["notes"])


GO = """package main

type node struct{ kids []*node }

var root *node

func main() {
    for i := 0; i < 30000; i++ {
        root = &node{kids: make([]*node, 40)}
    }
}
"""


def test_gos_collector_raises_no_alarm(tare, tmp_path, known_secret):
    for name, ballast in (("base", 1), ("head", 30000)):
        (tmp_path / f"{name}.go").write_text(GO + f"var Ballast = make([]byte, {ballast})\n")
        subprocess.run(["go", "build", "-o", name, f"{name}.go"], cwd=tmp_path, check=True)
    (result,) = tare.json("compare", *COUNT, "--commands", "./base", "./head")["benchmarks"]
    assert result["verdict"] in ("unchanged", "inconclusive")
    assert result["metrics"]["instructions"]["method"] == "counted"


@pytest.mark.parametrize(
    "head, verdict, runs",
    [(100000, "unchanged", 1), (100200, "unchanged", 2), (102400, "regressed", 5)],
)
def test_only_a_change_costs_more_runs(compare, outside, head, verdict, runs):
    logs = [outside / "a", outside / "b"]
    for log in logs:
        log.touch()
    result = compare(f"log 100000 {logs[0]}", f"log {head} {logs[1]}", status=(0, 1))
    assert (result["verdict"], result["metrics"]["instructions"]["method"]) == (verdict, "exact")
    assert [len(log.read_text()) for log in logs] == [runs, runs]


def test_a_lone_run_that_leaves_nothing_is_counted_once(tare, program, outside):
    (outside / "log").touch()
    tare("run", *COUNT, "--", program("luck.c"), "log", 1000, outside / "log")
    assert (outside / "log").read_text() == "x"
    script = f"sum(range(10**6)); open('{outside}/log', 'a').write('y')"
    tare("run", *COUNT, "--", "/usr/bin/python3", "-S", "-c", script)
    assert (outside / "log").read_text() == "xy"


def test_a_first_run_that_fills_a_cache_is_a_warm_up(tare, compare, program, tmp_path):
    count = compare("cache 200000 a", "cache 400000 b", status=1)["metrics"]["instructions"]
    assert count["method"] == "exact" and 1.8 < count["ratio"] < 2

    def alone():
        document = tare.json("run", *COUNT, "--", program("luck.c"), "cache", 1000, "c")
        return document["benchmarks"][0]["metrics"]["instructions"]["value"]

    assert alone() == alone() < 500000


def test_a_warm_up_comes_first_in_the_other_modes_too(tare, tmp_path):
    (tmp_path / "job").write_text(
        "test -e cache && exit; head -c 60M /dev/zero | sort >/dev/null; : >cache"
    )

    def cold(mode, metric):
        (tmp_path / "cache").unlink(missing_ok=True)
        document = tare.json("run", "--mode", mode, "--budget", "1ms", "--", "sh", "job")
        return document["benchmarks"][0]["metrics"][metric]

    assert cold("memory", "allocated_bytes")["value"] < 1e6
    assert cold("time", "peak_rss")["distribution"]["max"] < 30e6


@pytest.mark.parametrize("mode", ["instructions", "time"])
def test_a_crash_in_the_warm_up_is_a_failure(tare, tmp_path, mode):
    (tmp_path / "job").write_text("test -e $1 && exit; : >$1; exit $2")
    words = ("--mode", mode, "--budget", "100ms", "--commands", "sh job a 0", "sh job b 7")
    assert "exited with status 7" in tare("compare", *words, status=3).stdout


def test_a_loop_that_fills_a_time_is_not_judged_by_its_count(compare):
    result = compare("fill 1000", "fill 2000")
    assert result["verdict"] not in ("unchanged", "improved", "regressed")
    assert compare("stamp 100000", "stamp 120000", status=1)["verdict"] == "regressed"


def test_a_printed_time_is_no_difference_in_output(tare, repository, source):
    config = "build: cc -O1 luck.c -o luck\nmodes: [instructions]\nsame_output: true\n"
    config += "benchmarks: [{name: b, run: ./luck stamp 100000}]\n"
    repository.commit({"tare.yml": config, "luck.c": source("luck.c"), ".gitignore": "luck\n"})
    repository.write({"luck.c": source("luck.c").replace("i < steps;", "i < steps / 2;")})
    assert tare.json("compare")["verdict"] == "improved"

    repository.commit({"tare.yml": config.replace("./luck stamp 100000", "cat word"), "word": "a"})
    repository.write({"word": "b"})
    assert tare.json("compare", status=3)["verdict"] == "failed"


def test_each_store_has_random_bytes_of_its_own(tare, tmp_path):
    def key(store):
        tare("run", *COUNT, "--store", store, "--", "dd", "if=/dev/urandom", "of=key", "count=1")
        return (tmp_path / "key").read_bytes()

    assert key("one") == key("one") != key("two")


def test_a_failed_profiling_run_fails_nothing(tare, program, outside):
    # The program fails once its log is full, which is after the four runs that measure it.
    commands = []
    for name, steps in (("a", 100000), ("b", 200000)):
        (outside / name).write_text("x" * 16)
        commands.append(f"{program('luck.c')} log {steps} {outside / name}")
    document = tare.json("compare", *COUNT, "--commands", *commands, status=1)
    assert document["verdict"] == "regressed"
    assert "no-profile" in [diagnostic["code"] for diagnostic in document["diagnostics"]]


CALLER = """#include <stdlib.h>
#include <sys/random.h>
#include <zlib.h>
int main(int argc, char **argv) {
    unsigned luck = 0;
    getrandom(&luck, sizeof luck, 0);
    for (int i = 0; i < 50 + luck % 997; i++) zlibCompileFlags();
    for (int i = 0; i < atoi(argv[1]); i++) zlibVersion();
}
"""


def test_calls_that_vary_are_not_exact_and_raise_no_alarm(tare, compiled, tmp_path):
    (tmp_path / "caller.c").write_text(CALLER)
    caller = compiled(tmp_path / "caller.c", "-lz")
    calls = ("--mode", "calls", "--header", "zlib.h")
    (alone,) = tare.json("run", *calls, "--", caller, 1)["benchmarks"]
    assert not alone["metrics"]["calls"]["exact"]
    same = tare.json("compare", *calls, "--commands", f"{caller} 1", f"{caller} 1")
    assert same["verdict"] == "unchanged"
    tare("compare", *calls, "--commands", f"{caller} 1", f"{caller} 2", status=1)

"""The time mode on real processes. Changes are made far larger than any machine's noise."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest

QUICK = ("--mode", "time", "--budget", "300ms")
# Sampling stops as soon as it is sure, which on a calm machine takes a fraction of this.
PATIENT = ("--mode", "time", "--budget", "60s")


@pytest.fixture(scope="module")
def subject(compiled):
    return compiled(Path(__file__).parent / "programs/subject.c", "-O1", "-pthread")


def compare(tare, base, head, *flags, status=(0, 1)):
    return tare.json("compare", *flags, "--commands", base, head, status=status)["benchmarks"][0]


def script(directory, body):
    path = directory / "script"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def notes(benchmark):
    return " ".join(benchmark["notes"])


def test_an_added_sleep_is_a_regression(tare, subject):
    result = compare(tare, f"{subject} spin 10", f"{subject} spin 10 sleep 40", *PATIENT, status=1)
    assert result["metrics"]["wall_time"]["verdict"] == "regressed"
    assert "because it waits" in notes(result)


def test_ruined_locality_is_a_regression(tare, subject):
    base, head = f"{subject} chase 0000001", f"{subject} chase 1664525"
    result = compare(tare, base, head, *PATIENT, "--mode", "instructions,time", status=1)
    assert result["metrics"]["instructions"]["verdict"] == "unchanged"
    assert result["verdict"] == "regressed"


def test_more_memory_is_a_regression(tare, subject):
    result = compare(tare, f"{subject} touch 1", f"{subject} touch 30", *PATIENT, status=1)
    assert result["metrics"]["peak_rss"]["verdict"] == "regressed"


def test_threads_are_timed_in_turn(tare, subject):
    result = compare(tare, f"{subject} threads 10", f"{subject} threads 10", *QUICK)
    assert "because it works in parallel" in notes(result)


@pytest.mark.parametrize(
    ("body", "method"),
    [
        ("{0} spin 60; {0} spin 60", "duets"),
        ("{0} spin 60; sleep 0.1", "because it waits"),
        ("{0} spin 80 & {0} spin 80 & {0} spin 80; wait", "because it works in parallel"),
    ],
)
def test_a_script_is_timed_by_what_its_programs_do(tare, tmp_path, subject, body, method):
    command = script(tmp_path, body.format(subject))
    assert method in notes(compare(tare, command, command, *PATIENT, "--threshold", "900%"))


def test_a_duet_has_one_of_the_allowed_cores(tare, tmp_path):
    allowed = os.sched_getaffinity(0)
    command = script(tmp_path, "grep Cpus_allowed_list /proc/self/status >> $1")
    flags = ("--mode", "time", "--budget", "60s", "--threshold", "500%", "--pairing", "duet")
    result = compare(tare, f"{command} base", f"{command} head", *flags)
    assert result["metrics"]["cpu_time"]["method"] == "duet"
    masks, others = ((tmp_path / side).read_text().split()[1::2] for side in ("base", "head"))
    assert masks == others
    # Runs are pinned after the warm-up and a pair in turn.
    pinned = [i for i, mask in enumerate(masks) if mask != masks[0] or len(allowed) == 1]
    assert pinned and (pinned[0] >= 2 or len(allowed) == 1)
    assert {int(masks[i]) for i in pinned} <= allowed


@pytest.mark.skipif(platform.machine() != "x86_64", reason="layouts are set on x86-64 only")
@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_the_sides_of_a_duet_share_a_fresh_layout(tare, tmp_path, compiled, linking):
    program = compiled(Path(__file__).parent / "programs/places.c", "-O1", linking)
    flags = ("--mode", "time", "--budget", "60s", "--threshold", "500%", "--pairing", "duet")
    result = compare(tare, f"{program} base", f"{program} head", *flags)
    assert result["metrics"]["cpu_time"]["method"] == "duet"
    base, head = ((tmp_path / side).read_text().splitlines() for side in ("base", "head"))
    shared = [places for places, others in zip(base, head, strict=True) if places == others]
    assert len(shared) >= int(re.search(r"(\d+) duets", notes(result))[1])
    assert len(set(shared)) == len(shared)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("mkdir lock && sleep 0.15 && rmdir lock", "the sides both use"),
        ("exec 3< $0; flock -n 3 && sleep 0.15", "fail when they run at the same time"),
    ],
)
def test_sides_that_collide_are_timed_in_turn(tare, tmp_path, body, reason):
    # The second to arrive in a duet fails, however long the first is kept from the core.
    command = script(tmp_path, body)
    flags = ("--mode", "time", "--budget", "60s", "--threshold", "900%", "--pairing", "duet")
    result = compare(tare, command, command, *flags)
    assert reason in notes(result)


def test_the_code_in_each_tree_gets_new_pages(tare, repository, tmp_path_factory):
    build = "cc -shared -fPIC w.c -o libw.so && cc main.c -L. -lw -Wl,-rpath,. -o main"
    config = f"build: {build}\nbenchmarks:\n- run: sh -c './main; cat w.c'\n"
    main = "int w(void); int main(void) { return w(); }"
    repository.commit({"tare.yml": config, "main.c": main, "w.c": "int w(void) { return 0; }"})
    repository.write({"notes": "changed"})
    log = tmp_path_factory.mktemp("strace") / "log"
    # LeakSanitizer cannot work in a traced process.
    tracer = ["strace", "-E", "ASAN_OPTIONS=detect_leaks=0", "-ye", "fadvise64", "-o", log]
    flags = ["--mode", "time", "--budget", "100ms", "--threshold", "900%"]
    subprocess.run([*tracer, tare.path, "compare", *flags], cwd=tare.directory, check=True)
    dropped = set(re.findall(r"<(.*)>.*DONTNEED", log.read_text()))
    assert sorted(Path(path).name for path in dropped) == ["libw.so", "libw.so", "main", "main"]


def test_peak_rss_does_not_carry_over(tare, tmp_path, subject):
    (tmp_path / "tare.yml").write_text(f"benchmarks:\n- run: {subject} touch 100\n- run: 'true'\n")
    large, small = tare.json("run", *QUICK)["benchmarks"]
    assert large["metrics"]["peak_rss"]["value"] > 100e6
    assert small["metrics"]["peak_rss"]["value"] < 2.5e6


def test_each_run_reads_all_of_its_input(tare, tmp_path):
    (tmp_path / "input").write_text("word\n")
    command = script(tmp_path, 'read -r line && [ "$line" = word ]')
    (tmp_path / "tare.yml").write_text(f"benchmarks:\n- {{run: {command}, stdin: input}}\n")
    assert tare.json("run", *QUICK)["benchmarks"][0]["status"] == "ok"


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("echo last words >&2; exit 7", "failed", "exited with status 7\nlast words"),
        ("kill -SEGV $$", "failed", "SIGSEGV"),
        ("sleep 100 & echo $! > pid", "failed", "left child processes running"),
        ("setsid sleep 100 & echo $! > pid", "failed", "left child processes running"),
        ("exec cat /dev/zero", "failed", "flooded"),
        ("echo $$ > pid; exec sleep 100", "timeout", "within its timeout of 1s"),
    ],
)
def test_failures_are_named_and_leave_nothing(tare, tmp_path, body, status, words):
    timeout = "1s" if status == "timeout" else "200s"
    document = tare.json(
        "run", *QUICK, "--timeout", timeout, "--", script(tmp_path, body), status=3
    )
    assert document["benchmarks"][0]["status"] == status
    assert words in document["benchmarks"][0]["error"]
    for file in tmp_path.glob("pid"):
        assert not Path("/proc", file.read_text().strip()).exists()


def test_a_late_failure_shows_only_its_own_output(tare, tmp_path):
    command = script(tmp_path, "echo x >> runs; n=$(wc -l < runs); echo run $n; [ $n -lt 3 ]")
    failure = tare.json("run", *PATIENT, "--", command, status=3)["benchmarks"][0]["error"]
    assert failure == "exited with status 1\nrun 3"


def test_a_script_that_cannot_start_says_why(tare, tmp_path):
    command = script(tmp_path, "")
    command.write_bytes(b"#!/bin/sh\r\n")
    failure = tare.json("run", *QUICK, "--", command, status=3)["benchmarks"][0]["error"]
    assert "interpreter is missing" in failure

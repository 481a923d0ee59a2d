"""`tare run REVISION`, ranges, and new benchmarks on old commits."""

import signal
import subprocess
import time

import pytest


@pytest.fixture
def commits(project):
    made = [project.git("rev-parse", "HEAD")]
    for steps in (100, 100, 130, 130):
        project.set_steps(steps)
        made.append(project.commit({"notes": str(len(made))}, f"step {len(made)}"))
    return made


def stored(tare):
    return [run["commit"] for run in tare.json("log")["runs"]]


def test_a_range_goes_into_the_history_once(tare, project, commits):
    assert tare.json("run", "HEAD~2")["commit"] == commits[2]
    result = tare("run", f"{commits[0]}..main")
    assert stored(tare) == [commits[i] for i in (2, 1, 3, 4)]
    assert "[2/4] stored already" in result.stderr and "[4/4] measuring" in result.stderr
    assert "step 3" in result.stdout
    (series,) = tare.json("run", "HEAD~4..")["history"]
    assert [point["step"] is not None for point in series["points"]] == [False, False, True, False]
    assert len(stored(tare)) == 4

    tare("run", "HEAD~1..", "--mode", "memory")
    tare("run", "HEAD", "--again")
    assert stored(tare)[4:] == [commits[4]] * 2


def test_a_range_follows_first_parents_and_passes_a_broken_commit(tare, project, commits):
    project.git("checkout", "-qb", "topic")
    project.commit({"topic": "a"})
    project.git("checkout", "-q", "main")
    broken = project.commit({"work.c": "nonsense"})
    project.git("merge", "-q", "--no-ff", "--no-commit", "topic")
    project.set_steps(100)
    merge = project.commit()
    assert "1 failed" in tare("run", f"{commits[4]}..", status=3).stderr
    assert "1 failed" in tare("run", f"{commits[4]}..", status=3).stderr
    assert stored(tare) == [broken, merge]


def test_a_stored_run_of_another_command_or_limit_does_not_count(tare, project, commits):
    tare("run", "HEAD")
    project.configure("  - {name: work, run: ./work 10}")
    assert "measuring" in tare("run", "HEAD").stderr
    project.configure("  - {name: work, run: ./work 10, limits: {instructions: 1k}}")
    for _ in range(2):
        assert "over a limit" in tare("run", "HEAD~1..", status=1).stderr
    assert len(stored(tare)) == 3


def test_it_goes_on_after_an_interruption(tare, project, commits, outside):
    hold = f"grep -q 3 notes && test ! -e {outside}/held && touch {outside}/held && sleep 600; true"
    (outside / "hold").write_text(hold)
    project.configure(f"  - {{name: work, run: ./work 10, setup: sh {outside}/hold}}")
    process = subprocess.Popen(
        [tare.path, "run", "HEAD~4.."], cwd=project.path, stderr=subprocess.PIPE
    )
    while not (outside / "held").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert stored(tare) == commits[1:3]
    tare("run", "HEAD~4..")
    assert stored(tare) == commits[1:]


@pytest.mark.parametrize(
    "word, message",
    [
        ("main..HEAD~2", "put the older revision first"),
        ("HEAD~2...main", "write it like v1.2..main"),
        ("mian", "mian"),
        ("sort", "a command goes after --"),
    ],
)
def test_a_wrong_range_gets_the_cure(tare, commits, word, message):
    assert message in tare("run", word, status=2).stderr


@pytest.fixture
def new_benchmark(project, commits):
    project.write({"bench/new.sh": "exec ./work 500\n"})
    project.configure("  - {name: new, run: sh bench/new.sh}")


def test_a_new_benchmark_runs_against_old_commits(tare, commits, new_benchmark):
    plain = tare.json("compare", commits[1])
    assert plain["benchmarks"][0]["verdict"] == "added"
    assert "--with PATH" in plain["diagnostics"][0]["message"]
    assert tare.json("compare", commits[1], "--with", "bench", status=1)["verdict"] == "regressed"
    assert tare.json("compare", *commits[1:3], "--with", "bench")["verdict"] == "unchanged"
    assert "--with: nowhere is not a file" in tare("compare", "--with", "nowhere", status=2).stderr


def test_and_in_a_range(tare, commits, new_benchmark):
    assert "--with PATH" in tare("run", "HEAD~2..").stderr
    (series,) = tare.json("run", "HEAD~3..", "--with", "bench/new.sh")["history"]
    assert [point["commit"] for point in series["points"]] == commits[2:]


def test_and_in_a_bisection_which_stores_what_it_measures(tare, commits, new_benchmark):
    assert tare.json("bisect", commits[1], "--with", "bench")["commit"] == commits[3]
    assert set(stored(tare)) == set(commits[1:])

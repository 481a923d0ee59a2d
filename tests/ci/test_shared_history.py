"""tare push and tare fetch."""

import json
import re
import subprocess

import pytest


def git(directory, *words):
    return subprocess.check_output(["git", *map(str, words)], cwd=directory, text=True).strip()


def store_figure(tare, clone, nanoseconds, *flags, directory="."):
    text = f"BenchmarkA 1 {nanoseconds} ns/op\n"
    tare("import", "-", *flags, input=text, cwd=clone / directory)


def stored(tare, clone):
    runs = tare.json("log", "--all", cwd=clone)["runs"]
    shown = [tare.json("show", run["run"], cwd=clone) for run in runs]
    return sorted(one["benchmarks"][0]["metrics"]["wall_time"]["value"] for one in shown)


@pytest.fixture
def clone(host):
    return lambda depth=0: host.check_out(host.repository.git("rev-parse", "main"), depth, "main")


def test_a_fresh_clone_shows_the_history(tare, host, clone):
    commits = [host.first, host.commit(ours=3)]
    first = clone()
    for commit in commits:
        tare("run", commit, cwd=first)
    before = git(first, "status", "--short", "--branch"), git(first, "branch", "-a")
    assert tare("push", cwd=first).stdout == "pushed 2 runs\n"
    assert tare("push", cwd=first).stdout == "pushed 0 runs; both ends had 2 already\n"
    assert tare.json("fetch", cwd=first)["fetched"] == 0
    assert (git(first, "status", "--short", "--branch"), git(first, "branch", "-a")) == before
    assert "pending" not in git(first, "for-each-ref")

    second = clone()
    assert tare.json("fetch", cwd=second)["fetched"] == 2
    # Each store numbers its runs in its own way.
    logs = [tare("log", "work", cwd=path).stdout for path in (first, second)]
    assert len({re.sub(r" [12] +(?=\d+\.0 kB)", "", log) for log in logs}) == 1
    assert all(commit[:7] in logs[1] for commit in commits)
    assert tare.json("diff", *commits, cwd=second, status=1)["verdict"] == "regressed"
    assert tare.json("fetch", cwd=second)["fetched"] == tare.json("push", cwd=second)["pushed"] == 0


def test_jobs_that_push_at_once_lose_nothing(tare, clone):
    clones = [clone(depth=1) for _ in range(5)]
    for number, path in enumerate(clones):
        store_figure(tare, path, 100 + number)
    pushes = [subprocess.Popen([tare.path, "push"], cwd=path) for path in [*clones, clones[0]]]
    assert [push.wait() for push in pushes] == [0] * 6
    fresh = clone()
    tare("fetch", cwd=fresh)
    assert stored(tare, fresh) == [100, 101, 102, 103, 104]


def test_a_push_that_loses_the_race_is_made_again(tare, clone):
    slow, quick = clone(), clone()
    store_figure(tare, slow, 1)
    store_figure(tare, quick, 2)
    hook = slow / ".git/hooks/pre-push"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\ncd {quick} && {tare.path} push\n")
    hook.chmod(0o755)
    tare("push", cwd=slow)
    tare("fetch", cwd=quick)
    assert stored(tare, quick) == [1, 2]


def test_output_profiles_and_uncommitted_work_stay_at_home(tare, host, clone):
    entries = "[{name: a, run: 'true'}, {name: b, run: cat private /missing}]"
    config = f"modes: [instructions]\nbenchmarks: {entries}\n"
    host.repository.commit({"tare.yml": config, "private": "hunter2\n"})
    path = clone()
    assert "hunter2" in tare("run", cwd=path, status=3).stdout
    (path / "ours").write_text("edited")
    tare("run", cwd=path, status=3)
    assert tare.json("push", cwd=path)["pushed"] == 1
    [name] = host.repository.git("ls-tree", "-r", "--name-only", "refs/tare/history").split()
    text = host.repository.git("show", f"refs/tare/history:{name}")
    assert "hunter2" not in text and "/missing" not in text
    assert [one["profiles"] for one in json.loads(text)["head"]["benchmarks"]] == [{}, {}]


def test_each_project_of_a_repository_has_its_own_history(tare, host, clone):
    inner = 'a "b" é'
    host.repository.commit({f"{inner}/tare.yml": "benchmarks: [{run: 'true'}]\n"})
    path, fresh = clone(), clone()
    for directory, figure in (".", 1), (inner, 2):
        store_figure(tare, path, figure, directory=directory)
        tare("push", cwd=path / directory)
    for directory, figure in (".", 1), (inner, 2):
        tare("fetch", cwd=fresh / directory)
        assert stored(tare, fresh / directory) == [figure]


def test_a_damaged_file_costs_no_other(tare, host, clone):
    path = clone()
    store_figure(tare, path, 1)
    tare("push", cwd=path)
    host.repository.git("checkout", "-q", "--detach", "refs/tare/history")
    files = {"runs/00/cut.tare": '{"tare_format": 1, "he', "runs/00/empty.tare": ""}
    host.repository.git("update-ref", "refs/tare/history", host.repository.commit(files))
    fresh = clone()
    assert "was passed over" in tare("fetch", cwd=fresh).stderr
    assert stored(tare, fresh) == [1]


def test_a_refusal_or_a_missing_remote_is_an_error_and_an_empty_one_is_not(tare, host, clone):
    path = clone()
    assert "the remote has no history" in tare("fetch", cwd=path).stderr
    assert "no stored run is of a commit" in tare("push", cwd=path).stderr
    assert "nowhere" in tare("fetch", "nowhere", cwd=path, status=2).stderr
    store_figure(tare, path, 1)
    host.repository.write({".git/hooks/pre-receive": "#!/bin/sh\necho read only >&2; exit 1\n"})
    assert "read only" in tare("push", cwd=path, status=2).stderr
    assert stored(tare, path) == [1]

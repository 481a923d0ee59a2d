"""`log`, `bisect`, `diff` of stored runs, and `gc`."""

import json

import pytest


def import_run(tare, commit, value, name="work", libc="glibc 2.36", engine="native"):
    metric = {"name": "instructions", "unit": "count", "mode": "instructions", "sampling": "exact"}
    benchmark = {"name": name, "status": "ok", "metrics": [{**metric, "rounds": [value]}]}
    benchmark["metrics"][0]["engine"] = engine
    run = {"source": "tare", "commit": commit, "environment": {"libc": libc}}
    saved = {"tare_format": 1, "shard": 1, "shard_count": 1}
    text = json.dumps({**saved, "head": {**run, "benchmarks": [benchmark]}})
    return tare.json("import", "-", input=text)["runs"][0]["run"]


def test_history_follows_commits_and_marks_steps_and_drift(tare, repository):
    values = [1000, 1004, 1008, 1012, 1100, 1104, 1108]
    commits = [repository.commit(message=f"change {i}") for i in range(len(values))]
    repository.git("checkout", "-qb", "aside")
    import_run(tare, repository.commit(), 5000)
    repository.git("checkout", "-q", "main")
    for commit, value in reversed(list(zip(commits, values, strict=True))):
        import_run(tare, commit, value)

    (series,) = tare.json("log", "work")["history"]

    assert [point["value"] for point in series["points"]] == values
    assert [point["commit"] for point in series["points"] if point["step"]] == [commits[4]]
    assert series["drift"] == pytest.approx(1108 / 1000 / (1100 / 1012))
    text = tare("log", "work").stdout
    assert "+8.70%  step  change 4" in text and "Slow drift" in text


def test_unlike_environments_are_kept_apart_and_old_names_joined(tare, repository):
    import_run(tare, repository.commit(), 1000, name="old")
    import_run(tare, repository.commit(), 1000)
    import_run(tare, repository.commit(), 2000, libc="glibc 2.40")
    repository.write({"tare.yml": "renamed: {old: work}\nbenchmarks: [{name: work, run: x}]"})
    history = tare.json("log", "work")["history"]
    assert [len(series["points"]) for series in history] == [2, 1]
    assert not any(point["step"] for series in history for point in series["points"])


def test_stored_runs_of_unlike_engines_or_machines_are_incomparable(tare, repository):
    first = import_run(tare, repository.commit(), 1000)
    slower = import_run(tare, repository.commit(), 2000)
    assert tare.json("diff", first, slower, status=1)["verdict"] == "regressed"
    assert tare.json("diff", "HEAD", "HEAD~1")["verdict"] == "improved"
    assert tare.json("diff", first, slower, "--threshold", "200%")["verdict"] == "unchanged"
    for difference in ({"engine": "callgrind"}, {"libc": "glibc 2.40"}):
        other = import_run(tare, repository.commit(), 2000, **difference)
        assert tare.json("diff", first, other)["verdict"] == "incomparable"


def test_the_two_runs_of_a_comparison_diff_to_the_same_result(tare, project):
    project.set_steps(1100)
    measured = tare.json("compare", status=1)
    assert tare.json("diff", measured["base"]["run"], measured["head"]["run"], status=1) == measured


def test_times_of_separate_invocations_never_gate(tare):
    for seconds in ("0.001", "0.03"):
        tare("run", "--mode", "time", "--budget", "300ms", "--", "sleep", seconds)
    document = tare.json("diff", 1, 2)
    assert document["verdict"] == "inconclusive"
    assert "not-interleaved" in [diagnostic["code"] for diagnostic in document["diagnostics"]]


@pytest.mark.parametrize("culprit", [1, 37, 64])
def test_bisect_finds_two_percent_among_64_commits_in_8_builds(tare, project, culprit):
    good = project.git("rev-parse", "HEAD")
    commits = [good]
    for number in range(1, 65):
        project.set_steps(1021 if number >= culprit else 1000)
        project.git("commit", "-qam", f"change {number}", "--allow-empty")
        commits.append(project.git("rev-parse", "HEAD"))

    document = tare.json("bisect", good, "HEAD")

    assert document["commit"] == commits[culprit]
    assert document["benchmarks"][0]["functions"][0]["name"] == "spin"
    assert len(project.builds()) <= 8
    assert project.git("rev-parse", "HEAD") == commits[-1]


def test_bisect_skips_commits_that_do_not_build(tare, project):
    good = project.git("rev-parse", "HEAD")
    for steps in (1000, "!", "!!", 1000, "!", 1100):
        project.set_steps(steps)
        project.commit(message=f"steps {steps}")
    result = tare("bisect", good)
    assert "skipped" in result.stderr
    assert [line.split()[-1] for line in result.stdout.splitlines()[1:3]] == ["1100", "!"]
    assert "nothing regressed" in tare("bisect", good, "HEAD~2", status=2).stderr


def test_bisect_follows_a_merged_branch(tare, project):
    good = project.git("rev-parse", "HEAD")
    project.git("checkout", "-qb", "topic")
    project.commit({"a": ""})
    project.set_steps(1100)
    culprit = project.commit()
    project.commit({"b": ""})
    project.git("checkout", "-q", "main")
    project.commit({"c": ""})
    project.git("merge", "-q", "--no-edit", "topic")
    assert tare.json("bisect", good, "main")["suspects"] == [culprit]


def test_gc_keeps_history_and_a_dry_run_keeps_everything(tare, project):
    project.set_steps(1100)
    tare("compare", status=1)
    tare("run")
    before = tare.json("log")

    planned = tare.json("gc", "--keep", "1", "--dry-run")["removed"]
    assert (planned["runs"], planned["profiles"], planned["trees"]) == ([2], [1], 2)
    assert tare.json("log") == before

    assert tare.json("gc", "--keep", "1")["removed"] == {**planned, "dry_run": False}
    assert [run["run"] for run in tare.json("log")["runs"]] == [1, 3]
    assert tare.json("gc", "--dry-run")["removed"]["trees"] == 0

"""Reports of three or more sides, of a suite's benchmarks against each other, and of many."""

import re

import pytest
from saved_sides import benchmark, clock, count, printed, save, side


def variants(tmp_path, **figures):
    """Each keyword is a side, with its count's and its time's ratio and that time's noise."""
    sides = [
        side(benchmark(count(1e8 * counted), clock(timed, noise)), label=label)
        for label, (counted, timed, noise) in figures.items()
    ]
    return save(tmp_path / "saved", *sides)


def places(document):
    (ranking,) = document["rankings"]
    return ranking["metric"], [(place["rank"], place["label"]) for place in ranking["places"]]


def test_each_side_is_judged_against_the_first_and_all_are_ranked(tare, tmp_path):
    saved = variants(tmp_path, gcc=(1, 1, 0), slow=(1, 1.2, 0.002), fast=(2, 0.8, 0.002))
    found = tare.json("merge", saved, status=1)
    judged = [(one["head"]["label"], one["verdict"]) for one in found["comparisons"]]
    assert judged == [("slow", "regressed"), ("fast", "improved")]
    assert places(found) == ("cpu_time", [(1, "fast"), (2, "gcc"), (3, "slow")])
    last = found["rankings"][0]["places"][-1]
    assert last["low"] < 1.5 < last["high"] < 1.52
    for form in "text", "markdown", "github":
        report = tare("merge", saved, "--format", form, status=1).stdout
        assert re.search(r"by CPU time\n(.*\n)+.*fast.*\n.*gcc.*\+25.0%.*\n.*slow.*\+50.0%", report)


def test_counts_rank_only_what_the_clock_cannot(tare, tmp_path):
    vague = variants(tmp_path, a=(1, 1, 0), b=(0.9, 1, 0.4), c=(0.8, 1, 0.3))
    assert places(tare.json("merge", vague)) == ("instructions", [(1, "c"), (2, "b"), (3, "a")])
    level = variants(tmp_path, a=(1, 1, 0), b=(0.9, 1, 0.002), c=(0.8, 1.5, 0.002))
    metric, order = places(tare.json("merge", level, status=1))
    assert (metric, [rank for rank, _ in order]) == ("cpu_time", [1, 1, 3])


def test_a_side_that_fails_is_left_out_of_the_ranking(tare, tmp_path):
    broken = side({"name": "work", "status": "failed", "failure": "no compiler"}, label="b")
    sound = [side(benchmark(count(value)), label=label) for label, value in [("a", 9), ("c", 5)]]
    found = tare.json("merge", save(tmp_path / "saved", sound[0], broken, sound[1]), status=3)
    assert [one["verdict"] for one in found["comparisons"]] == ["failed", "improved"]
    assert places(found) == ("instructions", [(1, "c"), (2, "a")])


def test_a_side_with_the_wrong_output_does_not_win(tare, tmp_path):
    sides = [
        side(benchmark(count(value), same_output=True, **printed(digest)), label=label)
        for label, value, digest in [("a", 9, "right"), ("b", 1, "wrong"), ("c", 5, "right")]
    ]
    found = tare.json("merge", save(tmp_path / "saved", *sides), status=3)
    assert places(found) == ("instructions", [(1, "c"), (2, "a")])


def test_benchmarks_are_ranked_within_their_suite(tare, tmp_path):
    members = [
        ("heap", "sort", 30),
        ("quick", "sort", 20),
        ("scan", "find", 9),
        ("hash", "find", 1),
    ]
    run = side(*(benchmark(count(value), name=name, suite=suite) for name, suite, value in members))
    saved = save(tmp_path / "saved", run)
    rankings = tare.json("merge", saved, "--rank")["rankings"]
    ranked = {one["name"]: [place["name"] for place in one["places"]] for one in rankings}
    assert ranked == {"sort": ["quick", "heap"], "find": ["hash", "scan"]}
    assert "Ranking" not in tare("merge", saved).stdout


def test_the_geometric_mean(tare, tmp_path):
    def run(*values):
        return side(*(benchmark(count(value), name=f"b{i}") for i, value in enumerate(values)))

    saved = save(tmp_path / "saved", run(100, 100, 100), run(400, 50, 400))
    mean = tare.json("merge", saved, status=1)["geometric_mean"]
    assert (mean["metric"], mean["count"], mean["ratio"]) == ("instructions", 3, pytest.approx(2))


def test_a_long_report_folds_the_unchanged_and_keeps_its_columns(tare, tmp_path):
    def run(name, value):
        rest = [benchmark(count(100), name=f"same{i}") for i in range(200)]
        changed = [benchmark(count(value), name=name) for name in ("short", "long/" * 30)]
        return save(tmp_path / name, side(*rest, *changed))

    files = run("old", 100), run("new", 150)
    report = tare("diff", *files, status=1).stdout
    assert "200 unchanged not shown" in report and len(report.splitlines()) < 20
    assert len({line.index("+50.0%") for line in report.splitlines() if "exact" in line}) == 1
    assert "same199" in tare("diff", *files, "--all", status=1).stdout


def test_colour_is_stripped_from_quoted_output(tare, tmp_path):
    failed = {
        "name": "work",
        "status": "failed",
        "failure": "failed\n\x1b[01;31m\x1b[Kerror\x1b[m: x",
    }
    for sides in [side(failed)], [side(benchmark(count(1))), side(failed)]:
        assert "  error: x\n" in tare("merge", save(tmp_path / "saved", *sides), status=3).stdout


def test_a_shared_cause_is_explained_once(tare, project):
    project.configure("".join(f"  - {{name: w{i}, run: ./work {100 + i}}}\n" for i in range(5)))
    project.commit()
    project.set_steps(2000)
    report = tare("compare", "main", status=1).stdout
    assert len(re.findall(r"(?m)^w\d regressed", report)) == 1
    assert re.search(r"is also the cause in w\d, w\d, w\d and 1 more", report)

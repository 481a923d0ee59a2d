"""Splitting a comparison over machines, and merging it again."""

import json
import shlex
import subprocess

import pytest

ENTRIES = "  - {name: 'w/{n}', run: './work {n}', matrix: {n: [0, 1, 50, 100, 200, 400, 800]}}"


def results(document):
    return [
        (each["name"], each["verdict"], each["metrics"], each["functions"])
        for each in document["benchmarks"]
    ]


def test_four_parallel_shards_merge_to_the_unsharded_result(tare, project, root, build):
    example = f"make -s -C c TARE_SOURCE={root} TARE_LIBS={build}/libtare.a"
    subprocess.run(["cp", "-r", root / "examples/c", project.path], check=True)
    project.configure(ENTRIES + "\n  - {suite: ./bench, directory: c}")
    config = (project.path / "tare.yml").read_text().replace("-o work", f"-o work && {example}")
    project.commit({"tare.yml": config})
    project.set_steps(1100)
    project.git("apply", "--directory=c", "c/slowdown.patch")
    project.commit()

    each = f"{shlex.quote(str(tare.path))} compare HEAD~1 HEAD --shard {{}}/4 --save {{}}.tare"
    subprocess.run(
        ["parallel", "--will-cite", "-j4", each, ":::", *"1234"],
        cwd=project.path,
        capture_output=True,
    )
    merged = tare.json("merge", "3.tare", "1.tare", "4.tare", "2.tare", status=1)
    whole = tare.json("compare", "HEAD~1", "HEAD", status=1)

    assert len(whole["benchmarks"]) > 10
    assert sorted(results(merged), key=str) == sorted(results(whole), key=str)
    assert results(merged)[:7] == results(whole)[:7]
    sizes = [len(tare.json("show", f"{shard}.tare")["benchmarks"]) for shard in "1234"]
    assert sum(sizes) == len(whole["benchmarks"]) and min(sizes) > 0


@pytest.fixture
def shards(tare, project):
    project.configure("  - {name: a, run: ./work 1}\n  - {name: b, run: ./work 2}")
    project.commit()
    for shard in "123":
        tare("compare", "--shard", f"{shard}/3", "--save", f".git/{shard}")
    return [f".git/{shard}" for shard in "123"]


def test_an_incomplete_or_mixed_set_gives_no_verdict(tare, project, shards):
    assert len(tare.json("merge", *shards)["benchmarks"]) == 2
    assert "missing shard 2/3" in tare("merge", shards[0], shards[2], status=2).stderr
    assert "shard 1/3 is repeated" in tare("merge", *shards, shards[0], status=2).stderr

    third = ["compare", "--shard", "3/3", "--save", shards[2]]
    tare(*third, "--filter", "a")
    assert "split the benchmarks differently" in tare("merge", *shards, status=2).stderr
    project.set_steps(1001)
    tare(*third)
    assert "different uncommitted changes" in tare("merge", *shards, status=2).stderr
    project.commit()
    tare(*third)
    assert "from other commits" in tare("merge", *shards, status=2).stderr


def test_a_diagnostic_of_many_shards_is_annotated_once(tare, project, shards):
    for path in shards:
        saved = json.loads((project.path / path).read_text())
        saved["head"]["diagnostics"] = [{"code": "cut", "message": "a dump was cut", "count": 10}]
        (project.path / path).write_text(json.dumps(saved))
    log = tare("merge", "--format", "github", *shards).stdout
    assert [line for line in log.splitlines() if "cut" in line] == [
        "::warning title=cut::a dump was cut (30 times)"
    ]


def test_earlier_durations_balance_the_split(tare, project):
    project.configure(ENTRIES)
    tare("run", "--save", "earlier")
    saved = json.loads((project.path / "earlier").read_text())
    for benchmark in saved["head"]["benchmarks"]:
        benchmark["duration_ms"] = 600 if benchmark["name"] == "w/50" else 100
    (project.path / "earlier").write_text(json.dumps(saved))
    assert tare("list", "--shard", "1/2").stdout.split() == ["w/0", "w/50", "w/200", "w/800"]
    assert tare("list", "--shard", "1/2", "--balance", "earlier").stdout == "w/50\n"

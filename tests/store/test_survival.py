"""The store under kills, a full disk, company, and other versions of tare."""

import json
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

FORMAT_1 = Path(__file__).parent / "format-1"
RUN = ["run", "--mode", "instructions", "--", "true"]


def saved_run(path, label, benchmarks=200):
    metric = {"name": "m", "unit": "count", "mode": "instructions", "sampling": "exact"}
    results = [
        {"name": f"b{i}", "status": "ok", "metrics": [{**metric, "rounds": [i]}]}
        for i in range(benchmarks)
    ]
    head = {"source": "tare", "label": label, "commit": "1" * 40, "benchmarks": results}
    path.write_text(json.dumps({"tare_format": 1, "shard": 1, "shard_count": 1, "head": head}))
    return path


def stored(tare):
    return {run["run"]: run for run in tare.json("log")["runs"]}


def test_200_kills_lose_no_finished_run(tare, repository, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("scratch")))
    repository.commit({".gitignore": "*"})
    generator = random.Random(1)
    started = time.monotonic()
    tare(*RUN)
    span = 1.5 * (time.monotonic() - started)
    finished = stored(tare)
    for attempt in range(200):
        saved = saved_run(repository.path / "saved", str(attempt))
        words = generator.choice([RUN, ["import", saved], ["gc", "--keep", "1"]])
        process = subprocess.Popen(
            [tare.path, *words], cwd=tare.directory, stdout=subprocess.DEVNULL
        )
        time.sleep(generator.uniform(0, min(span, 0.1)))
        process.kill()
        status = process.wait()

        now = stored(tare)
        assert status in (0, -signal.SIGKILL)
        assert finished.items() <= now.items()
        assert status != 0 or words[0] == "gc" or len(now) == len(finished) + 1
        assert all(run["benchmarks"] in (1, 200) for run in now.values())
        finished = now
    with closing(sqlite3.connect(repository.path / ".tare/runs.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_full_disk_is_an_error_that_loses_nothing(tare, tmp_path):
    tare(*RUN)
    before = stored(tare)
    large = saved_run(tmp_path / "large", "large", 5000)

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "free some space" in tare("import", large, preexec_fn=fill_disk, status=2).stderr
    assert stored(tare) == before
    assert "No space left" in tare("show", "-o", "/dev/full", status=2).stderr


def test_gc_prunes_on_a_disk_with_no_room_to_shrink_the_store(tare, tmp_path):
    tare("import", saved_run(tmp_path / "old", "old", 1), saved_run(tmp_path / "new", "new", 5000))
    (tmp_path / "small").mkdir()
    room = (tmp_path / ".tare/runs.sqlite").stat().st_size + 100_000
    mount = f'mount -t tmpfs -o size={room} none small && cp .tare/runs.sqlite small && "$@"'
    mounted = ["unshare", "-rm", "sh", "-c", mount, "sh"]
    if subprocess.run([*mounted, "true"], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("a private file system cannot be mounted here")
    script = '"$0" gc --store small --keep 1 --history >&2 && "$0" log --store small --format json'
    log = subprocess.check_output([*mounted, "sh", "-c", script, tare.path], cwd=tmp_path)
    assert [run["label"] for run in json.loads(log)["runs"]] == ["new"]


def test_four_processes_share_a_repository(tare, project):
    project.set_steps(1100)
    with ThreadPoolExecutor(4) as pool:
        documents = list(pool.map(lambda _: tare.json("compare", status=1), range(4)))
    assert all(document["benchmarks"] == documents[0]["benchmarks"] for document in documents)
    assert len(stored(tare)) == 8


@pytest.mark.parametrize("words", [RUN, ["show"], ["log"], ["gc"]])
def test_a_newer_store_is_refused_untouched(tare, tmp_path, words):
    tare(*RUN)
    path = tmp_path / ".tare/runs.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 1000")
    before = path.read_bytes()
    assert "newer tare" in tare(*words, status=2).stderr
    assert path.read_bytes() == before


def test_a_newer_or_cut_saved_run_is_refused_and_a_resaved_one_is_not(tare, tmp_path):
    path = saved_run(tmp_path / "saved", "é")
    text = path.read_text()
    expected = tare.json("show", path)
    path.write_text(
        json.dumps(json.loads(text), indent=1, sort_keys=True), encoding="utf-8-sig", newline="\r\n"
    )
    assert tare.json("show", path)["benchmarks"] == expected["benchmarks"]
    path.write_text(text[:-40])
    assert "cut short" in tare("import", path, status=2).stderr
    path.write_text(text.replace('"tare_format": 1', '"tare_format": 1000'))
    assert "newer tare" in tare("import", path, status=2).stderr
    assert stored(tare) == {}


@pytest.mark.parametrize("source", ["store", "saved run"])
def test_format_1_opens_whole(tare, tmp_path, source):
    """The two files hold one comparison. They are never to be written again."""
    if source == "store":
        (tmp_path / ".tare").mkdir()
        shutil.copy(FORMAT_1 / "runs.sqlite", tmp_path / ".tare")
    else:
        tare("import", FORMAT_1 / "comparison.tare")
    expected = json.loads((FORMAT_1 / "expected.json").read_text())
    assert_contains(tare.json("diff", 1, 2, status=3), expected["diff"])
    assert_contains(tare.json("show", 2), expected["show"])


def assert_contains(found, expected):
    """Later versions may add members."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(found[key], value)
    elif isinstance(expected, list):
        for each, value in zip(found, expected, strict=True):
            assert_contains(each, value)
    else:
        assert found == expected

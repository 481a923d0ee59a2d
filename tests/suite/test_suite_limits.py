"""What a suite may send or leave behind, at the limits that the docs state."""

import struct

import pytest

REPORT = '"$TARE_SUITE_DIRECTORY/report"'
RESULTS = '"$CODSPEED_PROFILE_FOLDER/results"'


def frame(tag, fields=b""):
    return struct.pack("<II", 4 + len(fields), tag) + fields


def text(content):
    return struct.pack("<Q", len(content)) + content


def name(content):
    return frame(0, bytes(4) + text(content))


WINDOW = frame(1) + frame(2)
MARKER = frame(7, bytes(16))


@pytest.fixture
def run_script(tare):
    def run(script, mode="time", status=3):
        words = ("--mode", mode, "--budget", "1ms", "--suite", "--", "sh", "-c", script)
        return tare.json("run", *words, status=status, capped=True)

    return run


def failure(document):
    return "".join(benchmark.get("error", "") for benchmark in document["benchmarks"])


@pytest.mark.parametrize(
    "frames, repeats, cause",
    [
        (lambda: name(b"a") * 100_001, 1, "more than 100,000 benchmarks"),
        (lambda: name(b"a" * 1_000_000), 33, "32 MB of names"),
    ],
    ids=["benchmarks", "names"],
)
def test_too_many_requests_are_refused(run_script, tmp_path, frames, repeats, cause):
    (tmp_path / "frames").write_bytes(frames())
    assert cause in failure(run_script(f"exec cat {'frames ' * repeats} >/tmp/runner.ctl.fifo"))


def test_markers_past_those_that_are_kept_fail_nothing(run_script, tmp_path):
    (tmp_path / "frames").write_bytes(MARKER * 100_001)
    (tmp_path / "last").write_bytes(WINDOW + name(b"a"))
    script = f"cat {'frames ' * 41} last >/tmp/runner.ctl.fifo"
    (result,) = run_script(script, "memory", status=0)["benchmarks"]
    assert result["name"] == "a"


@pytest.mark.parametrize(
    "script, cause",
    [
        (f"truncate -s 10G {REPORT}", "larger than the limit"),
        (f"truncate -s 200M {REPORT}", "damaged report"),
        (f"mkdir {RESULTS}; truncate -s 10G {RESULTS}/1.json", "larger than the limit"),
        (f"mkdir {RESULTS}; yes [ | head -n 100000 >{RESULTS}/1.json", "malformed result file"),
    ],
)
def test_files_that_are_too_large_or_too_deep_are_refused(run_script, script, cause):
    assert cause in failure(run_script(script))


def test_too_many_declared_benchmarks_are_refused(run_script, tmp_path):
    (tmp_path / "frames").write_bytes(frame(512, text(b"a")) * 100_001)
    assert "more than 100,000 benchmarks" in failure(run_script(f"cp frames {REPORT}"))


def test_running_out_of_memory_windows_is_said(run_script, tmp_path):
    (tmp_path / "frames").write_bytes(WINDOW * 65535 + name(b"last") + WINDOW + name(b"beyond"))
    document = run_script("exec cat frames >/tmp/runner.ctl.fifo", "memory", status=0)
    assert [bool(benchmark["metrics"]) for benchmark in document["benchmarks"]] == [True, False]
    assert [diagnostic["code"] for diagnostic in document["diagnostics"]] == ["too-many-windows"]

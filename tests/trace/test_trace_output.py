"""Formats, filters, --expect, and what is said when tracing cannot be done."""

import json
import subprocess

import pytest


def test_the_trace_goes_to_standard_error(tare, programs, customer):
    header = programs / "shop.h"
    result = tare("trace", "--header", header, "--filter", "*version", "--", customer, "version")
    assert (result.stdout, result.stderr) == ("2\n", "shop_version() = 2\n")


def test_filters(trace, customer):
    flags = ["--filter", "shop_o*", "--filter", "shop_c*", "--exclude", "*count"]
    names = {line.split("(")[0] for line in trace(customer, "handles", flags=flags).lines}
    assert names == {"shop_open", "shop_close"}
    typo = trace(customer, "handles", flags=["--filter", "shop_opne"], status=2)
    assert "did you mean 'shop_open'?" in typo.stderr


def test_json_lines(trace, customer):
    script = f'for use in handles values strings; do "{customer}" $use; done; "{customer}" die 9'
    lines = trace("sh", "-c", script, flags=["--format", "json"], status=137).lines
    calls = [json.loads(line) for line in lines]
    last = {call["function"]: call for call in calls}
    assert last["shop_count"]["arguments"] == {"shop": "shop#1", "count": 3, "owner": "corner"}
    assert last["shop_count"]["result"] == "SHOP_OK"
    assert last["shop_move"]["arguments"]["by"] == {"x": 0.5, "y": 1}
    assert last["shop_sum"]["arguments"]["values"] == [1, 2, 3]
    assert last["shop_signal"]["ending"] == "unfinished"
    assert 'tab\t"é"\x1b\xff ##[group]' in [call["arguments"].get("text") for call in calls]
    assert [call["start_ns"] for call in calls] == sorted(call["start_ns"] for call in calls)


def test_timeline_nests(trace, customer):
    document = json.loads(trace(customer, "callbacks", flags=["--format", "timeline"]).text)
    outer, first, second = document["traceEvents"][:3]
    assert (outer["name"], outer["ph"], document["schema"]) == ("shop_each", "X", 1)
    assert first["args"] == {"a": 1, "b": 10, "return": 11}
    assert outer["ts"] <= first["ts"] <= second["ts"] <= outer["ts"] + outer["dur"]
    assert outer["tid"] == first["tid"]


def test_summary(trace, customer):
    lines = trace(customer, "die", 9, 1234, flags=["--format", "summary"], status=137).lines
    assert lines[0].split() == ["function", "calls", "total", "p50", "p90", "p99", "max"]
    assert lines[1].split()[:2] == ["shop_add", "1,234"]
    assert lines[2].startswith("shop_signal") and lines[2].endswith("1 did not return")


def test_expect(trace, customer, tmp_path):
    check = tmp_path / "calls.check"
    flags = ["--expect", check, "--format", "summary"]
    check.write_text("CHECK: mode=SHOP_WRITE) = [[S:shop#[0-9]+]]\nCHECK-NEXT: close(shop=[[S]])\n")
    trace(customer, "handles", flags=flags)
    trace("sh", "-c", f'"{customer}" handles; exit 5', flags=flags, status=5)
    assert "calls.check:1:" in trace(customer, "values", flags=flags, status=1).stderr

    check.write_text("CHECK: shop_open\nCHEKC-NEXT: shop_close\n")
    assert trace("echo", "ran", flags=flags, status=2).stdout == ""


def test_a_compiler_is_needed_only_once(trace, customer, tmp_path):
    bare = {"PATH": str(tmp_path), "CC": "", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert "needs a C compiler" in trace(customer, env=bare, status=2).stderr
    assert "CC names, nocc, was not" in trace(customer, env={"CC": "nocc"}, status=2).stderr

    trace(customer, "version", env={"CC": ""})
    cached = trace(customer, "version", env={"PATH": str(tmp_path), "CC": ""})
    assert cached.lines == ["shop_version() = 2"]


def test_a_static_program(trace, compiled, programs):
    program = compiled(programs / "zlib_user.c", "-static", "-lz")
    assert "is statically linked" in trace(program, header="zlib.h", status=2).stderr


def test_no_call_was_seen(trace, customer):
    assert "no call was seen: the program never called" in trace("true").stderr
    filtered = trace(customer, "version", flags=["--filter", "shop_open"])
    assert "no call was seen: the filters leave out" in filtered.stderr


def test_a_missing_program(trace):
    assert "cannot run ./absent" in trace("./absent", status=2).stderr


def test_no_room_for_the_output(trace, customer):
    result = trace(customer, "version", flags=["-o", "/dev/full"], status=2)
    assert "cannot write the trace to /dev/full: No space left on device" in result.stderr


def test_a_file_size_limit_stops_the_recording_but_not_the_program(trace, customer):
    result = trace("sh", "-c", f'ulimit -f 1200; exec "{customer}" errors', status=2)
    assert result.stdout == "0\n"
    assert "the trace is incomplete" in result.stderr and "File too large" in result.stderr
    assert 0 < len(result.lines) < 40000


def test_a_full_disk(tare, trace, programs, customer, tmp_path):
    trace(customer, "version")
    (tmp_path / "small").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=600k none small && "$@"', "sh"]
    if subprocess.run([*mounted, "true"], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("a private file system cannot be mounted here")
    words = ["trace", "--header", programs / "shop.h", "-o", "/dev/null", "--", customer, "errors"]
    result = subprocess.run(
        [*mounted, "env", "TMPDIR=small", tare.path, *words],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (2, "0\n")
    assert "the disk is full" in result.stderr

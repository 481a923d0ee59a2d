"""What other tools write, and whether they can read what tare does."""

import gzip
import re
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(__file__).parent / "programs" / "recursion.c"


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True)


def by_name(document, key="self"):
    sums = {}
    for row in document["functions"]:
        sums[row["name"]] = sums.get(row["name"], 0) + row[key]
    return {name: cost for name, cost in sums.items() if cost}


def annotate(file):
    """The total and the self cost by name, as callgrind_annotate has them."""
    result = run("callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", file)
    assert result.stderr == ""
    total, sums = 0, {}
    for cost, label in re.findall(r"^ *([\d,]+) +(?:[\d,.]+ +)*(\S.*)$", result.stdout, re.M):
        number = int(cost.replace(",", ""))
        if label.startswith("PROGRAM TOTALS"):
            total = number
        elif number:
            name = re.fullmatch(r"[^:]*:(.*?)(?:'\d+)?(?: \[.*\])?", label)[1]
            sums[name] = sums.get(name, 0) + number
    return total, sums


def pprof_top(file):
    flags = ["-top", "-symbolize=none", "-nodefraction=0", "-unit=ns"]
    output = run("go", "tool", "pprof", *flags, file).stdout
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$", output, re.M)
    total = int(re.search(r"of (\d+)\w* total", output)[1])
    return total, {name: int(flat) for flat, _, name in rows if int(flat)}


@pytest.fixture(scope="module")
def record(compiled, tmp_path_factory):
    recorded = {}

    def record_once(*flags):
        if flags not in recorded:
            file = recorded[flags] = tmp_path_factory.mktemp("callgrind") / "out"
            program = compiled(PROGRAM, "-O0")
            run("valgrind", "--tool=callgrind", f"--callgrind-out-file={file}", *flags, program)
        return recorded[flags]

    return record_once


def test_callgrind_output_agrees_with_callgrind_annotate(tare, record):
    document = tare.json("show", record())
    assert (document["total"], by_name(document)) == annotate(record())
    own, totals = by_name(document), by_name(document, "total")
    assert totals["fibonacci"] == own["fibonacci"]
    assert totals["is_odd"] < totals["is_even"] == own["is_even"] + own["is_odd"]
    assert document["diagnostics"] == []


@pytest.mark.parametrize(
    "flags",
    [
        ["--dump-instr=yes", "--collect-jumps=yes", "--cache-sim=yes"],
        ["--compress-strings=no", "--compress-pos=no", "--separate-recs=5"],
        ["--combine-dumps=yes", "--dump-every-bb=3000"],
    ],
    ids=["jumps", "uncompressed", "parts"],
)
def test_callgrind_flags_change_no_line(tare, record, flags):
    def own_lines(file):
        rows = tare.json("show", file, "--lines")["lines"]
        return [row for row in rows if row["name"] in {"fibonacci", "order", "is_odd", "is_even"}]

    assert own_lines(record(*flags)) == own_lines(record()) != []


def test_skipping_an_object_keeps_the_total(tare, record):
    whole = tare.json("show", record())
    skipped = tare.json("show", record(), "--skip-object", "libc.so*")
    assert skipped["total"] == whole["total"]
    assert "libc.so.6" not in {row["module"] for row in skipped["functions"]}
    assert by_name(skipped)["order"] == by_name(whole)["order"]
    assert by_name(skipped)["main"] > by_name(whole)["main"]


def test_peers_read_a_converted_callgrind_profile(tare, record, tmp_path):
    document = tare.json("show", record())
    assert "estimate" in tare("convert", record(), "-o", "out.pb.gz").stderr
    tare("convert", "out.pb.gz", "-o", "out.callgrind")
    expected = (document["total"], by_name(document))
    assert pprof_top(tmp_path / "out.pb.gz") == expected
    assert annotate(tmp_path / "out.callgrind") == expected


def test_peers_read_a_converted_node_profile(tare, tmp_path):
    script = "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }; fib(35)"
    run("node", "--cpu-prof", "--cpu-prof-name=node.json", "-e", script, cwd=tmp_path)
    document = tare.json("show", "node.json", "--metric", "wall_time")
    assert "fib" in by_name(document)
    tare("convert", "node.json", "--metric", "wall_time", "-o", "out.pprof")
    tare("convert", "node.json", "--metric", "wall_time", "--to", "callgrind", "-o", "out")
    assert pprof_top(tmp_path / "out.pprof") == (document["total"], by_name(document))
    assert annotate(tmp_path / "out")[0] == document["total"]
    assert tare.json("show", "out")["unit"] == "ns"


def test_frames_are_dropped_as_pprof_drops_them(tare, tmp_path):
    stacks = "main;grow;alloc(int);page 5\nalloc(int);main 3\nmain;alloc_kept;page 2\n"
    tare("convert", "-", "-o", "plain.pb.gz", input=stacks)
    plain = gzip.decompress((tmp_path / "plain.pb.gz").read_bytes())
    # Two more strings (field 6) after the 8 there are, as drop_frames (7) and keep_frames (8).
    (tmp_path / "pruned").write_bytes(plain + b"\x32\x07alloc.*\x32\x06.*kept\x38\x08\x40\x09")
    expected = {"grow": 5, "main": 3, "page": 2}
    assert by_name(tare.json("show", "pruned")) == pprof_top(tmp_path / "pruned")[1] == expected


def test_a_semicolon_does_not_split_a_frame(tare):
    text = "events: T\nfn=Lapp/Main;.run(I)V\n1 5\n"
    assert tare("convert", "-", "--to", "folded", input=text).stdout == "Lapp/Main:.run(I)V 5\n"


def test_a_stored_profile_is_shown_and_converted(tare, compiled):
    program = compiled(PROGRAM, "-O0")
    tare("run", "--mode", "instructions", "--profile", "first.folded", "--", program)
    document = tare.json("show", "--functions")
    assert document["functions"][0]["name"] == "fibonacci"
    tare("convert", "1", "-o", "stored.callgrind")
    assert by_name(tare.json("show", "stored.callgrind")) == by_name(document)
    assert by_name(tare.json("show", "first.folded")) == by_name(document)
    assert "no benchmark 'x'" in tare("show", "--benchmark", "x", status=2).stderr

"""Reading profiles: real files, each format's traps, and the views of `tare show`."""

import csv
import gzip
import json
import os
import pty
import re
import termios

import pytest

PROFILE_FOLDERS = ["callgrind", "cpuprofile", "folded", "perf-script", "pprof"]
DEMANGLED = {
    "_Z4betav": "beta()",
    "_RNvXsb_": "<alloc::vec::Vec<f64> as core::ops::index::Index<usize>>::index",
}


@pytest.fixture
def show(tare, tmp_path):
    def show_content(content, *flags):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "my profile é").write_bytes(data)
        return tare.json("show", "my profile é", *flags)

    return show_content


@pytest.fixture
def refusal(tare, tmp_path):
    def refuse_content(content):
        (tmp_path / "bad").write_bytes(content)
        return tare("show", "bad", status=2).stderr

    return refuse_content


def costs(document):
    return {row["name"]: (row["self"], row["total"]) for row in document["functions"]}


def codes(document):
    return [diagnostic["code"] for diagnostic in document["diagnostics"]]


def test_expected_values_of_real_files(tare, samples):
    rows = list(csv.DictReader((samples / "EXPECTED.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        document = tare.json("show", samples / row["file"])
        metric, _, unit = row["metric"].partition("/")
        name = row["top_function"]
        name = next((plain for start, plain in DEMANGLED.items() if name.startswith(start)), name)
        top = document["functions"][0]
        assert (document["metric"], document["unit"]) == (metric, unit or "count"), row["file"]
        assert document["total"] == int(row["total"]), row["file"]
        assert (top["name"], top["self"]) == (name, int(row["top_self"])), row["file"]


def test_every_real_profile_opens_and_adds_up(tare, samples):
    for file in [file for folder in PROFILE_FOLDERS for file in (samples / folder).iterdir()]:
        document = tare.json("show", file)
        assert "cut-short" not in codes(document), file
        if all(row["self"] >= 0 for row in document["functions"]):
            assert all(
                row["self"] <= row["total"] <= document["total"] for row in document["functions"]
            ), file


def test_symbol_files_are_refused_by_name(tare, samples):
    for folder, name in [("jitdump", "jitdump"), ("perf-map", "perf map")]:
        for file in (samples / folder).iterdir():
            assert f": a {name} " in tare("show", file, status=2).stderr


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b"\x7fELF\x02\x01\x01", "tare run"),
        (b"heap profile: 1: 2 [3: 4] @ heap/1048576\n", "pprof -proto"),
        (b'{"traceEvents": []}', "Chrome trace"),
        (b"Dear reader,\nthis is page 2\nof a letter.\n", "not a format that tare knows"),
        (b"a;b 1.5\n", "line 1: the count is a fraction"),
        (b"a 1\na;b 99999999999999999999\n", "line 2: the count does not fit"),
        (b"events: Ir\nfn=(3)\n1 2\n", "line 2: the name (3) is used before"),
        (b"events: Ir\nfn=a\n1 2 3\n", "line 3: expected"),
        (b'{"nodes": [{"id": 1, "functionName": "a", "children": [1]}]}', "its own caller"),
        (b'{"nodes": [{"id": 1, "callFrame": {"functionName": "a', "cut short"),
    ],
)
def test_refusals_name_the_cause(refusal, content, said):
    assert said in refusal(content)


CALLGRIND = """# callgrind format
creator: callgrind-3.19.0
positions: instr line
events: Ir Dr
fl=(0) main.c
fn=(0) main
0x10 5 10 1
fi=(1) inline.h
+4 +95 20
cfi=(2) work.c
cfn=(1) work
calls=2 0x80 7
* * 70 3
fe=(0) main.c
+2 -94 1
fl=(2)
fn=(1) work
0x80 7 70 3
totals: 101 4
"""
FOLDED = "# a comment 3\nmain;naïve(int, char) const 4\nmain;a;b;a 2\n\nmain 1\n"
PERF_SCRIPT = """# ========
my app 12/13 [001] 100.000001:     250000 cpu-clock:u:
\t    11a0 hash+0x10 (inlined)
  hash.h:3
\t    11a0 _Z6insertRSt6vectorIiSaIiEE+0x20 (/opt/my app (deleted))
  map.cc:41
\t    1200 main+0x5 (/opt/my app (deleted))

my app 12/13 [001] 100.000002:     250000 cpu-clock:u:
\t    7f00 [unknown] (/lib/libz.so.1)
\t    1200 main+0x9 (/opt/my app (deleted))

"""


CACHEGRIND = (
    "desc: I1 cache:\ncmd: app\nevents: Ir\nfl=a.c\nfn=f\n1 5\nfl=b.h\nfn=f\n2 6\nsummary: 11\n"
)


def node(number, name, *children):
    frame = {"functionName": name, "url": "file:///srv/my%20app.js", "lineNumber": number}
    return {"id": number, "callFrame": frame, "children": children}


CPUPROFILE = json.dumps(
    {
        "nodes": [node(1, "(root)", 2), node(2, "outer", 3), node(3, "")],
        "startTime": 1000,
        "endTime": 1100,
        "samples": [2, 3, 2, 3],
        "timeDeltas": [10, 40, -20, 50],
    },
    indent=1,
)


@pytest.mark.parametrize(
    "text", [CALLGRIND, CACHEGRIND, FOLDED, PERF_SCRIPT, CPUPROFILE], ids=range(5)
)
def test_the_way_text_was_saved_does_not_matter(show, text):
    expected = show(text)
    assert expected["total"] > 0 and not codes(expected)
    for variant in [
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.rstrip("\n"),
        f"\n{text}\n\n",
        gzip.compress(text[:30].encode()) + gzip.compress(text[30:].encode()),
    ]:
        assert show(variant) == expected


def test_callgrind_keeps_a_function_whole_across_inlined_files(show):
    document = show(CALLGRIND, "--lines", "--callees", "main")
    assert costs(document) == {"work": (70, 70), "main": (31, 101)}
    lines = {(row["file"], row["line"]): row["self"] for row in document["lines"]}
    assert lines == {("work.c", 7): 70, ("inline.h", 100): 20, ("main.c", 5): 10, ("main.c", 6): 1}
    [callee] = document["selected"][0]["callees"]
    assert (callee["name"], callee["calls"], callee["total"]) == ("work", 2, 70)


def test_callgrind_parts_are_summed(show):
    second = "part: 2\npositions: line\nevents: Dr Ir\nfl=(2)\nfn=(1)\n7 1 9\ntotals: 1 9\n"
    assert show(CALLGRIND + second)["total"] == 110
    assert show(CALLGRIND + second, "--metric", "Dr")["total"] == 5
    assert codes(show(CALLGRIND + second[:-12])) == ["cut-short"]


def test_callgrind_finds_a_callee_whose_file_is_not_given(show):
    text = "events: T\nfl=a\nfn=main\ncfn=f\ncalls=1 1\n1 5\nfl=b\nfn=f\n1 5\n"
    assert [(row["name"], row["calls"]) for row in show(text)["functions"]] == [
        ("f", 1),
        ("main", 0),
    ]


def test_folded_names_and_malformed_lines(show):
    document = show(FOLDED + "no count\nnor here\n")
    assert costs(document)["naïve(int, char) const"] == (4, 4)
    assert costs(document)["a"] == (2, 2)
    [warning] = document["diagnostics"]
    assert (warning["count"], "line 6" in warning["message"]) == (2, True)


def test_perf_script_frames(show):
    document = show(PERF_SCRIPT, "--metric", "cpu-clock:u", "--lines")
    assert (document["unit"], document["total"]) == ("ns", 500000)
    assert {row["name"]: row["module"] for row in document["functions"]} == {
        "hash": "my app (deleted)",
        "insert(std::vector<int, std::allocator<int> >&)": "my app (deleted)",
        "main": "my app (deleted)",
        "[libz.so.1]": "libz.so.1",
    }
    assert ("hash.h", 3) in [(row.get("file"), row.get("line")) for row in document["lines"]]


def test_perfs_own_warnings_are_no_samples(show):
    document = show(f"Warning:\n{PERF_SCRIPT}Check IO/CPU overload!\n\n")
    assert (costs(document), codes(document)) == (costs(show(PERF_SCRIPT)), ["malformed-line"])


def test_perf_script_without_call_graphs(show):
    line = "              dd    77 5.000001:   9 cycles:  ffff0010 {}+0x1 ([kernel.kallsyms])\n"
    text = line.format("copy") * 2 + line.format("clear")
    assert costs(show(text)) == {"copy": (2, 2), "clear": (1, 1)}


@pytest.mark.parametrize(
    "sample",
    ["app 7\n\t 1d17 work\n\t 1200 main\n\n", "\n\t 1d17 work\n\n", "     5624c9de8b6f work\n"],
    ids=["comm,tid,ip,sym", "ip,sym", "flat"],
)
def test_perf_script_with_few_fields(show, sample):
    assert costs(show(sample * 3))["work"] == (3, 3)


def test_perf_script_cut_inside_a_sample(show):
    second = PERF_SCRIPT.rindex("my app 12")
    for size in range(second + 1, len(PERF_SCRIPT) - 2, 3):
        assert codes(show(PERF_SCRIPT[:size])) == ["cut-short"], PERF_SCRIPT[:size]


def test_cpuprofile_orders_samples_by_time(show):
    document = show(CPUPROFILE, "--metric", "wall_time")
    assert costs(document) == {"(anonymous) my app.js:4": (50000, 50000), "outer": (40000, 90000)}
    assert document["functions"][0]["file"] == "/srv/my app.js"


def test_views_count_recursion_once(show):
    text = "main;a;b;a;b 5\nmain;a 2\nmain;c;b 1\n"
    assert [row["name"] for row in show(text, "--cumulative")["functions"]] == [
        *["main", "a", "b", "c"]
    ]
    [selected] = show(text, "--callers", "b", "--callees", "b")["selected"]
    assert [(row["name"], row["total"]) for row in selected["callers"]] == [("a", 5), ("c", 1)]
    assert [(row["name"], row["total"]) for row in selected["callees"]] == [("a", 5)]
    assert show(text, "--focus", "^b", "--ignore", "c")["total"] == 5
    assert codes(show(text, "--focus", "nothing")) == ["nothing-selected"]


def test_filtering_edges_says_that_it_estimates(show):
    document = show(CALLGRIND, "--focus", "work")
    assert (document["total"], codes(document)) == (70, ["estimated-stacks"])


def test_text_and_markdown_keep_names_as_text(tare):
    text = "main;<b>|x\x1b[31m 3\nmain;other 1\n"
    shown = tare("show", "-", "--limit", 1, input=text).stdout
    assert re.search(r"3 +75\.0% +3 +75\.0% +<b>\|x\\x1b\[31m\n", shown)
    assert "1 of 3 functions" in shown
    assert "&lt;b&gt;\\|x" in tare("show", "-", "--format", "markdown", input=text).stdout


def test_a_terminal_gets_short_names(tare):
    name = "std::map<std::pair<int, int>, std::vector<double> >::operator[](std::pair<int, int>&&)"
    leader, follower = pty.openpty()
    termios.tcsetwinsize(follower, (24, 100))
    tare("show", "-", input=f"{name} 1\n", capture_output=False, stdout=follower)
    os.write(follower, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(leader, 4096)
    os.close(leader)
    os.close(follower)
    assert "std::map<…>::operator[](std::pair<…>&&)" in shown.decode()


def test_cachegrind_lists_a_function_under_each_inlined_file(show):
    assert [(row["name"], row["self"]) for row in show(CACHEGRIND)["functions"]] == [("f", 11)]


@pytest.mark.parametrize("name", ["events::run", "gmond", "traceEvents", "selfSize"])
def test_a_name_is_not_taken_for_the_mark_of_another_format(show, name):
    assert costs(show(f"{name};work 3\n"))[name] == (0, 3)
    assert costs(show(CPUPROFILE.replace("outer", name)))[name] == (2, 4)


def test_a_perf_map_is_compressed_if_its_name_says_so(tare, tmp_path):
    tare("convert", "-", "-o", "perf.map.gz", input="")
    assert (tmp_path / "perf.map.gz").read_bytes()[:2] == b"\x1f\x8b"


def test_mistyped_names_get_a_suggestion(tare):
    assert "'main'" in tare("show", "-", "--callers", "mian", input=FOLDED, status=2).stderr
    assert "'Ir'" in tare("show", "-", "--metric", "ir", input=CALLGRIND, status=2).stderr
    assert "'folded'" in tare("convert", "-", "--to", "foldd", input=FOLDED, status=2).stderr


def test_a_hundred_thousand_frames_deep(tare, tmp_path):
    frames = [f"f{depth % 1000}" for depth in range(100_000)]
    (tmp_path / "deep").write_text(";".join([*frames, "leaf"]) + " 7\n")
    for name in ["deep.pb.gz", "deep.callgrind", "deep.folded"]:
        tare("convert", "deep", "-o", name)
        document = tare.json("show", name, "--lines", "--callers", "leaf")
        assert (costs(document)["leaf"], costs(document)["f500"]) == ((7, 7), (0, 7))
    assert (tmp_path / "deep.folded").read_text() == (tmp_path / "deep").read_text()

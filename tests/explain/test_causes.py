"""The cycle model says why a benchmark changed, and where."""

import json
import re

import pytest

SOURCE = """#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define APART __attribute__((noinline))
static unsigned char bytes[1 << 17];
static volatile unsigned sink;

APART static void fill(int mask)
{
    unsigned long state = 88172645463325252;
    for (unsigned i = 0; i < sizeof bytes; i++) {
        state ^= state << 13, state ^= state >> 7, state ^= state << 17;
        bytes[i] = state >> 20 & mask;
    }
}

APART static void filter(void)
{
    for (unsigned i = 0; i < 10 * sizeof bytes; i++)
        if (bytes[i % sizeof bytes] & 1) sink = i; else sink = 0, sink = 1;
}

APART static void reduce(unsigned long divisor, int divides)
{
    unsigned long state = 12345;
    for (int i = 0; i < 100000; i++)
        state = divides ? (state * 99 + i) % divisor : (state * 99 + i) & divisor;
    sink = state;
}

APART static void chase(unsigned long mask)
{
    unsigned long *cells = memset(malloc(1 << 22), 0xff, 1 << 22), at = 0;
    for (int i = 0; i < 100000; i++)
        at = (at * 1664525 + 1013904224 + cells[at]) & mask;
    sink = at;
}

APART static void save_index(int times)
{
    for (int i = 0, file = open("/dev/null", O_WRONLY); i < times; i++)
        sink = fsync(file);
}

APART static void retry(int times, int microseconds)
{
    while (times--)
        sink = usleep(microseconds);
}

int main(int count, char **words)
{
    int more = atoi(words[2]);
    switch (*words[1]) {
    case 'b': fill(more), filter(); break;
    case 'l': reduce(1000002 + count, more); break;
    case 'm': chase(more ? (1 << 19) - 1 : 255); break;
    case 'k': save_index(more ? 100 : 1); break;
    case 'i': for (int i = 0; i <= more; i++) filter(); break;
    case 'w': fill(0), filter(), retry(more ? 9 : 1, 5000); break;
    case 's': fill(0), retry(1, more ? 45000 : 5000); break;
    }
}
"""


@pytest.fixture(scope="module")
def program(compiled, tmp_path_factory):
    source = tmp_path_factory.mktemp("source") / "scan.c"
    source.write_text(SOURCE)
    return compiled(source, "-O1")


@pytest.fixture
def compare(tare, program):
    """Gives the benchmark in JSON, and saves the comparison as run.tare."""

    def compare_job(job, *words):
        commands = [f"{program} {job} {more}" for more in (0, 1)]
        words = [*words, "--save", "run.tare", "--commands", *commands]
        return tare.json("compare", *words, status=(0, 1))["benchmarks"][0]

    return compare_job


@pytest.mark.parametrize(
    ("cause", "function", "words"),
    [
        ("branches", "filter", "mispredicted branches"),
        ("latency", "reduce", "cycles of waiting for earlier results"),
        ("memory", "chase", "L1 data misses"),
        ("kernel", "save_index", "system calls"),
        ("instructions", "main", "instructions"),
    ],
)
def test_the_cause_is_given_with_the_place(compare, cause, function, words):
    found = compare(cause, "--mode", "cycles")
    assert (found["verdict"], found["decided_by"]) == ("regressed", "cycles")
    assert (found["functions"][0]["name"], found["functions"][0]["cause"]) == (function, cause)
    sentence = rf"\S+ cycles in {function} \(\S*scan\.c:\d+\): {words}, [\d,.]+( million)? to "
    assert re.match(sentence, found["explanation"][0])


def test_system_calls_are_told_apart_in_every_format(tare, compare):
    found = compare("kernel", "--mode", "cycles")
    assert found["system_calls"] == [
        {"name": "fsync", "caller": "save_index", "base": 1, "head": 100}
    ]
    for form in "text", "markdown", "github", "html":
        shown = tare("show", "run.tare", "--format", form).stdout.replace("\\_", "_")
        assert "fsync: 1 call became 100, from save_index" in shown, form


def test_each_metric_reaches_functions_lines_exports_and_the_page(tare, compare):
    misses = compare("branches", "--mode", "cycles")["functions"][0]["metrics"]["branch_misses"]
    assert misses["head"] > 100 * misses["base"]
    words = ["--metric", "branch_misses"]
    (listing, *_) = tare.json("annotate", "run.tare", *words)["functions"]
    worst = max(listing["files"][0]["lines"], key=lambda line: line["head"])
    assert (listing["head"], worst["head_line"]) == (misses["head"], 21)
    for name in "out.pprof", "out.callgrind":
        tare("convert", "run.tare", "-o", name)
        first = tare.json("show", name, *words)["functions"][0]
        assert (first["name"], first["self"]) == ("filter", misses["head"])
    stacks = tare("convert", "run.tare", *words, "--to", "folded").stdout
    assert f";main;filter {misses['head']}\n" in stacks
    page = tare("show", "run.tare", "--format", "html").stdout
    detail = json.loads(re.search('id="detail-0">(.*?)</script>', page)[1])
    assert detail["explanation"]["rows"][0]["cause"] == "branches"
    first_rows = {profile["column"]: profile["functions"][0] for profile in detail["profiles"]}
    assert {"cycles", "instructions", "system_calls", "page_faults"} < set(first_rows)
    assert first_rows["branch_misses"][0] == "filter"


def with_times(tare, **ratios):
    """Shows run.tare as if the clocks had given these ratios, so that no test waits for them."""
    saved = json.loads((tare.directory / "run.tare").read_text())
    for side in "base", "head":
        (benchmark,) = saved[side]["benchmarks"]
        benchmark["profiles"].pop("time", None)
        for metric in benchmark["metrics"]:
            if metric["name"] in ratios:
                value = 1e7 * (ratios[metric["name"]] if side == "head" else 1)
                metric |= {"sampling": "in-turn", "rounds": [value] * 20}
            elif metric["mode"] == "cycles":
                metric["informative"] = True
    (tare.directory / "run.tare").write_text(json.dumps(saved))
    return tare.json("show", "run.tare")["benchmarks"][0]


def test_the_default_modes_run_the_model_on_what_changed(tare, compare, program):
    found = compare("instructions", "--budget", "20ms")
    assert found["functions"][0]["cause"] == "instructions"
    assert found["metrics"]["cycles"]["ratio"] > 1.2 and not found["metrics"]["cycles"]["decides"]
    words = ["--budget", "1ms", "--commands", *[f"{program} i 0"] * 2]
    assert "cycles" not in tare.json("compare", *words)["benchmarks"][0]["metrics"]


def test_the_model_explains_a_change_in_time(tare, compare):
    compare("branches", "--mode", "instructions,time,cycles", "--budget", "1ms")
    found = with_times(tare, wall_time=3, cpu_time=3)
    assert (found["verdict"], found["functions_metric"]) == ("regressed", "cycles")
    assert re.search(r"in filter .*: mispredicted branches", found["explanation"][0])
    assert tare.json("annotate", "run.tare")["metric"] == "cycles"


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ("waits", "clock_nanosleep: 1 call became 9, from retry."),
        ("sleeps", "as many as before: clock_nanosleep, from retry."),
    ],
)
def test_waiting_is_explained_by_its_system_call(tare, compare, job, words):
    compare(job, "--mode", "instructions,time,cycles", "--budget", "1ms", "--threshold", "0%")
    found = with_times(tare, wall_time=5, cpu_time=1)
    assert words in " ".join(found.get("explanation", []) + found["notes"])

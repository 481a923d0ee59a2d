"""--format html: the data in the page, and the page in Chromium."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

HOSTILE = "</script><!--<img src=x onerror=alert(1)>[a](b)\x1b[31m\x9b\u202e##[error]" + "w" * 200
SHOWN = HOSTILE.replace("\x1b", r"\x1b").replace("\x9b", r"\x9b").replace("\u202e", r"\u202e")
WORK = """static volatile unsigned sink;

__attribute__((noinline)) static void spin(void)
{
    for (int i = 0; i < 100000; i++) {
        sink++;
    }
}

int main(void) { spin(); }
"""
BRANCHY = """volatile int sink;
void filter(unsigned long mask)
{
    for (unsigned long i = 0, state = 1; i < 50000; i++)
        if ((state = state * 6364136223846793005 + 1) >> 40 & mask) sink++;
}
int main(int count, char **words) { filter(count > 1); }
"""
SLOWER = "// All that follows\n// moves down.\n" + WORK.replace(
    "++;\n", "++;\n        sink ^= 3;\n"
)


@pytest.fixture(scope="session")
def browse():
    """browse(scenario, page, data) runs a function of scenarios.mjs."""
    command = ["node", Path(__file__).with_name("drive.mjs")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as driver:

        def run(scenario, page, data=None):
            print(json.dumps([scenario, str(page), data]), file=driver.stdin, flush=True)
            answer = driver.stdout.readline()
            assert answer, "the browser did not start; has tests/web/prepare been run?"
            assert not json.loads(answer), "\n".join(json.loads(answer))

        yield run


def page_of(tare, command, *words, status=0):
    page = tare.directory / "réport 1.html"
    tare(command, "--format", "html", "-o", page, *words, status=status)
    return page


def data_in(page, block):
    return json.loads(re.search(f'id="{block}">(.*?)</script>', page.read_text())[1])


def timed(name, value):
    rounds = [value * (1 + step / 2000) for step in range(20)]
    metric = {"name": "wall_time", "unit": "ns", "mode": "time", "sampling": "in-turn"}
    return {"name": name, "status": "ok", "metrics": [{**metric, "rounds": rounds}]}


def save(tare, head, base=None, **facts):
    sides = {
        side: {"source": "tare", "session": "one", "benchmarks": benchmarks, **facts}
        for side, benchmarks in [("head", head), ("base", base)]
        if benchmarks is not None
    }
    path = tare.directory / "saved.tare"
    path.write_text(json.dumps({"tare_format": 1, "shard": 1, "shard_count": 1, **sides}))
    return path


@pytest.fixture
def two_profiles(tare, tmp_path):
    common = "main;parse;alloc 100\nmain;render;alloc 300\n"
    (tmp_path / "a.folded").write_text(f"{common}main;parse;lex 400\nmain;legacy 200\n")
    (tmp_path / "b.folded").write_text(f"{common}main;parse;lex 700\n")
    return page_of(tare, "diff", "a.folded", "b.folded", status=(0, 1))


@pytest.mark.parametrize(
    "scenario",
    ["zoomsByPointer", "zoomsAndInvertsByKeyboard", "searchesAndSorts", "fitsPhoneInTheDark"],
)
def test_differential_flame_graph_and_function_table(browse, two_profiles, scenario):
    browse(scenario, two_profiles)


def test_thirty_thousand_frames_of_recursion_count_once(browse, tare, tmp_path):
    (tmp_path / "deep.folded").write_text("main" + ";again" * 30000 + " 5\n")
    browse("showsDeepRecursion", page_of(tare, "show", "deep.folded"))


@pytest.mark.parametrize(
    "scenario",
    [
        "choosesAmongBenchmarks",
        "keepsFiltersInTheAddress",
        "followsLinksOnAPhone",
        "reachesDetailsByKeyboard",
    ],
)
def test_benchmarks_are_sorted_filtered_and_linked_to(browse, tare, scenario):
    values = {77: 1500, 5: 500}
    base = [timed(f"case {i}", 1000) for i in range(120)]
    head = [timed(f"case {i}", values.get(i, 1000)) for i in range(120)]
    browse(scenario, page_of(tare, "merge", save(tare, head, base), status=1))


def test_the_flame_graph_opens_on_a_small_change_and_goes_to_a_search(browse, tare, tmp_path):
    find = (
        "Cache<std::basic_string<char, std::char_traits<char>>>::find("
        + "unsigned long, " * 4
        + "int)"
    )
    for name, cost in ("a", 100), ("b", 300):
        (tmp_path / name).write_text(
            f"main;bulk 1000000\nmain;load;{find} {cost}\nmain;end;tiny 1\n"
        )
    browse("goesToSmallFunctions", page_of(tare, "diff", "a", "b", status=(0, 1)))


def test_three_sides_are_each_judged_and_ranked(browse, tare):
    sides = [
        {
            "source": "tare",
            "session": "one",
            "label": label,
            "benchmarks": [timed("a", value), timed("b", value)],
        }
        for label, value in [("base", 1000), ("fast", 500), ("slow", 2000)]
    ]
    path = tare.directory / "saved.tare"
    path.write_text(
        json.dumps(
            {
                "tare_format": 2,
                "shard": 1,
                "shard_count": 1,
                "base": sides[0],
                "others": sides[1:2],
                "head": sides[2],
            }
        )
    )
    browse("ranksSides", page_of(tare, "show", path))


def test_history_chart_marks_the_step_and_the_failure(browse, tare, repository):
    metric = {"name": "instructions", "unit": "count", "mode": "instructions", "sampling": "exact"}
    for index, value in enumerate([1000, 1000, 1000, 1100, 1100]):
        benchmark = {"name": HOSTILE, "status": "ok", "metrics": [{**metric, "rounds": [value]}]}
        commit = repository.commit(message=f"change {index}")
        tare("import", save(tare, [benchmark], commit=commit))
    failed = {"name": HOSTILE, "status": "failed", "failure": "exited with status 1"}
    tare("import", save(tare, [failed], commit=repository.commit(message="broken")))
    assert re.search("failed +broken", tare("log", "*").stdout)
    page = page_of(tare, "log")
    browse("followsHistory", page, repository.git("rev-parse", "HEAD~2"))
    browse("keepsTextPlain", page, {"shown": SHOWN, "selectors": ["h2", ".chooser"]})


@pytest.mark.parametrize("paired", [True, False])
def test_hostile_benchmark_names_stay_text(browse, tare, paired):
    name = f"{HOSTILE}\n::error::"
    failed = {"name": name, "status": "failed", "failure": name, "metrics": [], "notes": [name]}
    base = [timed(name, 1000), timed("removed", 0)] if paired else None
    saved = save(tare, [failed, timed("added", 10)], base, label=name, environment={name: name})
    page = page_of(tare, "show", saved)
    assert not re.search(r"##\[|^\s*::|[\x1b\x9b]|<img|<!--", page.read_text(), re.MULTILINE)
    selectors = ["h2", ".chooser", ".sides", "footer"]
    browse("keepsTextPlain", page, {"shown": SHOWN, "selectors": selectors})
    uncoloured = SHOWN.replace(r"\x1b[31m", "")
    browse("keepsTextPlain", page, {"shown": uncoloured, "selectors": ["pre"]})


def test_hostile_function_names_stay_text(browse, tare, tmp_path):
    (tmp_path / "odd.folded").write_text(f"main;{HOSTILE} 5\n")
    page = page_of(tare, "show", "odd.folded")
    browse("keepsTextPlain", page, {"shown": SHOWN, "selectors": [".readout", "td.name"]})


def test_stacks_beyond_the_room_are_joined_and_the_total_kept(tare, tmp_path):
    stacks = (f"top{i};" + ";".join("ab" * 300) + f" {i + 1}\n" for i in range(1000))
    (tmp_path / "big.folded").write_text("".join(stacks))
    kept = data_in(page_of(tare, "show", "big.folded"), "report")["profiles"][0]["stacks"]
    assert 499_000 < len(kept["head"]) < 501_000
    assert sum(kept["head"]) == 1000 * 1001 // 2


@pytest.fixture
def slowed(repository):
    """A repository whose work tree has one costly line more than its commit."""
    config = "build: gcc -g -O1 work.c -o work\nmodes: [instructions]\n"
    config += "benchmarks: [{name: work, run: ./work}]\n"
    repository.commit({"tare.yml": config, "work.c": WORK, ".gitignore": "/work\n*.html\n*.tare\n"})
    repository.write({"work.c": SLOWER})
    return repository


def changed_lines(page):
    (listing,) = data_in(page, "detail-0")["profiles"][0]["listings"]
    return [
        (row["base_line"], row["head_line"], row["text"] and row["text"].strip())
        for row in listing["files"][0]["lines"]
        if row["base"] != row["head"]
    ]


@pytest.mark.parametrize("committed", [True, False])
def test_only_the_added_line_is_blamed_though_all_lines_moved(browse, tare, slowed, committed):
    base = slowed.git("rev-parse", "HEAD")
    if committed:
        slowed.commit()
    page = page_of(tare, "compare", base, "--save", "run.tare", status=1)
    assert changed_lines(page) == [(None, 9, "sink ^= 3;")]
    browse("explainsRegression", page)

    # A later edit must not be shown as what was measured.
    slowed.write({"work.c": "later\n" * 20})
    os.utime(slowed.path / "work.c", (2**32, 2**32))
    later = changed_lines(page_of(tare, "show", "run.tare"))
    assert [text for _, line, text in later if line == 9] == ["sink ^= 3;" if committed else None]


@pytest.mark.parametrize("name", ["tracked", "untracked", "link", "../outside", "/absolute"])
def test_only_tracked_files_inside_the_repository_are_quoted(tare, repository, name):
    outside = repository.path.parent / "outside"
    outside.write_text("quoted text\n")
    (repository.path / "link").symlink_to(outside)
    source = f'#line 1 "{outside if name == "/absolute" else name}"\n'
    source += "int main(void) { for (volatile int i = 0; i < 1000000; i++); }\n"
    repository.commit({"tracked": "quoted text\n", "work.c": ""})
    repository.write({"untracked": "quoted text\n", "work.c": source})
    subprocess.run(["gcc", "-g", "work.c", "-o", "work"], cwd=repository.path, check=True)

    page = page_of(tare, "run", "--mode", "instructions", "--profile", "p", "--", "./work")

    assert data_in(page, "detail-0")["profiles"][0]["listings"]
    assert ("quoted text" in page.read_text()) == (name == "tracked")


def test_cycles_have_their_cause_and_a_profile_for_each_metric(browse, tare, tmp_path, compiled):
    (tmp_path / "scan.c").write_text(BRANCHY)
    program = compiled(tmp_path / "scan.c")
    commands = f"{program}", f"{program} at random"
    page = page_of(tare, "compare", "--mode", "cycles", "--commands", *commands, status=1)
    browse("switchesToTheCause", page)


def test_limits_and_sizes_have_their_place(tare, slowed):
    config = (slowed.path / "tare.yml").read_text()
    entries = "{name: work, run: ./work, limits: {instructions: 1k}}, {name: file, size: work}"
    slowed.write({"tare.yml": config.replace("{name: work, run: ./work}", entries)})
    for command in ["run"], ["compare", "HEAD"]:
        page = page_of(tare, *command, status=1)
        benchmarks = data_in(page, "report")["benchmarks"]
        at = {benchmark["name"]: index for index, benchmark in enumerate(benchmarks)}
        assert "limit" in " ".join(data_in(page, f"detail-{at['work']}")["findings"])
        assert all(metric["head"].endswith("B") for metric in benchmarks[at["file"]]["metrics"])


def test_a_services_profile_is_titled_as_its_own(tare, slowed):
    saved = tare.directory / "run.tare"
    tare("compare", "HEAD", "--save", saved, status=1)
    record = json.loads(saved.read_text())
    for side in "base", "head":
        (benchmark,) = record[side]["benchmarks"]
        benchmark["profiles"] = {"service.instructions": benchmark["profiles"]["instructions"]}
        for metric in benchmark["metrics"]:
            metric["name"] = "service." + metric["name"]
    saved.write_text(json.dumps(record))
    detail = data_in(page_of(tare, "show", saved), "detail-0")
    assert [profile["title"] for profile in detail["profiles"]] == ["the service's instructions"]
    assert detail["explanation"]["rows"][0]["name"] == "spin"
    assert tare.json("annotate", saved, "--service")["functions"][0]["name"] == "spin"

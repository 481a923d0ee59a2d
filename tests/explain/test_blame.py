"""The function that was edited is the one that a comparison names."""

import pytest

CONFIG = """build: {}
modes: [instructions]
benchmarks: [{{name: work, run: ./work}}]
"""
SOURCE = """#define APART __attribute__((noinline, noclone))
static volatile unsigned sink;

APART static void checksum(int length)
{
    for (int i = 0; i < length; i++)
        sink++;
}

APART static void store(void)
{
    checksum(100);
    sink++;
}

APART static void scan(void)
{
    for (int i = 0; i < 900; i++)
        sink ^= i;
}

APART static void request(void)
{
    scan();
    store();
    sink++;
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        request();
}
"""
COPIES = """#include <string>
#include <vector>

__attribute__((noinline)) size_t total(const std::vector<std::string> &words)
{
    size_t sum = 0;
    for (auto &word : words)
        sum += word.size();
    return sum;
}

__attribute__((noinline)) size_t report(const std::vector<std::string> &words)
{
    volatile size_t sum = 0;
    for (int i = 0; i < 200; i++)
        sum = sum + total(words);
    return sum;
}

int main() { return report(std::vector<std::string>(100, std::string(40, 'x'))) == 7; }
"""
VECTORS = """int numbers[4096];

__attribute__((noinline)) int sum(void)
{
    int total = 0;
    for (int i = 0; i < 4096; i++) {
        total += numbers[i];
    }
    return total;
}

int main(void)
{
    for (int i = 0; i < 200; i++)
        numbers[i] = sum();
}
"""


@pytest.fixture
def edit(tare, repository):
    """edit(source, (old, new)...) commits both, compares them, and gives the functions."""

    def compare(source, *replacements, name="work.c", compiler="gcc -O1"):
        config = CONFIG.format(f"{compiler} -g {name} -o work")
        repository.commit({"tare.yml": config, name: source, ".gitignore": "/work\n*.tare\n"})
        for old, new in replacements:
            assert old in source
            source = source.replace(old, new)
        repository.commit({name: source})
        report = tare.json("compare", "HEAD~", "--save", "run.tare", status=1)
        return report["benchmarks"][0]["functions"]

    return compare


def named(functions, name):
    (function,) = [function for function in functions if function["name"] == name]
    return function


def test_an_added_call_is_blamed_on_its_line(tare, edit):
    functions = edit(SOURCE, ("    checksum(100);\n", "    checksum(100);\n    checksum(0x64);\n"))
    first, callee = functions[0], named(functions, "checksum")
    assert (first["name"], first["line"], first["path"][-2:]) == ("store", 13, ["main", "request"])
    assert first["changed_lines"] == [
        {"function": "store", "file": "work.c", "line": 13, "count": 1}
    ]
    assert (callee["base_calls"], callee["head_calls"], callee["blame"]) == (1000, 2000, 0)
    assert callee["delta_from_calls"] == callee["delta"] == callee["base"]
    text = tare("show", "run.tare").stdout
    assert "calls checksum 2,000 times, up from 1,000, at the same cost for each call" in text
    assert "Changed lines on the path: work.c:13 in store" in text


def test_extra_calls_are_followed_up_to_the_loop_that_makes_them(edit):
    functions = edit(SOURCE, ("i < 1000", "i < 1500"))
    assert [function["name"] for function in functions if function["blame"] > 100] == ["main"]
    assert functions[0]["parts"][0]["name"] == "request"


def test_a_function_that_is_given_more_to_do_is_shown_under_the_edit(edit):
    first = edit(SOURCE, ("checksum(100)", "checksum(400)"))[0]
    assert (first["name"], first["line"]) == ("store", 12)
    assert (first["parts"][0]["name"], first["parts"][0]["kind"]) == ("checksum", "work")


@pytest.mark.parametrize("attribute", ["APART ", "APART\n"])
def test_lost_inlining_is_blamed_on_the_function_that_was_edited(edit, attribute):
    inlined = (
        SOURCE.replace("APART static void checksum", "static void checksum")
        .replace("(100)", "(1)")
        .replace("i < 900", "i < 2")
    )
    first = edit(inlined, ("static void checksum", f"{attribute}static void checksum"))[0]
    assert first["name"] == "checksum"
    assert ("store", "inlining") in [(part["name"], part["kind"]) for part in first["parts"]]


def test_a_renamed_declaration_does_not_hide_who_gave_more_to_do(edit):
    declared = SOURCE.replace("sink;\n", "sink;\nstatic void scan(void);\n", 1).replace(
        "    checksum(100);", "    int length = 100;\n    checksum(length);"
    )
    assert edit(declared, ("scan", "scan_text"), ("= 100;", "= 400;"))[0]["name"] == "store"


def test_a_rename_beside_the_edit_is_no_change(edit):
    functions = edit(
        SOURCE, ("scan", "scan_text"), ("        sink++;", "        sink += sink * i;")
    )
    assert (functions[0]["name"], functions[0]["line"]) == ("checksum", 7)
    renamed = named(functions, "scan_text")
    assert (renamed["renamed_from"], renamed["delta"]) == ("scan", 0)


def test_a_function_that_is_renamed_and_slowed_is_one(edit):
    (first, *_) = edit(SOURCE, ("scan", "scan_text"), ("i < 900", "i < 2700"))
    assert (first["name"], first["renamed_from"]) == ("scan_text", "scan")
    assert first["head"] == pytest.approx(3 * first["base"], rel=0.01)


def test_a_copy_is_blamed_on_the_caller_and_not_on_malloc(tare, edit):
    by_value = (
        "total(const std::vector<std::string> &words)",
        "total(std::vector<std::string> words)",
    )
    functions = edit(COPIES, by_value, name="work.cc", compiler="g++ -O1")
    first = functions[0]
    assert first["name"].startswith("report(") and first["line"] == 16
    assert {part["kind"] for part in first["parts"]} == {"library"}
    assert any(function.get("charged_to") == first["name"] for function in functions)
    assert len([function for function in functions if function["name"].startswith("total(")]) == 1


def test_a_saved_comparison_reads_the_same_without_the_repository(tare, edit, tmp_path_factory):
    functions = edit(SOURCE, ("checksum(100)", "checksum(400)"), ("#define", "\n\n\n#define"))
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    merged = tare.json("merge", tare.directory / "run.tare", cwd=elsewhere, status=1)
    assert merged["benchmarks"][0]["functions"] == functions
    assert "sink" not in (tare.directory / "run.tare").read_text()


def test_annotate_shows_the_loop_that_is_no_longer_vectorised(tare, edit):
    early_exit = "        if (numbers[i] < 0)\n            break;\n        total +="
    edit(VECTORS, ("        total +=", early_exit), compiler="gcc -O3")

    (function,) = tare.json("annotate")["functions"]
    lines = function["files"][0]["lines"]
    assert [line["text"].strip() for line in lines if not line["base_line"]] == [
        "if (numbers[i] < 0)",
        "break;",
    ]
    assert sum(line["head"] for line in lines) == function["head"] > 3 * function["base"]
    assert "+         if (numbers[i] < 0)" in tare("annotate", "sum").stdout
    assert not tare.json("annotate", "run.tare", "sum", "--alone")["paired"]
    assert "no run, file or function" in tare("annotate", "summ", status=2).stderr

    instructions = tare.json("annotate", "run.tare", "sum", "--asm")["functions"][0]["instructions"]
    assert sum(row["head"] or 0 for row in instructions) == function["head"]
    vectors = [row for row in instructions if row["text"].startswith("paddd")]
    assert max(row["base"] for row in vectors) == 200 * 1024
    assert not any(row["head"] for row in vectors)

"""Profiles name the functions, files and lines that the user wrote."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
# Types take up the first lines, so that the compiler's output is numbered otherwise.
TYPESCRIPT = """interface Options {
    steps: number;
    seed: number;
}

type State = number;

export function churn(options: Options): State {
    let state: State = options.seed;
    for (let step = 0; step < options.steps; step++) {
        state = (state * 31 + step) % 1000003;
    }
    return state;
}

for (let round = 0; round < 20; round++) churn({ steps: 1000000, seed: round });
"""
# As ts-node, tsx and test runners do, it compiles in memory and keeps the file's name.
LOADER = """const source = require("fs").readFileSync("churn.ts", "utf8");
const { outputText } = require(process.argv[2]).transpileModule(source, {});
new (require("module"))("churn")._compile(outputText, require("path").resolve("churn.ts"));
"""
PYTHON = """def cheap():
    return 1


def churn(steps):
    state = 1
    for step in range(steps):
        state = (state * 31 + step) % 1000003


cheap()
churn(200000)
"""
JAVA = """package shop;

public class Till {
    public static void main(String[] arguments) {
        System.out.println(churn(60000000));
    }

    static long churn(long steps) {
        long state = 1;
        for (long step = 0; step < steps; step++) state = (state * 31 + step) % 1000003;
        return state;
    }
}
"""
JAVA_OBJECTS = """package shop;

public class Till {
    static Object kept, label;

    static void keep(long[] prices, String name) {
        label = name;
        kept = prices;
    }

    public static void main(String[] arguments) {
        long[] prices = new long[500];
        for (int i = 0; i < 20000; i++) keep(prices, "till");
    }
}
"""


def annotate_churn(tare, mode, *command):
    words = ["--mode", mode, "--budget", "50ms", "--profile", "p.pprof", "--save", "run.tare"]
    diagnostics = tare.json("run", *words, "--", *command)["diagnostics"]
    if any(entry["code"] == "sampling-forbidden" for entry in diagnostics):
        pytest.skip("this machine does not allow sampling")
    functions = tare.json("show", "run.tare", "--cumulative")["functions"]
    (function,) = [entry for entry in functions if "churn" in entry["name"]]
    (listing,) = tare.json("annotate", "run.tare", "churn")["functions"]
    lines = {
        line["head_line"] for file in listing["files"] for line in file["lines"] if line["head"]
    }
    return function, lines


@pytest.mark.parametrize(
    ("flag", "mode"),
    [("--sourceMap", "time"), ("--inlineSourceMap", "instructions"), ("--sourceMap", "cycles")],
)
def test_typescript_is_followed_through_its_source_map(tare, repository, root, flag, mode):
    repository.commit({"src/churn.ts": TYPESCRIPT})
    compiler = root / "node_modules/.bin/tsc"
    words = [compiler, flag, "--noCheck", "--lib", "es5", "--outDir", "dist", "src/churn.ts"]
    subprocess.run(words, cwd=repository.path, check=True)
    function, lines = annotate_churn(tare, mode, "node", "dist/churn.js")
    assert (function["file"], function["line"]) == ("src/churn.ts", 8)
    assert 11 in lines and lines <= set(range(8, 15))


def test_lines_of_code_that_was_compiled_in_memory_are_not_believed(tare, repository, root):
    repository.commit({"churn.ts": TYPESCRIPT, "load.js": LOADER})
    function, lines = annotate_churn(
        tare, "time", "node", "load.js", root / "node_modules/typescript"
    )
    assert (function["file"], function["line"], lines) == ("churn.ts", 8, set())


def test_javascript_has_its_stacks_after_a_start_that_fills_the_tree(tare, tmp_path, root):
    (tmp_path / "late.js").write_text(
        """require(process.argv[2]).transpile("class A<T> { async f(a: T) { await a; } }");
        const numbers = Array.from({ length: 2000 }, (_, index) => index);
        function lookUpAll() { return numbers.filter((each) => numbers.includes(each + 0.5)); }
        for (let round = 0; round < 120; round++) lookUpAll();"""
    )
    counting = ["--mode", "instructions", "--profile", "cost.folded"]
    command = ["node", "--single-threaded", "late.js", root / "node_modules/typescript"]
    tare("run", *counting, "--", *command)
    rows = [line.rsplit(" ", 1) for line in (tmp_path / "cost.folded").read_text().splitlines()]
    under = sum(int(cost) for stack, cost in rows if ";lookUpAll;" in stack)
    assert under > sum(int(cost) for _, cost in rows) / 2


def test_javascript_is_named_in_the_memory_mode(tare, repository):
    repository.commit({"work.js": "\nfunction churn() { Buffer.alloc(1e6); }\nchurn();\n"})
    function, _ = annotate_churn(tare, "memory", "node", "work.js")
    assert (function["file"], function["line"]) == ("work.js", 2)


@pytest.mark.parametrize("mode", ["time", "cycles"])
def test_java_has_its_file(tare, repository, mode):
    other = JAVA.replace("package shop", "package bank")
    repository.commit({"src/shop/Till.java": JAVA, "src/bank/Till.java": other})
    subprocess.run(["javac", "-d", "out", "src/shop/Till.java"], cwd=repository.path, check=True)
    function, _ = annotate_churn(tare, mode, "java", "-Xbatch", "-cp", "out", "shop.Till")
    assert (function["file"], function["line"]) == ("src/shop/Till.java", 8)


def test_the_method_that_makes_more_objects_is_named(tare, repository):
    config = "build: javac -d out src/shop/Till.java\nbenchmarks: [run: java -cp out shop.Till]"
    repository.commit({"tare.yml": config, "src/shop/Till.java": JAVA_OBJECTS})
    repository.write({"src/shop/Till.java": JAVA_OBJECTS.replace("= prices;", "= prices.clone();")})
    (benchmark,) = tare.json("compare", "--mode", "memory", status=1)["benchmarks"]
    metrics, function = benchmark["metrics"], benchmark["functions"][0]
    assert "peak_heap" not in metrics
    assert [function[key] for key in ("name", "file", "line")] == [
        "void shop.Till.keep(long[], java.lang.String)",
        "src/shop/Till.java",
        8,
    ]
    # Each copy has a header of 16 bytes.
    for name, more in ("allocations", 20000), ("allocated_bytes", 20000 * (16 + 8 * 500)):
        assert metrics[name]["head"] - metrics[name]["base"] == pytest.approx(more, rel=0.05)


@pytest.mark.parametrize("mode", ["instructions", "time", "cycles", "memory"])
def test_python_functions_are_named(tare, repository, mode):
    python = CACHE / "tare-test-harnesses/bin/python3"
    if not python.exists():
        pytest.skip("tests/harness/prepare has not installed a recent Python")
    repository.commit({"work.py": PYTHON})
    function, _ = annotate_churn(tare, mode, python, "-S", "work.py")
    assert (function["name"], function["file"], function["line"]) == ("py::churn", "work.py", 5)


def test_an_old_python_says_what_it_lacks(tare):
    python = shutil.which("python3.11", path="/usr/bin")
    if not python:
        pytest.skip("Python 3.11 is not installed")
    report = tare.json("run", "--mode", "instructions", "--profile", "p", "--", python, "-Sc", "")
    (message,) = [d["message"] for d in report["diagnostics"] if d["code"] == "old-python"]
    assert "3.12" in message

"""Counting both sides of a suite of 20 benchmarks, beside one plain run of its harness.

One benchmark is a tenth slower in the head, so the cost includes confirming and explaining that.
Builds are made beforehand, or left out of both figures by their tools' caches. Arguments choose
harnesses.
"""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from peers import ROOT, TARE, finish, measure, target

COUNT = 20
# A plain run is ended then, which can only raise the ratio. Criterion's would take three minutes.
LONGEST_PLAIN_S = 40
TIMED_OUT = 124
# Each writes the suite for those amounts of work into a directory, and returns its command there.
Writer = Callable[[Path, list[int]], list[str]]

SPIN_CPP = """__attribute__((noinline)) static unsigned spin(int steps) {
    unsigned hash = 1;
    for (int i = 0; i < steps; i++) { hash = hash * 31 + i; __asm__ volatile("" : "+r"(hash)); }
    return hash;
}
"""
SPIN_RUST = """#[inline(never)]
fn spin(steps: u32) { for _ in 0..steps { unsafe { std::arch::asm!("nop") } } }
"""
DEBIAN_CRATES = """[source.crates-io]
replace-with = "debian"
[source.debian]
directory = "/usr/share/cargo/registry"
"""


def lines(template: str, amounts: list[int]) -> str:
    return "".join(template % {"n": n, "steps": steps} + "\n" for n, steps in enumerate(amounts))


def build(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def google_benchmark(folder: Path, amounts: list[int]) -> list[str]:
    each = (
        "void b%(n)d(benchmark::State &s) { for (auto _ : s) spin(%(steps)d); } BENCHMARK(b%(n)d);"
    )
    source = f"#include <benchmark/benchmark.h>\n{SPIN_CPP}{lines(each, amounts)}BENCHMARK_MAIN();"
    (folder / "bench.cc").write_text(source)
    build(folder, "g++", "-O2", "-g", "bench.cc", "-lbenchmark", "-o", "bench")
    return ["./bench"]


def catch2(folder: Path, amounts: list[int]) -> list[str]:
    include = "#define CATCH_CONFIG_ENABLE_BENCHMARKING\n#include <catch2/catch.hpp>\n"
    main = folder.parent / "main.o"
    if not main.exists():
        (folder / "main.cc").write_text("#define CATCH_CONFIG_MAIN\n" + include)
        build(folder, "g++", "-O2", "-c", "main.cc", "-o", str(main))
    each = 'TEST_CASE("t%(n)d") { BENCHMARK("b%(n)d") { return spin(%(steps)d); }; }'
    (folder / "bench.cc").write_text(include + SPIN_CPP + lines(each, amounts))
    build(folder, "g++", "-O2", "-g", "bench.cc", str(main), "-o", "bench")
    return ["./bench"]


def cargo(folder: Path, source: str, manifest: str) -> list[str]:
    (folder / ".cargo").mkdir()
    (folder / ".cargo/config.toml").write_text(DEBIAN_CRATES)
    (folder / "speed.rs").write_text(source + SPIN_RUST)
    package = '[package]\nname = "suite"\nversion = "0.1.0"\nedition = "2021"\n'
    (folder / "Cargo.toml").write_text(
        f'{package}[[bench]]\nname = "speed"\npath = "speed.rs"\n{manifest}'
    )
    shared = f"--target-dir={folder.parent / 'target'}"
    output = build(
        folder,
        "env",
        "RUSTC_BOOTSTRAP=1",
        "cargo",
        "bench",
        "--no-run",
        shared,
        "--message-format=json",
    )
    reports = map(json.loads, output.splitlines())
    (built,) = (report["executable"] for report in reports if report.get("executable"))
    shutil.copy(built, folder / "speed-0")
    return ["./speed-0", "--bench"]


def criterion(folder: Path, amounts: list[int]) -> list[str]:
    each = 'c.bench_function("b%(n)d", |b| b.iter(|| spin(%(steps)d)));'
    source = f"use criterion::*;\nfn all(c: &mut Criterion) {{ {lines(each, amounts)} }}\n"
    source += "criterion_group!(benches, all);\ncriterion_main!(benches);\n"
    # Criterion fills a set time however it is compiled, and builds far sooner so.
    manifest = 'harness = false\n[dev-dependencies]\ncriterion = "0.3"\n'
    return cargo(folder, source, manifest + '[profile.bench.package."*"]\nopt-level = 0\n')


def libtest(folder: Path, amounts: list[int]) -> list[str]:
    each = "#[bench] fn b%(n)d(b: &mut test::Bencher) { b.iter(|| spin(%(steps)d)) }"
    return cargo(folder, "#![feature(test)]\nextern crate test;\n" + lines(each, amounts), "")


def go(folder: Path, amounts: list[int]) -> list[str]:
    (folder / "go.mod").write_text("module example.invalid/suite\n\ngo 1.19\n")
    each = "func Benchmark%(n)d(b *testing.B) { for i := 0; i < b.N; i++ { spin(%(steps)d) } }"
    spin = "var sum int\nfunc spin(steps int) { for i := 0; i < steps; i++ { sum += i } }\n"
    (folder / "speed_test.go").write_text(
        f'package suite\nimport "testing"\n{spin}{lines(each, amounts)}'
    )
    build(folder, "go", "test", "-c")
    return ["go", "test", "-bench", "."]


def pytest_benchmark(folder: Path, amounts: list[int]) -> list[str]:
    spin = "def spin(steps):\n    return sum(i * i for i in range(steps))\n"
    each = "def test_%(n)d(benchmark):\n    benchmark(spin, %(steps)d)"
    (folder / "test_speed.py").write_text(spin + lines(each, amounts))
    return ["/usr/bin/python3", "-m", "pytest"]


def vitest(folder: Path, amounts: list[int]) -> list[str]:
    build(ROOT, "tests/harness/prepare")
    (folder / "node_modules").symlink_to(ROOT / "tests/harness/node/node_modules")
    (folder / "package.json").write_text('{"type": "module"}')
    spin = "function spin(n) { let h = 1; while (n--) h = Math.imul(h, 31) + 1 | 0; return h; }\n"
    each = "bench('b%(n)d', () => spin(%(steps)d));"
    (folder / "speed.bench.js").write_text(
        "import { bench } from 'vitest';\n" + spin + lines(each, amounts)
    )
    return ["node_modules/.bin/vitest", "bench", "--run"]


def hold(write: Writer, at_most: float, scratch: Path) -> None:
    amounts = [1000 + 100 * number for number in range(COUNT)]
    commands = []
    for side, work in {"base": amounts, "head": [1100, *amounts[1:]]}.items():
        (scratch / side).mkdir()
        words = write(scratch / side, work)
        commands.append(shlex.join(["sh", "-c", f"cd {side} && {shlex.join(words)}"]))
    limited = ["timeout", str(LONGEST_PLAIN_S), *words]
    plain = measure(limited, runs=1, status=(0, TIMED_OUT), cwd=scratch / "base")
    with (scratch / "comparison.json").open("w+") as output:
        compare = ["compare", "--mode", "instructions", "--format", "json", "--suite", "--commands"]
        counted = measure(
            [TARE, *compare, *commands], runs=1, status=(1,), cwd=scratch, stdout=output
        )
        output.seek(0)
        verdicts = sorted(item["verdict"] for item in json.load(output)["benchmarks"])
    if verdicts != ["regressed"] + ["unchanged"] * (COUNT - 1):
        sys.exit(f"{write.__name__} gave the verdicts {verdicts}")
    detail = f"{counted.cpu_s:.1f} s against {plain.cpu_s:.1f} s"
    target(
        f"{write.__name__}: CPU time, over one plain run",
        counted.cpu_s / plain.cpu_s,
        at_most,
        detail=detail,
    )


if __name__ == "__main__":
    COMPILED = [google_benchmark, catch2, criterion, libtest, go]
    for writer in [*COMPILED, pytest_benchmark, vitest]:
        if writer.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as directory:
                hold(writer, 1 if writer in COMPILED else 3, Path(directory))
    finish()

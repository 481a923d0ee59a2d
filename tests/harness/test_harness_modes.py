"""Every mode on every kind of harness: it gives its metric, or says why it cannot.

Criterion's build would double the time, and so would Python and Node under Callgrind. The first has
a test of its own, and runs as libtest does.
"""

import functools
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROJECTS = HERE / "projects"
METRICS = {
    "instructions": "instructions",
    "time": "wall_time",
    "memory": "allocations",
    "cache": "l1_misses",
    "calls": "calls",
}
KINDS = [
    "command",
    "libtare",
    "hooks",
    "google",
    "catch2",
    "libtest",
    "go",
    "printed",
    "pytest",
    "vitest",
]
TOO_SLOW = {("pytest", "cache"), ("vitest", "cache")}
NO_MEANING = {
    ("hooks", "calls"): "run one by one",
    ("printed", "calls"): "run one by one",
    ("printed", "memory"): "no memory figures",
    ("printed", "cache"): "only tare's own engine",
    ("go", "cache"): "only tare's own engine",
    ("go", "calls"): "static",
}
LIBTARE = """#include <stdlib.h>
#include <tare.h>
TARE_BENCHMARK(steady) { TARE_LOOP { void *volatile block = malloc(48); free(block); } }
"""


@pytest.fixture(scope="session")
def command_of(tmp_path_factory, compiled, root, build, request):
    """Builds a program whose benchmark has "steady" in its name, in a directory of its own."""
    folder = tmp_path_factory.mktemp("harnesses")
    libtare = ("-O1", f"-I{root / 'include'}", build / "libtare.a")

    def make(*words, cwd=folder):
        subprocess.run(words, cwd=cwd, check=True, env={**os.environ, "RUSTC_BOOTSTRAP": "1"})

    def cpp(name, *flags):
        return compiled(PROJECTS / name / "bench.cc", *flags, compiler="g++")

    @functools.cache
    def prepare(kind):
        match kind:
            case "command":
                return ["ls"]
            case "libtare":
                (folder / "steady.c").write_text(LIBTARE)
                return [compiled(folder / "steady.c", *libtare)]
            case "hooks":
                return [compiled(root / "tests/suite/programs/own_harness.c", *libtare), "steady=9"]
            case "google":
                return [cpp("google", "-lbenchmark")]
            case "catch2":
                main = request.getfixturevalue("catch_main")
                return [cpp("catch2", "-g0", main)]
            case "libtest":
                make("rustc", "--crate-type=lib", "--crate-name=demo", PROJECTS / "lib.rs")
                speed = PROJECTS / "libtest/benches/speed.rs"
                make("rustc", "--edition=2021", "--test", "--extern=demo=libdemo.rlib", speed)
                return ["./speed", "--bench"]
            case "go":
                make("go", "test", "-c", "-o", folder / "demo.test", cwd=PROJECTS / "go")
                return ["./demo.test", "-test.bench=group"]
            case "printed":
                return [compiled(PROJECTS / "printed/loop.c", "-DSTEPS=1000")]
            case "pytest":
                shutil.copytree(PROJECTS / "pytest", folder, dirs_exist_ok=True)
                return ["/usr/bin/python3", "-m", "pytest", "speed.py"]
            case _:
                shutil.copytree(PROJECTS / "vitest", folder, dirs_exist_ok=True)
                # Only buffers come from malloc, and with none there would be no memory figures.
                work = folder / "work.js"
                buffer = "steady_work() {\n    Buffer.allocUnsafeSlow(4800);"
                work.write_text(work.read_text().replace("steady_work() {", buffer))
                (folder / "node_modules").symlink_to(HERE / "node/node_modules")
                return ["npx", "vitest", "bench"]

    return lambda kind: (folder, prepare(kind))


@pytest.mark.parametrize(
    "kind, mode",
    [(kind, mode) for kind in KINDS for mode in METRICS if (kind, mode) not in TOO_SLOW],
)
def test_each_mode_on_each_harness(tare, command_of, kind, mode):
    folder, command = command_of(kind)
    flags = ["--mode", mode, "--budget", "1ms", "--format", "json"]
    flags += ["--header", "stdlib.h"] if mode == "calls" else []
    flags += [] if kind == "command" else ["--suite", "--filter", "*steady*"]
    result = tare("run", *flags, "--", *command, cwd=folder, status=None)
    if (kind, mode) in NO_MEANING:
        assert NO_MEANING[kind, mode] in result.stdout + result.stderr
        assert f'"{METRICS[mode]}": {{' not in result.stdout
        return
    assert result.returncode == 0, result.stdout + result.stderr
    (found,) = json.loads(result.stdout)["benchmarks"]
    assert found["metrics"][METRICS[mode]]["value"] >= (0 if mode in ("memory", "cache") else 1)

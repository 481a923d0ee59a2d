"""Every mode on every kind of harness: it gives its metric, or says why it cannot."""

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
    "cycles": "cycles",
    "time": "wall_time",
    "memory": "allocated_bytes",
    "cache": "l1_misses",
    "calls": "calls",
}
KINDS = [
    "command",
    "libtare",
    "hooks",
    "google",
    "catch2",
    "criterion",
    "libtest",
    "go",
    "printed",
    "pytest",
    "vitest",
    "jmh",
]
NO_MEANING = {
    ("hooks", "calls"): "run one by one",
    ("printed", "calls"): "run one by one",
    ("printed", "memory"): "no memory figures",
    ("printed", "cache"): "only tare's own engine",
    ("printed", "cycles"): "no measured part",
    ("go", "cache"): "only tare's own engine",
    ("go", "calls"): "static",
    ("jmh", "cycles"): "no measured part",  # in a replay of its output
    ("jmh", "cache"): "only tare's own engine",
}
ARGUMENTS = {"hooks": ["steady=9"], "libtest": ["--bench"], "go": ["-test.bench=group"]}
LIBTARE = """#include <stdlib.h>
#include <tare.h>
TARE_BENCHMARK(steady) { TARE_LOOP { void *volatile block = malloc(48); free(block); } }
"""


def build_program(kind, program, root, build, request):
    def make(*words, cwd=program.parent):
        environment = {**os.environ, "RUSTC_BOOTSTRAP": "1"}
        subprocess.run(words, cwd=cwd, check=True, env=environment)

    libtare = ("-g", "-O1", f"-I{root / 'include'}", build / "libtare.a", "-o", program)
    match kind:
        case "libtare":
            program.with_suffix(".c").write_text(LIBTARE)
            make("gcc", program.with_suffix(".c"), *libtare)
        case "hooks":
            make("gcc", "-D_GNU_SOURCE", root / "tests/suite/programs/own_harness.c", *libtare)
        case "google":
            make("g++", PROJECTS / "google/bench.cc", "-lbenchmark", "-o", program)
        case "catch2":
            newer = request.getfixturevalue("newer")
            paths = (f"-I{newer}/include", f"-L{newer}/lib", f"-Wl,-rpath,{newer}/lib")
            make(
                "g++",
                PROJECTS / "catch2/bench.cc",
                *paths,
                "-lCatch2Main",
                "-lCatch2",
                "-o",
                program,
            )
        case "libtest":
            make("rustc", "--crate-type=lib", "--crate-name=demo", PROJECTS / "lib.rs")
            speed = PROJECTS / "libtest/benches/speed.rs"
            make("rustc", "--edition=2021", "--test", "--extern=demo=libdemo.rlib", speed)
        case "go":
            make("go", "test", "-c", "-o", program, cwd=PROJECTS / "go")
        case "printed":
            make("gcc", "-D_GNU_SOURCE", PROJECTS / "printed/loop.c", "-DSTEPS=1000", "-o", program)


@pytest.fixture
def command_of(made_once, tmp_path, root, build, request):
    """Gives a command with one benchmark that the test's filters choose."""

    def prepare(kind):
        match kind:
            case "command":
                return ["ls"]
            case "criterion":
                return [request.getfixturevalue("criterion")[1], "--bench"]
            case "pytest":
                shutil.copytree(PROJECTS / "pytest", tmp_path, dirs_exist_ok=True)
                return ["/usr/bin/python3", "-m", "pytest", "speed.py"]
            case "vitest":
                shutil.copytree(PROJECTS / "vitest", tmp_path, dirs_exist_ok=True)
                (tmp_path / "node_modules").symlink_to(HERE / "node/node_modules")
                return ["npx", "vitest", "bench"]
            case "jmh":
                return ["env", "JMH_LOG=/dev/null", PROJECTS / "jmh/java", "org.openjdk.jmh.Main"]
            case "catch2":
                request.getfixturevalue("newer")
        folder = made_once(kind, lambda at: build_program(kind, at / "speed", root, build, request))
        return [folder / "speed", *ARGUMENTS.get(kind, [])]

    return prepare


@pytest.mark.parametrize("mode", METRICS)
@pytest.mark.parametrize("kind", KINDS)
def test_each_mode_on_each_harness(tare, command_of, is_sanitized, kind, mode):
    if is_sanitized and mode == "cache" and kind in ("pytest", "vitest"):
        pytest.skip("nearly all its time is Callgrind's")
    command = command_of(kind)
    flags = ["--mode", mode, "--budget", "1ms", "--format", "json"]
    flags += ["--header", "stdlib.h"] if mode == "calls" else []
    flags += (
        []
        if kind == "command"
        else ["--suite", "--filter", "*steady*", "--filter", "*planted:size=1"]
    )
    result = tare("run", *flags, "--", *command, status=None)
    if (kind, mode) in NO_MEANING:
        assert NO_MEANING[kind, mode] in result.stdout + result.stderr
        assert f'"{METRICS[mode]}": {{' not in result.stdout
        return
    assert result.returncode == 0, result.stdout + result.stderr
    (found,) = json.loads(result.stdout)["benchmarks"]
    assert found["metrics"][METRICS[mode]]["value"] >= (0 if mode == "cache" else 1)

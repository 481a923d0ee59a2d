"""Whole `tare run --mode instructions` invocations, against plain runs, 0.1.0 and Callgrind."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from peers import BUILD, ROOT, TARE, finish, measure, target, workloads

RELEASE = "a71067e"
NAMES = ["gzip", "sqlite", "python", "rec", "cc1", "jq"]
NODE = ["node", str(ROOT / "bench/programs/records.js")]
COUNTING = ["run", "--mode", "instructions", "--engine", "native"]
COUNT = [str(TARE), *COUNTING]
JIT = ["enable_cli=1", "file_update_protection=0", "jit=tracing", "jit_buffer_size=64M"]
ROUNDS = 5


def build_release() -> Path:
    """The released program, built once from this repository's history."""
    tree = BUILD / f"release-{RELEASE}"
    if not (tree / "build/tare").exists():
        tree.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=tree, check=True)
        for command in (["meson", "setup", "build", "-Doptimization=2"], ["ninja", "-C", "build"]):
            subprocess.run(command, cwd=tree, check=True, stdout=subprocess.DEVNULL)
    return tree / "build/tare"


def least_cpu_s(*commands: list[str]) -> list[float]:
    """Interleaved, so that a slow spell of the machine falls on all alike."""
    rounds = [[cpu_s_of(command) for command in commands] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def cpu_s_of(command: list[str]) -> float:
    """With a new store, since the release cannot open this version's."""
    subprocess.run(["rm", "-rf", ".tare"], check=True)
    return measure(command, runs=1).cpu_s


def count_of(command: list[str]) -> int:
    output = subprocess.check_output([*COUNT, "--format", "json", "--", *command])
    return int(json.loads(output)["benchmarks"][0]["metrics"]["instructions"]["value"])


def count_as_callgrind(command: list[str]) -> int:
    """The engine's total under Callgrind's rule for `rep`; record.h has the header's layout."""
    with tempfile.TemporaryDirectory() as records:
        engine = [str(BUILD / "runtime/counter/tare-counter"), "--output", records]
        measure([*engine, "--callgrind-rep", "--", *command], runs=1)
        files = Path(records).glob("*.record")
        return sum(int.from_bytes(file.read_bytes()[24:32], "little") for file in files)


def under_callgrind(command: list[str]) -> tuple[float, int]:
    with tempfile.NamedTemporaryFile() as output:
        valgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={output.name}"]
        cpu_s = measure([*valgrind, *command], runs=1).cpu_s
        [total] = re.findall(rb"^totals: (\d+)", Path(output.name).read_bytes(), re.MULTILINE)
    return cpu_s, int(total)


def report(
    name: str, command: list[str], callgrind: tuple[float, int], release: Path
) -> tuple[float, float, float]:
    """Returns the slowdown without stacks, with them, and under the release."""
    flat, stacks = [*COUNT, "--", *command], [*COUNT, "--profile", "out.pprof", "--", *command]
    released = [str(release), *COUNTING, "--", *command]
    native_s, released_s, flat_s, stacks_s = least_cpu_s(command, released, flat, stacks)
    native_mb, stacks_mb = (measure(words, 1, memory=True).peak_mb for words in (command, stacks))
    counts = {count_of(command) for _ in range(5)}
    distance = abs(count_as_callgrind(command) / callgrind[1] - 1)
    target(f"{name}: times native", flat_s / native_s, detail=f"{native_s * 1e3:.0f} ms native")
    target(f"{name}: the release, times native", released_s / native_s)
    target(f"{name}: with stacks, times native", stacks_s / native_s)
    target(f"{name}: with stacks, MB over native", stacks_mb - native_mb, at_most=100)
    target(f"{name}: times faster than Callgrind", callgrind[0] / flat_s, at_least=10)
    target(f"{name}: the same, with stacks", callgrind[0] / stacks_s, at_least=10)
    target(f"{name}: % from Callgrind's count, by its rule", distance * 100, at_most=0.5)
    target(f"{name}: different counts in five runs", len(counts), at_most=1)
    return flat_s / native_s, stacks_s / native_s, released_s / native_s


def long_computations() -> None:
    script, release = str(workloads() / "count.sh"), build_release()
    subprocess.run(["sh", script, "setup"], check=True)
    commands = [
        shlex.split(subprocess.getoutput(f"sh {shlex.quote(script)} cmd {n}")) for n in NAMES
    ]
    with ThreadPoolExecutor(2) as pool:
        node_callgrind, *callgrinds = pool.map(under_callgrind, [NODE, *commands])

    rows = [report(*row, release) for row in zip(NAMES, commands, callgrinds, strict=True)]
    flat, stacks, released = map(geometric_mean, zip(*rows, strict=True))
    target("geometric mean of the release, times native", released)
    target("geometric mean, times native", flat, at_most=1 + (released - 1) * 2 / 3)
    target("geometric mean with stacks, times native", stacks, at_most=3)
    target("true: ms", measure([*COUNT, "--", "/usr/bin/true"], 10).wall_s * 1e3, at_most=30)
    native_s, counted_s = least_cpu_s(NODE, [*COUNT, "--", *NODE])
    target("node: times native", counted_s / native_s, detail=f"{native_s * 1e3:.0f} ms native")
    target("node: times faster than Callgrind", node_callgrind[0] / counted_s, at_least=8)


def short_lived_code() -> None:
    script, programs = str(workloads() / "short.sh"), ROOT / "bench/programs"
    subprocess.run(["sh", script, "setup"], check=True)
    subprocess.run(["gcc", "-O1", programs / "loads.c", "-o", "loads"], check=True)
    php = ["php", *(f"-dopcache.{setting}" for setting in JIT), str(programs / "traces.php")]
    rust = ROOT / "tests/engine/programs/channels.rs"
    rows = {
        "200 short commands": (["sh", script, "script"], 6),
        "gcc, a dozen files": (["sh", script, "build"], 4),
        "dlopen loop": (["./loads"], 4),
        "rustc": (["rustc", "-O", str(rust)], 4),
        "PHP's JIT": (php, 4),
    }
    ratios = []
    for name, (command, bound) in rows.items():
        native_s, counted_s = least_cpu_s(command, [*COUNT, "--", *command])
        ratios.append(counted_s / native_s)
        detail = f"{native_s * 1e3:.0f} ms native"
        target(f"{name}: times native", ratios[-1], at_most=bound, detail=detail)
    target("geometric mean of those five, times native", geometric_mean(ratios), at_most=3)


if __name__ == "__main__":
    os.environ["PYTHONHASHSEED"] = "0"
    for part in (long_computations, short_lived_code):
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            part()
    finish()

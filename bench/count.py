"""Whole `tare run --mode instructions` invocations, against plain runs and against Callgrind."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from peers import ROOT, TARE, finish, measure, target, workloads

NAMES = ["gzip", "sqlite", "python", "rec", "cc1", "jq"]
NODE = ["node", str(ROOT / "bench/programs/records.js")]
COUNT = [str(TARE), "run", "--mode", "instructions", "--engine", "native"]
ROUNDS = 3


def least_cpu_s(*commands: list[str]) -> list[float]:
    """Interleaved, so that a slow spell of the machine falls on all alike."""
    rounds = [[measure(command, runs=1).cpu_s for command in commands] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def count_of(command: list[str]) -> int:
    output = subprocess.check_output([*COUNT, "--format", "json", "--", *command])
    return int(json.loads(output)["benchmarks"][0]["metrics"]["instructions"]["value"])


def under_callgrind(command: list[str]) -> tuple[float, int]:
    with tempfile.NamedTemporaryFile() as output:
        valgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={output.name}"]
        cpu_s = measure([*valgrind, *command], runs=1).cpu_s
        [total] = re.findall(rb"^totals: (\d+)", Path(output.name).read_bytes(), re.MULTILINE)
    return cpu_s, int(total)


def report(name: str, command: list[str], callgrind: tuple[float, int]) -> tuple[float, float]:
    """Returns the slowdown without and with the call graph."""
    flat, graph = [*COUNT, "--", *command], [*COUNT, "--profile", "out.pprof", "--", *command]
    native_s, flat_s, graph_s = least_cpu_s(command, flat, graph)
    native_mb, graph_mb = (measure(words, 1, memory=True).peak_mb for words in (command, graph))
    counts = {count_of(command) for _ in range(5)}
    target(f"{name}: times native", flat_s / native_s, detail=f"{native_s * 1e3:.0f} ms native")
    target(f"{name}: with the call graph, times native", graph_s / native_s)
    target(f"{name}: with the call graph, MB over native", graph_mb - native_mb, at_most=100)
    target(f"{name}: times faster than Callgrind", callgrind[0] / flat_s, at_least=10)
    target(f"{name}: the same, with the call graph", callgrind[0] / graph_s, at_least=10)
    target(f"{name}: % from Callgrind's count", abs(max(counts) / callgrind[1] - 1) * 100, 0.5)
    target(f"{name}: different counts in five runs", len(counts), at_most=1)
    return flat_s / native_s, graph_s / native_s


def main() -> None:
    script = str(workloads() / "count.sh")
    os.environ["PYTHONHASHSEED"] = "0"
    subprocess.run(["sh", script, "setup"], check=True)
    commands = [
        shlex.split(subprocess.getoutput(f"sh {shlex.quote(script)} cmd {n}")) for n in NAMES
    ]
    with ThreadPoolExecutor(2) as pool:
        node_callgrind, *callgrinds = pool.map(under_callgrind, [NODE, *commands])

    flat, graph = zip(*map(report, NAMES, commands, callgrinds), strict=True)
    target("geometric mean, times native", geometric_mean(flat), at_most=1.7)
    target("geometric mean with the call graph, times native", geometric_mean(graph), at_most=3)
    target("true: ms", measure([*COUNT, "--", "/usr/bin/true"], 10).wall_s * 1e3, at_most=30)
    native_s, counted_s = least_cpu_s(NODE, [*COUNT, "--", *NODE])
    target("node: times native", counted_s / native_s, detail=f"{native_s * 1e3:.0f} ms native")
    target("node: times faster than Callgrind", node_callgrind[0] / counted_s, at_least=8)


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    main()
finish()

"""The cycles mode beside the instructions and cache modes: how fast it is, and how near the clock.

Accuracy is tried on textbook optimisations, and on pairs of real releases that are timed in turn.
"""

import argparse
import fnmatch
import json
import math
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean, mean, median, quantiles

import more_releases
import other_programs
import releases
from journal import Journal
from peers import BUILD, ROOT, TARE, finish, measure, target, workloads

METRICS = {"instructions": "instructions", "cycles": "cycles", "cache": "estimated_cycles"}
WORKLOADS = ["gzip", "sqlite", "python", "rec", "cc1", "jq"]
OPTIMISATIONS = ["optimisations", "more_optimisations"]
ROUNDS = 5
NATIVE_RUNS = 2
TIMED_PASSES = 72
# After a third of those, a pair is done once its median has so small a standard error.
SETTLED_ERROR = 0.01
CLEAR_CHANGE = math.log(1.05)

Sides = list[list[str]]  # the older command and the newer


def under(mode: str, command: list[str], *options: str) -> list[str]:
    settings = [f"--env={name}={value}" for name, value in releases.ENVIRONMENT.items()]
    return [str(TARE), "run", "--mode", mode, "--timeout=10m", *settings, *options, "--", *command]


def estimate(mode: str, command: list[str]) -> float:
    output = subprocess.check_output(under(mode, command, "--format", "json"))
    return float(json.loads(output)["benchmarks"][0]["metrics"][METRICS[mode]]["value"])


def times_native(native: list[str], commands: dict[str, list[str]]) -> dict[str, float]:
    """Each command's CPU time over that of the plain runs just before and after it.

    The least of several runs would favour the plain ones, which are short enough to fit into a
    quiet spell of the machine.
    """

    def native_s() -> float:
        return mean(measure(native, runs=1).cpu_s for _ in range(NATIVE_RUNS))

    ratios, before_s = {}, native_s()
    for name, command in commands.items():
        own_s, after_s = measure(command, runs=1).cpu_s, native_s()
        ratios[name], before_s = own_s / mean([before_s, after_s]), after_s
    return ratios


def peak_mb_of(commands: list[list[str]]) -> list[float]:
    return [measure(command, runs=1, memory=True).peak_mb for command in commands]


def time_workload(journal: Journal, name: str, command: list[str], modes: list[str]) -> list[float]:
    """Returns times native, flat and with stacks, and then times faster than the cache mode."""
    commands = {
        "instructions": under("instructions", command),
        "cycles": under("cycles", command),
        "stacks": under("cycles", command, "--profile", "out.pprof"),
    }
    rounds = [
        journal.result(f"{name}, round {i}", times_native, command, commands) for i in range(ROUNDS)
    ]
    counted, flat, stacks = (median(each[key] for each in rounds) for key in commands)
    native_mb, stacks_mb = journal.result(
        f"{name}, memory", peak_mb_of, [command, commands["stacks"]]
    )
    target(f"{name}: instructions, times native", counted)
    target(f"{name}: cycles, times native", flat, at_most=7)
    target(f"{name}: with stacks, times native", stacks)
    target(f"{name}: with stacks, MB over native", stacks_mb - native_mb, at_most=200)
    ratios = [flat, stacks]
    if "cache" in modes:
        cached = {"cache": under("cache", command)}
        cache = journal.result(f"{name}, cache", times_native, command, cached)["cache"]
        target(f"{name}: cache mode, times native", cache)
        ratios.append(cache / flat)
    return ratios


def try_speed(journal: Journal, arguments: argparse.Namespace) -> None:
    script = str(workloads() / "count.sh")
    subprocess.run(["sh", script, "setup"], check=True)
    rows = []
    for name in fnmatch.filter(WORKLOADS, arguments.only):
        command = shlex.split(subprocess.check_output(["sh", script, "cmd", name], text=True))
        rows.append(time_workload(journal, name, command, arguments.modes))
    flat, stacks, *faster = map(geometric_mean, zip(*rows, strict=True))
    target("geometric mean, times native", flat, at_most=4)
    target("geometric mean with stacks, times native", stacks, at_most=6)
    for ratio in faster:
        target("geometric mean, times faster than the cache mode", ratio, at_least=15)


def time_in_turn(sides: Sides) -> list[float]:
    """Two logarithms of the second side's wall time over the first's, with each going first."""
    base, head = sides
    first, second, third, fourth = (
        measure(side, runs=1).wall_s for side in (base, head, head, base)
    )
    return [math.log(second / first), math.log(third / fourth)]


def error_of_median(values: list[float]) -> float:
    """The standard error, from the quartiles, as for a normal distribution."""
    lower, _, upper = quantiles(values)
    return 0.93 * (upper - lower) / math.sqrt(len(values))


def time_all(journal: Journal, pairs: dict[str, Sides], pass_count: int) -> dict[str, float]:
    """Each pair's median change, from passes over all of them.

    A ratio depends on what the machine's neighbours are doing, which lasts for seconds. So a pair
    that had all its runs at once would give another answer the next time.
    """
    changes: dict[str, list[float]] = {name: [] for name in pairs}
    for i in range(pass_count):
        for name, sides in pairs.items():
            if i > pass_count / 3 and error_of_median(changes[name]) <= SETTLED_ERROR:
                continue
            changes[name] += journal.result(f"{name}, timed {i}", time_in_turn, sides)
    return {name: median(found) for name, found in changes.items()}


def compare(
    journal: Journal, name: str, sides: Sides, modes: list[str], timed: float
) -> dict[str, float]:
    """The logarithm of the second side's cost over the first's, by the clock and by each mode."""
    changes = {"time": timed}
    for mode in modes:
        base, head = (
            journal.result(f"{name}, {mode} {i}", estimate, mode, side)
            for i, side in enumerate(sides)
        )
        changes[mode] = math.log(head / base)
    figures = ", ".join(f"{key} {math.exp(change):.3f}" for key, change in changes.items())
    print(f"    {name}: {figures}", flush=True)
    return changes


def try_optimisations(journal: Journal, arguments: argparse.Namespace) -> None:
    for program in OPTIMISATIONS:
        source = ROOT / f"bench/programs/{program}.c"
        for side in 0, 1:
            options = ["-O2", "-pthread", "-D_GNU_SOURCE", f"-DFAST={side}"]
            subprocess.run(["cc", *options, source, "-o", f"side{side}"], check=True)
        # Threads take turns in the engine, so the model cannot see what running at once saves.
        jobs = re.findall(r"^JOB\((?!two_threads)(\w+)\)", source.read_text(), re.MULTILINE)
        pairs = {
            job: [["./side0", job], ["./side1", job]]
            for job in fnmatch.filter(jobs, arguments.only)
        }
        timed = time_all(journal, pairs, 2)
        rows = [compare(journal, job, pairs[job], arguments.modes, timed[job]) for job in pairs]
        for mode in ["time", *arguments.modes]:
            target(
                f"{program}.c: lower by 2% in {mode}",
                sum(row[mode] < -math.log(1.02) for row in rows),
                at_least=len(rows) if mode == "cycles" else None,
                detail=f"of {len(rows)}",
            )


def try_releases(journal: Journal, arguments: argparse.Namespace) -> None:
    sets = {
        "releases": releases.pairs(arguments.cache),
        "more releases": more_releases.pairs(arguments.cache),
        "other programs": other_programs.pairs(arguments.cache),
    }
    pairs = {
        name: [side.split() for side in commands[name]]
        for commands in sets.values()
        for name in fnmatch.filter(commands, arguments.only)
    }
    timed = time_all(journal, pairs, TIMED_PASSES)
    rows = {
        name: compare(journal, name, pairs[name], arguments.modes, timed[name]) for name in pairs
    }
    for title, commands in sets.items():
        score(title, [rows[name] for name in commands if name in rows], arguments.modes)
    score("all pairs", list(rows.values()), arguments.modes)


def score(title: str, rows: list[dict[str, float]], modes: list[str]) -> None:
    if not rows:
        return
    clear = [row for row in rows if abs(row["time"]) > CLEAR_CHANGE]
    errors = {}
    for mode in modes:
        target(
            f"{title}: % of changes over 5% right in {mode}",
            100 * sum(row[mode] * row["time"] > 0 for row in clear) / max(len(clear), 1),
            at_least=95 if mode == "cycles" else None,
            detail=f"of {len(clear)}",
        )
        errors[mode] = median(abs(row[mode] - row["time"]) for row in rows)
        target(f"{title}: median error of {mode}, %", 100 * errors[mode])
    if errors.keys() >= {"cycles", "instructions"}:
        ratio = errors["cycles"] / errors["instructions"]
        target(f"{title}: median error, cycles over instructions", ratio, at_most=0.6)


def main() -> None:
    parts = {"speed": try_speed, "optimisations": try_optimisations, "releases": try_releases}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--modes", nargs="*", choices=METRICS, default=list(METRICS))
    parser.add_argument("--only", default="*", help="a glob of the workloads' or pairs' names")
    parser.add_argument("--cache", type=Path, default=BUILD / "releases", help="for the programs")
    Journal.add_arguments(parser)
    arguments = parser.parse_args()
    arguments.cache = arguments.cache.resolve()
    arguments.journal = arguments.journal and arguments.journal.resolve()
    journal = Journal(arguments)
    os.environ |= releases.ENVIRONMENT
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            parts[part](journal, arguments)
    finish()


if __name__ == "__main__":
    main()

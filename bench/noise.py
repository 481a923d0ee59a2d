"""The noise trial: how often verdicts on time are right, on an idle machine and on a loaded one.

Each trial compares a 40 ms command with itself, and with one that does 2% more work.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from journal import Journal
from peers import ROOT, TARE, finish, measure, target

COMMAND_S = 0.040
BUDGET_S = 2.5
THRESHOLD = 0.01
CHANGE = 0.02
NEIGHBOURS = {"idle": 0, "loaded": 3}
NORMAL_95_PERCENT = 1.96


@dataclass
class Finding:
    verdict: str
    low: float
    high: float


@dataclass
class Workload:
    base: str
    head: str
    ratio: float  # the true one, which starting a process makes a little less than planned


def build(name: str, directory: Path) -> Path:
    program = directory / name
    subprocess.run(["cc", "-O2", ROOT / f"bench/programs/{name}.c", "-o", program], check=True)
    return program


def size_workload(sorter: Path) -> Workload:
    start_s = measure([sorter, "0"], runs=10).cpu_s
    round_s = (measure([sorter, "1000"], runs=10).cpu_s - start_s) / 1000
    base = round((COMMAND_S - start_s) / round_s)
    head = round(base * (1 + CHANGE))
    ratio = (start_s + head * round_s) / (start_s + base * round_s)
    return Workload(f"./{sorter.name} {base:06}", f"./{sorter.name} {head:06}", ratio)


@contextmanager
def neighbours(program: Path, count: int) -> Iterator[None]:
    processes = [subprocess.Popen([program, str(seed + 1)]) for seed in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def ask_tare(base: str, head: str, directory: Path) -> Finding:
    options = f"--mode time --budget {BUDGET_S}s --threshold {THRESHOLD:.0%} --format json"
    result = subprocess.run(
        [TARE, "compare", *options.split(), "--commands", base, head],
        cwd=directory,
        stdout=subprocess.PIPE,
        check=False,
    )
    benchmark = json.loads(result.stdout)["benchmarks"][0]
    metrics = benchmark["metrics"]
    deciding = metrics["cpu_time" if metrics["cpu_time"]["decides"] else "wall_time"]
    return Finding(benchmark["verdict"], deciding["low"] or math.nan, deciding["high"] or math.nan)


def welch(base: list[float], head: list[float]) -> Finding:
    """hyperfine gives no verdict, so its times get Welch's test at 5% and the same threshold."""
    ratio = statistics.mean(head) / statistics.mean(base)
    error = math.sqrt(sum(statistics.variance(times) / len(times) for times in (base, head)))
    margin = NORMAL_95_PERCENT * error / statistics.mean(base)
    changed = abs(ratio - 1) > max(margin, THRESHOLD)
    verdict = "unchanged" if not changed else "regressed" if ratio > 1 else "improved"
    return Finding(verdict, ratio - margin, ratio + margin)


def ask_hyperfine(workload: Workload, directory: Path) -> tuple[Finding, Finding]:
    """One series of the base, run between the other two, serves both comparisons."""
    runs = int(BUDGET_S / 2 / COMMAND_S) - 1
    export = directory / "hyperfine.json"
    options = f"-N --warmup 1 --runs {runs} --export-json"
    commands = [workload.base, workload.base, workload.head]
    subprocess.run(
        ["hyperfine", *options.split(), export, *commands],
        cwd=directory,
        check=True,
        capture_output=True,
    )
    same, base, head = (result["times"] for result in json.loads(export.read_text())["results"])
    return welch(base, same), welch(base, head)


def report(who: str, trials: list[tuple[Finding, Finding]], ratio: float, is_bound: bool) -> None:
    def share(what: str, hits: list[bool], **bound: float) -> None:
        detail = f"{sum(hits)} of {len(hits)}"
        per_hundred = 100 * sum(hits) / len(hits)
        target(f"{who}: {what} in 100", per_hundred, detail=detail, **(bound if is_bound else {}))

    if not trials:
        return
    same, slower = zip(*trials, strict=True)
    share("false alarms", [one.verdict in ("regressed", "improved") for one in same], at_most=1)
    share("equal called unchanged", [one.verdict == "unchanged" for one in same])
    share("+2% found", [one.verdict == "regressed" for one in slower], at_least=95)
    share("intervals that cover 0%", [one.low <= 1 <= one.high for one in same], at_least=90)
    share("intervals that cover +2%", [one.low <= ratio <= one.high for one in slower], at_least=90)


def try_tare(workload: Workload, directory: Path) -> list[tuple[object, ...]]:
    heads = workload.base, workload.head
    return [astuple(ask_tare(workload.base, head, directory)) for head in heads]


def try_hyperfine(workload: Workload, directory: Path) -> list[tuple[object, ...]]:
    return [astuple(finding) for finding in ask_hyperfine(workload, directory)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--hyperfine-trials", type=int, default=20, help="each takes about 4 s")
    parser.add_argument("--conditions", nargs="+", choices=NEIGHBOURS, default=list(NEIGHBOURS))
    Journal.add_arguments(parser)
    arguments = parser.parse_args()
    journal = Journal(arguments)

    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        neighbour = build("neighbour", directory)
        sorter = build("sorter", directory)
        work = Workload(*journal.result("workload", lambda: astuple(size_workload(sorter))))
        tools = [
            ("tare", try_tare, arguments.trials),
            ("hyperfine", try_hyperfine, arguments.hyperfine_trials),
        ]
        for condition in arguments.conditions:
            with neighbours(neighbour, NEIGHBOURS[condition]):
                for tool, attempt, count in tools:
                    who = f"{condition}, {tool}"
                    results = (
                        journal.result(f"{who}, {i}", attempt, work, directory)
                        for i in range(count)
                    )
                    trials = [(Finding(*same), Finding(*slower)) for same, slower in results]
                    report(who, trials, work.ratio, is_bound=tool == "tare")
    finish()


if __name__ == "__main__":
    main()

"""Whether verdicts agree with the clock, under the default settings.

Twelve textbook optimisations must be improved one way round and regressed the other. Pairs of
real releases are held against plain interleaved timing: no gate may fail on speed where none was
lost, and none may pass a loss of 5%.
"""

import argparse
import fnmatch
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import releases
from journal import Journal
from peers import BUILD, ROOT, TARE, finish, measure, target

SOURCE = ROOT / "bench/programs/optimisations.c"
SERIOUS_LOSS = 1.05
PLAIN_PAIRS = 6
# Plain timing is noisy too, so it takes this many pairs before it may call a verdict wrong.
PLAIN_PAIRS_IN_DISPUTE = 60
SPEED_METRICS = ("instructions", "cpu_time", "wall_time")


def ask_tare(base: str, head: str, directory: Path) -> dict[str, Any]:
    settings = [f"--env={name}={value}" for name, value in releases.ENVIRONMENT.items()]
    started_s = time.monotonic()
    result = subprocess.run(
        [TARE, "compare", "--format", "json", *settings, "--commands", base, head],
        cwd=directory,
        stdout=subprocess.PIPE,
        check=False,
    )
    benchmark = json.loads(result.stdout)["benchmarks"][0]
    metrics = benchmark["metrics"]
    deciding = [metrics[name] for name in SPEED_METRICS if metrics[name]["decides"]]
    figures = (f"{name} {metrics[name]['ratio'] - 1:+.1%}" for name in SPEED_METRICS)
    said = ": ".join(filter(None, [benchmark["verdict"], benchmark.get("headline")]))
    return {
        "status": result.returncode,
        "verdict": benchmark["verdict"],
        "fails_on_speed": any(metric["verdict"] == "regressed" for metric in deciding),
        "summary": f"{said} ({', '.join(figures)}; {time.monotonic() - started_s:.0f} s)",
    }


def time_plainly(base: str, head: str, pair_count: int) -> float:
    """The median ratio of wall times, with each side going first in every other pair."""
    environment = os.environ | releases.ENVIRONMENT
    ratios = []
    for pair in range(pair_count):
        order = (base, head) if pair % 2 else (head, base)
        times = {side: measure(side.split(), runs=1, env=environment).wall_s for side in order}
        ratios.append(times[head] / times[base])
    return statistics.median(ratios)


def try_optimisations(journal: Journal, only: str, directory: Path) -> None:
    jobs = fnmatch.filter(re.findall(r"^JOB\((\w+)\)", SOURCE.read_text(), re.MULTILINE), only)
    for side, name in enumerate(["slow", "fast"]):
        options = ["-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-DFAST={side}"]
        subprocess.run(["cc", *options, SOURCE, "-o", directory / name], check=True)
    for base, head, right, status in (
        ("slow", "fast", "improved", 0),
        ("fast", "slow", "regressed", 1),
    ):
        hits = 0
        for job in jobs:
            key = f"{job}, {base} to {head}"
            found = journal.result(key, ask_tare, f"./{base} {job}", f"./{head} {job}", directory)
            print(f"    {key}: {found['summary']}", flush=True)
            hits += (found["verdict"], found["status"]) == (right, status)
        target(f"optimisations, {base} to {head}: {right}", hits, at_least=len(jobs))


def is_false_alarm(found: dict[str, Any], ratio: float) -> bool:
    return bool(found["fails_on_speed"]) and ratio <= 1


def is_missed_loss(found: dict[str, Any], ratio: float) -> bool:
    return not found["fails_on_speed"] and ratio >= SERIOUS_LOSS


def try_releases(journal: Journal, only: str, cache: Path, directory: Path) -> None:
    pairs = releases.pairs(cache)
    outcomes = []
    for name in fnmatch.filter(pairs, only):
        old, new = pairs[name]
        forwards = journal.result(f"{name}, old to new", ask_tare, old, new, directory)
        backwards = journal.result(f"{name}, new to old", ask_tare, new, old, directory)
        for count in PLAIN_PAIRS, PLAIN_PAIRS_IN_DISPUTE:
            ratio = journal.result(f"{name}, {count} plain pairs", time_plainly, old, new, count)
            both = [(forwards, ratio), (backwards, 1 / ratio)]
            if not any(is_false_alarm(*one) or is_missed_loss(*one) for one in both):
                break
        print(f"    {name}, plainly timed {ratio - 1:+.1%}: {forwards['summary']}")
        print(f"    {name}, backwards: {backwards['summary']}", flush=True)
        outcomes += both
    detail = f"of {len(outcomes)} comparisons"
    alarms = sum(is_false_alarm(*one) for one in outcomes)
    target("releases: gates failed on speed where none was lost", alarms, at_most=0, detail=detail)
    missed = sum(is_missed_loss(*one) for one in outcomes)
    target("releases: losses of 5% that passed", missed, at_most=0, detail=detail)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["optimisations", "releases"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--only", default="*", help="a glob of the pairs' names")
    parser.add_argument("--cache", type=Path, default=BUILD / "releases", help="for the programs")
    Journal.add_arguments(parser)
    arguments = parser.parse_args()
    journal = Journal(arguments)
    with tempfile.TemporaryDirectory() as name:
        if "optimisations" in arguments.parts:
            try_optimisations(journal, arguments.only, Path(name))
        if "releases" in arguments.parts:
            try_releases(journal, arguments.only, arguments.cache.resolve(), Path(name))
    finish()


if __name__ == "__main__":
    main()

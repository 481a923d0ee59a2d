"""What every benchmark file shares: measuring a command, and stating a figure beside its target.

A file in this directory is a script that calls target() for each figure and finish() at the end.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("TARE_BUILD", "build")
TARE = BUILD / "tare"

missed: list[str] = []


@dataclass
class Cost:
    cpu_s: float  # user and system, children included
    wall_s: float
    peak_mb: float  # of the largest process; 0 unless asked for


def measure(
    command: Sequence[str | Path],
    runs: int = 3,
    status: Sequence[int] = (0,),
    memory: bool = False,
    **options: Any,
) -> Cost:
    """The least of each cost over `runs`. `options` go to subprocess.Popen."""
    costs = []
    for _ in range(runs):
        with tempfile.NamedTemporaryFile() as peak, tempfile.TemporaryFile() as log:
            # A child inherits Python's own peak, so memory is read through a small process.
            prefix = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name] if memory else []
            started = time.perf_counter()
            settings: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": log, **options}
            process = subprocess.Popen([*prefix, *command], **settings)
            _, ending, usage = os.wait4(process.pid, 0)
            wall_s = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(ending)
            if process.returncode not in status:
                log.seek(0)
                sys.exit(f"{command} exited with {process.returncode}: {log.read()[-2000:]!r}")
            peak_mb = int(peak.read() or 0) * 1024 / 1e6
            costs.append(Cost(usage.ru_utime + usage.ru_stime, wall_s, peak_mb))
    return Cost(
        min(cost.cpu_s for cost in costs),
        min(cost.wall_s for cost in costs),
        min(cost.peak_mb for cost in costs),
    )


def workloads() -> Path:
    """The directory of input generators."""
    return ROOT / "bench/workloads"


def target(
    what: str,
    value: float,
    at_most: float | None = None,
    at_least: float | None = None,
    detail: str = "",
) -> None:
    """Prints one figure. Without a bound it is for information."""
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    bound = f"<= {at_most:g}" if at_most is not None else ""
    bound += f">= {at_least:g}" if at_least is not None else ""
    verdict = "" if not bound else "met" if met else "MISSED"
    print(f"  {what:<58} {value:>9.2f}  {bound:<8} {verdict:<6} {detail}".rstrip(), flush=True)
    if not met:
        missed.append(what)


def growth(
    what: str, prepare: Callable[[int], Sequence[str | Path]], usual: int, **options: Any
) -> None:
    """Holds the cost at ten times the usual size against that at the usual size.

    `prepare` makes an input of the size given and returns the command that reads it. The bound
    leaves room for sorting and for the processor's caches; a quadratic cost would come to 100.
    """
    small = measure(prepare(usual), memory=True, **options)
    large = measure(prepare(10 * usual), runs=2, memory=True, **options)
    times = f"{small.cpu_s * 1e3:.0f} ms, then {large.cpu_s * 1e3:.0f} ms"
    target(f"{what}: time at 10 times", large.cpu_s / small.cpu_s, at_most=20, detail=times)
    peaks = f"{small.peak_mb:.0f} MB, then {large.peak_mb:.0f} MB"
    target(f"{what}: memory at 10 times", large.peak_mb / small.peak_mb, at_most=15, detail=peaks)


def finish() -> NoReturn:
    sys.exit(1 if missed else 0)

"""The sampler's cost to the program that it samples, and JIT names beside `perf inject --jit`."""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from peers import ROOT, TARE, finish, measure, target

PROGRAMS = ROOT / "tests/sample/programs"
OVERHEAD_TRIALS = 21
# tare samples a run of under half a second at a higher rate than the one to be measured.
RUN_S = 0.8

# Appends the CPU time of a command, and whether tare was sampling it, which shows in the flags that
# it sets for JIT runtimes.
TIMED = 'TIMEFORMAT="${PYTHONPERFSUPPORT:-0} %3U %3S"; { time "$@"; } 2>>times'


def sampling_overhead(directory: Path) -> None:
    """tare times a command unsampled and then samples it, so each invocation gives a pair."""
    program, times = directory / "shares", directory / "times"
    flags = ["-O2", "-g", "-fomit-frame-pointer"]
    subprocess.run(["cc", *flags, PROGRAMS / "shares.c", "-o", program], check=True)
    work = str(round(100 * RUN_S / measure([program, "100"]).cpu_s))
    run = ["run", "--mode", "time", "--budget", "1ms", "--profile", "out.pprof"]
    ratios = []
    for _ in range(OVERHEAD_TRIALS):
        times.unlink(missing_ok=True)
        measure([TARE, *run, "--", "bash", "-c", TIMED, "-", program, work], 1, cwd=directory)
        rows = [line.split() for line in times.read_text().splitlines()]
        last_s = {sampled: float(user) + float(system) for sampled, user, system in rows}
        ratios.append(last_s["1"] / last_s["0"])
    target("CPU time added by sampling at 997 Hz, %", 100 * (statistics.median(ratios) - 1), 5)


def jit_names(directory: Path) -> None:
    # perf keeps a copy of every function that it injects under the home directory.
    options: dict[str, Any] = {"cwd": directory, "env": {**os.environ, "HOME": str(directory)}}
    record = ["perf", "record", "-q", "-k", "mono", "-g", "-F", "997"]
    measure([*record, "node", "--perf-prof", PROGRAMS / "hot.js", "2000"], 1, **options)
    dump = next(directory.glob("jit-*.dump"))
    peer = measure(["perf", "inject", "--jit", "-i", "perf.data", "-o", "out.data"], **options)
    for what, words in [
        ("show perf.data", ["show", "perf.data"]),
        ("convert --to perf-map", ["convert", dump.name, "--to", "perf-map", "-o", "map"]),
    ]:
        ours = measure([TARE, *words], 5, **options)
        target(
            f"{what}: times faster than perf inject --jit",
            peer.wall_s / ours.wall_s,
            at_least=10,
            detail=f"{1000 * ours.wall_s:.0f} ms against {1000 * peer.wall_s:.0f} ms",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        sampling_overhead(Path(directory))
        jit_names(Path(directory))
    finish()


if __name__ == "__main__":
    main()

"""What tare itself adds to each timed run, beside `hyperfine -N`, with `true` as the command."""

import json
import statistics
import tempfile
from pathlib import Path

from peers import TARE, Cost, finish, measure, target

COMMAND = "/bin/true"
REPEATS = 7


def per_run(cost: Cost, runs: int, reported_s: float) -> tuple[float, float, float]:
    return cost.wall_s / runs, cost.cpu_s / runs, reported_s


def time_tare(output: Path) -> tuple[int, tuple[float, float, float]]:
    # No median is precise enough for a threshold of zero, so sampling does not stop early.
    options = "--mode time --threshold 0% --format json -o"
    cost = measure([TARE, "run", *options.split(), output, "--", COMMAND], 1, cwd=output.parent)
    wall = json.loads(output.read_text())["benchmarks"][0]["metrics"]["wall_time"]
    runs = wall["distribution"]["count"] + 1
    return runs, per_run(cost, runs, wall["value"] / 1e9)


def time_hyperfine(output: Path, runs: int) -> tuple[float, float, float]:
    options = f"-N --style none --runs {runs} --export-json"
    cost = measure(["hyperfine", *options.split(), output, COMMAND], 1)
    return per_run(cost, runs, json.loads(output.read_text())["results"][0]["median"])


def main() -> None:
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "result.json"
        for _ in range(REPEATS):
            runs, figures = time_tare(output)
            ours.append(figures)
            theirs.append(time_hyperfine(output, runs))
    for index, what in enumerate(["elapsed time per run", "CPU time per run", "time reported"]):
        tare_s, hyperfine_s = (
            statistics.median(figures[index] for figures in side) for side in (ours, theirs)
        )
        detail = f"{tare_s * 1e6:.0f} µs against {hyperfine_s * 1e6:.0f} µs"
        target(f"true: {what}, tare / hyperfine -N", tare_s / hyperfine_s, at_most=1, detail=detail)
    finish()


if __name__ == "__main__":
    main()

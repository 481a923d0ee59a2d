"""How time and memory grow with the number of stored runs, and of benchmarks in a file."""

import json
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from peers import TARE, finish, growth

Words = list[str | Path]
generator = random.Random(1)


def run_of(benchmarks: int, rounds: int, commit: str | None = None) -> dict[str, Any]:
    def metrics() -> list[dict[str, Any]]:
        times = [round(generator.gauss(4e7, 1e6)) for _ in range(rounds)]
        counted = {"name": "instructions", "unit": "count", "mode": "instructions"}
        timed = {"name": "wall_time", "unit": "ns", "mode": "time"}
        return [
            {**counted, "sampling": "exact", "rounds": [generator.randrange(10**6, 10**6 + 20000)]},
            {**timed, "sampling": "duet", "rounds": times},
        ]

    results = [{"name": f"b{i}", "status": "ok", "metrics": metrics()} for i in range(benchmarks)]
    named = {"commit": commit} if commit else {}
    return {"source": "tare", "session": "one", **named, "benchmarks": results}


def save(path: Path, **sides: dict[str, Any]) -> Path:
    path.write_text(json.dumps({"tare_format": 1, "shard": 1, "shard_count": 1, **sides}))
    return path


def repository_with_runs(path: Path, count: int) -> Path:
    """One run of ten benchmarks for each of `count` commits."""
    if path.exists():
        return path
    subprocess.run(["git", "init", "-q", "-b", "main", path], check=True)
    commit = "commit refs/heads/main\ncommitter a <a@example.invalid> 0 +0000\ndata 1\nx\n"
    subprocess.run(["git", "fast-import", "--quiet"], input=commit * count, text=True, cwd=path)
    commits = subprocess.check_output(["git", "rev-list", "main"], text=True, cwd=path).split()
    files = [save(path / each[:12], head=run_of(10, 30, each)).name for each in reversed(commits)]
    subprocess.run([TARE, "import", *files], cwd=path, check=True, stdout=subprocess.DEVNULL)
    for name in files:
        (path / name).unlink()
    return path


def main(scratch: Path) -> None:
    def in_store(line: str) -> Callable[[int], Words]:
        return lambda runs: [
            TARE,
            "-C",
            repository_with_runs(scratch / f"{runs}", runs),
            *line.split(),
        ]

    def on_comparison(line: str) -> Callable[[int], Words]:
        def prepare(count: int) -> Words:
            path = scratch / f"{count}.tare"
            if not path.exists():
                save(path, base=run_of(count, 30), head=run_of(count, 30))
            return [TARE, "show", path, *line.split()]

        return prepare

    def configuration(count: int) -> Words:
        entries = (f"  - {{name: b{i}, run: ./work {i}, env: {{A: b}}}}\n" for i in range(count))
        (scratch / "tare.yml").write_text("benchmarks:\n" + "".join(entries))
        return [TARE, "-C", scratch, "list"]

    for line in (
        "run --mode instructions -- true",
        "show",
        "diff HEAD~1 HEAD --threshold 50%",
        "log",
        "log b0",
        "log *",
        "log --format html",
        "gc --dry-run",
    ):
        growth(f"1,000 runs, {line[:21]}", in_store(line), 1000)
    for line in ("--format text", "--format markdown", "--format html", "--filter b1"):
        growth(f"1,000 benchmarks, {line}", on_comparison(line), 1000)
    growth("tare.yml of 1,000 entries", configuration, 1000)


with tempfile.TemporaryDirectory() as directory:
    main(Path(directory))
finish()

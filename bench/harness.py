"""libtare's own cost, and how far a suite's time verdicts can be trusted."""

import json
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from peers import BUILD, ROOT, TARE, finish, target

SOURCE = """
#include <instrument-hooks/core.h>
#include <tare.h>

TARE_BENCHMARK(empty) { TARE_LOOP {} }

TARE_BENCHMARK(idle_hooks)
{
    InstrumentHooks *hooks = instrument_hooks_init();
    TARE_LOOP {
        instrument_hooks_start_benchmark(hooks);
        instrument_hooks_stop_benchmark(hooks);
    }
}

TARE_BENCHMARK(observe) { TARE_LOOP { tare_observe("latency", 1500, "ns"); } }
TARE_BENCHMARK(pause) { TARE_LOOP { tare_pause(); tare_resume(); } }

TARE_BENCHMARK(multiply)
{
    uint64_t state = 1;
    TARE_LOOP {
        for (int i = 0; i < STEPS; i++)
            state = state * state + 3;
        TARE_KEEP(state);
    }
}
"""
TRIALS = 20


def build(directory: Path, name: str, level: str, steps: int = 10000) -> Path:
    (directory / "bench.c").write_text(SOURCE)
    flags = [level, f"-DSTEPS={steps}", f"-I{ROOT / 'include'}"]
    subprocess.run(
        ["cc", *flags, "bench.c", BUILD / "libtare.a", "-o", name], cwd=directory, check=True
    )
    return directory / name


def ask(directory: Path, command: str, benchmark: str, *words: str | Path) -> Any:
    line: list[str | Path] = [
        TARE,
        command,
        "--format",
        "json",
        "--filter",
        benchmark,
        "--suite",
        *words,
    ]
    result = subprocess.run(line, cwd=directory, capture_output=True)
    (only,) = json.loads(result.stdout)["benchmarks"]
    return only


def show_costs(directory: Path) -> None:
    for level in "-O2", "-O0":
        program = build(directory, "costs", level)
        metrics = ask(directory, "run", "empty", "--budget", "1s", "--", program)["metrics"]
        what = f"empty benchmark at {level}"
        target(f"{what}: instructions", metrics["instructions"]["value"], at_most=19)
        target(f"{what}: ns an iteration", metrics["wall_time"]["value"], at_most=0.999)
    program = build(directory, "costs", "-O2")
    for name, what in (
        ("idle_hooks", "start and stop hooks with no runner"),
        ("observe", "tare_observe"),
        ("pause", "tare_pause and tare_resume, as measured"),
    ):
        result = ask(directory, "run", name, "--mode", "time", "--budget", "1s", "--", program)
        target(f"{what}: ns", result["metrics"]["wall_time"]["value"])


def count_regressions(directory: Path, base: Path, head: Path) -> int:
    settings = ("--mode", "time", "--budget", "2.5s", "--threshold", "1%", "--commands")
    commands = [shlex.quote(str(program)) for program in (base, head)]
    results = [ask(directory, "compare", "multiply", *settings, *commands) for _ in range(TRIALS)]
    return sum(result["verdict"] == "regressed" for result in results)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        show_costs(directory)
        base, same = (build(directory, side, "-O2") for side in ("base", "same"))
        slower = build(directory, "slow", "-O2", steps=10200)
        alarms = count_regressions(directory, base, same)
        target(f"false alarms in {TRIALS} comparisons of a suite", alarms, at_most=0)
        found = count_regressions(directory, base, slower)
        target(f"+2% found in {TRIALS} comparisons", found, at_least=TRIALS - 1)
    finish()


main()

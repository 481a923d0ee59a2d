"""How time and memory grow with the benchmarks in a suite, and with the rounds that are judged."""

import json
import random
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from peers import BUILD, ROOT, TARE, finish, growth

# Both take the number of benchmarks, and of the allocations in each.
COMMON = """
#include <instrument-hooks/core.h>
#include <stdlib.h>
#include <tare.h>

static void work(int64_t blocks)
{
    for (int64_t i = 0; i < blocks; i++) {
        void *block = malloc(64);
        TARE_KEEP(block);
        free(block);
    }
}
"""
LIBTARE = """
static void run(int64_t blocks) { TARE_LOOP { work(blocks); } }

int main(int argc, char **argv)
{
    for (int i = 0; i < atoi(argv[1]); i++) {
        char name[32];
        snprintf(name, sizeof name, "case %d", i);
        tare_add_with(name, run, atoi(argv[2]));
    }
    return tare_main(argc, argv);
}
"""
CLIENT = """
int main(int argc, char **argv)
{
    InstrumentHooks *hooks = instrument_hooks_init();
    for (int i = 0; i < atoi(argv[1]); i++) {
        char name[32];
        snprintf(name, sizeof name, "case %d", i);
        instrument_hooks_start_benchmark(hooks);
        work(atoi(argv[2]));
        instrument_hooks_stop_benchmark(hooks);
        instrument_hooks_set_executed_benchmark(hooks, 0, name);
    }
}
"""


def build(directory: Path, name: str, source: str) -> Path:
    (directory / "suite.c").write_text(COMMON + source)
    flags = ["-O2", "-g", f"-I{ROOT / 'include'}"]
    subprocess.run(
        ["cc", *flags, "suite.c", BUILD / "libtare.a", "-o", name], cwd=directory, check=True
    )
    return directory / name


def run_suite(program: Path, count: int) -> list[str | Path]:
    return [TARE, "run", "--mode", "memory", "--suite", "--", program, str(count), "10"]


def compare_suites(program: Path, mode: str, count: int) -> list[str | Path]:
    """Every count changes, and so is explained. Times do not, as only some runs would prove it."""
    sides = [f"{program} {count} {blocks}" for blocks in (10, 10 if mode == "time" else 20)]
    return [TARE, "compare", "--mode", mode, "--budget", "1ms", "--suite", "--commands", *sides]


def diff_rounds(directory: Path, rounds: int) -> list[str | Path]:
    draw = random.Random(1)
    for side in "base", "head":
        results = [
            {
                "command": f"case {i}",
                "mean": 1,
                "times": [draw.lognormvariate(0, 0.1) for _ in range(rounds)],
            }
            for i in range(10)
        ]
        (directory / f"{side}.json").write_text(json.dumps({"results": results}))
    return [TARE, "diff", "base.json", "head.json"]


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    grow = partial(growth, cwd=folder, status=(0, 1))
    grow("100 libtare benchmarks", partial(run_suite, build(folder, "libtare", LIBTARE)), 100)
    client = build(folder, "client", CLIENT)
    for mode in "instructions", "time", "memory":
        grow(f"100 of a client, by {mode}", partial(compare_suites, client, mode), 100)
    grow("4,096 rounds", partial(diff_rounds, folder), 4096)
finish()

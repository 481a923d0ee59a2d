"""How often five variants of a 5 ms command, each 3% from the next, are ranked rightly by time."""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path

from journal import Journal
from noise import build
from peers import TARE, finish, measure, target

COMMAND_S = 0.005
STEP = 1.03
VARIANTS = 5
OPTIONS = "--mode time --format json"


def size_rounds(sorter: Path) -> int:
    return round(1000 * COMMAND_S / measure([sorter, "1000"], runs=10).cpu_s)


def ranks_rightly(commands: list[str], seed: int, directory: Path) -> bool:
    """`commands` are given from the fastest, and shuffled for tare."""
    shuffled = random.Random(seed).sample(commands, len(commands))
    result = subprocess.run(
        [TARE, "compare", *OPTIONS.split(), "--commands", *shuffled],
        cwd=directory,
        stdout=subprocess.PIPE,
        check=False,
    )
    places = json.loads(result.stdout)["rankings"][0]["places"]
    return [(place["rank"], place["label"]) for place in places] == list(enumerate(commands, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    Journal.add_arguments(parser)
    arguments = parser.parse_args()
    journal = Journal(arguments)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        rounds = journal.result("rounds", size_rounds, build("sorter", directory))
        commands = [f"./sorter {round(rounds * STEP**step):06}" for step in range(VARIANTS)]
        hits = sum(
            journal.result(f"trial {seed}", ranks_rightly, commands, seed, directory)
            for seed in range(arguments.trials)
        )
    detail = f"{hits} of {arguments.trials}"
    target(
        "five variants ranked rightly in 100",
        100 * hits / arguments.trials,
        at_least=95,
        detail=detail,
    )
    finish()


if __name__ == "__main__":
    main()

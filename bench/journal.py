"""Lets a long benchmark be run in slices: each result is kept in a file as soon as it is known."""

import argparse
import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

UNFINISHED = 75  # the exit status that sysexits.h has for "try again"


class Journal:
    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--journal", type=Path, help="keep results here, and go on from them")
        parser.add_argument(
            "--seconds",
            type=float,
            default=math.inf,
            help=f"start nothing new after this long, and exit with {UNFINISHED}",
        )

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.path: Path | None = arguments.journal
        self.end_s: float = time.monotonic() + arguments.seconds
        lines = self.path.read_text().splitlines() if self.path and self.path.exists() else []
        self.results: dict[str, Any] = dict(json.loads(line) for line in lines)

    def result(self, key: str, measure: Callable[..., Any], *arguments: Any) -> Any:
        """What `measure` gave under that key, now or in an earlier slice. It must suit JSON."""
        if key not in self.results:
            if time.monotonic() > self.end_s:
                print(f"  unfinished: {len(self.results)} results so far")
                sys.exit(UNFINISHED)
            self.results[key] = measure(*arguments)
            if self.path:
                with self.path.open("a") as file:
                    print(json.dumps([key, self.results[key]]), file=file)
        return self.results[key]

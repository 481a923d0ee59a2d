"""The allocation recorder's CPU time beside heaptrack's, for whole invocations."""

import subprocess
import tempfile
from pathlib import Path

from peers import ROOT, TARE, finish, measure, target

PYTHON_LOOP = "d = {}\nfor i in range(400000): d[i % 5000] = [str(i), (i, i + 1000)]"


def compare(name: str, command: list[str], directory: Path) -> None:
    run = [str(TARE), "run", "--mode", "memory"]
    # heaptrack does not follow an exec, so it must start the command itself.
    env = ["env", "PYTHONMALLOC=malloc"]
    plain = measure([*env, *command], cwd=directory).cpu_s
    heaptrack = measure([*env, "heaptrack", "-o", "trace", *command], runs=1, cwd=directory).cpu_s
    kinds: dict[str, list[str]] = {"totals": [], "with stacks": ["--profile", "heap.pprof"]}
    for kind, flags in kinds.items():
        ours = measure([*run, *flags, "--", *env, *command], cwd=directory).cpu_s
        target(
            f"{name}, {kind}: CPU time over heaptrack's",
            ours / heaptrack,
            at_most=1,
            detail=f"{ours:.2f} s, heaptrack {heaptrack:.2f} s, plain {plain:.2f} s",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        source = ROOT / "tests/memory/programs/workers.cpp"
        subprocess.run(["g++", "-O2", "-g", "-pthread", source, "-o", directory / "a"], check=True)
        compare("threaded C++", ["./a", "1000"], directory)
        compare("Python", ["/usr/bin/python3", "-c", PYTHON_LOOP], directory)
        compare("few allocations", ["ls", "/"], directory)
    finish()


main()

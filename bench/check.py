"""tare check beside LLVM's FileCheck 19, in CPU time and peak memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

from peers import BUILD, TARE, finish, measure, target, workloads

FILECHECK = "/usr/lib/llvm-19/bin/FileCheck"

# A check file, its input, and how many times faster than FileCheck it must run.
CASES = [
    ("literal", "trace", 1),
    ("not", "trace", 1),
    ("notregex", "trace", 1),
    ("fail", "trace", 1),
    ("dag_small", "small", 1),
    ("dagsame_small", "small", 1),
    ("regex", "trace", 10),
    ("vars", "trace", 10),
    ("dag", "trace", 10),
    ("dagregex_small", "small", 10),
]


def compare(
    program: list[str | Path], directory: Path, name: str, text: str, speedup: int, runs: int
) -> None:
    words: list[str | Path] = [directory / f"{name}.chk", "--input-file", directory / f"{text}.txt"]
    status = [1 if name == "fail" else 0]
    # FileCheck takes up to a minute and a half on the cases with a tenfold target.
    slow = speedup > 1
    peer_memory = measure([FILECHECK, *words], 1, status, memory=True)
    peer = peer_memory if slow else measure([FILECHECK, *words], runs, status)
    ours_memory = measure([*program, *words], 1, status, memory=True)
    ours = measure([*program, *words], runs, status)
    target(
        f"check {name}: times faster than FileCheck",
        peer.cpu_s / ours.cpu_s,
        at_least=speedup,
        detail=f"{ours.cpu_s * 1e3:.1f} ms against {peer.cpu_s * 1e3:.1f} ms",
    )
    target(
        f"check {name}: memory over FileCheck's",
        ours_memory.peak_mb / peer_memory.peak_mb,
        at_most=1,
        detail=f"{ours_memory.peak_mb:.1f} MB against {peer_memory.peak_mb:.1f} MB",
    )


def main() -> None:
    """Arguments, if there are any, name the cases to run."""
    generator = workloads() / "check.py"
    chosen = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        subprocess.run([sys.executable, generator, directory], check=True)
        if not chosen or "tiny" in chosen:
            compare([BUILD / "tare-filecheck"], directory, "tiny", "tiny", 1, runs=50)
        for name, text, speedup in CASES:
            if not chosen or name in chosen:
                compare([TARE, "check"], directory, name, text, speedup, runs=3)
    finish()


main()

"""Reading large profiles, beside callgrind_annotate and `go tool pprof`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from peers import TARE, finish, measure, target, workloads


def callgrind(scratch: Path) -> None:
    file = scratch / "callgrind.out"
    flags = ["--dump-instr=yes", "--cache-sim=yes", "--separate-callers=2"]
    program = ["/usr/bin/python3", "-c", "import argparse, json"]
    subprocess.run(
        ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={file}", *flags, *program],
        check=True,
        capture_output=True,
    )
    peer = measure(["callgrind_annotate", "--auto=no", file], runs=1)
    ours = measure([TARE, "show", file])
    target(
        f"callgrind_annotate / tare show, {file.stat().st_size / 1e6:.0f} MB, wall time",
        peer.wall_s / ours.wall_s,
        at_least=10,
        detail=f"{peer.wall_s:.2f} s / {ours.wall_s:.3f} s",
    )


def pprof(scratch: Path) -> None:
    file = scratch / "big.pb.gz"
    subprocess.run([sys.executable, workloads() / "big_pprof.py", file], check=True)
    peer = measure(["go", "tool", "pprof", "-top", "-symbolize=none", file], runs=1, memory=True)
    ours = measure([TARE, "show", file, "--limit", "0"], memory=True)
    target(
        "go tool pprof -top / tare show, wall time",
        peer.wall_s / ours.wall_s,
        at_least=10,
        detail=f"{peer.wall_s:.2f} s / {ours.wall_s:.3f} s",
    )
    target(
        "tare show / go tool pprof -top, peak memory",
        ours.peak_mb / peer.peak_mb,
        at_most=1,
        detail=f"{ours.peak_mb:.0f} MB / {peer.peak_mb:.0f} MB",
    )


with tempfile.TemporaryDirectory() as directory:
    callgrind(Path(directory))
    pprof(Path(directory))
finish()

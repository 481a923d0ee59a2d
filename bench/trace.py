"""Call tracing: its cost beside uftrace's, its start-up, and its memory on ten million calls."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import ROOT, TARE, finish, measure, target

PROGRAMS = ROOT / "bench" / "programs"
TRACE: list[str | Path] = [TARE, "trace", "--header", PROGRAMS / "traced.h"]
CALLS = 2_000_000
UFTRACE_ARGUMENTS = {"add": "arg1/p,arg2/x32,arg3/i64", "put": "arg1/p,arg2/x32,arg3/i64,arg4/s"}


def build() -> None:
    library = ["-shared", "-fPIC", str(PROGRAMS / "traced.c"), "-o", "libtraced.so"]
    caller = [str(PROGRAMS / "traced_caller.c"), "-o", "caller", "-pthread", "-L.", "-ltraced"]
    subprocess.run(["cc", "-O2", *library], check=True)
    subprocess.run(["cc", "-O2", *caller, "-Wl,-rpath,$ORIGIN"], check=True)


def own_cpu_s(command: list[str | Path]) -> float:
    """What the traced process itself used, writing its records included."""
    return min(float(subprocess.check_output(command)) for _ in range(3))


def cost_per_call(function: str, what: str) -> None:
    caller: list[str | Path] = ["./caller", function, "1", str(CALLS)]
    plain_s = measure(caller).cpu_s
    uftrace: list[str | Path] = ["uftrace", "record", "--force", "--no-sched", "-d", "uftrace.data"]
    uftrace += ["-A", f"traced_{function}@{UFTRACE_ARGUMENTS[function]}"]
    uftrace += ["-R", f"traced_{function}@retval/i32", *caller]
    theirs_s = measure(uftrace).cpu_s - plain_s
    quiet: list[str | Path] = [*TRACE, "-o", "/dev/null"]
    ours_s = own_cpu_s([*quiet, "--format", "summary", "--", *caller]) - plain_s
    target(
        f"recording {what}, CPU over uftrace record's",
        ours_s / theirs_s,
        at_most=1 / 3,
        detail=f"{ours_s / CALLS * 1e9:.0f} ns and {theirs_s / CALLS * 1e9:.0f} ns a call",
    )
    for name in ("summary", "text"):
        whole_s = measure([*quiet, "--format", name, "--", *caller]).cpu_s - plain_s
        target(
            f"  the same with decoding as {name}",
            whole_s / theirs_s,
            detail=f"{whole_s / CALLS * 1e9:.0f} ns a call",
        )


def start_up() -> None:
    for header in ("zlib.h", "sqlite3.h", "CL/cl.h", "openssl/ssl.h"):
        command: list[str | Path] = [TARE, "trace", "--header", header, "--", "true"]
        first_s = measure(command, runs=1).wall_s
        target(
            f"start-up with a cached shim for {header}, ms",
            measure(command, runs=5).wall_s * 1e3,
            at_most=50,
            detail=f"{first_s:.2f} s to build it",
        )


def ten_million() -> None:
    command = [*TRACE, "-o", "trace.txt", "--", "./caller", "add", "4", "2500000"]
    cost = measure(command, runs=1, memory=True)
    with Path("trace.txt").open("rb") as trace:
        lines = sum(piece.count(b"\n") for piece in iter(lambda: trace.read(1 << 20), b""))
    if lines != 10_000_000:
        sys.exit(f"the trace has {lines} of 10000000 calls")
    target(
        "ten million calls on four threads, peak MB",
        cost.peak_mb,
        at_most=100,
        detail=f"none lost, {cost.wall_s:.1f} s",
    )


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    os.environ["XDG_CACHE_HOME"] = scratch
    build()
    measure([*TRACE, "--list"], runs=1)
    cost_per_call("add", "three arguments")
    cost_per_call("put", "four with a string")
    start_up()
    ten_million()
finish()

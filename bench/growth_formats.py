"""How the cost of reading each format grows, from its usual size to ten times that."""

import gzip
import json
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from peers import TARE, finish, growth


def names(sample: int, count: int) -> list[str]:
    """A stack of ten frames, from among a tenth as many functions as there are samples."""
    return [f"f{(sample >> (9 - depth)) * 7919 % (count // 10)}" for depth in range(10)]


def folded(count: int) -> str:
    return "".join(f"{';'.join(names(i, count))} {i % 9 + 1}\n" for i in range(count))


def deep_stack(count: int) -> str:
    return ";".join(f"f{depth % 1000}" for depth in range(count)) + " 1\n"


def long_name(count: int) -> str:
    return "main;" + "a.cold." * count + " 1\n"


def callgrind(count: int) -> str:
    """A binary tree of calls, with a call back to the root from each function."""
    text = ["events: Ir\n"]
    for i in range(1, count):
        text.append(f"fn=f{i}\n1 5\n+1 7\ncfn=f1\ncalls=1 1\n* 1\n")
        for callee in range(2 * i, min(2 * i + 2, count)):
            text.append(f"cfn=f{callee}\ncalls=1 1\n* {12 * (count // callee)}\n")
    return "".join(text)


def perf_script(count: int) -> str:
    def sample(i: int) -> str:
        frames = "".join(f"\t 11a0 {name}+0x10 (/app)\n" for name in reversed(names(i, count)))
        return f"app 7 {i}.000001: 1000 cycles:\n{frames}\n"

    return "".join(map(sample, range(count)))


def cpuprofile(count: int) -> str:
    nodes = [
        {"id": i, "parent": i // 2, "callFrame": {"functionName": f"f{i}"}} for i in range(1, count)
    ]
    samples = list(range(1, count)) * 10
    return json.dumps({"nodes": nodes, "samples": samples, "timeDeltas": [100] * len(samples)})


def perf_record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def perf_mapping(pid: int, start: int, size: int) -> bytes:
    return perf_record(1, struct.pack("<IIQQQ8s", pid, pid, start, size, 0, b"/app"))


def perf_sample(i: int) -> bytes:
    chain = [(i >> depth) + 1 for depth in range(10)]
    return perf_record(9, struct.pack("<QIIQ10Q", i, 1, 1, 10, *chain))


def perf_file(records: Iterable[bytes]) -> bytes:
    address_thread_and_chain = 1 | 2 | 32
    event = perf_record(64, struct.pack("<IIQQQ32x", 1, 64, 0, 1, address_thread_and_chain))
    return b"".join([b"PERFILE2", struct.pack("<Q", 16), event, *records])


def perf_data(count: int) -> bytes:
    return perf_file([perf_mapping(1, 0, 1 << 40), *map(perf_sample, range(count))])


def falling_mappings(count: int) -> bytes:
    """Each lies below the last, as mmap gives them out."""
    mappings = (perf_mapping(1, (count - i) << 13, 4096) for i in range(count))
    return perf_file([*mappings, perf_sample(1 << 13)])


def forks_that_map(count: int) -> bytes:
    """Each child inherits all of its parent's mappings, and adds one."""
    forks = (
        perf_record(7, struct.pack("<IIIIQ", pid, 1, pid, 1, 0)) + perf_mapping(pid, 0, 4096)
        for pid in range(2, count // 10)
    )
    return falling_mappings(count) + b"".join(forks)


def jitdump(count: int) -> bytes:
    loads = (struct.pack("<IIQIIQQQQ8s8x", 0, 72, i, 1, 1, i, i, 8, i, b"f") for i in range(count))
    return b"DTiJ" + struct.pack("<II28x", 1, 40) + b"".join(loads)


def google_benchmark(count: int) -> str:
    entries = [{"name": f"b{i // 10}", "real_time": 100 + i % 7} for i in range(count * 10)]
    return json.dumps({"context": {}, "benchmarks": entries})


def hyperfine(count: int) -> str:
    return json.dumps({"results": [{"command": "a", "times": [1 + i % 97 for i in range(count)]}]})


def pytest_benchmark(count: int) -> str:
    entries = [{"fullname": f"t{i}", "stats": {"data": [*range(1, 200)]}} for i in range(count)]
    return json.dumps({"benchmarks": entries})


def go_test(count: int) -> str:
    return "".join(f"BenchmarkA{i // 10} 5 {9 + i % 7} ns/op 8 B/op\n" for i in range(count * 10))


def pprof(count: int) -> bytes:
    words = [str(TARE), "convert", "-", "--to", "pprof"]
    return subprocess.check_output(words, input=folded(count).encode())


def gzipped(count: int) -> bytes:
    return gzip.compress(folded(count).encode(), 1)


Maker = Callable[[int], str | bytes]
CASES: list[tuple[Maker, int, str]] = [
    (folded, 20_000, "show FILE --callers f1"),
    (folded, 10_000, "diff FILE OTHER"),
    (deep_stack, 200_000, "show FILE"),
    (long_name, 200_000, "diff FILE OTHER"),
    (gzipped, 20_000, "show FILE"),
    (pprof, 20_000, "show FILE --lines"),
    (callgrind, 10_000, "show FILE"),
    (callgrind, 10_000, "convert FILE --to pprof"),
    (perf_script, 10_000, "show FILE"),
    (cpuprofile, 5_000, "show FILE"),
    (perf_data, 20_000, "show FILE"),
    (falling_mappings, 30_000, "show FILE"),
    (forks_that_map, 10_000, "show FILE"),
    (jitdump, 50_000, "convert FILE --to perf-map"),
    (google_benchmark, 1_000, "show FILE"),
    (hyperfine, 20_000, "show FILE"),
    (pytest_benchmark, 200, "show FILE"),
    (go_test, 1_000, "diff FILE OTHER"),
]


def prepare(scratch: Path, make: Maker, command: str, count: int) -> list[str | Path]:
    files = {"FILE": count, "OTHER": count + 10}
    for name in files.keys() & command.split():
        content = make(files[name])
        (scratch / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [TARE, *command.split()]


with tempfile.TemporaryDirectory() as directory:
    for maker, usual, words in CASES:
        what = f"{words.split()[0]} {maker.__name__}, {usual:,}"
        growth(what, partial(prepare, Path(directory), maker, words), usual, cwd=directory)
finish()

"""Write a trace of API calls and check files for it: check.py DIRECTORY [MEGABYTES].

Every check file passes but fail.chk. Those named *_small.chk are for small.txt, which has 1 MB.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

DIRECTORY = Path(sys.argv[1])
SIZE = int(float(sys.argv[2] if len(sys.argv) > 2 else 100) * 1e6)
FLAGS = [
    "CL_MEM_READ_WRITE",
    "CL_MEM_READ_ONLY",
    "CL_MEM_WRITE_ONLY",
    "CL_MEM_READ_WRITE|CL_MEM_ALLOC_HOST_PTR",
]
LAUNCH = "clEnqueueNDRangeKernel"
KERNEL = "kernel=0x55c0b000"
state = 1


class Buffer(NamedTuple):
    number: int
    handle: int
    size: int


def below(bound: int) -> int:
    """A generator of our own, so that the bytes do not depend on Python's version."""
    global state
    state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
    return (state >> 33) % bound


def write(name: str, lines: Iterable[str]) -> None:
    (DIRECTORY / name).write_text("".join(f"{line}\n" for line in lines))


def release(buffer: Buffer) -> str:
    return f"clReleaseMemObject(memobj={buffer.handle:#x}) = CL_SUCCESS"


def any_launch(buffer: Buffer) -> str:
    return LAUNCH + "(queue={{0x[0-9a-f]+}}, kernel={{.*}}, " + f"seq={buffer.number})"


def write_trace(name: str, most_bytes: int) -> list[Buffer]:
    buffers: list[Buffer] = []
    written = 0
    with (DIRECTORY / name).open("w") as file:
        while written < most_bytes:
            number = len(buffers)
            buffer = Buffer(number, 0x55D000000000 + number * 0x140, 64 * (1 + below(4096)))
            flags, thread = FLAGS[below(4)], below(4)
            calls = [
                f"clCreateBuffer(context=0x55c0a000, flags={flags}, size={buffer.size}, "
                f"host_ptr=NULL) = {buffer.handle:#x}",
                f"clSetKernelArg({KERNEL}, arg_index={below(8)}, arg_size=8, "
                f"arg_value={buffer.handle:#x}) = CL_SUCCESS",
                f"{LAUNCH}(queue=0x55c0c000, {KERNEL}, work_dim=1, global={buffer.size // 4}, "
                f"seq={number}) = CL_SUCCESS",
                release(buffer),
            ]
            written += file.write("".join(f"[T{thread}] {call}\n" for call in calls))
            buffers.append(buffer)
    return buffers


def spread(buffers: list[Buffer], count: int) -> list[Buffer]:
    return [buffers[(i + 1) * len(buffers) // count - 1] for i in range(count)]


def shuffled(buffers: list[Buffer]) -> list[Buffer]:
    result = list(buffers)
    for i in range(len(result) - 1, 0, -1):
        other = below(i + 1)
        result[i], result[other] = result[other], result[i]
    return result


def with_variables(buffer: Buffer) -> str:
    return (
        f"CHECK: {LAUNCH}(queue=[[Q:0x[0-9a-f]+]], {KERNEL}, work_dim=1, global=[[#G:]], "
        f"seq={buffer.number - 1})\n"
        f"CHECK: {LAUNCH}(queue=[[Q]], {KERNEL}, work_dim=1, global={buffer.size // 4}, "
        f"seq={buffer.number})"
    )


DIRECTORY.mkdir(parents=True, exist_ok=True)
write("tiny.txt", ["hello", "world"])
write("tiny.chk", ["CHECK: hello", "CHECK-NEXT: world"])

large = write_trace("trace.txt", SIZE)
literals = [f"CHECK: {release(buffer)}" for buffer in spread(large, 1000)]
write("literal.chk", literals)
write("regex.chk", (f"CHECK: {any_launch(buffer)}" for buffer in spread(large, 1000)))
write("vars.chk", map(with_variables, spread(large, 500)))
write("not.chk", ("CHECK-NOT: CL_INVALID_VALUE\n" + line for line in literals))
write("notregex.chk", ("CHECK-NOT: CL_INVALID_{{[A-Z_]+}}\n" + line for line in literals))
write("dag.chk", (f"CHECK-DAG: {release(buffer)}" for buffer in shuffled(spread(large, 2000))))
write("fail.chk", [*literals[:-1], "CHECK: clReleaseMemObject(memobj=0xdead) = CL_SUCCESS"])

small = spread(write_trace("small.txt", 1_000_000), 2000)
write("dag_small.chk", (f"CHECK-DAG: {release(buffer)}" for buffer in shuffled(small)))
write("dagregex_small.chk", (f"CHECK-DAG: {any_launch(buffer)}" for buffer in shuffled(small)))
write("dagsame_small.chk", ["CHECK-DAG: clReleaseMemObject("] * 2000)

"""Writes small perf.data files and jitdumps, for cases that no real recording has on demand."""

import re
import struct
import subprocess

PID = 4194000
LOAD_ADDRESS = 0x7F0000000000
USER = 2
MMAP2, SAMPLE, ATTRIBUTES = 10, 9, 64
HAS_BUILD_ID = 1 << 14
IP, TID, TIME, CALL_CHAIN, PERIOD = 1, 2, 4, 32, 256
SAMPLE_ID_ALL, USE_CLOCK = 1 << 18, 1 << 25
CLOCK_MONOTONIC = 1


def record(kind, body, misc=USER):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def pipe(*records):
    fields = IP | TID | TIME | CALL_CHAIN | PERIOD
    attributes = struct.pack(
        "<IIQQQQQ44xi", 1, 96, 0, 1, fields, 0, SAMPLE_ID_ALL | USE_CLOCK, CLOCK_MONOTONIC
    )
    return b"".join([b"PERFILE2", struct.pack("<Q", 16), record(ATTRIBUTES, attributes), *records])


def mapping(path, address=LOAD_ADDRESS, build_id=b"", inode=0, pid=PID, time=0):
    name = bytes(path) if not isinstance(path, str) else path.encode()
    identity = struct.pack("<B3x20s", len(build_id), build_id)
    body = struct.pack("<IIQQQ", pid, pid, address, 1 << 30, 0)
    body += identity if build_id else struct.pack("<8xQ8x", inode)
    body += struct.pack("<II", 5, 2) + name + bytes(8 - len(name) % 8)
    body += struct.pack("<IIQ", pid, pid, time)
    return record(MMAP2, body, USER | (HAS_BUILD_ID if build_id else 0))


def sample(address, period=1, time=1, pid=PID):
    return record(SAMPLE, struct.pack("<QIIQQQ", address, pid, pid, time, period, 0))


def jitdump(*loads):
    """Each load is a time, an address, a size and a name."""
    dump = b"DTiJ" + struct.pack("<IIIIIQQ", 1, 40, 62, 0, PID, 0, 0)
    for index, (time, address, size, name) in enumerate(loads):
        body = struct.pack("<IIQQQQ", PID, PID, address, address, size, index)
        body += name.encode() + b"\0" + b"\x90" * size
        dump += struct.pack("<IIQ", 0, 16 + len(body), time) + body
    return dump


def output_of(*words, **options):
    return subprocess.check_output(list(map(str, words)), text=True, **options)


def build_id_of(program):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", output_of("readelf", "-n", program))[1])


def instructions_of(program):
    """The address of each instruction, with its offset in the file and objdump's label for it."""
    found = []
    for line in output_of("objdump", "-dF", "--no-show-raw-insn", program).splitlines():
        if label := re.match(r"([0-9a-f]+) <(.*)> \(File Offset: 0x(\w+)\):", line):
            name, bias = label[2], int(label[1], 16) - int(label[3], 16)
        elif (start := re.match(r" +([0-9a-f]+):\t", line)) and not re.search("nop|xchg", line):
            address = int(start[1], 16)
            found.append((address, address - bias, name))
    return found


def every_instruction(program, offsets=None, **identity):
    """A recording with one sample at each instruction."""
    offsets = offsets or [offset for _, offset, _ in instructions_of(program)]
    samples = [sample(LOAD_ADDRESS + offset) for offset in offsets]
    return pipe(mapping(program, **identity), *samples)


def may_sample():
    probe = subprocess.run(["perf", "stat", "-e", "cpu-clock:u", "true"], capture_output=True)
    return probe.returncode == 0


def perf_periods(directory, name):
    """The period of each sample that perf finds in a function, of the first event.

    `perf report` unwinds every stack even if it shows none, and now and then crashes in that.
    """
    listing = output_of("perf", "script", "-G", "-F", "period,event,ip,sym", cwd=directory)
    samples = [line.split() for line in listing.splitlines()]
    return [int(row[0]) for row in samples if row[1] == samples[0][1] and row[3:] == [name]]

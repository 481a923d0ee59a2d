"""Runs tare-counter directly and reads its records, as runtime/counter/record.h describes them."""

import re
import struct
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

HEADER = struct.Struct("<8sIIiIQIIiIQ16s256sIIQQ16s64s")
ADDRESS = "QQII"
BLOCK = struct.Struct(f"<{ADDRESS}IBBH")
COST = struct.Struct("<IIq")
STACK = struct.Struct("<IIIIQ")
UNFINISHED, FINISHED, REFUSED = range(3)
PART, MODULE, BLOCKS, COSTS, STACKS, TREE, TOTALS = range(1, 8)
EVENTS = ["instructions", "branch_misses", "l1_misses", "last_level_misses", "system_calls"]
EVENTS += ["page_faults", "throughput", "latency", "branches", "memory", "kernel"]
TICKS_PER_CYCLE = 12
KERNEL, OMITTED = (None, 0), (None, 1)
MOVED_BY_IO, MOVED_BY_SIGNAL, MOVED_BY_PROCESSES, MOVED_BY_BLOCKING = 1, 2, 4, 8


def text_of(data):
    return data.split(b"\0")[0].decode()


@dataclass
class Part:
    """Places are (path, offset in the file), or (None, address) for generated code. A stack is a
    tuple of calls, outermost first, and a call is the places of its site and its callee."""

    name: str = ""
    instructions: int = 0
    epoch: int = 0
    uses: int = 0
    marks: int = 0
    costs: Counter = field(default_factory=Counter)
    calls: Counter = field(default_factory=Counter)
    stack_costs: Counter = field(default_factory=Counter)
    stack_calls: Counter = field(default_factory=Counter)
    inclusive: Counter = field(default_factory=Counter)  # by call, from Callgrind only
    # With --cycles, by the names of EVENTS: as the part has them, and as its trees add up.
    events: Counter = field(default_factory=Counter)
    placed_events: Counter = field(default_factory=Counter)
    stack_events: Counter = field(default_factory=Counter)  # by stack and name

    def total_of(self, function):
        """The cost of the stacks that have a call to that place."""
        return sum(
            cost
            for stack, cost in self.stack_costs.items()
            if any(callee == function for _, callee in stack)
        )


class Record:
    def __init__(self, path):
        data = path.read_bytes()
        fields = HEADER.unpack_from(data)
        self.state, self.id = fields[2], fields[3:5]
        self.instructions, self.disturbances, self.threads = fields[5:8]
        self.region_owner, self.region_epoch = fields[8:10], fields[10]
        self.cause = text_of(fields[12])
        self.uses, self.marks, self.clock_reads, self.timed_instructions = fields[13:17]
        self.modules, self.parts, part = {0: (None, 0)}, [], Part()
        self.skipped, self.blocks, self.stacks = set(), [], []
        offset = HEADER.size
        while offset < len(data):
            kind, size = struct.unpack_from("<II", data, offset)
            self.read_chunk(part, kind, data[offset + 8 : offset + 8 + size])
            offset += 8 + size
            if kind == PART:
                self.parts.append(part)
                part = Part()

    def place(self, address, _time, module, _unused):
        path, bias = self.modules[module]
        return path, address - bias

    def read_chunk(self, part, kind, data):
        if kind == PART:
            part.instructions, part.epoch, part.uses, part.marks = struct.unpack_from(
                "<QQ8xII", data
            )
            part.name = text_of(data[32:])
        elif kind == TOTALS:
            part.events.update(dict(zip(EVENTS, struct.unpack("<11q", data), strict=True)))
        elif kind == MODULE:
            start, _, offset, number, skipped = struct.unpack_from("<QQQII", data)
            self.modules[number] = (text_of(data[32:]), start - offset)
            self.skipped |= {self.modules[number][0]} if skipped else set()
        elif kind == TREE:
            self.blocks, self.stacks, self.prices = [[KERNEL]], [()], [None]
        elif kind == BLOCKS:
            self.read_blocks(data)
        elif kind == STACKS:
            for caller, site, callee, follows_omitted, calls in STACK.iter_unpack(data):
                call = OMITTED if follows_omitted else self.blocks[site][0], self.blocks[callee][0]
                self.stacks.append((*self.stacks[caller], call))
                part.calls[call] += calls
                part.stack_calls[self.stacks[-1]] += calls
        elif kind == COSTS:
            by_stack = Counter()
            for stack, block, count in COST.iter_unpack(data):
                event, price = self.prices[block]
                part.placed_events[EVENTS[event] if event else "throughput"] += count * price
                if event:
                    part.stack_events[self.stacks[stack], EVENTS[event]] += count
                    continue
                by_stack[stack] += count * len(self.blocks[block])
                for place in self.blocks[block]:
                    part.costs[place] += count
            for stack, cost in by_stack.items():
                part.stack_costs[self.stacks[stack]] += cost

    def read_blocks(self, data):
        offset = 0
        while offset < len(data):
            *start, size, event, has_ticks, _ = BLOCK.unpack_from(data, offset)
            path, address = self.place(*start)
            offset += BLOCK.size
            starts = accumulate(data[offset : offset + size - 1], initial=address)
            self.blocks.append([(path, at) for at in starts])
            ticks = data[offset + size : offset + size + size * has_ticks]
            self.prices.append((event, 1 if event else sum(ticks)))
            offset += -(size + len(ticks)) // 8 * -8


@dataclass
class Counted:
    process: subprocess.CompletedProcess
    records: list

    @property
    def total(self):
        return sum(record.instructions for record in self.records)

    @property
    def events(self):
        return sum((part.events for record in self.records for part in record.parts), Counter())

    @property
    def cycles(self):
        return sum(self.events[name] for name in EVENTS[-5:]) / TICKS_PER_CYCLE

    @property
    def disturbances(self):
        return sum({bit for r in self.records for bit in (1, 2, 4, 8) if r.disturbances & bit})

    @property
    def part(self):
        """The only part of the only process."""
        [record] = self.records
        [part] = record.parts
        return part


def run(command, **options):
    defaults = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 120}
    return subprocess.run(list(map(str, command)), **{**defaults, **options})


def count(engine, command, *flags, **options):
    with tempfile.TemporaryDirectory() as directory:
        words = [engine, "--output", directory, "--date", 4102444800, *flags, "--", *command]
        process = run(words, **options)
        return Counted(process, [Record(path) for path in sorted(Path(directory).glob("*.record"))])


def scenarios_in(name):
    """The scenarios of programs/NAME.c."""
    source = Path(__file__).parent / "programs" / f"{name}.c"
    return re.findall(r"SCENARIO\((\w+)\)", source.read_text())


def functions_of(program):
    """Names to ranges of places, in a position-independent program."""
    lines = subprocess.check_output(["nm", "-S", program], text=True).splitlines()
    rows = [words for words in map(str.split, lines) if len(words) == 4]
    return {name: range(int(at, 16), int(at, 16) + int(size, 16)) for at, size, _, name in rows}


def callgrind(command, directory):
    """A Part with Callgrind's costs and calls, whose places are (path, address in the file)."""
    output = directory / "callgrind.out"
    flags = ["--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no"]
    words = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={output}", *flags, *command]
    run(words, check=True)
    part, path, callee_path, call = Part(), None, None, None
    for line in output.read_text().splitlines():
        key, _, value = line.partition("=")
        if key == "ob":
            path = value
        elif key == "cob":
            callee_path = value
        elif key == "calls":
            calls, target = value.split()
            call, callee_path = (int(calls), (callee_path or path, int(target, 16))), None
        elif line.startswith("0x"):
            place, cost = (path, int(line.split()[0], 16)), int([*line.split(), 0][1])
            if call:
                part.calls[place, call[1]] += call[0]
                part.inclusive[place, call[1]] += cost
            else:
                part.costs[place] += cost
            call = None
    return part

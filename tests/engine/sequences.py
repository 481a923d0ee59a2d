"""Generates random instruction sequences that keep flags and the red zone live across everything.

Each runs on a stack of its own, and leaves its registers, its flags, its red zone and some scratch
memory between sequence_results and sequence_results_end.
"""

import random

NAMED = ["ax", "cx", "dx", "bx", "bp", "si", "di"]
WIDE = [f"r{name}" for name in NAMED] + [f"r{number}" for number in range(8, 16)]
NARROW = [f"e{name}" for name in NAMED] + [f"r{number}d" for number in range(8, 16)]
BYTES = ["al", "cl", "dl", "bl", "bpl", "sil", "dil"] + [f"r{number}b" for number in range(8, 16)]
SAVED = ["rbx", "rbp", "r12", "r13", "r14", "r15"]
CONDITIONS = [
    "o",
    "no",
    "b",
    "ae",
    "e",
    "ne",
    "be",
    "a",
    "s",
    "ns",
    "p",
    "np",
    "l",
    "ge",
    "le",
    "g",
]
ARITHMETIC = ["add", "sub", "adc", "sbb", "and", "or", "xor", "cmp", "test", "mov", "xchg"]
# A call may overwrite what lies below it, so callers first step over the red zone.
BELOW, BACK = "lea rsp, [rsp - 256]", "lea rsp, [rsp + 256]"


class Generator:
    def __init__(self, seed, has_avx2):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.has_avx2 = has_avx2
        self.labels = 0
        self.functions = []

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def memory(self):
        if self.random.random() < 0.5:
            return f"[rsp - {8 * self.random.randint(1, 16)}]"
        return f"[rip + scratch + {self.random.randrange(0, 96)}]"

    def simple(self):
        size = self.pick([WIDE, NARROW, BYTES])
        first, second, wide = self.pick(size), self.pick(size), self.pick(WIDE)
        operation, memory = self.pick(ARITHMETIC), self.memory()
        condition, number = self.pick(CONDITIONS), self.random.randint(0, 127)
        vector, scratch = f"xmm{self.random.randrange(16)}", "[rip + scratch + 32]"
        choices = [
            f"{operation} {first}, {second}",
            f"{operation} {first}, {memory}",
            f"{operation} {memory}, {first}",
            f"{self.pick(ARITHMETIC[:-1])} dword ptr {memory}, {number * self.pick([1, 1000])}",
            f"{self.pick(['inc', 'dec', 'neg', 'not'])} {first}",
            f"{self.pick(['shl', 'sar', 'rol', 'rcr'])} {first}, {self.pick(['cl', 0, 1, 5])}",
            f"{self.pick(['imul', 'bt', 'popcnt', f'cmov{condition}'])} {wide}, {self.pick(WIDE)}",
            f"set{condition} {self.pick(BYTES)}",
            f"lea {wide}, [{self.pick(WIDE)} + {self.pick(WIDE)} * 4 + {number}]",
            f"lea {wide}, {memory}",
            f"mul qword ptr {memory}",
            f"movq {vector}, {wide}; paddq {vector}, {scratch}; movq {self.pick(WIDE)}, {vector}",
            f"push qword ptr {memory}; pop {wide}",
            f"pushfq; pop {wide}",
            f"lock cmpxchg16b {scratch}",
            self.pick(["stc", "clc", "cmc", "lahf", "sahf", "nop", "endbr64", "pause", "cqo"]),
        ]
        if self.has_avx2:
            choices.append(f"mulx {wide}, {self.pick(WIDE)}, {memory}")
            choices.append(f"vmovq xmm9, {wide}; vpxor xmm1, xmm9, {scratch}; vmovq rsi, xmm1")
        return self.pick(choices)

    def string(self):
        operation = self.pick(["rep movsb", "rep stosb", "repe cmpsb", "repne scasb", "lodsb"])
        return (
            "lea rsi, [rip + scratch + 40]; lea rdi, [rip + scratch + 80]; "
            f"mov ecx, {self.random.randrange(20)}; {self.pick(['cld', 'std'])}; {operation}; cld"
        )

    def add_function(self, name, body):
        self.functions.append(f"{name}: .cfi_startproc; {body}; .cfi_endproc")

    def call(self, depth):
        name, register, released = self.label(), self.pick(WIDE), self.pick([0, 0, 0, 16])
        ending = f"ret {released}" if released else "ret"
        if self.random.random() < 0.3:
            tail = self.label()
            self.add_function(tail, f"{self.sequence(0)}; {ending}")
            ending = f"j{self.pick([*CONDITIONS, 'mp'])} {tail}; {ending}"
        # The word below a return address is the one place that the engine overwrites.
        self.add_function(name, f"mov [rsp - 8], rax; {self.sequence(depth)}; {ending}")
        calls = [
            f"call {name}",
            f"lea {register}, [rip + {name}]; call {register}",
            f"lea {register}, [rip + {name}]; mov [rsp], {register}; call [rsp]",
        ]
        return f"{BELOW}; {self.pick(calls)}; lea rsp, [rsp + {256 - released}]"

    def control(self, depth):
        here, there, register = self.label(), self.label(), self.pick(WIDE)
        counter = f"dword ptr [rip + counters + {4 * depth}]"
        kind = self.random.randrange(11)
        if kind < 2:
            return self.call(depth)
        inner, address = self.sequence(depth), f"lea {register}, [rip + {there}]"
        return [
            f"j{self.pick(CONDITIONS)} {there}; {inner}; {there}:",
            f"j{self.pick(CONDITIONS)} {here}; {inner}; jmp {there}; {here}: not rax; {there}:",
            f"mov {counter}, 3; {here}: {inner}; dec {counter}; jnz {here}",
            f"mov {counter}, 2; jmp {there}; {here}: {inner}; {there}: dec {counter}; jns {here}",
            f"mov ecx, 3; {here}: adc rbx, rcx; loop {here}; jrcxz {there}; ud2; {there}: {inner}",
            f"{address}; jmp {register}; ud2; {there}: {inner}",
            f"{address}; mov [rip + slot], {register}; jmp [rip + slot]; {there}: {inner}",
            f"{BELOW}; {address}; push {register}; ret; {there}: {BACK}; {inner}",
            f"call {here}; {here}: pop {register}; mov eax, 24; syscall; {inner}",
        ][kind - 2]

    def sequence(self, depth):
        def piece():
            chance = self.random.random()
            if depth and chance < 0.35:
                return self.control(depth - 1)
            return self.string() if chance > 0.96 else self.simple()

        return "\n".join(piece() for _ in range(self.random.randint(1, 7)))

    def case(self):
        self.functions = []
        lines = [f"push {name}" for name in SAVED]
        lines += ["mov [rip + host_sp], rsp", "lea rsp, [rip + stack_top]"]
        lines += [f"mov {name}, {self.random.getrandbits(self.pick([3, 63]))}" for name in WIDE]
        lines += ["cmp rax, rbx", self.sequence(3), self.sequence(3)]
        lines += [f"mov [rip + registers + {8 * i}], {name}" for i, name in enumerate(WIDE)]
        lines += ["mov rsp, [rip + host_sp]", "pushfq", "pop [rip + registers + 120]"]
        lines += [f"pop {name}" for name in reversed(SAVED)]
        return "\n".join([*lines, "ret", *self.functions])


def assembly(seed, count, has_avx2):
    generator = Generator(seed, has_avx2)
    cases = "\n".join(f"case{i}:\n{generator.case()}" for i in range(count))
    offsets = ", ".join(f"case{i} - sequence_code" for i in range(count))
    return f"""
.intel_syntax noprefix
.globl sequence_code, sequence_code_end, sequence_data, sequence_data_end
.globl sequence_count, sequence_offsets, sequence_results, sequence_results_end
.text
sequence_code:
{cases}
sequence_code_end:
.section .rodata
sequence_count: .long {count}
sequence_offsets: .long {offsets}
.data
.balign 4096
sequence_data: .zero 8192 - 128
sequence_results: .zero 128
stack_top:
registers: .zero 128
scratch: .zero 128
sequence_results_end:
counters: .zero 16
slot: .zero 8
host_sp: .zero 8
sequence_data_end:
.section .note.GNU-stack, "", @progbits
"""

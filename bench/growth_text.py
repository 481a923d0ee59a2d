"""Headers, mappings, check files and checked input: the cost at ten times the usual size."""

import os
import random
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from peers import TARE, finish, growth, measure

Command = list[str | Path]
ALTERNATING = {
    "texts": "CHECK-DAG: load\nCHECK-DAG: push\n",
    "regexes": "CHECK-DAG: load [[A@:r.]]\nCHECK-DAG: push {{r[0-9]}}\n",
    "variables": "CHECK-DAG: load r[[#2-1]]\nCHECK-DAG: push r[[#1+1]]\n",
}


def write(name: str, lines: Iterable[str]) -> None:
    Path(name).write_text("".join(lines))


def listing(*flags: str) -> Command:
    """Builds the shim first: the compiler's time is not tare's."""
    command: Command = [TARE, "trace", "--header", "api.h", *flags, "--list"]
    measure(command, runs=1)
    return command


def declarations(count: int) -> Command:
    """One in twenty is a function, which keeps the compiler's part short."""
    lines = (
        f"int call{i}(type{i - 1} *handle, const char *name, int flags);\n"
        if i % 20 == 19
        else f"/* type{i} */\n#define NAME_{i} {i}\ntypedef struct s{i} {{ int a; }} type{i};\n"
        for i in range(count)
    )
    write("api.h", lines)
    return listing()


def mapping(count: int) -> Command:
    """Variadic functions have the wrappers that compile fastest."""
    names = range(count)
    write("api.h", (f"#define NAME_{i} {i}\nint call{i}(int flags, ...);\n" for i in names))
    sets = (f"  set{i}: [NAME_{i}, ABSENT_{i}]\n" for i in names)
    rules = (f"  call{i}: {{flags: set{i}}}\n" for i in names)
    write("api.yml", ["enums:\n", *sets, "functions:\n", *rules])
    return listing("--mapping", "api.yml")


def checking(
    directive: str, line: str, *flags: str, shuffled: bool = False
) -> Callable[[int], Command]:
    """In both texts, @ stands for the line's number."""

    def prepare(count: int) -> Command:
        numbers = [str(number) for number in range(count)]
        write("input", (line.replace("@", number) for number in numbers))
        if shuffled:
            random.Random(1).shuffle(numbers)
        write("checks", (directive.replace("@", number) for number in numbers))
        return [TARE, "check", "checks", "--input-file=input", *flags]

    return prepare


def long_input(separator: str) -> Callable[[int], Command]:
    def prepare(count: int) -> Command:
        write("input", ["start 1", f"\tadd  r1, r2, 12345{separator}" * count, "end 2"])
        write("checks", ["CHECK: start [[#N:]]\nCHECK-NOT: r{{[3-9]}}\nCHECK: end [[#N+1]]\n"])
        return [TARE, "check", "checks", "--input-file=input"]

    return prepare


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    os.environ["XDG_CACHE_HOME"] = scratch
    growth("header", declarations, 5000)
    growth("mapping", mapping, 2000)
    growth("check input", long_input("\n"), 500_000)
    growth("check input on one line", long_input(";"), 500_000)
    growth("check file", checking("CHECK: r[[V@:[0-9]+]] = @;\n", "r1 = @;\n"), 10_000)
    scoped = checking("CHECK-LABEL: f@:\nCHECK: [[V@:r.]]\n", "f@: r1\n", "--enable-var-scope")
    growth("check file of scopes", scoped, 5000)
    growth("one -DAG group", checking("CHECK-DAG: <@>\n", "<@>\n", shuffled=True), 10_000)
    for what, directives in ALTERNATING.items():
        growth(f"alternating -DAG {what}", checking(directives, "load r1 push r2;\n"), 5000)
    failing = checking("CHECK-LABEL: <@>\nCHECK: absent\n", "<@> present\n")
    growth("a failure in each block", failing, 2000, status=[1])
    marks = checking("CHECK: <@>\n", "<@>\t", "-v", "--dump-input=always")
    growth("a dump of one line", marks, 2000)
finish()

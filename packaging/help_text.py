"""Reads what tare and its commands print for --help, which the build saves as NAME.help."""

import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

PROGRAMS = {
    "tare": "tell whether a change made code slower, by how much and where",
    "tare-filecheck": "a stand-in for LLVM's FileCheck that catches misspelt directives",
}


class Kind(Enum):
    """What a flag's value or an operand may be."""

    TEXT = "text"
    FILE = "file"
    DIRECTORY = "directory"
    REVISION = "revision"
    CHOICE = "choice"
    CHOICES = "choices"  # separated by commas


@dataclass
class Flag:
    heading: str  # such as "-o, --output FILE"
    description: str

    @property
    def names(self) -> list[str]:
        names = re.findall(r"(?:^|, )(--[a-z][a-z-]*|-[a-z]+|-[A-Z])", self.heading)
        return list(dict.fromkeys(names))

    @property
    def value(self) -> str:
        """The placeholder; empty for a switch, or if the value must touch the flag."""
        return self.heading.split(", ")[-1].partition(" ")[2]

    @property
    def choices(self) -> list[str]:
        """Those that the placeholder gives as a|b, or the description as "a, b or c"."""
        if "|" in self.value:
            return self.value.split("|")
        listing = re.sub(r" \(.*?\)|, if .*", "", self.description).split(": ")[-1]
        words = re.split(r",? or |, ", listing)
        return words if len(words) > 1 and not any(" " in word for word in words) else []

    @property
    def kind(self) -> Kind:
        if self.value.endswith("FILE"):
            return Kind.FILE
        if self.choices:
            return Kind.CHOICES if self.value == "LIST" else Kind.CHOICE
        return {"DIR": Kind.DIRECTORY, "REVISION": Kind.REVISION}.get(self.value, Kind.TEXT)


@dataclass
class Help:
    name: str  # of its manual page, such as "tare-run"
    summary: str = ""
    examples: list[str] = field(default_factory=list)
    usages: list[str] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)
    flags_note: str = ""
    flags: list[Flag] = field(default_factory=list)
    exit_status: str = ""
    commands: dict[str, "Help"] = field(default_factory=dict)

    def _usage_has(self, pattern: str) -> bool:
        return re.search(pattern, " ".join(self.usages)) is not None

    @property
    def takes_revisions(self) -> bool:
        return self._usage_has(r"\b(BASE|GOOD|RUN|A B)\b")

    @property
    def takes_files(self) -> bool:
        return self._usage_has(r"FILE|PATH|COMMAND|\bA B\b")


def parse_rows(lines: list[str]) -> list[tuple[str, str]]:
    """Two columns. Text that is indented further continues the row above."""
    rows: list[str] = []
    for line in lines:
        if line.startswith(" " * 8):
            rows[-1] += line
        else:
            rows.append(line.strip())
    parts = (row.partition("  ") for row in rows)
    return [(left, " ".join(right.split())) for left, _, right in parts]


def read_help(directory: Path, name: str, summary: str) -> Help:
    """Also reads the help of each command that this one lists."""
    page = Help(name, summary)
    text = (directory / f"{name}.help").read_text(encoding="utf-8")
    for block in text.strip().split("\n\n"):
        first, *rest = block.splitlines()
        if first == "Examples:":
            page.examples = [line.strip() for line in rest]
        elif first.startswith("Usage:"):
            page.usages = [line.strip() for line in block.removeprefix("Usage:").splitlines()]
        elif first == "Commands:":
            for command, purpose in parse_rows(rest):
                page.commands[command] = read_help(directory, f"{name}-{command}", purpose)
        elif first.startswith("Flags"):
            page.flags_note = "" if first == "Flags:" else first
            page.flags = [Flag(*row) for row in parse_rows(rest)]
        elif first.startswith("Exit status"):
            page.exit_status = block
        else:
            page.paragraphs.append(block)
    return page


def read_program(directory: Path, program: str) -> Help:
    return read_help(directory, program, PROGRAMS[program])

"""The pieces of a manual page, in the man macros. Each function returns lines."""

import re

CHARACTERS = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "~": r"\(ti", "^": r"\(ha"}


def escape(text: str) -> str:
    escaped = "".join(
        CHARACTERS.get(
            character, character if character.isascii() else rf"\[u{ord(character):04X}]"
        )
        for character in text
    )
    return r"\&" + escaped if escaped.startswith(".") else escaped


def prose(text: str) -> str:
    """One line, in which `code` and **emphasis** are bold."""
    line = escape(" ".join(text.split()))
    return re.sub(r"`(.+?)`|\*\*(.+?)\*\*", lambda match: rf"\fB{match[1] or match[2]}\fR", line)


def syntax(text: str) -> str:
    """Bold for what is typed as it stands, and italic for PLACEHOLDERS."""
    pieces = re.split(r"((?<!-)[A-Z]+|[][|, ]+|\.\.\.)", text)
    return "".join(
        rf"\f{'I' if index % 2 else 'B'}{escape(piece)}\fR"
        if re.search(r"[\w-]", piece)
        else escape(piece)
        for index, piece in enumerate(pieces)
    )


def title(name: str, number: int, summary: str, version: str) -> list[str]:
    return [
        f'.TH {name.upper()} {number} "" "tare {version}" "tare manual"',
        ".nh",
        ".ad l",
        ".SH NAME",
        rf"{escape(name)} \- {escape(summary)}",
    ]


def section(name: str, lines: list[str]) -> list[str]:
    """Nothing, if there are no lines."""
    return [f".SH {escape(name.upper())}", *lines] if lines else []


def paragraph(text: str) -> list[str]:
    return [".PP", prose(text)] if text else []


def item(heading: str, text: str) -> list[str]:
    """`heading` is in roff already."""
    return [".TP", heading, prose(text)]


def example(lines: list[str]) -> list[str]:
    return [".PP", ".EX", *map(escape, lines), ".EE", ".nh"]


def reference(name: str, number: int) -> str:
    return rf"\fB{escape(name)}\fR({number})"


def join(lines: list[str]) -> str:
    """A heading starts a paragraph by itself."""
    return re.sub(r"(?m)^(\.S[HS] .*\n)\.PP\n", r"\1", "\n".join(lines) + "\n")

"""command_pages.py VERSION DIRECTORY: writes NAME.1 beside each NAME.help."""

import re
import sys
from pathlib import Path

import roff
from help_text import PROGRAMS, Help, read_program

INTRODUCTION = """
tare builds two revisions of a project, counts the instructions that each benchmark executes and
times it, gives a verdict that CI can gate on, and names the function responsible.
It needs no account, server or hardware counter. Benchmarks are listed in `tare.yml`."""

FILES = {
    "tare.yml": "The project's benchmarks and how to build them.",
    ".tare/": "Stored runs and built trees.",
    "PREFIX/share/doc/tare/": "The full documentation, with methods and limits.",
}


def examples(page: Help) -> list[str]:
    """An explanation goes above its command, so that both fit a narrow terminal."""
    lines = []
    for line in page.examples:
        command, _, purpose = line.partition("  ")
        lines += roff.example([f"# {purpose.strip()}", command] if purpose else [command])
    return lines


def render(page: Help, version: str) -> str:
    is_overview = bool(page.commands)
    paragraphs = [INTRODUCTION, *page.paragraphs] if is_overview else page.paragraphs
    description = [line for text in paragraphs for line in roff.paragraph(text)]
    commands = [
        line
        for command in page.commands.values()
        for line in roff.item(roff.reference(command.name, 1), command.summary)
    ]
    options = roff.paragraph(page.flags_note)
    for flag in page.flags:
        options += roff.item(roff.syntax(flag.heading), flag.description)
    files = [line for name in FILES for line in roff.item(roff.escape(name), FILES[name])]
    status = re.sub(r"^Exit status[:,] (.)", lambda match: match[1].upper(), page.exit_status)
    related = roff.reference("tare-filecheck" if is_overview else "tare", 1)

    return roff.join(
        roff.title(page.name, 1, page.summary, version)
        + roff.section("Synopsis", ["\n.br\n".join(map(roff.syntax, page.usages))])
        + roff.section("Description", description)
        + roff.section("Commands", commands)
        + roff.section("Options", options)
        + roff.section("Exit status", roff.paragraph(status))
        + roff.section("Files", files if is_overview else [])
        + roff.section("Examples", examples(page))
        + roff.section("See also", [f"{related}, {roff.reference('tare.yml', 5)}"])
    )


def main(version: str, directory: Path) -> None:
    for program in PROGRAMS:
        overview = read_program(directory, program)
        for page in [overview, *overview.commands.values()]:
            (directory / f"{page.name}.1").write_text(render(page, version))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

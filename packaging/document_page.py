"""document_page.py VERSION INPUT OUTPUT: turns docs/configuration.md into the page tare.yml(5).

It knows the Markdown of that page: headings, paragraphs, lists, tables, code and links.
"""

import re
import sys
from pathlib import Path

import roff


def without_links(text: str) -> str:
    """A link to another page keeps that page's name."""
    text = re.sub(r"\[([^][]+)\]\(([\w-]+\.md)[^)]*\)", r"\1 (\2)", text)
    return re.sub(r"\[([^][]+)\]\([^)]+\)", r"\1", text)


def table(block: str) -> list[str]:
    """The first column heads an item, the last is its text, and any other is added by name."""
    titles, _, *rows = (
        [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in block.splitlines()
    )
    lines = []
    for heading, *middle, text in rows:
        notes = [
            f"({name}: {cell})" for name, cell in zip(titles[1:-1], middle, strict=True) if cell
        ]
        lines += roff.item(roff.prose(heading), " ".join([text, *notes]))
    return lines


def convert(block: str) -> list[str]:
    if block.startswith("```"):
        return roff.example(block.splitlines()[1:-1])
    block = without_links(block)
    marker, _, text = block.partition(" ")
    if marker in ("#", "##"):
        return [f".SH {roff.escape(text.upper()) if marker == '##' else 'DESCRIPTION'}"]
    if marker == "###":
        return [f".SS {roff.escape(text)}"]
    if marker == "|":
        return table(block)
    if marker == "-":
        return [line for item in text.split("\n- ") for line in (r".IP \(bu 2", roff.prose(item))]
    return roff.paragraph(block)


def main(version: str, source: Path, output: Path) -> None:
    lines = roff.title("tare.yml", 5, "a project's benchmarks, and how tare builds them", version)
    text = source.read_text(encoding="utf-8")
    for block in re.findall(r"(?ms)^```.*?^```|^\S.*?(?=\n\n|\n?\Z)", text):
        lines += convert(block)
    lines += roff.section(
        "See also",
        [roff.reference("tare", 1)]
        + roff.paragraph(
            "The .md pages named here are in PREFIX/share/doc/tare, and a JSON Schema for editors"
            " is PREFIX/share/tare/tare.schema.json."
        ),
    )
    output.write_text(roff.join(lines))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))

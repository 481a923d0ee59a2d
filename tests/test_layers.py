"""Includes flow one way, and each third-party header belongs to one module."""

import re

# A module includes only its own headers and those of rows above it.
ROWS = [
    {"base", "stats"},
    {"model", "git", "check"},
    {"config", "symbol", "compare"},
    {"format"},
    {"trace", "store", "schedule"},
    {"workspace", "trial"},
    {"instrument", "harness"},
    {"measure", "report"},
    {"cli"},
]
RANK = {module: rank for rank, row in enumerate(ROWS) for module in row}
# zlib is not listed: format has it for gzip, and symbol for the checksum of a debug file.
OWNERS = {
    "jansson": "base",
    "yaml": "config",
    "sqlite3": "store",
    "tommath": "check",
    "zstd": "format",
    "elfutils": "symbol",
    "gelf": "symbol",
    "libelf": "symbol",
    "dwarf": "symbol",
    "libiberty": "symbol",
}


def includes(directory):
    """Gives each file, its module, and the first word of each header that it includes."""
    for path in directory.rglob("*.[ch]"):
        for bracket, name in re.findall(r'^#include ([<"])([\w-]+)[/.]', path.read_text(), re.M):
            yield path, path.relative_to(directory).parts[0], bracket == "<", name


def test_includes_flow_one_way(root):
    assert {path.name for path in (root / "src").iterdir() if path.is_dir()} == set(RANK)
    assert not [
        (str(path), name)
        for path, module, system, name in includes(root / "src")
        if not system and name != module and RANK.get(name, -1) >= RANK[module]
    ]


def test_each_library_belongs_to_one_module(root):
    assert not [
        (str(path), name)
        for path, module, system, name in includes(root / "src")
        if system and OWNERS.get(name, module) != module
    ]


def test_code_in_the_measured_process_uses_nothing_of_the_programs(root):
    assert not [
        (str(path), name)
        for path, _, system, name in includes(root / "runtime")
        if name == "glib" or (system and name in OWNERS)
    ]

"""The engine's includes flow one way, and only arch/ knows the processor."""

import graphlib
import re
from pathlib import Path

ENGINE = Path(__file__).parents[2] / "runtime/counter"
LAYERS = ["base", "arch", "core", "probes", "linux"]
CONTRACTS = ["record.h", "file_remarks.h"]  # with tare
SOURCES = sorted(path for path in ENGINE.rglob("*") if path.suffix in (".c", ".h", ".S"))
REGISTERS = re.compile(
    r"\b(r[a-d]x|r[sd]i|r[sbi]p|r8|r9|r1[0-5]|REG_\w+|FLAG_TRAP|R[A-D]X|RSP|__asm__)\b"
)


def layer_of(path):
    return path.relative_to(ENGINE).parts[0]


def includes_of(path):
    """A name that is not under the engine's directory is the port's."""
    names = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
    found = [ENGINE / n if (ENGINE / n).exists() else ENGINE / "arch/x86_64" / n for n in names]
    return [header for header in found if header.exists() and header.name not in CONTRACTS]


def test_every_folder_is_a_layer():
    assert {layer_of(path) for path in SOURCES} == {*LAYERS, *CONTRACTS}


def test_no_layer_includes_a_higher_one():
    upward = [
        (str(path), str(header))
        for path in SOURCES
        for header in includes_of(path)
        if LAYERS.index(layer_of(header)) > LAYERS.index(layer_of(path))
        and header.name != "machine.h"
    ]
    assert upward == []
    assert includes_of(ENGINE / "arch/x86_64/machine.h") == []


def test_the_port_is_reached_through_one_header():
    used = {
        header.name
        for path in SOURCES
        for header in includes_of(path)
        if layer_of(header) == "arch" and layer_of(path) != "arch"
    }
    assert used == {"arch.h", "machine.h"}


def test_headers_form_no_cycle():
    graph = {path: includes_of(path) for path in SOURCES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(SOURCES)


def test_portable_layers_name_no_register():
    portable = [path for path in SOURCES if layer_of(path) != "arch"]
    assert [path.name for path in portable if REGISTERS.search(path.read_text())] == []

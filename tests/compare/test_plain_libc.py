"""Verdicts on a machine that lacks the C library's debug symbols, as most CI machines do."""

import subprocess
from pathlib import Path


def test_memory_layout_is_recognised_in_nameless_routines(tare, tmp_path_factory, compiled):
    strings = compiled(Path(__file__).with_name("programs") / "strings.c", "-O1")
    libc = subprocess.check_output(["cc", "-print-file-name=libc.so.6"], text=True).strip()
    folder = tmp_path_factory.mktemp("lib")
    # Debug symbols are found through these two.
    links = ["--remove-section=.note.gnu.build-id", "--remove-section=.gnu_debuglink"]
    subprocess.run(["objcopy", *links, libc, folder / "libc.so.6"], check=True)

    def compare(base, head, status):
        flags = "--mode", "instructions", "--env", f"LD_LIBRARY_PATH={folder}", "--commands"
        return tare("compare", *flags, f"{strings} {base}", f"{strings} {head}", status=status)

    assert "comes from memory layout" in compare("0100 0011", "4085 0011", 0).stdout
    longer = compare("0000 0011", "0000 4000", 1).stdout
    assert "[libc.so.6" in longer
    assert "memory layout, as" not in longer

"""Counting with the call graph costs in proportion to what the program makes."""

import os
import subprocess
import tempfile
from functools import partial

from peers import ROOT, TARE, finish, growth

USUAL = {"regions": 300, "processes": 50, "threads": 200, "mappings": 3000}


def command(what: str, number: int) -> list[str]:
    flags = ["--suite"] if what == "regions" else []
    counting = ["--mode", "instructions", "--engine", "native", "--profile", "out.pprof", *flags]
    return [str(TARE), "run", *counting, "--", "./crowd", what, str(number)]


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    source = ROOT / "bench/programs/crowd.c"
    subprocess.run(["gcc", "-g", "-O1", "-pthread", source, "-o", "crowd"], check=True)
    for what, usual in USUAL.items():
        growth(f"{usual} {what}", partial(command, what), usual)
finish()

"""Runs one case through both tare-filecheck and LLVM's FileCheck."""

import os
import subprocess
from dataclasses import dataclass, field

FILECHECK = "/usr/lib/llvm-19/bin/FileCheck"


@dataclass
class Case:
    """Text is Latin-1, so that a character is a byte."""

    checks: str
    text: str
    flags: list = field(default_factory=list)
    options: str = ""  # FILECHECK_OPTS


class Oracle:
    def __init__(self, build, directory):
        self.program = build / "tare-filecheck"
        self.directory = directory

    def start(self, program, case, options):
        with open(self.directory / "input", "rb") as text:
            return subprocess.Popen(
                [program, "checks", *(flag.encode("latin-1") for flag in case.flags)],
                cwd=self.directory,
                stdin=text,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={
                    **os.environ,
                    "FILECHECK_OPTS": options,
                    "LLVM_DISABLE_SYMBOLIZATION": "1",
                },
            )

    def statuses(self, case, typos="off"):
        """Ours, then FileCheck's."""
        (self.directory / "checks").write_bytes(case.checks.encode("latin-1"))
        (self.directory / "input").write_bytes(case.text.encode("latin-1"))
        ours = self.start(self.program, case, f"--typos={typos} {case.options}")
        theirs = self.start(FILECHECK, case, case.options)
        return ours.wait(), theirs.wait()

    def agreed_status(self, case, typos="off"):
        """Where FileCheck crashes there is nothing to agree with, but tare must not crash."""
        ours, theirs = self.statuses(case, typos)
        assert ours == theirs or (theirs < 0 and ours in (0, 1, 2)), (
            f"tare exited with {ours} and FileCheck with {theirs} on {case!r:.3000}"
        )
        return ours

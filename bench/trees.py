"""What it costs to give each side its own copy of a large node_modules."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from peers import TARE, finish, measure, target

PACKAGES, FOLDERS, FILES = 1000, 5, 10
CONFIG = "modes: [instructions]\nbuild: 'true'\nbenchmarks: [{run: 'true'}]\n"


def commit(project: Path, text: str) -> None:
    (project / "index.js").write_text(text)
    who = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    subprocess.run(["git", "add", "-A"], cwd=project, check=True)
    subprocess.run(["git", *who, "commit", "-qm", text], cwd=project, check=True)


def make_project(project: Path) -> None:
    subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
    (project / ".gitignore").write_text("node_modules\n")
    (project / "tare.yml").write_text(CONFIG)
    for package in range(PACKAGES):
        for index in range(FOLDERS):
            folder = project / f"node_modules/package-{package}/lib/part-{index}"
            folder.mkdir(parents=True)
            for file in range(FILES):
                (folder / f"file-{file}.js").write_text(f"exports.n = {file};\n" * 100)


def compare_new_sides(project: Path, round_number: int) -> float:
    """The whole comparison's seconds. Neither side has been laid out before."""
    commit(project, f"base {round_number}")
    (project / "index.js").write_text(f"head {round_number}")
    return measure([TARE, "compare", "HEAD"], runs=1, cwd=project).wall_s


def hard_link_sides(project: Path, scratch: Path) -> float:
    sides = [scratch / "base", scratch / "head"]
    seconds = sum(
        measure(["cp", "-al", project / "node_modules", side], 1).wall_s for side in sides
    )
    for side in sides:
        shutil.rmtree(side)
    return seconds


def main(scratch: Path) -> None:
    project = scratch / "project"
    os.environ["TARE_TREES"] = str(scratch / "trees")
    make_project(project)
    probe: list[str | Path] = ["cp", "--reflink=always", project / "tare.yml", scratch / "clone"]
    clones = subprocess.run(probe, capture_output=True).returncode == 0
    # Linking a file changes its ctime, so that comes before tare's first look at it.
    linking = min(hard_link_sides(project, scratch) for _ in range(2))
    first = compare_new_sides(project, 0)
    later = [compare_new_sides(project, round_number) for round_number in (1, 2)]

    print(f"  {PACKAGES * FOLDERS * FILES:,} files, {'with' if clones else 'without'} cloning")
    for what, seconds, bound in (
        ("first", first, None),
        ("second", later[0], 2),
        ("third", later[1], 2),
    ):
        target(
            f"{what} comparison over hard-linking both sides",
            seconds / linking,
            at_most=bound,
            detail=f"{seconds:.2f} s against {linking:.2f} s",
        )
    finish()


with tempfile.TemporaryDirectory() as name:
    main(Path(name))

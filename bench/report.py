"""How soon large HTML reports respond in Chromium."""

import json
import random
import subprocess
import tempfile
from pathlib import Path

from peers import ROOT, TARE, finish, measure, target


def write_stacks(path: Path, count: int, seed: int) -> None:
    """The same distinct stacks for every seed, each branching off an earlier one."""
    shape, costs = random.Random(0), random.Random(seed)
    stacks = {"main": None}
    listed = ["main"]
    while len(stacks) < count:
        calls = [f"module::function_{shape.randrange(5000)}" for _ in range(shape.randint(1, 4))]
        stack = ";".join([shape.choice(listed), *calls])
        stacks[stack] = None
        listed.append(stack)
    path.write_text("".join(f"{stack} {costs.randint(1, 100)}\n" for stack in stacks))


def write_comparison(scratch: Path, count: int) -> Path:
    """One real comparison, with counts, times and profiles, copied under many names."""
    path = scratch / "many.tare"
    commands = [f"sort {order} /etc/passwd" for order in ("-u", "-R")]
    words = ["compare", "--budget", "1s", "--store", str(scratch / "store"), "--save", str(path)]
    measure([TARE, *words, "--commands", *commands], runs=1, status=(0, 1), cwd=scratch)
    saved = json.loads(path.read_text())
    for side in saved["base"], saved["head"]:
        (only,) = side["benchmarks"]
        side["benchmarks"] = [{**only, "name": f"case {index}"} for index in range(count)]
    path.write_text(json.dumps(saved))
    return path


def time_report(what: str, words: list[str | Path], page: Path) -> None:
    cost = measure([TARE, *words, "--format", "html", "-o", page], runs=1, status=(0, 1))
    target(f"{what}: writing, s", cost.wall_s, detail=f"{page.stat().st_size / 1e6:.1f} MB")
    driver = ROOT / "bench/programs/time_page.mjs"
    times = json.loads(subprocess.check_output(["node", driver, page]))
    target(f"{what}: loaded and drawn, s", times.pop("load") / 1000, at_most=1)
    slowest = max(times, key=times.get)
    target(f"{what}: slowest action, s", times[slowest] / 1000, at_most=1, detail=slowest)


subprocess.run([ROOT / "tests/web/prepare"], check=True, stdout=subprocess.DEVNULL)
with tempfile.TemporaryDirectory() as directory:
    scratch = Path(directory)
    profiles = [scratch / "base.folded", scratch / "head.folded"]
    for seed, profile in enumerate(profiles):
        write_stacks(profile, 100_000, seed + 1)
    time_report("100,000 stacks", ["diff", *profiles], scratch / "stacks.html")
    many = write_comparison(scratch, 1000)
    time_report("1,000 benchmarks", ["show", many], scratch / "many.html")
finish()

"""Write folded stacks, a Callgrind profile and Go's benchmark output: texts.py DIRECTORY."""

import random
import sys
from pathlib import Path

DIRECTORY = Path(sys.argv[1])
NAMES = [f"package{i // 50}::function{i}" for i in range(2000)]
random.seed(1)

with (DIRECTORY / "stacks.folded").open("w") as file:
    for _ in range(10_000):
        stack = random.choices(NAMES, k=random.randint(3, 20))
        print(";".join(["main", *stack]), random.randint(1, 100), file=file)

with (DIRECTORY / "callgrind.out").open("w") as file:
    print("# callgrind format\nevents: Ir", file=file)
    for name in NAMES:
        print(f"fl={name.partition(':')[0]}.c\nfn={name}", file=file)
        for line in range(1, 40):
            print(line, random.randint(1, 1000), file=file)

with (DIRECTORY / "go.txt").open("w") as file:
    for number in range(500):
        for _ in range(10):
            time = 1000 + random.random() * 20
            print(f"BenchmarkCase{number}-2 1000 {time:.1f} ns/op 64 B/op 2 allocs/op", file=file)

"""Pairs of released programs that do the same job on the same input, for bench/verdicts.py.

Old and new versions come from conda-forge, through micromamba; the rest are Debian's, as
verdicts.packages lists them. The inputs are made from a fixed seed.
"""

import json
import math
import random
import subprocess
from pathlib import Path

LIBRARIES = "/usr/lib/x86_64-linux-gnu"
LETTERS = "e" * 12 + "t" * 9 + "ao" * 8 + "in" * 7 + "sr" * 6 + "h" * 5 + "ld" * 4 + "cumfpgwybvk"
MEBIBYTE = 1 << 20

# Name, package, old and new version, and the command, whose program is in the package's bin/.
VERSIONS = [
    ("zstd-compress", "zstd", "1.4.4", "1.5.7", "zstd -q -9 --single-thread -c {0}/text2"),
    ("xz-decompress", "xz", "5.2.6", "5.8.1", "xz -T1 -d -c {0}/text8.xz"),
    ("lz4-compress", "lz4-c", "1.8.3", "1.9.4", "lz4 -q -1 -c {0}/text32"),
    ("brotli-compress", "brotli", "1.0.9", "1.1.0", "brotli -q 5 -c {0}/text2"),
    ("libdeflate-compress", "libdeflate", "1.8", "1.24", "libdeflate-gzip -6 -c {0}/text4"),
    ("sqlite-vm", "sqlite", "3.32.3", "3.50.4", "sqlite3 -batch -init {0}/vm.sql :memory: .quit"),
    ("jq-group", "jq", "1.6", "1.7.1", "jq -c -f {0}/group.jq {0}/records.json"),
    ("python-calls", "python", "3.10.18", "3.11.13", "python3 -S {0}/calls.py"),
    ("perl-words", "perl", "5.26.2", "5.32.1", "perl {0}/words.pl {0}/text2"),
    ("sort-text", "coreutils", "8.31", "9.5", "sort --parallel=1 -S 200M {0}/text16"),
    ("wc-words", "coreutils", "8.31", "9.5", "wc -w {0}/text16"),
    ("jpeg-decode", "libjpeg-turbo", "2.0.5", "3.1.0", "djpeg {0}/image.jpg"),
]
ENVIRONMENT = {"LC_ALL": "C", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0"}

SCRIPTS = {
    "group.jq": "group_by(.group) | map({g: .[0].group, n: length, top: (map(.score) | max)})",
    "vm.sql": """
WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 300000)
SELECT sum(i * i % 97), max(i * 31 % 1009), count(*) FROM c WHERE i % 3 <> 0;""",
    "calls.lua": """
local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
print(string.format("%d", fib(30)))""",
    "trees.lua": """
local function make(d) if d == 0 then return {} end return {make(d - 1), make(d - 1)} end
local function size(t) if t[1] then return 1 + size(t[1]) + size(t[2]) end return 1 end
local kept, sum = make(15), 0
for i = 1, 40 do sum = sum + size(make(11)) end
print(string.format("%d %d", sum, size(kept)))""",
    "calls.py": """
class V:
    def __init__(s, x, y): s.x = x; s.y = y
    def add(s, o): return V(s.x + o.x, (s.y + o.y) % 1000)
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def main():
    a, b = V(0, 0), V(1, 7)
    for i in range(150000): a = a.add(b)
    print(a.x, a.y, fib(26))
main()""",
    "words.pl": r'my %n; while (<>) { $n{lc $1}++ while /(\w+)/g } print scalar(keys %n), "\n";',
}


def install(directory: Path, package: str, version: str) -> Path:
    """Gives the package's bin/."""
    prefix = directory / "pkg" / f"{package}-{version}"
    if not (prefix / ".done").exists():
        options = "create -q -y --override-channels -c conda-forge --no-pyc -p"
        subprocess.run(
            ["micromamba", *options.split(), prefix, f"{package}=={version}"], check=True
        )
        (prefix / ".done").touch()
    return prefix / "bin"


class Prose:
    """Words and phrases whose frequencies follow Zipf's law, so that they compress as text does."""

    def __init__(self) -> None:
        self.random = random.Random(20240229).random  # the one method that versions agree on
        self.words = [self.spell(rank) for rank in range(30000)]
        self.phrases = [self.some(self.words, 1 + self.below(4)) for _ in range(60000)]

    def below(self, limit: int) -> int:
        return int(self.random() * limit)

    def spell(self, rank: int) -> str:
        length = 2 + self.below(3) + self.below(2 + int(math.log(rank + 1)))
        return "".join(LETTERS[self.below(len(LETTERS))] for _ in range(length))

    def some(self, items: list[str], count: int) -> str:
        return " ".join(items[int(len(items) ** self.random()) - 1] for _ in range(count))

    def line(self) -> str:
        return self.some(self.phrases, 2 + self.below(7)).capitalize() + ".\n"

    def record(self, number: int) -> dict[str, object]:
        return {
            "id": number,
            "name": self.some(self.words, 2),
            "group": self.words[self.below(50)],
            "score": self.below(10**6) / 100,
            "tags": self.some(self.words, self.below(5)).split(),
        }

    def image(self) -> bytes:
        def shade(x: int, y: int, colour: int) -> int:
            waves = 60 * math.sin(x / (23 + 9 * colour) + y / 31)
            waves += 40 * math.sin(y / (7 + colour) * math.cos(x / 90))
            return int(113 + waves + 30 * self.random())

        tile = [bytes(shade(x, y, c) for x in range(509) for c in range(3)) for y in range(251)]
        rows = ((tile[y % len(tile)] * 9)[: 4096 * 3] for y in range(3072))
        return b"P6\n4096 3072\n255\n" + b"".join(rows)


def make_inputs(directory: Path) -> Path:
    inputs = directory / "inputs"
    if (inputs / ".done").exists():
        return inputs
    inputs.mkdir(parents=True, exist_ok=True)
    prose = Prose()
    text = "".join(prose.line() for _ in range(560000)).encode()
    for size in 2, 4, 8, 16, 32:
        (inputs / f"text{size}").write_bytes(text[: text.rindex(b"\n", 0, size * MEBIBYTE) + 1])
    (inputs / "records.json").write_text(json.dumps([prose.record(i) for i in range(15000)]))
    (inputs / "image.ppm").write_bytes(prose.image())
    for name, command in {
        "text8.xz": f"{install(directory, 'xz', '5.8.1')}/xz -T1 -2 -c text8",
        "text16.gz": "gzip -n -c text16",
        "image.jpg": f"{install(directory, 'libjpeg-turbo', '3.1.0')}/cjpeg -quality 90 image.ppm",
    }.items():
        (inputs / name).write_bytes(subprocess.check_output(command.split(), cwd=inputs))
    (inputs / ".done").touch()
    return inputs


def versions(
    directory: Path, rows: list[tuple[str, str, str, str, str]], scripts: dict[str, str]
) -> dict[str, tuple[str, str]]:
    inputs = make_inputs(directory)
    for name, script in scripts.items():
        (inputs / name).write_text(script + "\n")
    found = {}
    for name, package, old, new, command in rows:
        older, newer = (
            f"{install(directory, package, version)}/{command.format(inputs)}"
            for version in (old, new)
        )
        found[name] = older, newer
    return found


def pairs(directory: Path) -> dict[str, tuple[str, str]]:
    """Each pair's name, and its older and newer command. What is missing is put in `directory`."""
    inputs, found = make_inputs(directory), versions(directory, VERSIONS, SCRIPTS)

    def under(library: str, command: str) -> tuple[str, str]:
        return f"env LD_PRELOAD= {command}", f"env LD_PRELOAD={LIBRARIES}/{library} {command}"

    return found | {
        "gunzip-pigz": (f"gzip -dc {inputs}/text16.gz", f"pigz -p 1 -dc {inputs}/text16.gz"),
        "lua-trees": (f"lua5.2 {inputs}/trees.lua", f"lua5.3 {inputs}/trees.lua"),
        "lua-calls": (f"lua5.3 {inputs}/calls.lua", f"lua5.4 {inputs}/calls.lua"),
        "sha256-openssl": (
            f"{install(directory, 'coreutils', '8.31')}/sha256sum -b {inputs}/text32",
            f"{install(directory, 'openssl', '3.5.4')}/openssl dgst -sha256 -r {inputs}/text32",
        ),
        "jemalloc-lua": under("libjemalloc.so.2", f"lua5.4 {inputs}/trees.lua"),
        "tcmalloc-sqlite": under("libtcmalloc_minimal.so.4", found["sqlite-vm"][1]),
    }

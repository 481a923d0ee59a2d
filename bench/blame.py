"""Plants slowdowns of many kinds, and sees whether the edited function is named first.

Each is committed alone, and again beside the renaming of a costlier function. Arguments choose
among the programs: `blame.py shop.c shop.py`.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from peers import ROOT, TARE, finish, target

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
RECENT_PYTHON = CACHE / "tare-test-harnesses/bin/python3"
# That one comparison takes beside its base.
MOST_HEADS = 14
CONFIGURATIONS = {
    "shop.c": "build: gcc -O3 -g shop.c -o shop\nbenchmarks: [{name: shop, run: ./shop}]",
    "shop.cc": "build: g++ -O1 -g shop.cc -o shop\nbenchmarks: [{name: shop, run: ./shop}]",
    "shop.py": f"benchmarks: [{{name: shop, run: {RECENT_PYTHON} -S shop.py}}]",
    "shop.mjs": "benchmarks: [{name: shop, run: node --single-threaded shop.mjs}]",
    "shop.rs": "build: rustc -O -g shop.rs\nbenchmarks: [{name: shop, run: ./shop}]",
    "shop.go": "build: go build shop.go\nbenchmarks: [{name: shop, run: ./shop}]",
    "Shop.java": "build: javac Shop.java\nbenchmarks: [{name: shop, run: java Shop}]",
}


@dataclass
class Plant:
    kind: str
    function: str
    old: str
    new: str


PLANTS = {
    "shop.c": [
        Plant("more work", "checksum", "33 + bytes[i];", "33 + bytes[i] % (sink | 7);"),
        Plant("a larger argument", "store", "COUNT / 2", "COUNT"),
        Plant(
            "an added call", "store", "    sink++;\n}", "    sink += checksum(text, COUNT / 2);\n}"
        ),
        Plant("a longer loop of calls", "look_up_all", "i += 64", "i += 8"),
        Plant("deeper recursion", "serve", "depth(6)", "depth(10)"),
        Plant(
            "a copy",
            "check_out",
            "sink = first_price(&basket);",
            "sink = first_price(memcpy(malloc(sizeof basket), &basket, sizeof basket));",
        ),
        Plant(
            "a library call",
            "store",
            "    sink++;\n}",
            "    qsort(text, 300, 1, (__compar_fn_t)strcmp);\n}",
        ),
        Plant("lost inlining", "clamp", "static inline int", "APART static int"),
        Plant(
            "lost vectorisation",
            "sum",
            "i < COUNT; i++)\n        total",
            "i < COUNT && total >= 0; i++)\n        total",
        ),
        Plant(
            "a worse container",
            "find",
            "return bsearch(&wanted, numbers, COUNT, sizeof wanted, order) != NULL;",
            "int at = 0;\n    while (order(&numbers[at], &wanted))\n        at++;\n    return at;",
        ),
    ],
    "shop.cc": [
        Plant("a copy", "lengths", "const auto &each", "auto each"),
        Plant("a worse container", "tally", "std::unordered_map<size_t", "std::map<size_t"),
        Plant("a temporary", "join", "all += part", "all = all + part"),
    ],
    "shop.py": [
        Plant("more work", "checksum", "state ^= step", "state ^= step * step % 7"),
        Plant("a larger argument", "store", "checksum(2000)", "checksum(6000)"),
        Plant("an added call", "store", "checksum(2000)", "checksum(2000) + checksum(2000)"),
        Plant("a copy", "check_out", "first_price(NUMBERS)", "first_price(list(NUMBERS))"),
        Plant("a worse container", "look_up_all", "set(NUMBERS)", "tuple(NUMBERS)"),
    ],
    "shop.mjs": [
        Plant("more work", "checksum", "% 1013;", "% 1013 + Math.floor(Math.sin(step) + 1);"),
        Plant("an added call", "store", "    sink++;", "    checksum(30000);"),
        Plant("a copy", "checkOut", "firstPrice(numbers)", "firstPrice([...numbers])"),
        Plant(
            "a worse container",
            "lookUpAll",
            "known.has(number)",
            "numbers.includes(number + 0.5) + known.size",
        ),
    ],
    "shop.rs": [
        Plant("more work", "label", "number.to_string()", 'format!("{number:>12}")'),
        Plant(
            "an added call",
            "invoice",
            "total(order) as",
            "total(order).max(total(black_box(order))) as",
        ),
        Plant(
            "a copy", "invoice", "order.customer.len()", "black_box(order.customer.clone()).len()"
        ),
        Plant("lost inlining", "with_tax", "#[inline]", "#[inline(never)]"),
        Plant(
            "lost vectorisation",
            "total",
            ".sum()",
            ".fold(0, |sum, &each| sum.checked_add(each).unwrap())",
        ),
        Plant(
            "a worse container",
            "count_stock",
            "vec![0u32; 512];\n    for &price in prices {\n        stock[price as usize % 512]",
            "BTreeMap::new();\n    for &price in prices {\n"
            "        *stock.entry(price % 512).or_insert(0)",
        ),
    ],
    "shop.go": [
        Plant("more work", "weigh", "grams += parcel", "grams += parcel % (sink | 5)"),
        Plant("an added call", "ship", "weigh(parcels)", "weigh(parcels) + weigh(parcels)"),
        Plant("a copy", "checkOut", "sink += weigh(each.", "own := *each\n\t\tsink += weigh(own."),
        Plant("lost inlining", "discount", "func discount", "//go:noinline\nfunc discount"),
        Plant("a worse container", "countStock", "var stock [512]int", "stock := map[int]int{}"),
    ],
    "Shop.java": [
        Plant("more work", "weigh", "* 3 + parcel;", "* 3 + parcel + grams % 1009;"),
        Plant("an added call", "ship", "weigh(prices);", "weigh(prices) + weigh(prices);"),
        Plant("a copy", "checkOut", "prices[step]", "Arrays.stream(prices).toArray()[step]"),
        Plant("a worse container", "findStock", "new HashSet", "new LinkedList"),
    ],
}


def commit(directory: Path, files: dict[str, str]) -> str:
    for name, text in files.items():
        (directory / name).write_text(text)
    git = [
        "git",
        "-C",
        str(directory),
        "-c",
        "user.name=tare",
        "-c",
        "user.email=tare@example.invalid",
    ]
    for words in ["init", "-q"], ["add", *files], ["commit", "-qm", "change"]:
        subprocess.run([*git, *words], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def bare_name(name: str) -> str:
    """ "weigh" for "py::weigh", "shop::weigh", "main.weigh" and "long Shop.weigh(int[])"."""
    return re.split(r"::|[. ]", name.partition("(")[0])[-1]


def blamed_functions(directory: Path, base: str, heads: list[str]) -> list[list[str]]:
    """Their names for each head, from the first."""
    words = ["compare", base, *heads, "--mode", "instructions", "--threshold", "0.1%"]
    result = subprocess.run(
        [TARE, *words, "--format", "json"], cwd=directory, capture_output=True, text=True
    )
    if result.returncode > 1:
        sys.exit(f"tare exited with {result.returncode}: {result.stdout}{result.stderr}")
    return [
        [function["name"] for function in comparison["benchmarks"][0]["functions"]]
        for comparison in json.loads(result.stdout)["comparisons"]
    ]


def try_program(name: str) -> list[int]:
    """The place of the edited function for each slowdown, from 1; or 0 where it is not listed."""
    source = (ROOT / "bench/programs/blame" / name).read_text()
    trials = []
    for plant in PLANTS[name]:
        if source.count(plant.old) != 1:
            sys.exit(f"{name} does not have {plant.old!r} exactly once")
        slowed = source.replace(plant.old, plant.new)
        trials += [
            (plant, "", slowed),
            (plant, " and a rename", slowed.replace("scan", "scan_all")),
        ]
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        base = commit(directory, {name: source, "tare.yml": CONFIGURATIONS[name]})
        heads = [commit(directory, {name: text}) for _, _, text in trials]
        for first in range(0, len(heads), MOST_HEADS):
            found += blamed_functions(directory, base, heads[first : first + MOST_HEADS])
    places = []
    for (plant, beside, _), names in zip(trials, found, strict=True):
        bare = [bare_name(each) for each in names]
        places.append(bare.index(plant.function) + 1 if plant.function in bare else 0)
        if places[-1] != 1:
            print(f"  {name}, {plant.kind}{beside} in {plant.function}: named {names[:3]}")
    return places


chosen = sys.argv[1:] or list(PLANTS)
if "shop.py" in chosen:
    subprocess.run([ROOT / "tests/harness/prepare"], check=True, stdout=subprocess.DEVNULL)
found = [place for program in chosen for place in try_program(program)]
target("slowdowns planted", len(found), at_least=None if sys.argv[1:] else 30)
target("the edited function is first, %", 100 * found.count(1) / len(found), at_least=90)
among_three = sum(1 <= place <= 3 for place in found)
target("it is among the first three, %", 100 * among_three / len(found), at_least=100)
finish()

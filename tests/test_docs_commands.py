"""Every tare command on a page of docs/ runs, in a small project that has the files it names."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"
# These pages' commands are run by tests that make the checkouts which they need.
TESTED_ELSEWHERE = {"ci.md", "tutorial.md"}
PROGRAMS = [
    "parse",
    "old",
    "new",
    "server",
    "sort",
    "slow",
    "fast",
    "app",
    "fetch",
    "customer",
]
HEADERS = ["shop.h", "CL/cl.h", "curl/curl.h", "sqlite3.h"]
HEADER = "int clCreateBuffer(int);\nint clReleaseMemObject(int);\nint sqlite3_exec(int);\n"
FILES = {
    "tare.yml": "build: make\nbudget: 50ms\nbenchmarks: [{name: parse, run: ./parse}]\n",
    "Makefile": "parse: bench/parse.c libshop.so\n\t$(CC) -g -I. $< ./libshop.so -o $@\n"
    "libshop.so: shop.c\n\t$(CC) -shared $< -o $@\n",
    "shop.c": HEADER.replace("(int);", "(int n) { for (int i = 0; i < 10000; i++); return n; }"),
    "bench/parse.c": '#include "shop.h"\n#include <stdlib.h>\n'
    "int main(void) { free(malloc(9));\n"
    "return clCreateBuffer(0) + clReleaseMemObject(0) + sqlite3_exec(0); }\n",
    "shop.yml": "{}\n",
    "calls.check": "CHECK: sqlite3_exce(\n",
    "bench.js": 'console.log("BenchmarkParse 1 100 ns/op");\n',
    "stacks": "main;malloc 1\n",
    "big.txt": "text\n" * 100,
    "old.txt": "BenchmarkParse 1 100 ns/op\n",
    "new.txt": "BenchmarkParse 1 100 ns/op\n",
    ".gitignore": "/*\n!/bench/\n",
    **dict.fromkeys(HEADERS, HEADER),
}
SEEDS = {
    "perf.data": "perf_data/file",
    "cpu.pb.gz": "pprof/stacks",
    "before.cpuprofile": "cpuprofile/nodes",
    "after.cpuprofile": "cpuprofile/nodes",
    "callgrind.out.4242": "callgrind/calls",
    "jit-1234.dump": "jitdump/two-loads",
    "script.txt": "perf_script/samples",
}
# What stands for a program or a recording that would take long to make.
STAND_INS = {
    "perf script": "cat script.txt",
    "-- ./bench": "-- node bench.js",
    "perf.data --callers": "stacks --callers",
}


def commands_of(page):
    """Each with whether the page shows it ending in an error."""
    found = []
    for block in re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text(), re.DOTALL):
        for match in re.finditer(
            r"(?m)^(?:\$ )?((?:perf script \| )?tare .*)\n(tare: (?!warn|found))?", block
        ):
            found.append((match[1], bool(match[2])))
    return found


PAGES = [
    one
    for one in sorted(DOCS.glob("*.md"))
    if one.name not in TESTED_ELSEWHERE and commands_of(one)
]


@pytest.fixture
def demo(tare, repository, root, tmp_path_factory):
    """After three releases, main has become slower, and the work tree slower still."""
    repository.write(FILES)
    repository.git("add", "--force", ".")
    for tag in "v1.0", "v1.1", "v1.2":
        repository.git("tag", tag, repository.commit())
    repository.commit({"shop.c": FILES["shop.c"].replace("10000", "30000")})
    repository.write({"shop.c": FILES["shop.c"].replace("10000", "90000")})
    subprocess.run(["make", "-s"], cwd=repository.path, check=True)
    for name in PROGRAMS[1:]:
        shutil.copy(repository.path / "parse", repository.path / name)
    for name, seed in SEEDS.items():
        shutil.copy(root / "tests/fuzz/seeds" / seed, repository.path / name)
    remote = tmp_path_factory.mktemp("remote")
    repository.git("init", "-q", "--bare", remote)
    repository.git("remote", "add", "origin", remote)
    return repository.path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_runs(tare, demo, page):
    environment = os.environ | {
        "PATH": f"{tare.path.parent}:{os.environ['PATH']}",
        "CPATH": str(demo),
    }
    commands = commands_of(page)
    if any(re.match(r"tare show( +(#|--)|$)", command) for command, _ in commands):
        tare("compare", "v1.2", "--mode", "instructions", status=1)
    for command, is_shown_failing in commands:
        for real, stand_in in STAND_INS.items():
            command = command.replace(real, stand_in)
        command = re.sub(r" --budget \S+", "", command)
        command = re.sub(r"^tare (compare|run|calibrate)\b", r"\g<0> --budget 50ms", command)
        command = re.sub(r"^tare init", "tare -C CL init", command)
        result = subprocess.run(
            command, shell=True, cwd=demo, env=environment, capture_output=True, text=True
        )
        may_regress = re.match("tare (compare|diff)", command) or is_shown_failing
        allowed = {0, *[1] * bool(may_regress), *[2] * (is_shown_failing and "trace" in command)}
        assert result.returncode in allowed, f"{command}\n{result.stdout}{result.stderr}"

"""Every command on a page of docs/ runs, in a small project that has the files it names."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"
# test_docs.py follows the tutorial, and tests/ci runs these recipes under their schedulers.
TESTED_ELSEWHERE = r"(?ms)\A# Tutorial.*|^### Shards with (Slurm|GNU parallel)$.*?(?=^##)"
PROGRAMS = [
    "old",
    "new",
    "server",
    "sort",
    "slow",
    "fast",
    "app",
    "fetch",
    "customer",
    "fib",
    "save",
]
HEADERS = ["shop.h", "CL/cl.h", "curl/curl.h", "sqlite3.h"]
HEADER = "int clCreateBuffer(int);\nint clReleaseMemObject(int);\nint sqlite3_exec(int);\n"
FILES = {
    "tare.yml": "build: make\nbudget: 50ms\ngate: [instructions]\n"
    "benchmarks: [{name: parse, run: ./parse}]\n",
    "Makefile": "parse: bench/parse.c libshop.so\n\t$(CC) -g -I. $< ./libshop.so -o $@\n"
    "libshop.so: shop.c\n\t$(CC) -shared $< -o $@\n",
    "shop.c": HEADER.replace("(int);", "(int n) { for (int i = 0; i < 10000; i++); return n; }"),
    "bench/parse.c": '#include "shop.h"\n#include <stdlib.h>\n'
    "int main(void) { free(malloc(9));\n"
    "return clCreateBuffer(0) + clReleaseMemObject(0) + sqlite3_exec(0); }\n",
    "churn.c": "#include <stdlib.h>\n"
    "int main(void) { for (int i = 0; i < 3000000; i++) free(malloc(9)); }\n",
    "shop.yml": "{}\n",
    "calls.check": "CHECK: sqlite3_exce(\n",
    "test/loop.ll": "; CKECK-SAME: align 8\n",
    "bench.js": 'console.log("BenchmarkParse 1 100 ns/op");\n',
    "bench.c": "#include <tare.h>\nTARE_BENCHMARK(parse) { TARE_LOOP { TARE_KEEP(1); } }\n",
    "go.mod": "module shop\n",
    "shop_test.go": 'package shop\nimport "testing"\nfunc BenchmarkParse(*testing.B) {}\n',
    "big.txt": "text\n" * 100,
    "old.txt": "BenchmarkParse 1 100 ns/op\n",
    ".gitignore": "/*\n!/bench/\n",
    **dict.fromkeys(HEADERS, HEADER),
}
SEEDS = {
    "cpu.pb.gz": "pprof/stacks",
    "before.cpuprofile": "cpuprofile/nodes",
    "after.cpuprofile": "cpuprofile/nodes",
    "callgrind.out.4242": "callgrind/calls",
    "jit-1234.dump": "jitdump/two-loads",
}
NEEDS_STORED_RUN = r"tare ((show|annotate)( +(#|--)|$)|log ')"
RECORD = "make churn && perf record -o perf.data -N -g -e cpu-clock:u -- ./churn"


def commands_of(page):
    """Each line of a block of shell, and each after a prompt, with the output shown below it."""
    found = []
    text = re.sub(TESTED_ELSEWHERE, "", page.read_text())
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text):
        if language == "sh":
            found += [(line, "") for line in block.replace("\\\n", "").splitlines()]
        found += re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block)
    return found


PAGES = [page for page in sorted(DOCS.glob("*.md")) if commands_of(page)]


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
    for name in PROGRAMS:
        shutil.copy(repository.path / "parse", repository.path / name)
    for name, seed in SEEDS.items():
        shutil.copy(root / "tests/fuzz/seeds" / seed, repository.path / name)
    remote = tmp_path_factory.mktemp("remote")
    repository.git("init", "-q", "--bare", remote)
    repository.git("remote", "add", "origin", remote)
    return repository


def statuses_of(command, shown):
    if re.match(r"tare (compare|diff|merge)", command):
        return (0, 1)
    return (2,) if re.match(r"tare: (?!warning|found)|\S+ error:", shown) else (0,)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_runs(tare, build, demo, page):
    environment = os.environ | {
        "PATH": f"{build}:{os.environ['PATH']}",
        "CPATH": str(demo.path),
        "PKG_CONFIG_PATH": str(build / "runtime/harness"),
        "CGO_ENABLED": "0",
        "GOFLAGS": "-benchtime=1x",
    }
    run = functools.partial(
        subprocess.run, shell=True, cwd=demo.path, env=environment, capture_output=True, text=True
    )
    commands = commands_of(page)
    if any("-o bench" in command for command, _ in commands):
        shutil.rmtree(demo.path / "bench")
    if any(re.match(NEEDS_STORED_RUN, command) for command, _ in commands):
        tare("compare", "v1.2", "--mode", "instructions", status=1)
    if any("perf.data" in command for command, _ in commands):
        recorded = run(RECORD)
        if "perf_event_paranoid" in recorded.stderr:
            pytest.skip("this machine does not allow sampling")
        assert recorded.returncode == 0, recorded.stderr
    for command, shown in commands:
        if command.startswith("cat "):
            demo.write({command.split()[1]: shown})
        command = re.sub(r" --budget \S+", "", command)
        command = re.sub(r"^tare (compare|run|calibrate)\b", r"\g<0> --budget 50ms", command)
        result = run(re.sub(r"^tare init", "tare -C CL init", command))
        assert result.returncode in statuses_of(command, shown), (
            f"{command}\n{result.stdout}{result.stderr}"
        )


def test_commands_in_sentences_and_tables_have_the_flags_that_they_name(tare):
    text = "".join(page.read_text() for page in DOCS.glob("*.md"))
    flags = {}
    for command, rest in re.findall(r"`tare ([a-z]+)\b([^`]*)`", text):
        flags.setdefault(command, set()).update(re.findall(r"--[a-z][a-z-]*", rest))
    for command, named in flags.items():
        assert named - {"--help"} <= set(re.findall(r"--[a-z-]+", tare(command, "--help").stdout))

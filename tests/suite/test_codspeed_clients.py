"""CodSpeed's own integrations, unmodified, which `prepare` installs."""

import os
import platform
import shutil
from pathlib import Path

import pytest

NODE_MODULES = Path(__file__).parent / "node/node_modules"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PYTHON = CACHE / "tare-test-codspeed/bin/python3"

LIBRARY = """
export function checksum(bytes) {
  let sum = 0;
  for (let pass = 0; pass < PASSES; pass++)
    for (let i = 0; i < bytes.length; i++) sum = (sum * 31 + bytes[i]) | 0;
  return sum;
}
export function copies() {
  return Array.from({ length: PASSES }, () => new ArrayBuffer(100000));
}
"""
TINYBENCH = """
import { withCodSpeed } from "@codspeed/tinybench-plugin";
import { Bench } from "tinybench";
import { checksum, copies } from "./library.js";
const bytes = new Uint8Array(5000).fill(7);
const bench = withCodSpeed(new Bench({ time: 40, warmupTime: 20 }));
bench.add("work", () => { globalThis.kept = process.argv[2] ? copies() : checksum(bytes); });
await bench.run();
"""
VITEST = """
import { bench, describe } from "vitest";
import { checksum } from "./library.js";
const bytes = new Uint8Array(5000).fill(7);
describe("library", () => {
  bench("work", () => { globalThis.kept = checksum(bytes); }, { time: 40, warmupTime: 20 });
});
"""
VITEST_CONFIG = """
import codspeed from "@codspeed/vitest-plugin";
export default { plugins: [codspeed()], cacheDir: ".cache" };
"""


def find_regression(tare, *words, **options):
    """The fewest pairs settle it, except on a busy machine, which then gets the time it needs."""
    document = tare.json("compare", *words, "--budget", "1s", status=(0, 1), **options)
    if document["verdict"] == "regressed":
        return document
    assert [benchmark["verdict"] for benchmark in document["benchmarks"]] == ["inconclusive"]
    return tare.json("compare", *words, "--budget", "150s", status=1, **options)


@pytest.fixture
def slowed(tare, repository):
    """Compares a Node project with a copy in which each function does `passes` times the work."""
    if not NODE_MODULES.is_dir():
        pytest.skip("tests/suite/prepare has not installed the Node clients")

    def compare(command, mode, passes):
        (repository.path / "node_modules").symlink_to(NODE_MODULES)
        repository.commit(
            {
                ".gitignore": "node_modules\n.cache\n",
                "package.json": '{"type": "module"}',
                "tare.yml": f"benchmarks:\n  - suite: {command}\n",
                "library.js": LIBRARY.replace("PASSES", "1"),
                "tiny.js": TINYBENCH,
                "wrapper": "#!/bin/sh\nnode tiny.js\n",
                "library.bench.js": VITEST,
                "vitest.config.js": VITEST_CONFIG,
            }
        )
        repository.write({"library.js": LIBRARY.replace("PASSES", str(passes))})
        document = find_regression(tare, "--mode", mode)
        assert repository.git("status", "--porcelain") == "M library.js"
        assert not [*repository.path.rglob("jit-*.dump"), *repository.path.rglob("isolate-*.log")]
        (result,) = document["benchmarks"]
        assert result["verdict"] == "regressed"
        return result, [diagnostic["code"] for diagnostic in document["diagnostics"]]

    return compare


def assert_sampler_names_checksum(result, codes):
    if "sampling-forbidden" in codes:
        pytest.skip("the gate failed as it should, but this machine forbids sampling")
    assert [function["name"] for function in result["functions"][:1]] == ["checksum"], codes


def test_tinybench_by_instructions(slowed):
    result, _ = slowed("node tiny.js", "instructions", 2)
    assert result["name"] == "tiny.js::work"
    if platform.machine() == "x86_64":
        assert result["metrics"]["instructions"]["engine"] == "native"
    assert result["metrics"]["instructions"]["ratio"] == pytest.approx(2, rel=0.1)
    assert result["functions"][0]["name"] == "checksum"
    assert result["functions"][0]["file"] == "library.js"


def test_tinybench_by_time_behind_a_script(slowed):
    assert_sampler_names_checksum(*slowed("./wrapper", "time", 100))


def test_tinybench_by_memory(slowed):
    result, _ = slowed("node tiny.js copies", "memory", 4)
    allocated = result["metrics"]["allocated_bytes"]
    assert allocated["head"] - allocated["base"] == pytest.approx(300000, rel=0.05)
    assert result["functions"][0]["file"] == "library.js"


def test_vitest_by_time(slowed):
    result, codes = slowed("node_modules/.bin/vitest bench --run", "time", 100)
    assert result["name"] == "library.bench.js::library::work"
    assert_sampler_names_checksum(result, codes)


def test_the_node_example(tare, repository, root):
    if not NODE_MODULES.is_dir():
        pytest.skip("tests/suite/prepare has not installed the Node clients")
    ignored = shutil.ignore_patterns("node_modules")
    shutil.copytree(root / "examples/node", repository.path, dirs_exist_ok=True, ignore=ignored)
    repository.commit()
    (repository.path / "node_modules").symlink_to(NODE_MODULES)
    assert tare("list").stdout.split() == ["bench.js::countWords", "bench.js::mostFrequent"]


def test_pytest_codspeed(tare, repository, root, by_name):
    if not PYTHON.exists():
        pytest.skip("tests/suite/prepare has not installed pytest-codspeed")
    shutil.copytree(root / "examples/python", repository.path, dirs_exist_ok=True)
    repository.commit()
    source = (repository.path / "intervals.py").read_text()
    repository.write(
        {"intervals.py": source.replace("sorted(intervals)", "sorted(intervals * 100)")}
    )
    path = {"PATH": f"{PYTHON.parent}:{os.environ['PATH']}"}
    result = by_name(find_regression(tare, "--mode", "time", "--filter", "*merge", env=path))
    metrics = result["test_intervals.py::test_merge"]["metrics"]
    assert metrics["wall_time"]["verdict"] == "regressed"


def test_init_converts_a_configuration(tare, repository, linked, by_name):
    benchmarks = f"- {{name: whole, exec: 'true'}}\n- entrypoint: {linked('own_harness.c')} a=1\n"
    repository.commit({".codspeed.yml": f"benchmarks:\n{benchmarks}"})
    tare("init")
    assert list(by_name(tare.json("run", "--mode", "instructions"))) == ["whole", "a"]

"""Small projects on real harnesses, each with a `planted` benchmark and others that stay."""

import fcntl
import os
import re
import shutil
from pathlib import Path

import pytest

PROJECTS = Path(__file__).parent / "projects"
NEWER = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tare-test-harnesses"
DEBIAN_CRATES = """[source.crates-io]
replace-with = "debian"

[source.debian]
directory = "/usr/share/cargo/registry"
"""


class Sample:
    def __init__(self, repository, tare):
        self.repository, self.tare, self.path = repository, tare, repository.path
        self.env = {}

    def create(self, name, work, renamed=None, more=None):
        """`work` has the constants. `renamed` takes paths under projects/ to places here."""
        shutil.copytree(PROJECTS / name, self.path, dirs_exist_ok=True)
        for source, place in (renamed or {}).items():
            self.repository.write({place: (PROJECTS / source).read_text()})
        self.repository.write(more or {})
        self.work = self.path / work
        self.repository.commit()
        self.tare("init", env=self.env)
        self.repository.commit()

    def create_rust(self, name):
        more = {".cargo/config.toml": DEBIAN_CRATES, ".gitignore": "/target\n"}
        self.create(name, "src/lib.rs", {"lib.rs": "src/lib.rs"}, more)

    def set(self, name, value):
        text, count = re.subn(rf"\b({name}(: \w+)? = )\w+", rf"\g<1>{value}", self.work.read_text())
        assert count == 1
        self.work.write_text(text)

    def plant(self, broken="true"):
        """Adds a tenth to one function, triples all set-up, and breaks what is there to break."""
        self.set("STEPS", 1100)
        self.set("PREPARATION", 15000)
        self.set("BROKEN", broken)

    def compare(self, *words):
        return Found(self.tare.json("compare", "HEAD", *words, env=self.env, status=(0, 1, 3)))

    def run(self, *words):
        return Found(self.tare.json("run", *words, env=self.env, status=(0, 3)))

    def check_allocations(self, *parts):
        """The measured part allocates 48 bytes, and set-up much more."""
        found = self.run("--mode", "memory", *(f"--filter=*{part}" for part in parts))
        for part in parts:
            assert found.metric(part, "allocations")["value"] == 1
            assert found.metric(part, "allocated_bytes")["value"] == 48

    def names(self, *words):
        return [item["name"] for item in self.tare.json("list", *words, env=self.env)["benchmarks"]]


class Found:
    def __init__(self, document):
        self.benchmarks = document["benchmarks"]

    def each(self, part):
        found = [item for item in self.benchmarks if part in item["name"]]
        assert found, [(item["name"], item.get("error")) for item in self.benchmarks]
        return found

    def one(self, part):
        (found,) = self.each(part)
        return found

    def metric(self, part, name="instructions"):
        found = self.one(part)
        assert name in found["metrics"], found
        return found["metrics"][name]

    def check_planted(self, within=0.01):
        """Only the function is blamed, and set-up is neither counted nor in the profile."""
        planted = self.one("planted")
        assert self.metric("planted")["ratio"] == pytest.approx(1.1, abs=within)
        assert self.metric("planted")["verdict"] == "regressed"
        assert "planted_work" in planted["functions"][0]["name"]
        assert not [item for item in planted["functions"] if "prepare_input" in item["name"]]

    def check_unchanged(self, *parts, within=0.002):
        for found in (found for part in parts for found in self.each(part)):
            assert found["verdict"] == "unchanged", found
            assert found["metrics"]["instructions"]["ratio"] == pytest.approx(1, abs=within), found

    def check_broken(self, **causes):
        for part, cause in causes.items():
            found = self.one(part)
            assert cause in found.get("error", ""), found
            assert not [item for item in found["metrics"].values() if item.get("head")]


@pytest.fixture
def sample(repository, tare):
    return Sample(repository, tare)


@pytest.fixture(scope="session")
def newer():
    """Where `prepare` has put later versions than Debian's."""
    if not (NEWER / "bin/pytest").exists():
        pytest.skip("the newer harnesses need micromamba")
    return NEWER


@pytest.fixture(params=["debian", "newer"])
def prefix(request, is_sanitized):
    """Where the harness is installed. One version is enough to sanitize tare's own code."""
    if is_sanitized and request.param == "debian":
        pytest.skip("the newer version runs the same code of tare's")
    return request.getfixturevalue("newer") if request.param == "newer" else Path("/usr")


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """made_once(name, make) gives a folder that `make` has filled, once for all workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def find(name, make):
        folder = shared / f"harness-{name}"
        with open(f"{folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                folder.mkdir()
                make(folder)
        return folder

    return find


@pytest.fixture
def criterion(made_once, repository, tare, is_sanitized):
    """Gives a project that tare has built once, and a copy of the executable."""
    if is_sanitized:
        pytest.skip("Criterion takes long to build, and libtest runs the same code of tare's")

    def sample_in(folder):
        sample = Sample(type(repository)(folder / "project"), type(tare)(folder / "project"))
        sample.env["TARE_TREES"] = str(folder / "trees")
        sample.work = sample.path / "src/lib.rs"
        return sample

    def make(folder):
        sample = sample_in(folder)
        sample.create_rust("criterion")
        assert "planted" in sample.names()
        built = folder.glob("trees/*/*/**/deps/speed-*")
        shutil.copy(next(path for path in built if not path.suffix), folder / "speed")

    folder = made_once("criterion", make)
    return lambda: sample_in(folder), folder / "speed"

"""Fixtures for every scenario test. TARE_BUILD names the build directory under test."""

import functools
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("TARE_BUILD", "build")
WANT_OF_PACKAGE = "install|micromamba|not built"

# Nothing about the machine's own git set-up or CI may reach a test.
for name in [name for name in os.environ if name.startswith(("GIT_", "GITHUB_"))]:
    del os.environ[name]
os.environ.update(
    GIT_CONFIG_GLOBAL="/dev/null",
    GIT_CONFIG_NOSYSTEM="1",
    GIT_AUTHOR_NAME="test",
    GIT_AUTHOR_EMAIL="test@example.invalid",
    GIT_COMMITTER_NAME="test",
    GIT_COMMITTER_EMAIL="test@example.invalid",
    # A sanitizer's report must not pass for one of tare's own exit statuses.
    ASAN_OPTIONS="exitcode=99",
    UBSAN_OPTIONS="halt_on_error=1:print_stacktrace=1:exitcode=99",
    G_SLICE="always-malloc",
)


@functools.cache
def has_asan():
    return b"__asan_init" in (BUILD / "tare").read_bytes()


def caps():
    # ASan reserves terabytes of address space and is several times slower.
    return ["prlimit", *(["--cpu=100"] if has_asan() else [f"--as={1 << 30}", "--cpu=20"])]


class Tare:
    """Runs the program under test in one directory."""

    path = BUILD / "tare"

    def __init__(self, directory):
        self.directory = directory

    def __call__(self, *words, status=0, env=None, cwd=None, capped=False, **options):
        """Checks the exit status and returns the result.

        `status` is a number, a tuple, or None for any that the docs give. `capped` leaves tare
        1 GiB of address space and 20 s of CPU time."""
        result = subprocess.run(
            [*(caps() if capped else []), self.path, *map(str, words)],
            cwd=cwd or self.directory,
            env={**os.environ, **(env or {})},
            **{"capture_output": True, "errors": "replace", "timeout": 300, **options},
        )
        allowed = (status,) if isinstance(status, int) else status or (0, 1, 2, 3)
        assert result.returncode in allowed, (
            f"tare {shlex.join(map(str, words))} exited with {result.returncode}\n"
            f"{result.stdout}\n{result.stderr}"
        )
        return result

    def json(self, command, *words, **options):
        return json.loads(self(command, "--format", "json", *words, **options).stdout)


class Repository:
    """A scratch git repository on branch main."""

    def __init__(self, path):
        self.path = path
        path.mkdir(exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *words):
        return subprocess.check_output(["git", *map(str, words)], cwd=self.path, text=True).strip()

    def write(self, files):
        """Takes names to contents. A file that starts with #! is made executable."""
        for name, text in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            if text.startswith("#!"):
                file.chmod(0o755)

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")


@pytest.fixture(scope="session", autouse=True)
def all_trees(tmp_path_factory):
    """Where tare builds, in place of the user's cache."""
    os.environ["TARE_TREES"] = str(tmp_path_factory.mktemp("trees"))


@pytest.fixture
def trees(tmp_path_factory, monkeypatch):
    """A function that lists the trees that tare has built in this test."""
    place = tmp_path_factory.mktemp("trees")
    monkeypatch.setenv("TARE_TREES", str(place))
    return lambda: sorted(place.glob("*/[0-9][0-9]"))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def is_sanitized():
    return has_asan()


@pytest.fixture
def tare(tmp_path):
    return Tare(tmp_path)


@pytest.fixture
def repository(tmp_path):
    """In the directory where the `tare` fixture runs."""
    return Repository(tmp_path)


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """compiled(source, *flags, compiler="gcc") gives the program's path, built once with -g."""
    built = {}

    def compile_once(source, *flags, compiler="gcc"):
        key = (str(source), tuple(map(str, flags)), compiler)
        if key not in built:
            program = tmp_path_factory.mktemp("program") / Path(source).stem
            subprocess.run(
                [compiler, "-g", "-D_GNU_SOURCE", source, *flags, "-o", program], check=True
            )
            built[key] = program
        return built[key]

    return compile_once


@pytest.fixture(scope="session")
def samples():
    """Real profiles and result files from other projects."""
    if not os.environ.get("TARE_SAMPLES"):
        pytest.skip("TARE_SAMPLES is not set")
    return Path(os.environ["TARE_SAMPLES"]).resolve()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """CI installs whatever can be installed, so there a skip for want of it is a failure."""
    report = (yield).get_result()
    wants_package = report.skipped and re.search(WANT_OF_PACKAGE, str(report.longrepr[-1]))
    if os.environ.get("TARE_STRICT") and wants_package:
        report.outcome, report.longrepr = "failed", report.longrepr[-1]


def pytest_terminal_summary(terminalreporter):
    """Lets scripts/test add up its runs."""
    if os.environ.get("TARE_TALLY") and not hasattr(terminalreporter.config, "workerinput"):
        count = {kind: len(reports) for kind, reports in terminalreporter.stats.items()}
        failed = count.get("failed", 0) + count.get("error", 0)
        with open(os.environ["TARE_TALLY"], "a") as tally:
            print(count.get("passed", 0), failed, count.get("skipped", 0), file=tally)


class Project(Repository):
    """A repository with one C program, whose cost is set by commits, and a log of its builds."""

    SOURCE = (ROOT / "tests/compare/programs/work.c").read_text()

    def __init__(self, path, log):
        super().__init__(path)
        self.log = log
        log.touch()
        self.configure("  - {name: work, run: ./work 1000}")
        self.commit({"work.c": self.SOURCE, ".gitignore": "/work\n"}, "first")

    def configure(self, benchmarks, top=""):
        build = f"pwd >>{shlex.quote(str(self.log))} && gcc -g -O1 work.c -o work"
        text = f"build: {build}\nmodes: [instructions]\n{top}\nbenchmarks:\n{benchmarks}\n"
        self.write({"tare.yml": text})

    def set_steps(self, steps):
        self.write({"work.c": self.SOURCE.replace("STEPS 1000", f"STEPS {steps}")})

    def builds(self):
        return self.log.read_text().splitlines()


@pytest.fixture
def project(tmp_path, tmp_path_factory):
    """In the directory where the `tare` fixture runs."""
    return Project(tmp_path, tmp_path_factory.mktemp("log") / "builds")

"""A hosted repository, and checkouts of it made as CI services make them."""

import os
import re
import subprocess

import pytest

# Measuring a file's size takes no time, and most tests are about which commits get measured.
CONFIG = "build: cat ours theirs > total\nbenchmarks:\n  - {name: work, size: total}\n"


def git(directory, *words):
    command = ["git", "-c", "advice.detachedHead=false", *map(str, words)]
    return subprocess.check_output(command, cwd=directory, text=True).strip()


class Host:
    """The service's copy of a project, whose cost two independent edits can each raise."""

    def __init__(self, repository, directories):
        self.repository, self.directories = repository, directories
        self.url = f"file://{repository.path}"
        repository.write({"tare.yml": CONFIG, ".gitignore": "/total\n"})
        self.first = self.commit()

    def commit(self, ours=1, theirs=1, onto=None, branch="main"):
        if onto:
            self.repository.git("checkout", "-qB", branch, onto)
        files = {"ours": "x" * 10000 * ours, "theirs": "y" * 10000 * theirs}
        return self.repository.commit(files, f"{ours} and {theirs} on {branch}")

    def merge(self, target, source, ref):
        """The merge that the service makes under a ref of its own."""
        self.repository.git("checkout", "-q", "--detach", target)
        self.repository.git("merge", "-q", "--no-ff", "--no-edit", source)
        self.repository.git("update-ref", ref, "HEAD")
        return self.repository.git("rev-parse", "HEAD")

    def check_out(self, commit, depth, branch=None, all_branches=True):
        """Each service fetches into an empty repository, which then has no origin/HEAD."""
        path = self.directories.mktemp("checkout")
        git(path, "init", "-q")
        git(path, "remote", "add", "origin", self.url)
        refspecs = [commit, *["+refs/heads/*:refs/remotes/origin/*"] * (all_branches and not depth)]
        git(path, "fetch", "-q", *[f"--depth={depth}"] * bool(depth), "origin", *refspecs)
        git(path, "checkout", "-q", *(["-B", branch] if branch else []), commit)
        return path


@pytest.fixture
def host(repository, tmp_path_factory):
    repository.git("config", "uploadpack.allowAnySHA1InWant", "true")
    return Host(repository, tmp_path_factory)


@pytest.fixture(autouse=True)
def job_environment(tare, monkeypatch):
    """tare is installed, and nothing is left of a job that runs these tests."""
    for name in [name for name in os.environ if name.startswith(("CI_", "RUNNER_", "SLURM_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{tare.path.parent}:{os.environ['PATH']}")


@pytest.fixture
def recipe(root):
    """The first block of code after a heading of docs/ci.md."""
    page = (root / "docs/ci.md").read_text()

    def find(heading, language=r"\w+"):
        return re.search(rf"# {heading}\n.*?```{language}\n(.*?)```", page, re.DOTALL)[1]

    return find

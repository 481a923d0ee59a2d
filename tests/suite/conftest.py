"""Programs linked with libtare, and projects made of them."""

import shlex
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def linked(compiled, root, build):
    """linked("shapes.c", *flags) gives that program, linked with the static library."""

    def link(name, *flags, compiler="gcc"):
        library = (f"-I{root / 'include'}", build / "libtare.a")
        return compiled(PROGRAMS / name, "-O2", *flags, *library, compiler=compiler)

    return link


@pytest.fixture
def two_revisions(repository):
    """two_revisions(base, head, settings): commits a suite that runs one command, then edits it to
    run the other."""

    def script(words):
        return f"#!/bin/sh\nexec {shlex.join(map(str, words))}\n"

    def commit(base, head, settings=""):
        config = f"{settings}\nbenchmarks:\n  - suite: ./bench\n"
        repository.commit({"tare.yml": config, "bench": script(base)})
        repository.write({"bench": script(head)})

    return commit


@pytest.fixture(scope="session")
def by_name():
    return lambda document: {benchmark["name"]: benchmark for benchmark in document["benchmarks"]}

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def program(compiled):
    """program("luck.c", *flags) gives that program's path."""
    return lambda name, *flags: compiled(PROGRAMS / name, "-O1", *flags)


@pytest.fixture(scope="session")
def source():
    return lambda name: (PROGRAMS / name).read_text()


@pytest.fixture
def outside(tmp_path_factory):
    """A directory outside the repository."""
    return tmp_path_factory.mktemp("outside")

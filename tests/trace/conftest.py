"""The shop library, its users, and one cache of shims for all the tracing tests."""

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(autouse=True)
def shim_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def programs():
    return PROGRAMS


@pytest.fixture(scope="session")
def shop(compiled):
    script = f"-Wl,--version-script={PROGRAMS / 'shop.map'}"
    return compiled(PROGRAMS / "shop.c", "-O2", "-shared", "-fPIC", script)


@pytest.fixture(scope="session")
def customer(compiled, shop):
    return compiled(PROGRAMS / "customer.c", "-O2", "-pthread", shop)


@pytest.fixture
def trace(tare, tmp_path):
    """Runs `tare trace`, on shop.h unless told otherwise. The result's `lines` are the trace."""

    def run(*command, flags=(), header=PROGRAMS / "shop.h", **options):
        output = tmp_path / "trace.out"
        result = tare("trace", "--header", header, "-o", output, *flags, "--", *command, **options)
        result.text = output.read_text() if output.exists() else ""
        result.lines = result.text.splitlines()
        return result

    return run

"""Fixtures for the tests that drive tare-counter directly."""

import functools
from pathlib import Path

import counter
import pytest


@pytest.fixture(scope="session")
def counted(build):
    """counted(command, *flags) runs it under the engine and gives a counter.Counted."""
    engine = build / "runtime/counter/tare-counter"
    if not engine.exists():
        pytest.skip("the counting engine is not built here")
    return functools.partial(counter.count, engine)


@pytest.fixture(scope="session")
def programs():
    return Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def scenarios(compiled, programs):
    """scenarios("signals") gives that program, built from programs/."""
    return lambda name: compiled(programs / f"{name}.c", "-O1", "-pthread")


@pytest.fixture(scope="session")
def as_native(counted):
    """Checks that a command ends and prints as it does natively, without a profile and with one."""

    def check(command, *flags, **options):
        native = counter.run(command, **options)
        results = [counted(command, *flags, *more, **options) for more in ([], ["--profile"])]
        for result in results:
            assert result.process.stderr == native.stderr
            assert result.process.stdout == native.stdout
            assert result.process.returncode == native.returncode
        for part in (part for record in results[1].records for part in record.parts):
            assert sum(part.costs.values()) == part.instructions
            assert min(part.costs.values(), default=0) >= 0
        return results

    return check

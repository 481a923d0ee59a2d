"""Client requests made at given addresses of a program that has none."""

import counter
import pytest


@pytest.fixture(params=["-pie", "-no-pie"])
def windowed(request, compiled, programs, counted):
    program = compiled(programs / "windows.c", "-O1", request.param)
    symbols = counter.run(["nm", program], text=True).stdout.split()
    opening, closing = (symbols[symbols.index(name) - 2] for name in ("opening", "closing"))
    requests = [f"start:{opening}", f"stop:{closing}", f"dump:0x{closing}"]
    words = [word for text in requests for word in ("--request-at", text)]
    return lambda arguments, *flags: counted([program, *arguments], "--regions", *words, *flags)


@pytest.mark.parametrize("flags", [[], ["--profile"]])
def test_a_window_holds_exactly_its_instructions(windowed, flags):
    result = windowed([], *flags)
    parts = result.records[0].parts[:-1]
    assert result.process.stdout == b"3\n"
    assert [(p.name, p.instructions) for p in parts] == [("window", n) for n in (3, 5, 7, 9, 11)]
    assert not flags or all(sum(p.costs.values()) == p.instructions for p in parts)


def test_signals_repeat_no_request(windowed):
    assert len(windowed(["signals"]).records[0].parts) == 2001


def test_exec_drops_the_requests(windowed):
    assert [len(record.parts) for record in windowed(["exec"]).records] == [1, 1]


@pytest.mark.parametrize("text", ["start", "start:", "begin:10", "stop:10z"])
def test_a_malformed_request_is_refused(counted, text):
    assert counted(["true"], "--request-at", text).process.returncode == 2

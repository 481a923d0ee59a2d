"""Random instruction sequences leave the registers, flags and red zone as they do natively."""

import os
from pathlib import Path

import counter
import pytest
import sequences

SEED = int(os.environ.get("TARE_SEED", "1"))


@pytest.fixture(scope="module")
def program(compiled, programs, tmp_path_factory):
    source = tmp_path_factory.mktemp("sequences") / "cases.s"
    has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
    source.write_text(sequences.assembly(SEED, 150, has_avx2))
    return compiled(programs / "sequences.c", source, "-O1", "-no-pie", "-pthread")


@pytest.mark.parametrize("setting", counter.scenarios_in("sequences"))
def test_state_is_as_native(program, as_native, setting):
    flat, _ = as_native([program, setting])
    assert flat.process.stdout.count(b":") >= 150


def test_signals_change_no_cost_elsewhere(program, counted):
    def costs(setting):
        part = counted([program, setting], "--profile", "--regions").part
        symbols = counter.run(["nm", program], text=True).stdout.split()
        start, end = (
            int(symbols[symbols.index(name) - 2], 16) - 0x400000
            for name in ("sequence_code", "sequence_code_end")
        )
        calls = {key: n for key, n in part.calls.items() if start <= key[0][1] < end and n}
        return calls, {
            at: cost
            for (path, at), cost in part.costs.items()
            if path == str(program) and start <= at < end and cost
        }

    undisturbed = costs("with_threads")
    assert len(undisturbed[1]) > 10000
    assert costs("interrupted") == undisturbed

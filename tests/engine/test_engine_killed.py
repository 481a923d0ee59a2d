"""A worker that is killed once its job is done still counts."""

import pytest


@pytest.mark.parametrize("flags", [[], ["--profile", "out.pprof"]])
def test_a_killed_childs_work_is_in_the_count(tare, counted, flags):
    def count(signal):
        worker = f"i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done; kill -{signal} $$"
        words = ["--mode", "instructions", *flags, "--", "sh", "-c", f"sh -c '{worker}'; :"]
        return tare.json("run", *words)["benchmarks"][0]["metrics"]["instructions"]["value"]

    assert count("KILL") == pytest.approx(count("TERM"), rel=0.01)

"""Totals and estimated stacks under mutual recursion."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("engine", ["native", "callgrind"])
def test_mutual_recursion_is_counted_once_and_makes_no_false_root(tare, compiled, tmp_path, engine):
    program = compiled(Path(__file__).parent / "programs/mutual.c", "-O1")
    tare(
        "run", "--mode", "instructions", "--engine", engine, "--profile", "p.folded", "--", program
    )

    functions = tare.json("show", "--functions")["functions"]
    total = {function["name"]: function["total"] for function in functions}
    assert total["even"] == pytest.approx(total["leaf"], rel=0.001)
    assert total["odd"] == pytest.approx(total["leaf"] * 10 / 11, rel=0.001)
    stacks = (tmp_path / "p.folded").read_text().splitlines()
    assert all(";main;even;" in stack for stack in stacks if "leaf" in stack or ";odd" in stack)

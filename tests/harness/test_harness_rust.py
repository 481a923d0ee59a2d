"""Criterion and libtest, behind `cargo bench`."""

import pytest

COUNT = ("--mode", "instructions")


def test_criterion(criterion):
    sample = criterion[0]()
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("group (a+b)/steady", "paused", "form")
    found.check_broken(failing="no input today", crashing="SIGABRT")
    sample.check_allocations("steady", "paused")


def test_libtest(sample):
    sample.create_rust("libtest")
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("group::steady", "form", "slow")
    found.check_broken(failing="no input today", crashing="SIGABRT")
    assert found.metric("slow")["base"] == pytest.approx(
        1000 * found.metric("steady")["base"], rel=0.03
    )
    assert "ignored" not in sample.names()
    sample.check_allocations("steady")

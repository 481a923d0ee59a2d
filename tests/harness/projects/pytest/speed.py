import os

import pytest
import work


def test_is_no_benchmark():
    pytest.fail("a test ran")


def test_planted(benchmark):
    benchmark(work.planted_work)


@pytest.mark.parametrize("word", ["a b"])
def test_steady(benchmark, word):
    work.prepare_input()
    assert benchmark(work.steady_work, word) == 244650
    assert benchmark.stats.stats.min > 0


def test_paused(benchmark):
    benchmark.pedantic(work.steady_work, setup=work.prepare_input, rounds=50)


def test_failing(benchmark):
    benchmark(work.steady_work)
    assert not work.BROKEN, "no input today"


def test_skipped(benchmark):
    if work.BROKEN:
        pytest.skip("not today")
    benchmark(work.steady_work)


def test_crashing(benchmark):
    benchmark(os.abort if work.BROKEN else work.steady_work)

"""An ordinary pytest-codspeed suite: nothing here knows of tare."""

from intervals import covers, merge

INTERVALS = [(i * 7919 % 10000, i * 7919 % 10000 + i % 13 + 1) for i in range(1000)]


def test_merge(benchmark):
    merged = benchmark(merge, INTERVALS)
    assert all(merged[i][1] < merged[i + 1][0] for i in range(len(merged) - 1))


def test_covers(benchmark):
    merged = merge(INTERVALS)
    assert benchmark(lambda: all(covers(merged, start) for start, _ in INTERVALS))

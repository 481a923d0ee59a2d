"""Sets of numbers, held as sorted half-open intervals."""

from bisect import bisect_right


def merge(intervals):
    """The fewest intervals that cover the same numbers, in order."""
    merged = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def covers(merged, number):
    after = bisect_right(merged, (number, float("inf")))
    return after > 0 and number < merged[after - 1][1]

"""Saved comparisons with chosen figures, to test verdicts without a machine's noise."""

import json
import random


def count(value, name="instructions", mode="instructions", **more):
    fields = {"name": name, "unit": "count", "mode": mode, "sampling": "exact", "threshold": 0.01}
    return {**fields, "rounds": [value], **more}


def amount(value, name="peak_heap", mode="memory"):
    return count(value, name, mode, unit="bytes", threshold=0.05)


def clock(ratio, noise=0.002, pairs=40, name="cpu_time", base_ns=5e7, **more):
    """Its rounds' ratios to those of `clock(1, 0)` lie evenly on both sides of `ratio`."""
    errors = [noise * (2 * i / max(pairs - 1, 1) - 1) for i in range(pairs)]
    random.Random(noise).shuffle(errors)
    fields = {"name": name, "unit": "ns", "mode": "time", "sampling": "in-turn", "threshold": 0.03}
    rounds = [base_ns * ratio * (1 + error) for error in errors]
    return {**fields, "spent_ms": 5000, "rounds": rounds, **more}


def benchmark(*metrics, name="work", **facts):
    return {"name": name, "status": "ok", "metrics": list(metrics), **facts}


def printed(digest, size=10, steady=True):
    return {"output.digest": digest, "output.bytes": size, "output.is_steady": steady}


def side(*benchmarks, **facts):
    return {"source": "tare", "session": "one", "benchmarks": list(benchmarks), **facts}


def save(path, *sides):
    record = {"tare_format": 2, "shard": 1, "shard_count": 1, "head": sides[-1]}
    if len(sides) > 1:
        record |= {"base": sides[0], "others": sides[1:-1]}
    path.write_text(json.dumps(record))
    return path

"""A function that is copied into its callers has the stacks, calls and events of any other."""

from collections import Counter

import counter
import pytest

TRIPS = 50000
CALLS = {
    ("once", "fetch"): TRIPS,
    ("once", "divide"): TRIPS,
    ("twice", "fetch"): 2 * TRIPS,
    ("twice", "clear"): 2 * TRIPS,
}
LEAVES = {leaf for _, leaf in CALLS}


@pytest.fixture
def leaves(compiled, programs):
    return compiled(programs / "leaves.c", "-O2")


def by_caller(program, numbers):
    """Sums what the stacks that end in a leaf have, by the leaf and its caller."""
    names = {(str(program), at.start): name for name, at in counter.functions_of(program).items()}
    found = Counter()
    for stack, number in numbers.items():
        functions = tuple(names.get(callee) for _, callee in stack[-2:])
        if functions[-1] in LEAVES:
            found[functions] += number
    return +found


@pytest.mark.parametrize("arguments", [[], ["interrupted"]])
@pytest.mark.parametrize("flags", [[], ["--cycles"]])
def test_each_caller_has_its_own_calls_and_costs(leaves, counted, flags, arguments):
    part = counted([leaves, *arguments], "--profile", "--callgrind-rep", *flags).part
    assert by_caller(leaves, part.stack_calls) == CALLS
    costs = by_caller(leaves, part.stack_costs)
    assert costs.keys() == CALLS.keys()
    assert costs["once", "fetch"] == 3 * TRIPS and costs["twice", "fetch"] == 6 * TRIPS
    assert costs["once", "divide"] == 4 * TRIPS
    assert costs["twice", "clear"] == 2 * TRIPS * (3 + 8 + 1)


def test_each_caller_has_its_own_events(leaves, counted):
    events = counted([leaves], "--profile", "--cycles").part.stack_events

    def of(wanted):
        return by_caller(
            leaves, {s: count for (s, name), count in events.items() if name == wanted}
        )

    missing = {call: count for call, count in CALLS.items() if call[1] != "divide"}
    assert of("l1_misses") == pytest.approx(missing, abs=2)
    assert of("page_faults").keys() == missing.keys()
    assert of("latency") == {("once", "divide"): TRIPS * 7 * counter.TICKS_PER_CYCLE}

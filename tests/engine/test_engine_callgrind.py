"""The engine against Callgrind: the same cost at every address and the same calls."""

from collections import Counter

import counter
import pytest

BUILDS = [
    ("calls.c", "gcc", "-O0"),
    ("calls.c", "gcc", "-O2"),
    ("calls.c", "clang", "-O2"),
    ("exceptions.cc", "g++", "-O2"),
    ("exceptions.cc", "clang++", "-O2"),
]
STATIC_BASE = 0x400000


def within(numbers, program, ranges, base=0):
    """Those at the program's own addresses; for a call, by its site."""
    found = Counter()
    for key, number in numbers.items():
        path, address = key if isinstance(key[1], int) else key[0]
        if path == str(program) and any(address + base in span for span in ranges):
            found[address + base] += number
    return +found


def total_of(part, program, function):
    entry = (str(program), counter.functions_of(program)[function].start)
    by_edges = sum(cost for (_, callee), cost in part.inclusive.items() if callee == entry)
    return by_edges or part.total_of(entry)


def self_of(part, program, *functions):
    ranges = [counter.functions_of(program)[function] for function in functions]
    return sum(within(part.costs, program, ranges).values())


@pytest.mark.parametrize(("source", "compiler", "level"), BUILDS)
def test_costs_and_calls_equal_callgrinds(
    compiled, programs, as_native, tmp_path, source, compiler, level
):
    program = compiled(programs / source, level, "-gdwarf-4", "-Wl,-z,now", compiler=compiler)
    flat, profiled = as_native([program], "--callgrind-rep")
    ours, theirs = profiled.part, counter.callgrind([program], tmp_path)
    ranges = counter.functions_of(program).values()
    assert flat.total == profiled.total
    for function in {"choose", "compare", "repeat"} & set(counter.functions_of(program)):
        assert total_of(ours, program, function) == total_of(theirs, program, function)
    assert len(within(ours.costs, program, ranges)) > 100
    assert within(ours.costs, program, ranges) == within(theirs.costs, program, ranges)
    # Callgrind also takes jumps to and from a function's cold part for calls.
    if compiler != "g++":
        assert within(ours.calls, program, ranges) == within(theirs.calls, program, ranges)


def test_static_program_equals_callgrinds(compiled, programs, as_native, tmp_path):
    program = compiled(programs / "calls.c", "-O2", "-static")
    ours = as_native([program], "--callgrind-rep")[1].part
    theirs = counter.callgrind([program], tmp_path)
    functions = counter.functions_of(program)
    names = ["main", "fibonacci", "choose", "repeat", "compare", "qsort_r", "__vfprintf_internal"]
    ranges = [functions[name] for name in names]
    assert within(ours.costs, program, ranges, STATIC_BASE) == within(theirs.costs, program, ranges)


def test_lazy_binding_loses_no_call(compiled, programs, counted):
    program = compiled(programs / "calls.c", "-O2", "-Wl,-z,lazy")
    calls = counted([program], "--profile").part.calls
    main = counter.functions_of(program)["main"]
    into_libc = [
        number
        for ((path, site), (callee_path, _)), number in calls.items()
        if path == str(program) and site in main and "libc" in callee_path
    ]
    assert sorted(into_libc) == [1, 1, 10, 10]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_recursion_and_longjmp_are_counted_once(compiled, programs, counted, level):
    program = compiled(programs / "calls.c", level, "-gdwarf-4", "-Wl,-z,now")
    part = counted([program], "--profile").part
    for function in ("fibonacci", "compare", "repeat"):
        assert total_of(part, program, function) == self_of(part, program, function)
    assert total_of(part, program, "is_even") <= self_of(part, program, "is_even", "is_odd")
    # What follows the jump belongs to the function that it landed in.
    assert total_of(part, program, "descend") < self_of(part, program, "jump_out") / 10
    # The loader starts one stack, and the program another.
    assert len({stack[0] for stack in part.stack_costs}) == 2


def test_a_handlers_cost_is_not_the_throwers(compiled, programs, counted):
    program = compiled(programs / "exceptions.cc", "-O2", "-gdwarf-4", "-Wl,-z,now", compiler="g++")
    part = counted([program], "--profile").part
    thrower = total_of(part, program, "_ZNK8Triangle5sidesEi")
    assert total_of(part, program, "recover") - thrower > 4 * 300000


def test_each_coroutine_has_its_own_stack(scenarios, counted):
    program = scenarios("generated")
    part = counted([program, "switch_stacks"], "--profile").part
    own = self_of(part, program, "produce")
    assert own > 1500000
    assert own <= total_of(part, program, "produce") < own * 1.02
    assert total_of(part, program, "switch_stacks") < own / 50


def test_padding_shows_functions_that_have_no_unwinding_table(compiled, programs, counted):
    program = compiled(programs / "padded.c", "-O1")
    part = counted([program], "--profile").part
    totals = [total_of(part, program, name) for name in ("first", "second", "third")]
    assert totals == [10 * 205, 10 * 204, 10 * 202]

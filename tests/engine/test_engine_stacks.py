"""The stacks in a profile are those that ran."""

import os
import re
import shutil
import subprocess
from collections import Counter

import call_graphs
import counter
import pytest

SEED = int(os.environ.get("TARE_SEED", "1"))


@pytest.fixture
def stacks_of(tare, tmp_path, counted):
    """Gives the cost of each stack, as a folded profile has it."""

    def measure(*command, flags=(), **options):
        counting = ["--mode", "instructions", "--engine", "native", "--profile", "p.folded"]
        tare("run", *counting, *flags, "--", *command, **options)
        lines = (tmp_path / "p.folded").read_text().splitlines()
        return {stack: int(cost) for stack, cost in (line.rsplit(" ", 1) for line in lines)}

    return measure


@pytest.fixture
def known_stacks(compiled, programs):
    return compiled(programs / "stacks.cc", "-O2", "-std=c++17", "-pthread", compiler="g++")


def burnt(stacks):
    """Thousands of instructions in burn(), by the stack from the scenario or the root on."""
    found = Counter()
    for stack, cost in stacks.items():
        callers, burns, _ = stack.partition(";burn")
        if burns:
            found[re.sub(r".*(scenario_main[^;]*;|;(?=helper))", "", callers)] += cost
    return {stack: round(cost / 1000) for stack, cost in found.items()}


@pytest.mark.parametrize("seed", range(SEED, SEED + 4))
def test_stacks_equal_a_programs_own(compiled, counted, tmp_path, seed):
    source = tmp_path / f"graph{seed}.c"
    source.write_text(call_graphs.source(seed))
    program = compiled(source, "-finstrument-functions", ["-O0", "-O2"][seed % 2])
    result = counted([program], "--profile")
    own = [[int(at, 16) for at in line.split()] for line in result.process.stdout.splitlines()]
    functions = counter.functions_of(program)
    work, instrumented = functions["work"].start, {stack[-1] for stack in own}

    def by_functions(numbers, last):
        found = Counter()
        for stack, number in numbers.items():
            callees = [at for _, (path, at) in stack if path == str(program)]
            if stack[-1][1][0] == str(program) and callees[-1] in last:
                found[tuple(at for at in callees if at in instrumented)] += number
        return +found

    # A call that is folded is counted under its real caller.
    calls = Counter((*call_graphs.folded(stack[:-1]), stack[-1]) for stack in own)
    assert by_functions(result.part.stack_calls, instrumented) == calls
    visits = Counter(call_graphs.folded(stack) for stack in own if len(stack) > 1)
    costs = by_functions(result.part.stack_costs, {work})
    each = sum(costs.values()) // visits.total()
    assert len(visits) > 30 and each > 100
    assert costs == {stack: number * each for stack, number in visits.items()}


@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        ("inlining", {"inlining;left;shared;rarely": 1, "inlining;right;shared;often": 20}),
        ("tail_calls", {"tail_calls;jump_through;jump_directly": 3, "tail_calls;stay": 5}),
        (
            "exceptions",
            {
                "exceptions;recover": 7,
                "exceptions;again;recover": 7,
                "exceptions;recover;guarded;Guard::~Guard();stay": 2,
                "exceptions;again;recover;guarded;Guard::~Guard();stay": 2,
            },
        ),
        ("coroutines", {"coroutines;pass_on": 4, "first;pass_on": 6, "second;pass_on": 9}),
        ("threads", {"threads;stay": 3000, "helper;stay": 5000}),
        ("signals", {"handler;stay": 4, "signals;stay": 6}),
    ],
)
def test_each_way_of_moving_keeps_the_stack(stacks_of, known_stacks, scenario, expected):
    assert burnt(stacks_of(known_stacks, scenario)) == expected


def test_too_many_stacks_are_cut_where_they_are_cheap(stacks_of, known_stacks, tare):
    stacks = stacks_of(known_stacks, "crowd")
    assert burnt(stacks) == {"crowd;stay": 400, "crowd;left;shared;rarely": 1}
    assert len(stacks) <= 300_000
    assert any(re.search(r"crowd;.*branch<.*;\[calls omitted\];.*branch<", s) for s in stacks)
    functions = tare.json("show", "--functions", "--limit", "1000")["functions"]
    calls = {function["name"]: function["calls"] for function in functions}
    assert [n for name, n in calls.items() if "branch<0," in name] == [2**17, 2**17]


def test_go_keeps_its_callers_when_a_stack_moves(stacks_of, programs, tmp_path):
    shutil.copy(programs / "moving.go", tmp_path)
    subprocess.run(["go", "build", "moving.go"], cwd=tmp_path, check=True)
    found = Counter()
    for stack, cost in stacks_of("./moving").items():
        if stack.endswith("main.burn"):
            found[";".join(re.findall(r"main\.(left|right|descend|rest|burn)\b", stack))] += cost
    assert set(found) == {
        f"{top};{rest}"
        for top in ("left", "right")
        for rest in ("burn", "descend;burn", "descend;rest;burn")
    }
    assert found["right;descend;burn"] == pytest.approx(2 * found["left;descend;burn"], rel=0.01)


def test_a_skipped_objects_cost_moves_to_its_callers(stacks_of, scenarios):
    program = scenarios("regions")
    plain = stacks_of(program, "sort_words")
    maps = subprocess.check_output(["ldd", program], text=True)
    libc = os.path.realpath(re.search(r"=> (\S*libc\.so\S*)", maps)[1])
    by_flag = stacks_of(program, "sort_words", flags=["--skip-object", "libc.so*"])
    by_request = stacks_of("env", f"SKIPPED={libc}", program, "sort_words_skipping")
    assert sum(by_flag.values()) == sum(plain.values())
    assert any("qsort" in stack for stack in plain)
    inclusive = sum(cost for stack, cost in plain.items() if ";compare" in stack)
    assert sum(cost for stack, cost in by_flag.items() if ";compare" in stack) == inclusive
    for stacks in (by_flag, by_request):
        assert {stack.split(";")[-2] for stack in stacks if stack.endswith(";compare")} == {
            "sort_words"
        }


def test_a_large_frame_on_a_thread_is_no_switch_of_stacks(scenarios, counted):
    part = counted([scenarios("threads"), "large_frames"], "--profile").part
    roots = {stack[0][1][0] for stack, cost in part.stack_costs.items() if cost > 100_000}
    assert part.instructions > 8_000_000
    assert all("libc" in path or "ld-linux" in path for path in roots)


def test_stacks_and_cycles_can_begin_late(scenarios, counted):
    program = scenarios("regions")
    functions = counter.functions_of(program)
    early, late = (
        counted([program, "late"], "--regions", "--profile", "--cycles", *flags).records[0].parts[0]
        for flags in ([], ["--late"])
    )
    assert sum(late.stack_costs.values()) == late.instructions == early.instructions
    assert late.events["throughput"] == pytest.approx(early.events["throughput"], rel=0.001)
    stacks = {
        tuple(name for _, (_, at) in stack for name, span in functions.items() if at in span)
        for stack, cost in late.stack_costs.items()
        if cost > 50_000
    }
    assert stacks == {("late", "work_late"), ("help_late", "work_late")}

"""The model of cycles finds each cause, changes no program, and does not depend on layout."""

import functools
import subprocess

import counter
import pytest
import sequences

TRIPS = 100000
# For each trip of the scenario: the least and the most of an event, or of a cause's cycles.
EXPECTED = {
    "random_branches": {"branch_misses": (0.45, 0.55), "branches": (10.5, 12.5)},
    "periodic_branches": {"branch_misses": (0, 0.002)},
    "branch_that_rests": {"branch_misses": (3.4, 3.8)},
    "fixed_trip_count": {"branch_misses": (0, 0.001)},
    "random_trip_counts": {"branch_misses": (0.9, 1)},
    "periodic_trip_counts": {"branch_misses": (0, 0.1)},
    "random_branch_among_fixed_loops": {"branch_misses": (0.45, 3)},
    "random_calls": {"branch_misses": (0.68, 0.8)},
    "periodic_calls": {"branch_misses": (0, 0.002)},
    "chained_products": {"cycles": (5.9, 6.1), "latency": (4, 5.1)},
    "chained_calls": {"cycles": (5.9, 6.1)},
    "separate_products": {"cycles": (1, 2)},
    "locked_additions": {"latency": (18, 18)},
    "small_chase": {"l1_misses": (0, 0.001), "cycles": (4.9, 5.1)},
    "middle_chase": {"last_level_misses": (0, 0), "memory": (10, 14)},
    "large_chase": {"l1_misses": (0.99, 1), "memory": (300, 400)},
    "ordered_chase": {"last_level_misses": (0.99, 1), "memory": (1, 10)},
    "large_gather": {"l1_misses": (0.99, 1), "memory": (40, 100)},
    "fresh_pages": {"page_faults": (0.01, 0.01), "system_calls": (0.0001, 0.0001)},
    "repeated_copies": {"throughput": (35, 40), "l1_misses": (0, 0.001)},
    "writes_and_clock_reads": {"system_calls": (0.001, 0.001), "kernel": (1, 1.1)},
    "misses_with_the_direction_flag": {"last_level_misses": (1, 1.001)},
}
# A thousand branches, passed once for each argument.
COLD = """
int main(int count, char **words)
{
    for (int pass = 1; pass < count; pass++)
        __asm__ volatile(".rept 1000; cmp %%eax, %%eax; jne .+2; .endr" ::: "cc");
    return !words;
}
"""
# A hundred branches, which are taken in those passes that the argument has a "t" for.
WAYS = """
int main(int count, char **words)
{
    for (const char *way = words[count - 1]; *way; way++)
        for (int pass = 0; pass < 10000; pass++)
            __asm__ volatile(".rept 100; cmpb $'t', %b0; je .+3; nop; .endr" : : "q"(*way) : "cc");
}
"""


@pytest.fixture(scope="module")
def modelled(as_native):
    """Also checks that stacks hold every event, and that recording them changes none."""

    def check(command, *flags, **options):
        flat, profiled = as_native(command, "--cycles", *flags, **options)
        for part in (part for record in profiled.records for part in record.parts):
            assert +part.placed_events == +part.events
        if not flat.disturbances:
            assert (flat.total, flat.events) == (profiled.total, profiled.events)
        return flat

    return check


@pytest.mark.parametrize("name", counter.scenarios_in("causes"))
def test_each_cause_is_found(compiled, programs, modelled, name):
    program = compiled(programs / "causes.c", "-O2", "-mno-red-zone", "-Wl,-z,now")
    result = modelled([program, name], "--regions")
    found = {**dict.fromkeys(counter.EVENTS, 0), **result.events, "cycles": result.cycles}
    for event, (least, most) in EXPECTED[name].items():
        unit = counter.TICKS_PER_CYCLE if event in counter.EVENTS[-5:] else 1
        assert least <= found[event] / unit / TRIPS <= most, event


@pytest.mark.parametrize(
    ("program", "name"),
    [
        (program, name)
        for program in ("signals", "threads", "generated", "processes")
        for name in counter.scenarios_in(program)
    ],
)
def test_scenarios_run_as_natively(scenarios, modelled, program, name):
    assert modelled([scenarios(program), name]).cycles > 0


@pytest.mark.parametrize("setting", counter.scenarios_in("sequences"))
def test_random_sequences_keep_their_state(compiled, programs, modelled, tmp_path_factory, setting):
    source = tmp_path_factory.getbasetemp() / "modelled.s"
    source.write_text(sequences.assembly(2, 40, has_avx2=False))
    program = compiled(programs / "sequences.c", source, "-O1", "-no-pie", "-pthread")
    assert modelled([program, setting]).process.stdout.count(b":") >= 40


def test_a_jit_compiler_runs_as_natively(programs, modelled):
    assert modelled(["luajit", programs / "traces.lua"]).process.stdout


def test_code_is_dear_only_when_it_first_runs(compiled, modelled, tmp_path):
    source = tmp_path / "cold.c"
    source.write_text(COLD)
    program = compiled(source, "-O1")
    none, once, twice = (modelled([program, *"xx"[:passes]]).cycles for passes in range(3))
    assert 1200 <= (once - none) / 1000 <= 1210
    assert 0 < (twice - once) / 1000 <= 10


@pytest.mark.parametrize(("ways", "taken_passes"), [("tttt", 4), ("tntt", 3), ("ntnn", 1)])
def test_a_taken_branch_costs_more(compiled, modelled, tmp_path, ways, taken_passes):
    source = tmp_path / "ways.c"
    source.write_text(WAYS)
    program = compiled(source, "-O1")
    never, some = (modelled([program, each]).events["throughput"] for each in ("nnnn", ways))
    cycles = (some - never) / counter.TICKS_PER_CYCLE
    assert cycles / (taken_passes * 10000 * 100) == pytest.approx(1 / 3, abs=0.001)


def test_a_search_of_path_is_not_priced_as_many_starts(modelled):
    short, long = (
        modelled(["/usr/bin/env", f"PATH={'/none:' * misses}/usr/bin", "true"]).cycles
        for misses in (1, 21)
    )
    assert 3000 <= (long - short) / 20 <= 5000


def test_the_model_changes_no_count(scenarios, counted):
    command, cpu = [scenarios("generated"), "rewrite_the_next_instruction"], ("--cpu", "x86-64-v2")
    assert counted(command, *cpu, "--cycles").total == counted(command, *cpu).total


@pytest.fixture(scope="module")
def mixture(programs, counted, tmp_path_factory):
    """mixture(...) gives the cycles of one program, built and run in that way."""
    directory = tmp_path_factory.mktemp("mixture")

    @functools.cache
    def objects(option):
        paths = [directory / f"{part}{option}.o" for part in range(4)]
        for part, path in enumerate(paths):
            words = ["-O2", option, f"-DPART={part}", "-c", programs / "mixture.c", "-o", path]
            subprocess.run(["gcc", *words], check=True)
        return paths

    @functools.cache
    def cycles(option="-O2", order=(0, 1, 2, 3), shifts=(0, 0), flags=()):
        program = directory / "mixture"
        subprocess.run(["gcc", *(objects(option)[i] for i in order), "-o", program], check=True)
        result = counted([program, *shifts], "--cycles", *flags)
        assert result.process.returncode == 0
        return result.cycles

    return cycles


LAYOUTS = {
    "link order": [{"order": (3, 2, 1, 0)}, {"order": (2, 0, 3, 1)}],
    "padding": [{"option": "-falign-loops=64"}, {"option": "-fpatchable-function-entry=7"}],
    "unused code and data": [{"option": "-DUNUSED=1000"}, {"option": "-DUNUSED=70000"}],
    "shifted heap": [{"shifts": (size, 0)} for size in (40, 1000, 70008)],
    "shifted stack": [{"shifts": (0, size)} for size in (24, 1000, 70008)],
    "every address": [{"flags": ("--layout-world", world)} for world in (1, 2, 3)],
    "reseeded predictor": [{"flags": ("--random-world", world)} for world in (1, 2, 3)],
}


@pytest.mark.parametrize("change", LAYOUTS)
def test_layout_hardly_moves_the_estimate(mixture, change):
    moves = [abs(mixture(**layout) / mixture() - 1) for layout in LAYOUTS[change]]
    print(change, [f"{move:.3%}" for move in moves])
    assert max(moves) <= 0.003

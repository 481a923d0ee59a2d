"""The rule for a benchmark's verdict, as docs/verdicts.md states it."""

import random
import re
from pathlib import Path

import pytest
from saved_sides import amount, benchmark, clock, count, printed, save, side

FORMATS = ["text", "markdown", "github", "json", "html"]
SURE, VAGUE = 0.002, 0.4
BASE = [count(1e8), clock(1, 0)]


@pytest.fixture
def judge(tare, tmp_path):
    """Gives the verdict in JSON and the report in text, and checks the exit status."""

    def judge_pair(base, head, status=None):
        saved = save(tmp_path / "saved", side(base), side(head))
        found = tare.json("merge", saved, status=None)["benchmarks"][0]
        usual = {"regressed": 1, "failed": 3}.get(found["verdict"], 0)
        return found, tare("merge", saved, status=usual if status is None else status).stdout

    return judge_pair


@pytest.mark.parametrize(
    ("counted", "timed", "noise", "heading"),
    [
        (1.6, 0.2, SURE, "improved: faster, though with more instructions"),
        (0.6, 1.5, SURE, "regressed: slower, though with fewer instructions"),
        (1, 1.2, SURE, "regressed"),
        (1.033, 1, SURE, "unchanged: more instructions, no slower"),
        (0.9, 1, SURE, "unchanged: fewer instructions, no faster"),
        (1.02, 1.018, SURE, "regressed"),
        (1.02, 1, VAGUE, "regressed"),
        (0.9, 1, VAGUE, "improved"),
        (0.9, 1.07, VAGUE, "inconclusive: may be slower"),
        (1, 1.07, VAGUE, "inconclusive: may be slower"),
        (1, 0.94, VAGUE, "inconclusive: may be faster"),
        (1, 1.01, VAGUE, "unchanged"),
    ],
)
def test_the_clock_answers_and_a_count_stands_in(judge, counted, timed, noise, heading):
    found, _ = judge(benchmark(*BASE), benchmark(count(1e8 * counted), clock(timed, noise)))
    assert ": ".join(filter(None, [found["verdict"], found.get("headline")])) == heading


def cycles(value, asked=False):
    return count(value, "cycles", "cycles", threshold=0.02, informative=not asked)


@pytest.mark.parametrize(
    ("counted", "modelled", "timed", "noise", "heading"),
    [
        (1.06, 0.2, 1, VAGUE, "inconclusive: more instructions, but fewer cycles"),
        (1.02, 0.99, 1, VAGUE, "inconclusive: more instructions, but no more cycles"),
        (1.5, 1.001, 1, VAGUE, "inconclusive: more instructions, but no more cycles"),
        (0.9, 1.3, 1, VAGUE, "inconclusive: fewer instructions, but more cycles"),
        (1.02, 0.999, 1, VAGUE, "regressed"),
        (1.02, 1.02, 1, VAGUE, "regressed"),
        (1.06, 0.99, 1.07, VAGUE, "regressed"),
        (1.06, 0.5, 1.06, SURE, "regressed"),
        (1.02, 0.5, 1.018, SURE, "regressed"),
        (1.012, 0.99, 1.006, SURE, "inconclusive: more instructions, but no more cycles"),
        (1, 2, 1, VAGUE, "unchanged"),
    ],
)
def test_a_count_that_the_model_contradicts_fails_no_gate_alone(
    judge, counted, modelled, timed, noise, heading
):
    base = benchmark(*BASE, cycles(5e7))
    head = [count(1e8 * counted), clock(timed, noise), cycles(5e7 * modelled)]
    found, _ = judge(base, benchmark(*head))
    assert ": ".join(filter(None, [found["verdict"], found.get("headline")])) == heading
    gated, _ = judge(base, benchmark(*head, gate_metrics=["instructions"]))
    assert (gated["verdict"] == "regressed") == (counted > 1)


@pytest.mark.parametrize(
    ("counted", "modelled", "timed", "pairs", "heading"),
    [
        (1.03, 1.03, 0.95, 10, "inconclusive: may be faster"),
        (0.95, 0.95, 1.05, 10, "inconclusive: may be slower"),
        (1.03, 1.03, 0.95, 40, "improved: faster, though with more instructions"),
        (0.95, 0.95, 1.2, 10, "regressed: slower, though with fewer instructions"),
        (0.95, 1.05, 1.05, 10, "regressed: slower, though with fewer instructions"),
    ],
)
def test_a_few_pairs_do_not_narrowly_overrule_both_count_and_model(
    judge, counted, modelled, timed, pairs, heading
):
    base = benchmark(count(1e8), clock(1, 0, pairs), cycles(5e7))
    head = benchmark(count(1e8 * counted), clock(timed, SURE, pairs), cycles(5e7 * modelled))
    found, report = judge(base, head)
    assert ": ".join([found["verdict"], found["headline"]]) == heading
    assert ("cannot overrule both" in report) == (found["verdict"] == "inconclusive")


@pytest.mark.parametrize(
    ("counted", "modelled", "verdict"),
    [(0.5, 1.021, "regressed"), (1.5, 1.019, "unchanged"), (1.5, 0.97, "improved")],
)
def test_cycles_alone_gate_at_their_threshold(judge, counted, modelled, verdict):
    def side_of(instructions, ratio):
        return benchmark(count(1e8 * instructions, informative=True), cycles(5e7 * ratio, True))

    assert judge(side_of(1, 1), side_of(counted, modelled))[0]["verdict"] == verdict


SUITE = {"suite": "benches"}
MOVED = "inconclusive: the same work, at other addresses"


@pytest.mark.parametrize(
    ("counted", "modelled", "timed", "keys", "heading"),
    [
        (1, 1.001, 1.12, SUITE, MOVED),
        (1, 1, 0.86, SUITE, MOVED),
        (1, 1, 1.5, SUITE, "regressed"),
        (1, 1.1, 1.12, SUITE, "regressed"),
        (1.005, 1, 1.12, SUITE, "regressed"),
        (1, 1, 1.12, {}, "regressed"),
        (1, 1, 1.12, {**SUITE, "gate_metrics": ["cpu_time"]}, "regressed"),
    ],
)
def test_a_suites_loop_that_only_moved_fails_no_gate(
    judge, counted, modelled, timed, keys, heading
):
    base = benchmark(*BASE, cycles(2e8), **keys)
    head = benchmark(count(1e8 * counted), clock(timed), cycles(2e8 * modelled), **keys)
    found, _ = judge(base, head)
    assert ": ".join(filter(None, [found["verdict"], found.get("headline")])) == heading


@pytest.mark.parametrize(("calls", "verdict"), [(0, "inconclusive"), (2, "regressed")])
def test_time_that_may_be_waiting_is_not_laid_to_moved_code(judge, calls, verdict):
    def timed(ratio):
        made = count(calls, "system_calls", "cycles", informative=True)
        return benchmark(count(1e8), clock(ratio, name="wall_time"), cycles(2e8), made, **SUITE)

    assert judge(timed(1), timed(1.2))[0]["verdict"] == verdict


@pytest.mark.parametrize(
    ("cpu_ratio", "wall_noise", "verdict"),
    [(1, 0.6, "inconclusive"), (1.025, 0.6, "regressed"), (1, SURE, "regressed")],
)
def test_a_wall_time_that_only_leans_does_not_make_a_count_fail_the_gate(
    judge, cpu_ratio, wall_noise, verdict
):
    def wall(ratio, noise):
        return {**clock(ratio, noise, pairs=8, name="wall_time"), "secondary": True}

    head = benchmark(count(1.04e8), clock(cpu_ratio), wall(1.4, wall_noise))
    assert judge(benchmark(*BASE, wall(1, 0)), head)[0]["verdict"] == verdict


def test_no_row_or_sentence_contradicts_the_verdict(judge):
    chance = random.Random(7)
    for _ in range(40):
        counted, timed = (chance.choice([0.5, 0.96, 0.98, 1, 1.02, 1.05, 2]) for _ in range(2))
        noise = chance.choice([SURE, 0.05, VAGUE])
        found, report = judge(
            benchmark(*BASE), benchmark(count(1e8 * counted), clock(timed, noise))
        )
        for change in {"improved", "regressed"} - {found["verdict"]}:
            assert change not in report
        is_slower = found["metrics"]["cpu_time"]["ratio"] >= 1.03
        assert not is_slower or found["verdict"] in ("regressed", "inconclusive")


def test_starting_a_process_does_not_hide_a_count(judge):
    base = benchmark(count(1e6), clock(1, 0, base_ns=1.2e6))
    head = benchmark(count(1.02e6), clock(1.002, base_ns=1.2e6))
    assert judge(base, head)[0]["verdict"] == "regressed"


def test_the_headline_says_what_failed(judge):
    base = benchmark(*BASE, amount(1e6))
    found, report = judge(base, benchmark(count(5e7), clock(0.5), amount(3e6)))
    assert found["decided_by"] == "peak_heap"
    assert "work regressed: faster, but uses more memory\n" in report


def test_a_budget_is_offered_only_where_it_would_help(judge):
    assert "--budget" in judge(benchmark(*BASE), benchmark(count(1e8), clock(1.05, 0.25)))[1]
    head = benchmark(count(1e8), clock(1.05, 0.25), amount(3e6))
    assert "--budget" not in judge(benchmark(*BASE, amount(1e6)), head)[1]


def test_rare_slow_runs_are_judged_by_the_mean(judge):
    def sides(slow_runs):
        rare = clock(1, pairs=200)
        rare["rounds"][:slow_runs] = [21 * 5e7] * slow_runs
        return benchmark(count(1e8), clock(1, 0, pairs=200)), benchmark(count(1e8), rare)

    found, report = judge(*sides(20))
    assert found["metrics"]["cpu_time"]["ratio"] == pytest.approx(3, abs=0.01)
    assert "work regressed: some runs are much slower" in report
    assert judge(*sides(4))[0]["verdict"] == "inconclusive"
    assert judge(*sides(1))[0]["verdict"] == "unchanged"


def test_a_gate_on_instructions_ignores_the_clock(judge):
    def gated(counted, timed):
        return benchmark(count(1e8 * counted), clock(timed), gate_metrics=["instructions"])

    _, report = judge(benchmark(*BASE), gated(1.5, 0.5), status=1)
    assert "regressed: faster, but more instructions" in report
    found, report = judge(benchmark(*BASE), gated(1, 2), status=0)
    assert (found["verdict"], found["gate"]) == ("regressed", False)
    assert "so this fails nothing" in report
    only_timed = benchmark(clock(1), gate_metrics=["instructions"])
    assert judge(benchmark(clock(1, 0)), only_timed)[0]["verdict"] == "incomparable"


def test_output_that_differs_is_told_and_may_fail(judge):
    base = benchmark(count(1e8), **printed("a"))
    _, report = judge(base, benchmark(count(5e7), **printed("b")))
    assert "work improved, but the output differs" in report
    found, _ = judge(base, benchmark(count(1e8), **printed("b"), same_output=True))
    assert (found["verdict"], found["error"]) == ("failed", "the output differs")
    for head in printed("a"), printed("b", steady=False):
        assert "output" not in judge(base, benchmark(count(1e8), **head))[1]


def test_a_head_that_prints_nothing_has_not_improved(judge):
    base = benchmark(*BASE, **printed("a", steady=False))
    _, report = judge(base, benchmark(count(1e5), clock(0.1), **printed("", size=0)))
    assert "work inconclusive: the head prints nothing" in report and "improved" not in report


@pytest.mark.parametrize("counted", [0.5, 1, 2])
def test_a_program_that_times_itself_is_not_judged_by_its_whole_cost(judge, counted):
    head = benchmark(count(1e8 * counted), clock(1), times_itself=True)
    found, report = judge(benchmark(*BASE, times_itself=True), head)
    assert found["verdict"] == "incomparable"
    assert "runs until the clock says stop" in report and "`suite:`" in report


def test_a_metric_on_one_side_only_is_incomparable(judge):
    found, report = judge(benchmark(count(1e8), amount(1e6)), benchmark(count(1e8)))
    assert found["verdict"] == "incomparable"
    assert "Only the base has a figure for peak heap" in report


def test_no_name_in_common_is_incomparable(tare, tmp_path):
    saved = save(tmp_path / "saved", *(side(benchmark(count(5), name=name)) for name in "ab"))
    assert tare.json("merge", saved)["verdict"] == "incomparable"
    assert "no benchmark's name in common" in tare("merge", saved).stdout


def test_counts_on_other_numbers_of_processors_are_incomparable(tare, tmp_path):
    def stored(processors):
        run = side(benchmark(count(5)), session=processors, environment={"processors": processors})
        return save(tmp_path / processors, run)

    found = tare.json("diff", stored("2").absolute(), stored("8").absolute())
    assert found["verdict"] == "incomparable"
    assert "numbers of processors" in found["benchmarks"][0]["notes"][0]


def test_profiles_of_unlike_things_are_incomparable(tare, tmp_path):
    for name in "Ir", "D1mr":
        (tmp_path / f"{name}.callgrind").write_text(f"events: {name}\nfn=main\n1 100\n")
    found = tare.json("diff", "Ir.callgrind", "D1mr.callgrind")
    assert found["verdict"] == "incomparable"
    assert "unlike things" in found["benchmarks"][0]["notes"][0]


def test_stored_times_decide_nothing_unless_they_are_far_apart(tare, tmp_path):
    def verdict(ratio):
        base, head = (
            save(tmp_path / name, side(benchmark(count(5), clock(own)), session=name))
            for name, own in [("old", 1), ("new", ratio)]
        )
        return tare.json("diff", base, head)["verdict"]

    assert (verdict(1.1), verdict(2)) == ("unchanged", "inconclusive")


def test_a_limit_fails_whatever_the_base_did(tare, tmp_path, judge):
    limits = [{"metric": "instructions", "ceiling": 2e6}]
    over = benchmark(count(3e6), limits=limits)
    _, report = judge(benchmark(count(4e6)), over, status=1)
    assert "work regressed: over its limit" in report and "2,000,000" in report
    assert (
        judge(benchmark(count(2e6)), benchmark(count(2e6), limits=limits))[0]["verdict"]
        == "unchanged"
    )

    accepting = side(over, trailers=[{"commit": "abc", "text": "*"}])
    for sides in [side(over)], [side(), side(over)], [side(benchmark(count(1e6))), accepting]:
        for form in FORMATS:
            shown = tare("merge", save(tmp_path / "saved", *sides), "--format", form, status=1)
            assert "Over its limit on instructions" in shown.stdout, form


def test_a_slower_service_fails_and_its_client_is_labelled(judge):
    def served(ratio):
        own = count(1e8 * ratio, "service.instructions")
        return benchmark(count(1e6), clock(1, SURE * (ratio > 1), name="wall_time"), own)

    found, report = judge(served(1), served(1.1))
    assert (found["verdict"], found["decided_by"]) == ("regressed", "service.instructions")
    assert re.search(r"client instructions .* unchanged\n.*client wall time", report)
    assert re.search(r"service instructions .*\+10.0%", report)


def test_a_service_that_the_model_finds_faster_fails_no_gate_by_its_count(judge):
    def served(counted, modelled):
        own = count(1e8 * counted, "service.instructions")
        return benchmark(count(1e6), own, {**cycles(5e7 * modelled), "name": "service.cycles"})

    assert judge(served(1, 1), served(1.1, 0.5))[0]["verdict"] == "inconclusive"


def test_a_slower_service_is_said_to_be_so_once(judge):
    def served(ratio):
        clocks = (clock(ratio, name=name) for name in ("wall_time", "service.cpu_time"))
        return benchmark(*clocks, count(1e8 * ratio, "service.instructions"))

    assert judge(served(1), served(1.5))[0]["headline"] == "the service is slower"


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_drops_a_sentence(tare, tmp_path, form):
    varying = count(0, sampling="counted", rounds=[2e8, 2.01e8], varies_because="a lucky seed")
    head = benchmark(varying, clock(0.5), notes=["It was warmed up."], **printed("b"))
    base = benchmark(*BASE, notes=["It fell back."], **printed("a"))
    other = benchmark(count(5), clock(1), name="other")
    saved = save(tmp_path / "saved", side(base, other), side(head, other))
    shown = tare("merge", saved, "--format", form).stdout
    for words in (
        "though with more",
        "clock decides",
        "output differs",
        "lucky seed",
        "warmed",
        "fell back",
        "eometric",
    ):
        assert words in shown


@pytest.fixture(scope="module")
def strings(compiled):
    return compiled(Path(__file__).with_name("programs") / "strings.c", "-O1")


def test_a_change_inside_a_string_routine_comes_from_memory_layout(tare, strings):
    def compare(base, head, status):
        commands = f"{strings} {base}", f"{strings} {head}"
        return tare("compare", "--mode", "instructions", "--commands", *commands, status=status)

    assert "comes from memory layout" in compare("0100 0011", "4085 0011", 0).stdout
    # Far longer strings are more work, though the program's own code cannot tell.
    assert "memory layout, as" not in compare("0000 0011", "0000 4000", 1).stdout

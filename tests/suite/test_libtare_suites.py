"""libtare programs under tare, in every mode."""

import platform
import shutil
import subprocess

import pytest

# Sampling stops as soon as it is sure, which on a calm machine takes a fraction of a second.
PATIENT = ("--budget", "100s")


def filters(globs):
    return [word for glob in globs.split(",") for word in ("--filter", glob)]


def value(benchmark, metric):
    return benchmark["metrics"][metric]["value"]


@pytest.fixture
def measure(tare, by_name):
    def run_suite(mode, glob, *command, flags=(), **options):
        words = ("--mode", mode, *filters(glob), "--budget", "200ms", *flags)
        return by_name(tare.json("run", *words, "--suite", "--", *command, **options))

    return run_suite


@pytest.fixture
def compare(tare, linked, two_revisions, by_name):
    def against_more_work(mode, glob, work, settings="", status=1):
        two_revisions([linked("shapes.c")], [linked("shapes.c", f"-DWORK={work}")], settings)
        words = ("--mode", mode, *PATIENT, *filters(glob))
        return by_name(tare.json("compare", *words, status=status))

    return against_more_work


@pytest.mark.parametrize("flags, compiler", [((), "gcc"), (("-O0",), "gcc"), (("-O0",), "clang")])
def test_an_empty_benchmark_reads_under_20_instructions(measure, linked, flags, compiler):
    results = measure("instructions", "empty", linked("shapes.c", *flags, compiler=compiler))
    assert list(results) == ["empty"]
    assert 0 < value(results["empty"], "instructions") < 20


def test_only_the_loop_is_counted(measure, linked):
    results = measure("instructions", "*", linked("shapes.c"))
    counts = {name: value(result, "instructions") for name, result in results.items()}
    thousand_steps = counts["sized/2000"] - counts["sized/1000"]
    assert thousand_steps in (2000, 3000, 4000)
    assert 0 < counts["sized/1000"] - thousand_steps < 40
    assert 0 < counts["paused"] - thousand_steps < 500
    assert 0 < counts["uneven"] - thousand_steps < 40


def test_a_pause_stops_the_count_of_every_thread(measure, linked):
    results = measure("instructions", "paused_helper", linked("helpers.c", "-pthread"))
    assert value(results["paused_helper"], "instructions") < 500


def test_cpu_time_holds_that_of_children(measure, linked):
    results = measure("time", "child", linked("helpers.c", "-pthread"))
    assert value(results["child"], "cpu_time") >= 19e6


@pytest.mark.skipif(platform.machine() != "x86_64", reason="layouts are set on x86-64 only")
def test_the_sides_of_a_duet_share_a_layout(tare, tmp_path, linked):
    program = linked("helpers.c", "-pthread")
    for side in "ab":
        shutil.copy(program, tmp_path / side)
    # The program names its log after itself, since sides that write one file take turns.
    flags = ("--mode", "time", *PATIENT, "--threshold", "500%", "--pairing", "duet")
    tare("compare", *flags, "--filter", "places", "--suite", "--commands", "./a", "./b")
    base, head = ((tmp_path / f"{side}.places").read_text().splitlines() for side in "ab")
    shared = set(base) & set(head)
    assert len(shared) >= 5 and len(set(base)) == len(base)


def test_both_engines_count_alike_and_caches_are_simulated(measure, linked):
    program = linked("shapes.c")
    own = measure("instructions", "paused", program)["paused"]
    flags = ("--engine", "callgrind")
    other = measure("instructions,cache", "paused", program, flags=flags)["paused"]
    assert value(other, "instructions") == pytest.approx(value(own, "instructions"), abs=8)
    assert any("counted once" in note for note in other["notes"])
    assert value(other, "estimated_cycles") > value(other, "instructions")


def test_only_the_loop_s_allocations_are_recorded(measure, linked):
    results = measure("memory", "*", linked("shapes.c"))
    figures = ("allocations", "allocated_bytes", "peak_heap")
    assert [value(results["allocating"], name) for name in figures] == [10, 1000, 100]
    assert [value(results["paused"], name) for name in figures] == [2, 200, 100]
    assert value(results["observing"], "allocations") == 0


def test_a_static_program_gets_a_note_and_no_zero(measure, linked):
    result = measure("memory", "first", linked("misbehaving.c", "-static"))["first"]
    assert result["metrics"] == {}
    assert "cannot be seen" in result["notes"][0]


def test_time_is_per_iteration_with_throughput(measure, linked):
    result = measure("time", "sized/1000", linked("shapes.c"))["sized/1000"]
    assert result["metrics"]["bytes_per_second"]["unit"] == "bytes/s"
    # The two medians multiply to the size exactly if there is one middle round, and else to more.
    assert 999 < value(result, "bytes_per_second") * value(result, "wall_time") / 1e9 < 100000
    assert value(result, "cpu_time") > 0


def test_a_small_slowdown_is_found_and_named(compare):
    results = compare("instructions", "changing,paused,new*", 1020)
    assert results["changing"]["verdict"] == "regressed"
    assert results["changing"]["functions"][0]["name"] == "spin"
    assert results["paused"]["metrics"]["instructions"]["ratio"] == 1
    assert results["new_in_head"]["verdict"] == "added"


def test_more_allocations_are_found_and_named(compare):
    result = compare("memory", "allocating", 1200)["allocating"]
    assert result["metrics"]["allocations"]["ratio"] == pytest.approx(1.2)
    assert result["functions"][0]["name"] == "hold_blocks"


def test_more_work_is_found_by_time(compare):
    result = compare("time", "changing", 8000)["changing"]
    assert result["verdict"] == "regressed"
    assert [function["name"] for function in result["functions"][:1]] in (["spin"], [])


def test_a_wait_is_found_by_time(compare):
    result = compare("time", "waiting", 2000)["waiting"]
    assert result["metrics"]["wall_time"]["verdict"] == "regressed"


def test_values_are_merged_across_threads(measure, linked):
    result = measure("time", "observing", linked("shapes.c"))["observing"]
    assert result["metrics"]["spread.p50"]["unit"] == "bytes"
    assert (value(result, "spread.p50"), value(result, "spread.p99")) == (100, 198)
    observed = result["observed"]
    assert (observed["spread"]["min"], observed["spread"]["max"]) == (1, 200)
    assert observed["spread"]["count"] % 200 == 0
    assert value(result, "debug.noise.p50") == -1.5


@pytest.mark.parametrize("threshold, status", [("depth.max: 5%", 1), ("depth: 50%", 0), ("", 0)])
def test_values_gate_only_by_their_threshold(compare, threshold, status):
    settings = f"skip_values: debug.*\nthresholds: {{instructions: 20%, values: {{{threshold}}}}}"
    metrics = compare("instructions", "observing", 1200, settings, status)["observing"]["metrics"]
    assert metrics["depth.p50"]["ratio"] == pytest.approx(1.2)
    assert not [name for name in metrics if name.startswith("debug")]


@pytest.mark.parametrize("mode", ["instructions", "time", "memory"])
def test_a_failure_loses_no_other_benchmark(tare, repository, linked, by_name, mode):
    program = linked("misbehaving.c")
    config = f"env: {{ALL_FAULTS: 1}}\nbudget: 50ms\nbenchmarks:\n  - suite: {program}\n"
    repository.commit({"tare.yml": config})
    results = by_name(
        tare.json(
            "run",
            "--mode",
            mode,
            *filters("first,crashes,exits,breaks,gives up,twice,last*"),
            status=3,
        )
    )
    assert results["first"]["status"] == results["last, é"]["status"] == "ok"
    causes = {
        "crashes": "SIGABRT",
        "exits": "ended before",
        "breaks": "left TARE_LOOP early",
        "gives up": "the answer was 41",
        "twice": "name of 2 benchmarks",
    }
    for name, cause in causes.items():
        assert results[name]["status"] == "failed"
        assert cause in results[name]["error"]


def test_a_hang_times_out(tare, repository, linked, by_name):
    program = linked("misbehaving.c")
    config = f"env: {{ALL_FAULTS: 1}}\ntimeout: 2s\nbenchmarks:\n  - suite: {program}\n"
    repository.commit({"tare.yml": config})
    results = by_name(tare.json("run", "--mode", "time", "--filter", "ha*", status=3))
    assert results["hangs"]["status"] == "timeout"
    assert "never ran TARE_LOOP" in results["has no loop"]["error"]


def test_make_may_start_several_programs(measure, linked, tmp_path):
    recipe = f"\t{linked('misbehaving.c')}\n\t{linked('shapes.c')}\n"
    (tmp_path / "Makefile").write_text(f"bench:\n{recipe}")
    results = measure("instructions,time,memory", "empty,first", "make", "bench")
    assert sorted(results) == ["empty", "first"]
    assert value(results["empty"], "instructions") < 20
    assert {"wall_time", "allocations"} <= set(results["first"]["metrics"])


def test_shards_divide_a_suite_and_list_names_it(tare, repository, linked, by_name):
    program = linked("shapes.c")
    repository.commit({"tare.yml": f"modes: memory\nbenchmarks:\n  - suite: {program}\n"})
    names = subprocess.check_output([program, "--list"], text=True).split()
    assert tare("list").stdout.split() == names
    shards = [by_name(tare.json("run", "--shard", f"{i}/2")) for i in (1, 2)]
    assert sorted([*shards[0], *shards[1]]) == sorted(names)
    lone = [by_name(tare.json("run", "--shard", f"{i}/2", "--filter", "empty")) for i in (1, 2)]
    assert sorted(map(list, lone)) == [[], ["empty"]]


def test_the_example_s_slowdown_is_found(tare, repository, root, build, by_name):
    shutil.copytree(root / "examples/c", repository.path, dirs_exist_ok=True)
    repository.commit()
    repository.git("apply", "slowdown.patch")
    places = {"TARE_SOURCE": str(root), "TARE_LIBS": str(build / "libtare.a")}
    results = by_name(tare.json("compare", "--mode", "instructions", env=places, status=1))
    slower = results.pop("resolve_names")
    assert 1.01 < slower["metrics"]["instructions"]["ratio"] < 1.1
    assert (slower["functions"][0]["name"], slower["functions"][0]["file"]) == (
        "hash_key",
        "src/map.c",
    )
    assert [result["metrics"]["instructions"]["ratio"] for result in results.values()] == [1] * 5


def test_calls_are_counted_benchmark_by_benchmark(compare, repository):
    repository.write({"heap.h": "void *malloc(unsigned long size);\n"})
    results = compare("calls", "allocating,empty", 2000, "header: heap.h")
    calls = results["allocating"]["metrics"]["calls"]
    assert calls["head"] - calls["base"] == 2 * 10  # the warm-up and the counted iteration
    assert results["empty"]["verdict"] == "unchanged"


def test_a_gated_value_that_leaves_zero_regresses(tare, linked, two_revisions, by_name):
    settings = "thresholds: {instructions: 1000%, values: {depth: 5%}}"
    two_revisions([linked("shapes.c", "-DWORK=0")], [linked("shapes.c")], settings)
    words = ("--mode", "instructions", *PATIENT, "--filter", "observing")
    (result,) = tare.json("compare", *words, status=1)["benchmarks"]
    assert result["metrics"]["depth.p50"]["verdict"] == "regressed"

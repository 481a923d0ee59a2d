"""Counting whole commands, on both engines."""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs the native engine")
each_engine = pytest.mark.parametrize("engine", [pytest.param("native", marks=on_x86), "callgrind"])
each_compiler = pytest.mark.parametrize("compiler", ["gcc", "clang"])


# Valgrind starts a static program much sooner, with no debug information of libc's to read.
@pytest.fixture
def wayward(compiled):
    return compiled(PROGRAMS / "wayward.c", "-static")


def counting(engine):
    return ("--mode", "instructions", "--engine", engine)


def count(tare, engine, *command, flags=()):
    run = tare.json("run", *counting(engine), *flags, "--", *command)
    return run["benchmarks"][0]["metrics"]["instructions"]


def self_costs(tare, engine, *command, flags=()):
    """The count, and each function's self cost, which must add up to it."""
    total = count(tare, engine, *command, flags=["--profile", "cost.pprof", *flags])["value"]
    shown = tare.json("show", "cost.pprof")
    assert shown["total"] == total
    return total, {function["name"]: function["self"] for function in shown["functions"]}


def codes(document):
    return [diagnostic["code"] for diagnostic in document["diagnostics"]]


def commit_checksum(repository, compiler):
    files = {name: (PROGRAMS / name).read_text() for name in ("checksum.c", "seed.c")}
    files[".gitignore"] = "checksum\n"
    files["tare.yml"] = (
        f"build: {compiler} -O2 -g checksum.c seed.c -o checksum\n"
        "benchmarks: [{name: checksum, run: ./checksum}]\n"
    )
    repository.commit(files)
    return files["checksum.c"]


@each_engine
@each_compiler
def test_a_comment_changes_nothing_and_an_inlined_slowdown_is_named(
    tare, repository, engine, compiler
):
    source = commit_checksum(repository, compiler)
    repository.write({"checksum.c": "// One more\n// comment.\n" + source})
    benchmark = tare.json("compare", *counting(engine))["benchmarks"][0]
    metric = benchmark["metrics"]["instructions"]
    assert (metric["ratio"], metric["low"], metric["high"]) == (1, 1, 1)
    assert (benchmark["verdict"], metric["method"]) == ("unchanged", "exact")

    repository.write({"checksum.c": source.replace("#ifdef SLOWER", "#ifndef SLOWER")})
    benchmark = tare.json("compare", *counting(engine), status=1)["benchmarks"][0]
    metric = benchmark["metrics"]["instructions"]
    assert 1.01 < metric["ratio"] < 1.04
    assert metric["low"] == metric["high"]
    first = benchmark["functions"][0]
    assert (first["name"], first["file"]) == ("mix", "checksum.c")
    assert source.splitlines()[first["line"] - 1].lstrip().startswith(("if (round", "sink += hash"))
    assert sum(each["delta"] for each in benchmark["functions"]) == metric["head"] - metric["base"]


@each_engine
@pytest.mark.parametrize(
    ("way", "linking"),
    [("fork", "-pie"), *((way, "-static") for way in ("thread", "fork", "spawn", "exec"))],
)
def test_every_thread_and_process_is_counted_once(tare, compiled, engine, way, linking):
    program = compiled(PROGRAMS / "family.c", "-O1", "-pthread", linking)
    instructions_in_loop = 200_000 * 5
    _, costs = self_costs(tare, engine, program, way)
    assert costs["work"] == pytest.approx(2 * instructions_in_loop, abs=10)


@each_engine
def test_segments_that_share_a_page_get_the_right_names(tare, compiled, engine):
    program = compiled(PROGRAMS / "family.c", "-O1", "-pthread", "-fuse-ld=lld")
    assert self_costs(tare, engine, program)[1]["work"] == pytest.approx(200_000 * 5, abs=10)


def test_threads_under_callgrind_are_not_called_exact(tare, compiled):
    command = f"{compiled(PROGRAMS / 'family.c', '-O1', '-pthread', '-static')} thread"
    compared = tare.json("compare", *counting("callgrind"), "--commands", command, command)
    assert compared["benchmarks"][0]["metrics"]["instructions"]["method"] == "counted"


@each_engine
def test_one_run_is_exact_only_where_chance_is_fixed(tare, wayward, engine):
    assert count(tare, engine, wayward)["exact"] == (engine == "native")


@on_x86
def test_a_count_that_moves_unannounced_gets_an_interval(tare, wayward):
    command = f"{wayward} drift state"
    compared = tare.json("compare", *counting("native"), "--commands", command, command)
    metric = compared["benchmarks"][0]["metrics"]["instructions"]
    assert metric["method"] == "counted"
    assert metric["low"] < 1 < metric["high"]


@on_x86
@each_engine
def test_a_killed_child_is_reported(tare, wayward, engine):
    run = tare.json("run", *counting(engine), "--", wayward, "kill")
    assert "count-incomplete" in codes(run)


@on_x86
def test_a_child_killed_inside_a_region_is_reported(tare, wayward):
    run = tare.json("run", *counting("native"), "--suite", "--", wayward, "kill")
    assert "count-incomplete" in codes(run)


@on_x86
def test_a_limit_on_address_space_is_named(tare, wayward):
    if b"__asan_init" in tare.path.read_bytes():
        pytest.skip("ASan cannot run under such a limit")
    result = tare("run", *counting("native"), "--", wayward, status=2, capped=True)
    assert "ulimit -v or -d" in result.stderr


def test_a_mistyped_cpu_profile_is_an_error(tare):
    result = tare("run", *counting("auto"), "--cpu-profile", "v3", "--", "true", status=2)
    assert "x86-64-v3" in result.stderr


def test_a_build_without_the_engine_uses_callgrind_quietly(tare, tmp_path, build, wayward):
    launcher = "runtime/callgrind/tare-callgrind"
    (tmp_path / launcher).parent.mkdir(parents=True)
    shutil.copy(build / launcher, tmp_path / launcher)
    tare.path = shutil.copy(tare.path, tmp_path)
    run = tare.json("run", *counting("auto"), "--", wayward)
    assert run["benchmarks"][0]["metrics"]["instructions"]["engine"] == "callgrind"
    assert "engine-fallback" not in codes(run)
    assert "without Zydis" in tare("run", *counting("native"), "--", wayward, status=2).stderr


@on_x86
def test_auto_falls_back_on_both_sides_and_native_refuses(tare, wayward):
    commands = ("--commands", f"{wayward} no", f"{wayward} gs", "--threshold", "5%")
    compared = tare.json("compare", *counting("auto"), *commands)
    assert compared["benchmarks"][0]["verdict"] == "unchanged"
    [diagnostic] = [each for each in compared["diagnostics"] if each["code"] == "engine-fallback"]
    assert diagnostic["count"] == 1
    assert "gs" in diagnostic["message"].split()
    assert "gs" in tare("compare", *counting("native"), *commands, status=2).stderr.split()


@on_x86
def test_counts_of_different_engines_are_incomparable(tare):
    for engine in ("native", "callgrind"):
        assert count(tare, engine, "true", flags=["--save", engine])["engine"] == engine
    assert tare.json("diff", "native", "callgrind")["benchmarks"][0]["verdict"] == "incomparable"


@on_x86
def test_valgrind_giving_up_is_a_failure_with_its_log(tare, wayward):
    result = tare("run", *counting("callgrind"), "--", wayward, "avx512", status=3)
    assert "unhandled instruction bytes" in result.stdout + result.stderr


@each_engine
def test_a_failing_program_has_its_own_status_and_output(tare, engine):
    result = tare("run", *counting(engine), "--", "sh", "-c", "echo oh dear; exit 7", status=3)
    assert "status 7" in result.stdout + result.stderr


def test_missing_valgrind_is_named(tare):
    result = tare(
        "run", *counting("callgrind"), "--", shutil.which("true"), env={"PATH": "/none"}, status=2
    )
    assert "install the valgrind package" in result.stderr


@on_x86
def test_sides_that_collide_are_counted_in_turn(tare, repository, tmp_path_factory):
    lock = tmp_path_factory.mktemp("lock") / "lock"
    line = f"flock --nonblock {lock} sleep 0.1"
    repository.commit({"tare.yml": f"benchmarks: [{{name: locked, run: {line}, gate: false}}]\n"})
    assert tare.json("compare", *counting("native"))["benchmarks"][0]["verdict"] != "failed"


def build_client(directory, compiler, *flags):
    for words in (
        ["-shared", "-fPIC", PROGRAMS / "library.c", PROGRAMS / "seed.c", "-o", "libsteps.so"],
        [PROGRAMS / "client.c", *flags, "-L.", "-lsteps", "-Wl,-z,now,-rpath,$ORIGIN", "-oclient"],
    ):
        subprocess.run([compiler, "-O1", "-g", *words], cwd=directory, check=True)


@each_engine
def test_a_program_can_ask_for_an_object_to_be_skipped(tare, tmp_path, root, build, engine):
    library = next(build.rglob("libtare.a"))
    build_client(tmp_path, "gcc", '-DSKIPS="libsteps.so"', f"-I{root}/include", library)
    _, costs = self_costs(tare, engine, "./client", flags=["--suite"])
    assert "dispatch" not in costs
    assert (costs["outer"], costs["inner"]) == pytest.approx((60_000, 600_000), abs=50)


@each_engine
@each_compiler
def test_a_skipped_object_is_charged_to_the_right_callers(tare, tmp_path, engine, compiler):
    build_client(tmp_path, compiler)
    total, plain = self_costs(tare, engine, "./client")
    skipped_total, skipped = self_costs(
        tare, engine, "./client", flags=["--skip-object", "libst*s.so"]
    )
    assert skipped_total == total
    assert not {"dispatch", "library_run"} & skipped.keys()
    assert skipped["inner"] == pytest.approx(plain["dispatch"] * 10 / 11, abs=50)
    assert skipped["outer"] == pytest.approx(plain["dispatch"] / 11, abs=50)


@each_engine
def test_the_configuration_can_skip_an_object(tare, tmp_path, engine):
    build_client(tmp_path, "gcc")
    (tmp_path / "tare.yml").write_text("benchmarks: [{run: ./client, skip_objects: libsteps.so}]")
    tare("run", *counting(engine), "--profile", "cost.pprof")
    names = {function["name"] for function in tare.json("show", "cost.pprof")["functions"]}
    assert "inner" in names and "dispatch" not in names


def test_cache_mode_sees_lost_locality(tare, compiled):
    program = compiled(PROGRAMS / "stride.c", "-O1", "-static")
    commands = ("--commands", f"{program} 0", f"{program} 4")
    benchmark = tare.json("compare", "--mode", "instructions,cache", *commands, status=1)
    metrics = benchmark["benchmarks"][0]["metrics"]
    assert metrics["instructions"]["ratio"] == 1
    assert metrics["estimated_cycles"]["verdict"] == "regressed"
    # Each of the 200,000 reads now has a line to itself, where 16 shared one.
    more_misses = {name: each["head"] - each["base"] for name, each in metrics.items()}
    assert more_misses["l1_misses"] == pytest.approx(200_000 * 15 / 16, rel=0.01)
    assert more_misses["estimated_cycles"] == (
        10 * more_misses["l1_misses"] + 100 * more_misses["ll_misses"]
    )
    assert benchmark["benchmarks"][0]["functions"][0]["name"] == "walk"


def test_the_native_engine_refuses_cache_mode(tare):
    result = tare("run", "--mode", "cache", "--engine", "native", "--", "true", status=2)
    assert "does not simulate caches" in result.stderr


@each_engine
def test_children_count_towards_the_region_that_starts_them(tare, compiled, engine):
    program = compiled(PROGRAMS / "regions.c", "-O1", "-static")
    run = tare.json("run", *counting(engine), "--suite", "--", program)
    loops = {
        each["name"]: each["metrics"]["instructions"]["value"] / (200_000 * 5)
        for each in run["benchmarks"]
    }
    assert loops == pytest.approx({"forks": 3, "alone": 1, "execs": 2}, abs=0.05)


@on_x86
def test_a_later_region_is_named_from_libraries_that_an_earlier_one_recorded(tare, compiled):
    program = compiled(PROGRAMS / "regions.c", "-O1", "-static")
    flags = ("--suite", "--filter", "alone", "--profile", "cost.pprof")
    tare("run", *counting("native"), *flags, "--", program)
    first = tare.json("show", "cost.pprof")["functions"][0]
    assert (first["name"], first["self"]) == ("work", pytest.approx(200_000 * 5, abs=10))


@on_x86
@each_engine
def test_generated_code_is_named_from_a_perf_map(tare, compiled, engine):
    _, costs = self_costs(tare, engine, compiled(PROGRAMS / "generator.c"))
    assert (costs["called"], costs["returned_into"]) == (20_001, 40_001)


@on_x86
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_node_is_asked_to_name_its_functions_and_leaves_nothing_behind(tare, tmp_path):
    (tmp_path / "hot.js").write_text(
        "function hotSpot(n) { let h = 0; while (n--) h = (h * 31 + n) | 0; return h; }\n"
        "for (let i = 0; i < 100; i++) hotSpot(100000);\n"
    )
    count(tare, "native", "node", "hot.js", flags=["--profile", "cost.pprof"])
    assert "hotSpot" in tare.json("show", "cost.pprof")["functions"][0]["name"]
    assert {path.name for path in tmp_path.iterdir()} == {".tare", "cost.pprof", "hot.js"}


@each_engine
def test_awkward_scratch_paths_change_nothing(tare, tmp_path, compiled, engine):
    scratch = tmp_path / "100%p [sé]"
    scratch.mkdir()
    program = compiled(PROGRAMS / "family.c", "-O1", "-pthread", "-static")
    run = tare.json("run", *counting(engine), "--", program, "exec", env={"TMPDIR": str(scratch)})
    assert run["benchmarks"][0]["metrics"]["instructions"]["value"] > 2 * 200_000 * 5
    assert (run["diagnostics"], list(scratch.iterdir())) == ([], [])


@on_x86
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_function_that_v8_would_inline_is_named(tare, repository):
    script = """function mix(x) { return %s; }
        function outer() { let x = 1; for (let i = 0; i < 1e4; i++) x = mix(x); return x; }
        for (let round = 0; round < 5000; round++) outer();"""
    config = "modes: [instructions]\nbenchmarks: [{run: node --single-threaded hot.js}]"
    repository.commit({"tare.yml": config, "hot.js": script % "(x * 5 + 1) & 0xffff"})
    repository.write({"hot.js": script % "((x ^ (x >> 3) ^ (x << 2)) * 5 + 1) & 0xffff"})
    (benchmark,) = tare.json("compare", status=1)["benchmarks"]
    assert benchmark["functions"][0]["name"] == "mix"

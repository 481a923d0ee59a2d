"""Profiles of time, from the sampler."""

import math
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from recordings import may_sample, perf_periods

PROGRAMS = Path(__file__).parent / "programs"
SHARES = PROGRAMS / "shares.c"
RUN = ["run", "--mode", "time", "--budget", "100ms", "--profile", "out.pprof"]
# A large change is settled long before this is spent, even on a slow machine.
AMPLE_BUDGET = ["--budget", "100s"]

pytestmark = pytest.mark.skipif(not may_sample(), reason="this machine does not allow sampling")


@pytest.fixture
def profile(tare):
    """profile(*command) gives its functions by name, in samples, and the run's diagnostics."""

    def run(*command, **options):
        diagnostics = tare.json(*RUN, "--", *command, **options)["diagnostics"]
        functions = tare.json("show", "out.pprof", "--metric", "samples")["functions"]
        return {function["name"]: function for function in functions}, diagnostics

    return run


def left_behind(directory):
    return [path.name for pattern in ("*.dump", "*.log") for path in directory.rglob(pattern)]


def test_shares_agree_with_perf(compiled, profile, tmp_path):
    program = compiled(SHARES, "-O2", "-fomit-frame-pointer")
    functions, _ = profile(program, 200)
    words = ["perf", "record", "-q", "-N", "-F", "997", "--call-graph", "dwarf", program, "400"]
    subprocess.run(words, cwd=tmp_path, check=True)

    # perf charges an inlined function to the one that holds it.
    ours = {name: functions[name]["self"] for name in ("heavy", "light")}
    ours["work"] = functions["medium"]["self"]
    theirs = {name: len(perf_periods(tmp_path, name)) for name in ours}
    counts = sum(ours.values()), sum(theirs.values())
    deviation = math.sqrt(sum(0.25 / count for count in counts))
    for name in ours:
        assert abs(ours[name] / counts[0] - theirs[name] / counts[1]) < 5 * deviation
    assert functions["main"]["total"] >= counts[0]


@pytest.mark.parametrize(
    ("place", "flags", "caller"),
    [
        ("thread", (), "work"),
        ("child", (), "main"),
        ("signal", (), "main"),
        ("here", ("-static",), "main"),
        ("here", ("-fno-asynchronous-unwind-tables",), "main"),
    ],
)
def test_stacks_are_whole_wherever_the_work_is(compiled, profile, place, flags, caller):
    program = compiled(SHARES, "-O2", *flags)
    functions, _ = profile("sh", "-c", f"'{program}' 40 {place} && true")
    spinning = sum(
        functions.get(name, {"self": 0})["self"] for name in ("heavy", "medium", "light")
    )
    assert functions[caller]["total"] >= spinning > 0


def test_an_ordinary_user_can_sample(tare, build, compiled):
    if os.geteuid() != 0:
        pytest.skip("every other test is run by an ordinary user")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        directory.chmod(0o777)
        shutil.copy(tare.path, directory)
        shutil.copy(compiled(SHARES, "-O2"), directory)
        shutil.copytree(build / "runtime/launch", directory / "runtime/launch")
        words = ["./tare", *RUN, "--", "./shares", "150"]
        subprocess.run(words, cwd=directory, user=65534, group=65534, check=True)
        functions = tare.json("show", directory / "out.pprof")["functions"]
    assert {"heavy", "medium", "light", "main"} <= {function["name"] for function in functions}


def test_times_are_reported_where_sampling_is_forbidden(tare, compiled):
    program = compiled(SHARES, "-O2")
    words = ["compare", "--mode", "time", *AMPLE_BUDGET, "--commands"]
    result = subprocess.run(
        [compiled(PROGRAMS / "without_sampling.c"), tare.path, *words]
        + [f"{program} 2", f"{program} 20"],
        cwd=tare.directory,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1, result.stderr
    assert (result.stdout + result.stderr).count("does not allow sampling") == 1
    assert "perf_event_paranoid" in result.stdout + result.stderr


def test_a_regression_names_its_function_and_no_other(tare, compiled):
    base, head = compiled(SHARES, "-O2"), compiled(SHARES, "-O2", "-DMEDIUM_WEIGHT=13")
    report = tare.json(
        "compare",
        "--mode",
        "time",
        *AMPLE_BUDGET,
        "--commands",
        f"{base} 20",
        f"{head} 20",
        status=1,
    )
    first, *others = report["benchmarks"][0]["functions"]
    assert first["name"] == "medium" and first["file"].endswith("shares.c")
    assert first["head"] > 2 * first["base"]
    assert all(abs(other["delta"]) < first["delta"] / 4 for other in others)


def test_forty_cut_dumps_give_one_diagnostic(compiled, profile, tmp_path):
    (tmp_path / "dumps").mkdir()
    # Only the profiled run has its dumps removed.
    script = f"rm -f dumps/*; '{compiled(PROGRAMS / 'cut_dumps.c')}' 40 dumps"
    functions, diagnostics = profile("sh", "-c", script)
    counts = [entry["count"] for entry in diagnostics if entry["code"] == "damaged-jitdump"]
    assert counts == [40]
    assert functions["countdown"]["self"] > 0 and "[generated code]" not in functions
    assert not left_behind(tmp_path)


@pytest.mark.parametrize(("ending", "status"), [("exit", 0), ("kill", 3)])
def test_a_hot_function_is_named_in_node(profile, tmp_path, ending, status):
    (tmp_path / "inner").mkdir()
    script = f"echo $$ >pid; cd inner; exec node '{PROGRAMS / 'hot.js'}' 300 {ending}"
    functions, _ = profile("sh", "-c", script, status=status)
    assert next(name for name in functions if name != "[kernel]") == "hotLoop"
    assert not left_behind(tmp_path)
    assert not Path(f"/tmp/perf-{int((tmp_path / 'pid').read_text())}.map").exists()


def test_a_hot_function_is_named_in_java(profile, tmp_path):
    subprocess.run(["javac", "-d", tmp_path, PROGRAMS / "Hot.java"], check=True)
    # Otherwise the loop is interpreted for as long as the compiler waits for a processor.
    functions, _ = profile("java", "-Xbatch", "Hot", 60_000_000)
    assert next(name for name in functions if name != "[kernel]") == "long Hot.hotLoop(long)"


def test_a_hot_function_is_named_in_python(profile):
    found = filter(None, (shutil.which(f"python3.{minor}") for minor in range(12, 20)))
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    found = [*cache.glob("tare-test-harnesses/bin/python3"), *found]
    working = [path for path in found if not subprocess.run([path, "-c", ""]).returncode]
    if not working:
        pytest.skip("Python 3.12 or later is not installed")
    functions, _ = profile(working[0], PROGRAMS / "hot.py", 3_000_000)
    assert functions["py::outer"]["total"] >= functions["py::hot_loop"]["total"]
    assert functions["py::hot_loop"]["self"] > functions["py::outer"]["self"]
    assert functions["py::hot_loop"]["total"] > functions["py::<module>"]["total"] / 2

"""`--mode cycles`, from the command line."""

import json
import re
from pathlib import Path

import pytest

ENGINE_PROGRAMS = Path(__file__).parents[1] / "engine/programs"
METRICS = ["cycles", "branch_misses", "l1d_misses", "llc_misses", "system_calls", "page_faults"]
ASKS_FOR_SHA = """
#include <cpuid.h>
int main(void)
{
    unsigned a, b, c, d;
    __cpuid_count(7, 0, a, b, c, d);
    return b & bit_SHA ? 0 : 9;
}
"""


@pytest.fixture
def causes(compiled):
    return compiled(ENGINE_PROGRAMS / "causes.c", "-O2", "-mno-red-zone", "-Wl,-z,now")


def run(tare, *words, **options):
    return tare.json("run", "--mode", "cycles", *words, **options)["benchmarks"][0]


def test_a_profile_holds_all_of_each_metric(tare, causes):
    command = ("--", causes, "writes_and_clock_reads")
    metrics = run(tare, *command)["metrics"]
    assert set(metrics) == {*METRICS, "instructions"}
    assert run(tare, "--profile", "cost.pprof", *command)["metrics"] == metrics
    for name, metric in metrics.items():
        assert tare.json("show", "cost.pprof", "--metric", name)["total"] == metric["value"]
    shown = tare.json("show", "cost.pprof", "--metric", "system_calls")["functions"]
    assert (shown[0]["name"], shown[0]["self"]) == ("sys_write", 100)


def test_equal_instructions_can_fail_the_gate(tare, causes):
    commands = ("--commands", f"{causes} periodic_calls", f"{causes} random_calls")
    [benchmark] = tare.json("compare", "--mode", "cycles", *commands, status=1)["benchmarks"]
    assert benchmark["metrics"]["cycles"]["threshold"] == 0.02
    assert not benchmark["metrics"]["instructions"]["decides"]
    assert benchmark["functions"][0]["cause"] == "branches"


def test_another_version_of_the_model_is_incomparable(tare, tmp_path):
    run(tare, "--save", "new.json", "--", "true")
    older, replaced = re.subn(r", model \d+", ", model 0", (tmp_path / "new.json").read_text())
    assert replaced
    (tmp_path / "old.json").write_text(older)
    result = tare("diff", "--format", "json", "old.json", "new.json", status=None)
    assert json.loads(result.stdout)["benchmarks"][0]["verdict"] == "incomparable"


def test_what_the_engine_refuses_is_not_left_to_callgrind(tare, compiled):
    program = compiled(ENGINE_PROGRAMS / "regions.c", "-O1", "-pthread")
    result = tare("run", "--mode", "cycles", "--", program, "use_gs", status=2)
    assert "gs segment" in result.stderr and "--mode cache" in result.stderr
    result = tare("run", "--mode", "cycles", "--engine", "callgrind", "--", "true", status=2)
    assert "Callgrind does not estimate cycles" in result.stderr


def test_sha_is_shown_or_said_to_be_hidden(tare, compiled, tmp_path):
    (tmp_path / "sha.c").write_text(ASKS_FOR_SHA)
    program = compiled(tmp_path / "sha.c")
    has_sha = "sha_ni" in Path("/proc/cpuinfo").read_text().split()
    tare("run", "--mode", "cycles", "--", program, status=0 if has_sha else 2)
    hiding = ("run", "--mode", "cycles", "--cpu-profile", "x86-64-v2", "--")
    assert ("hid SHA" in tare(*hiding, "sh", "-c", f"{program}; true").stdout) == has_sha
    assert "the model hid" not in tare(*hiding, "true").stdout

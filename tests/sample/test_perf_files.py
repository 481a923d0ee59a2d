"""perf.data files and jitdumps that other programs wrote."""

import csv
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from recordings import may_sample, perf_periods

PROGRAMS = Path(__file__).parent / "programs"


def rows(table):
    with table.open() as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def test_real_recordings_agree_with_perf_report(tare, samples):
    for row in rows(samples / "PERFDATA.tsv"):
        report = tare.json("show", samples / row["file"])
        assert (report["metric"], report["total"]) == (row["first_event"], int(row["total_period"]))
        by_binary = Counter()
        for function in report["functions"]:
            by_binary[Path(function["module"]).name] += function["self"]
        assert by_binary.most_common(1) == [(row["top_dso"], int(row["top_dso_period"]))]
        counted = tare.json("show", samples / row["file"], "--metric", "samples")
        assert counted["total"] == int(row["samples"])


def test_the_newer_compressed_record_is_read(tare, samples):
    file = samples / "perf-data/linux-perf-data-sleep.compressed2.data"
    report = tare.json("show", file, "--metric", "samples")
    assert report["total"] == 7 and not report["diagnostics"]


def test_half_a_real_recording_gives_half_its_samples_and_says_so(tare, samples, tmp_path):
    whole = (samples / "perf-data/quipper-perf.data.callgraph-3.8").read_bytes()
    (tmp_path / "half").write_bytes(whole[: len(whole) * 3 // 4])
    report = tare.json("show", "half", "--metric", "samples")
    assert 500 < report["total"] < 1768
    assert "cut-short" in [diagnostic["code"] for diagnostic in report["diagnostics"]]


def test_real_jitdumps_convert_to_perf_maps(tare, samples):
    for row in rows(samples / "JITDUMP.tsv"):
        result = tare("convert", samples / row["file"], "--to", "perf-map", "-o", "-")
        names = [line.split(" ", 2)[2] for line in result.stdout.splitlines()]
        assert len(names) == int(row["complete_code_load_records"])
        assert (names or ["-"])[-1] == row["last_symbol_name"]
        assert result.stderr.count("cut short") == ("-cut-" in row["file"])


def test_an_empty_jitdump_is_no_alarm(tare, tmp_path):
    (tmp_path / "jit-1.dump").touch()
    result = tare("convert", "jit-1.dump", "--to", "perf-map", "-o", "-")
    assert (result.stdout, result.stderr) == ("", "")


@pytest.mark.skipif(not may_sample(), reason="this machine does not allow sampling")
@pytest.mark.parametrize(
    "options",
    [
        "--call-graph dwarf -o perf.data",
        "--call-graph dwarf -z -o perf.data",
        "--call-graph dwarf -o - >perf.data",
        "-e '{cpu-clock,task-clock}:S' --buildid-mmap -o perf.data",
    ],
)
def test_fresh_recordings_agree_with_perf(tare, compiled, tmp_path, options):
    program = compiled(PROGRAMS / "shares.c", "-O2")
    subprocess.run(
        f"perf record -q -N {options} {program} 60", shell=True, cwd=tmp_path, check=True
    )
    functions = {entry["name"]: entry for entry in tare.json("show", "perf.data")["functions"]}
    for name in ("heavy", "light"):
        assert functions[name]["self"] == sum(perf_periods(tmp_path, name)) > 0
    if "dwarf" in options:
        assert functions["main"]["total"] >= sum(
            functions[name]["self"] for name in ("heavy", "medium", "light")
        )

"""What a report says beside its figures."""

import json
import re

SCOPE = "library::detail::(anonymous namespace)::syntax_tree_node::"


def diff_of_profiles(tare, tmp_path, base, head, form="folded"):
    for side, stacks in ("base", base), ("head", head):
        path = tmp_path / f"{side}.{form}"
        path.write_text(stacks)
    return tare("diff", f"base.{form}", f"head.{form}", status=1).stdout


def test_a_call_path_keeps_the_ends_of_long_names(tare, tmp_path):
    stack = f"main;{SCOPE}fill_one_step(int);{SCOPE}push_one_step(int);leaf"
    report = diff_of_profiles(tare, tmp_path, f"{stack} 1000\n", f"{stack} 9000\n")
    inner = "syntax_tree_node::fill_one_step(…) > syntax_tree_node::push_one_step(…)"
    assert f"Call path: main > {inner} > leaf" in report.replace("(int)", "(…)")


def test_the_rows_of_functions_add_up_to_the_change(tare, tmp_path):
    def costs(each):
        return "events: Ir\n" + "".join(f"fn=f{i}\n1 {each}\n" for i in range(50))

    report = diff_of_profiles(tare, tmp_path, costs(100), costs(110), "callgrind")
    assert re.search(r"\+200 +\(all others\)", report)
    assert sum(map(int, re.findall(r"(?m)^ +\+(\d+) ", report))) == 500


def timed_comparison(path, base, *heads):
    def benchmark(name, times):
        count = {"name": "instructions", "unit": "count", "mode": "instructions"}
        time = {"name": "cpu_time", "unit": "ns", "mode": "time", "sampling": "duet"}
        metrics = [
            {**count, "sampling": "exact", "rounds": [5]},
            {**time, "threshold": 0.03, "rounds": times},
        ]
        return {"name": name, "status": "ok", "metrics": metrics}

    def run(all_times):
        benchmarks = [benchmark(f"save{i or ''}", times) for i, times in enumerate(all_times)]
        return {"source": "tare", "session": "s", "benchmarks": benchmarks}

    record = {"tare_format": 1, "shard": 1, "shard_count": 1}
    path.write_text(json.dumps({**record, "base": run([base] * len(heads)), "head": run(heads)}))
    return path


def test_a_time_in_doubt_is_named(tare, tmp_path):
    saved = timed_comparison(tmp_path / "saved", [100] * 8, [80, 125] * 4)
    report = tare("show", saved).stdout
    assert "Time is inconclusive for save, whose instructions are unchanged" in report
    assert "comes from the pairs" not in report


def test_many_times_that_lean_by_chance_are_told_once(tare, tmp_path):
    slower = [[80, 140 + 5 * i] * 4 for i in range(5)]
    saved = timed_comparison(tmp_path / "saved", [100] * 8, *slower, [60, 125] * 4)
    report = tare("show", saved).stdout
    headings = [("save4", "slower"), ("save5", "faster")]
    assert re.findall(r"(\w+) inconclusive: may be (\w+)", report) == headings
    assert "So it is with save3, save2, save1 and" in report and "6 inconclusive" in report
    assert tare("show", "--all", saved).stdout.count("inconclusive: may be") == 6


def test_a_change_that_the_medians_contradict_is_explained(tare, tmp_path):
    # The machine's speed has two levels, and one stray pair moves a median from one to the other.
    base = [100] * 20 + [200] * 21
    head = [110] * 21 + [220] * 20
    report = tare("show", timed_comparison(tmp_path / "saved", base, head)).stdout
    assert "+10.0%" in report and "comes from the pairs" in report

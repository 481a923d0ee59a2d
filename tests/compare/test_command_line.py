"""Help, mistakes, `init`, `list`, `doctor`, and what goes to a terminal."""

import contextlib
import os
import pty
import subprocess

import pytest

COMMANDS = "compare run show diff convert import merge log bisect calibrate trace check init list"


@pytest.mark.parametrize("command", [*COMMANDS.split(), "doctor", "gc"])
def test_help_starts_with_examples(tare, command):
    assert tare(command, "--help").stdout.startswith("Examples:\n  ")
    assert f"\n  {command} " in tare("--help").stdout


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("comapre", "did you mean 'compare'?"),
        ("run --mdoe time", "did you mean --mode?"),
        ("run --mode tiem -- true", "did you mean 'time'?"),
        ("run --format jsno -- true", "did you mean 'json'?"),
        ("run --budget 2 -- true", "like 500ms"),
        ("run --threshold 0,5% -- true", "like 0.5%"),
        ("run --shard 0/2 -- true", "I from 1"),
        ("run -o missing/out -- true", "cannot write missing/out"),
        ("run true", "a command goes after --"),
        ("run", "`tare init` writes one"),
        ("compare", "use --commands"),
        ("compare --commands true", "two commands"),
        ("show", "no run is stored"),
        ("show 7", "there is no run 7"),
    ],
)
def test_a_mistake_gets_advice_and_stores_nothing(tare, tmp_path, words, advice):
    result = tare(*words.split(), status=2)
    assert advice in result.stderr and result.stdout == ""
    assert not list(tmp_path.iterdir())


def test_a_filter_that_matches_nothing_stores_no_run(tare):
    result = tare("run", "--filter", "nothing", "--", "true", status=2)
    assert "no benchmark matches" in result.stderr and result.stdout == ""
    assert "no run is stored" in tare("show", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
def test_the_way_a_file_was_saved_makes_no_difference(tare, tmp_path, encoding, line_end):
    lines = ["benchmarks:", "  - name: é/{n}", "    run: x {n}", "    matrix: {n: [1, 2]}"]
    (tmp_path / "tare.yml").write_bytes(line_end.join(lines).encode(encoding))
    assert tare("list").stdout == "é/1\né/2\n"


def test_a_pasted_no_break_space_is_named(tare, tmp_path):
    (tmp_path / "tare.yml").write_text("build:\u00a0make\nbenchmarks: [{run: a}]\n")
    assert "no-break spaces" in tare("list", status=2).stderr


@pytest.mark.parametrize("words", [("./a", "./b"), ("sort a", "sort b"), ("/bin/true", "x")])
def test_commands_given_as_revisions_get_the_flag(tare, project, words):
    assert "add --commands" in tare("compare", *words, status=2).stderr


def test_text_in_a_file_named_for_another_format_gets_the_flag(tare):
    assert "add --format html" in tare("log", "-o", "runs.html").stderr
    assert tare("log", "-o", "runs.html", "--format", "text").stderr == ""


def test_commands_use_the_shell_only_when_they_need_it(tare, compiled, root):
    work = compiled(root / "tests/compare/programs/work.c", "-O1")
    words = ["compare", "--mode", "instructions", "--commands"]
    tare(*words, f"{work} 100", f"{work} 200", status=1)
    tare(*words, f"{work} 100 >/dev/null", f"{work} 200 >/dev/null", status=1)


def test_doctor_tries_each_way_of_measuring(tare):
    checks = {check["name"]: check["ok"] for check in tare.json("doctor")["checks"]}
    assert all(checks[name] for name in ("callgrind", "timing", "memory", "git", "store"))


def on_terminal(tare, **variables):
    ours, theirs = pty.openpty()
    command = [tare.path, "run", "--mode", "instructions", "--", "true"]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    subprocess.run(command, stdout=theirs, stderr=theirs, cwd=tare.directory, env=environment)
    os.close(theirs)
    shown = ""
    with contextlib.suppress(OSError):  # how a terminal says that nothing is left
        while piece := os.read(ours, 65536):
            shown += piece.decode()
    os.close(ours)
    return shown


def test_progress_and_colour_appear_only_on_a_terminal(tare):
    assert "\033[Ktrue: instructions" in on_terminal(tare)
    assert "\033[0m" in on_terminal(tare)
    assert "\033[0m" not in on_terminal(tare, NO_COLOR="1")
    piped = tare("run", "--mode", "instructions", "--", "true")
    assert "\033" not in piped.stdout and piped.stderr == ""


def test_runs_measured_apart_are_warned_of_once(tare):
    for _ in range(2):
        tare("run", "--mode", "time", "--budget", "50ms", "--", "true")
    diagnostics = tare.json("diff", 1, 2)["diagnostics"]
    assert [item["count"] for item in diagnostics if item["code"] == "not-interleaved"] == [1]

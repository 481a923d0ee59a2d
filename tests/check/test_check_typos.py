"""Misspelt directives are caught, and lines that only resemble them are not."""

import subprocess

import pytest

MISSPELT = {
    "CKECK-SAME: b": "CHECK-SAME:",
    "CEHCK: b": "CHECK:",
    "CHEK: b": "CHECK:",
    "CHECKK{LITERAL}: b": "CHECK:",
    "HECK-NEXT: b": "CHECK-NEXT:",
    "CHECK1: b": "CHECK:",
    "CHECK-LABLE: b": "CHECK-LABEL:",
    "CHECK-SMAE: b": "CHECK-SAME:",
    "CHECK_NEXT: b": "CHECK-NEXT:",
    "CHECKNEXT: b": "CHECK-NEXT:",
    "CHECK-DAG-NEXT: b": "CHECK-DAG:' or 'CHECK-NEXT:",
    "CHECK-COUNT: b": "CHECK-COUNT-<n>:",
    "CHECK-CONT-2: b": "CHECK-COUNT-2:",
    "CHECk-DAG: b": "CHECK-DAG:",
    "check-label: b": "CHECK-LABEL:",
    "check: b": "CHECK:",
    "CHECK-NEXT foo": "CHECK-NEXT:",
    "CHECK-NEXT and %r1, %r2, 7": "CHECK-NEXT:",
    "CHECK-NEXT; b": "CHECK-NEXT:",
    "CHECK-NEXT;": "CHECK-NEXT:",
    "CHECK-EMPTY": "CHECK-EMPTY:",
    "CHECK : b": "CHECK:",
    "CHECK [[V]]": "CHECK:",
    "CHECK DAG: b": "CHECK-DAG:",
    "CHECK -NOT: b": "CHECK-NOT:",
    "CHECK-SAME{literal}: b": "CHECK-SAME{LITERAL}:",
}

RUN_LINES = """\
; RUN: x | FileCheck %s --check-prefixes=CHECK,CHECK1,LP \\
; RUN:   -check-prefix TCHECK --check-prefix="CHECK-NONE" --check-prefix=CHECK-NO%{size}
; RUN: wrapper CHECK2
; CHECK: a
; LP: b
"""

INNOCENT = [
    "; CHECK1: b",
    "; CHECK2-NEXT: b",
    "; TCHECK-NOT: b",
    "; CHECK-NONE: b",
    "; CHECK-NO8: b",
    "; CHECK-ARM: b",
    "; COM: CKECK: b",
    "; COM: ; CHECK-NEXT b",
    "; CHECK1: ret ; CHEK: b",
    ".check-lable::before",
    "; see CHEK: b",
    "; CHECK that the constructor runs",
    "; CHECK-NEXT, which is stricter, follows",
    "%2:3 = call",
    "; LQ: b",
    "; lp: b",
    "; LP2-NEXT: b",
    "check:  ; preds = %entry",
    "check: all",
    "CHECK(a == b);",
    "CHEK::run();",
]


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="t.check"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        return name

    return write_file


@pytest.mark.parametrize("lead", ["", "; ", "  //", "#\t", "mov r1\t# ", " * "])
def test_lint_names_the_intent_of_every_slip(lead, tare, write):
    name = write("".join(f"{lead}{line}\n" for line in ["CHECK: a", *MISSPELT]))
    messages = tare("check", "--lint", name, status=2).stderr.splitlines()
    errors = [line for line in messages if line.startswith(name)]
    assert len(errors) == len(MISSPELT)
    for number, (error, intent) in enumerate(zip(errors, MISSPELT.values(), strict=True), 2):
        assert error.startswith(f"{name}:{number}:{len(lead) + 1}: error: ")
        assert f"did you mean '{intent}'?" in error


@pytest.mark.parametrize("line", MISSPELT)
def test_a_slip_stops_a_check(line, tare, write):
    result = tare("check", write(f"; CHECK: a\n; {line}\n"), input="a b\n", status=2)
    assert result.stderr.startswith("t.check:2:3: error: ")


def test_look_alikes_are_left_alone(tare, write):
    name = write(RUN_LINES + "\n".join(INNOCENT))
    assert tare("check", name, "--check-prefixes=CHECK,LP", input="a b\n").stderr == ""
    assert tare("check", "--lint", name).stderr == "0 errors and 0 warnings in 1 file\n"


@pytest.mark.parametrize(
    "line", ["CHECK ret void", "Check: the result", "CHECK-NOT is tested by the other file"]
)
def test_what_may_be_prose_is_only_a_warning(line, tare, write):
    result = tare("check", write(f"; CHECK: a\n; {line}\n"), input="a\n")
    assert result.stderr.startswith("t.check:2:3: warning: ")


def test_another_runs_prefix_is_only_a_warning_without_run_lines(tare, write):
    name = write("CHECK-O1: a\nCHECK-O2: b\n")
    assert "warning: 'CHECK-O2:'" in tare("check", name, "-check-prefix=CHECK-O1", input="a").stderr


def test_policy_and_its_defaults(tare, write, build, tmp_path):
    name = write("CHECK: a\nCKECK-SAME: z\n")
    assert "warning: 'CKECK-SAME:'" in tare("check", name, "--typos=warn", input="a").stderr
    assert tare("check", name, input="a", env={"FILECHECK_OPTS": "--typos off"}).stderr == ""
    stand_in = subprocess.run(
        [build / "tare-filecheck", tmp_path / name], input="a", capture_output=True, text=True
    )
    assert stand_in.returncode == 0 and "warning: 'CKECK-SAME:'" in stand_in.stderr


def test_lint_walks_a_tree_and_reads_prefixes_from_run_lines(tare, write):
    run = "// RUN: x | FileCheck %s --check-prefixes=STDERR,X86\n"
    write(run + "// STDER: a\n// X86-NXT: a\n// STDERR-NEXT-X86: a\n", "suite/é b/one.c")
    write(run + "// X86: {{\\d}}\n// X86-COUNT-0: a\n", "suite/two.c")
    write("// STDER: a\n", "suite/three.c")
    write("CHEK: a\n", "suite/.hidden/four.c")
    write("\0\nCHEK: a\n", "suite/five.o")
    messages = tare("check", "--lint", "suite", "missing", status=2).stderr.splitlines()
    assert [line.partition(";")[0] for line in messages if "|" not in line] == [
        "suite/two.c:2:11: warning: \\d matches the letter 'd', not a digit",
        "suite/two.c:3:4: error: -COUNT- takes a positive number and then a colon",
        "suite/é b/one.c:2:4: error: 'STDER:' is not a directive",
        "suite/é b/one.c:3:4: error: 'X86-NXT:' is not a directive",
        "error: cannot read missing: No such file or directory",
        "4 errors and 1 warning in 3 files",
    ]


@pytest.mark.parametrize(
    ("pattern", "warning"),
    [
        ("{{a\\s*}}", "\\s matches the letter 's', not white space; write [[:space:]]"),
        ("[[V:[\\wa]+]]", "\\w matches a backslash or the letter 'w'"),
        ("a{{(\\\\d|[\\/]|\\.)?}}", None),
        ("a\\d", None),
    ],
)
def test_misleading_escapes_get_a_warning(pattern, warning, tare, write):
    messages = tare("check", "--lint", write(f"CHECK: {pattern}\n")).stderr
    assert warning in messages if warning else "0 warnings" in messages

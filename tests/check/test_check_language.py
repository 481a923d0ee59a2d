"""The corners of the language, each with the exit code that both tare and FileCheck must give."""

import pytest
from check_oracle import Case, Oracle

SCOPED = "CHECK: a[[%s]]\nCHECK-LABEL: L\nCHECK: b[[%s]]\n"
NINE_GROUPS = "{{" + "(a)" * 9 + "}}"

CASES = {
    "longest alternative": (1, "CHECK: {{i1|i16}}\nCHECK: 6\n", "i16"),
    "escaped letter is the letter": (0, "CHECK: {{\\d\\s\\w}}\n", "dsw"),
    "backslash in brackets is plain": (0, "CHECK: {{[\\/]}}\n", "\\"),
    "negated set stops at a newline": (1, "CHECK: a{{[^x]}}b\n", "a\nb"),
    "space class crosses a newline": (0, "CHECK: a{{[[:space:]]}}b\n", "a\nb"),
    "lazy repetition": (2, "CHECK: {{.*?}}\n", "a"),
    "named character": (0, "CHECK: {{[[.tilde.][.NUL.][.DEL.]]+$}}\n", "~\0\x7f"),
    "word boundaries": (0, "CHECK: {{[[:<:]]b[[:>:]]}}\nCHECK-NOT: b\n", "ab bc b"),
    "anchor after the previous match": (0, "CHECK: a\nCHECK: {{^}}b\n", "ab"),
    "first capture is greedy": (0, "CHECK: [[A:.*]],[[B:.*]]\nCHECK: <[[A]]>", "x,y,z\n<x,y>"),
    "variable on its own line": (0, "CHECK: [[R:r[0-9]+]], [[R]]\n", "r1, r2 r3, r3"),
    "tenth group on its own line": (2, f"CHECK: {NINE_GROUPS}[[R:a]][[R]]\n", "a" * 11),
    "variable's value is no regex": (1, "CHECK: [[V]]\n", "abc", "-DV=a.c"),
    "first definition wins": (0, "CHECK: [[V]]\n", "1", "-DV=1", "-DV=2"),
    "undefined variable in a NOT": (1, "CHECK-NOT: [[V]]\n", "a"),
    "stray bracket": (1, "CHECK: [[V:]a]]\n", "a"),
    "three brackets": (0, "CHECK: [[[V:a]]]\n", "[a]"),
    "local string ends at a label": (1, SCOPED % ("V:.", "V"), "a1 L b1", "--enable-var-scope"),
    "local number ends at a label": (1, SCOPED % ("#N:", "#N"), "a1 L b1", "--enable-var-scope"),
    "global outlives a label": (0, SCOPED % ("$V:.", "$V"), "a1 L b1", "--enable-var-scope"),
    "variable in a label": (2, "CHECK-LABEL: [[@LINE]]\n", "1"),
    "line numbers": (0, "\nCHECK: [[@LINE]] [[@LINE-1]] [[#@LINE + 3]]\n", "2 1 5"),
    "wide product": (0, "CHECK: [[#mul(0x10000000000000000, 16)]]\n", str(2**68)),
    "wide capture": (0, "CHECK: [[#%x,N:]]\nCHECK: [[#N+1]]\n", f"{'f' * 40} 1{'0' * 40}"),
    "negative in an unsigned format": (1, "CHECK: [[#1-2]]\n", "-1"),
    "division by zero": (1, "CHECK: [[#div(1,0)]]\n", "0"),
    "division rounds towards zero": (0, "CHECK: [[#%d,div(-7,2)]]\n", "-3"),
    "bare radix prefix": (0, "CHECK: [[#0x+5]]\n", "5"),
    "conflicting formats": (2, "CHECK: [[#A+B]]\n", "2", "-D#A=1", "-D#%x,B=1"),
    "number used where it is defined": (2, "CHECK: [[#N:]] [[#N+1]]\n", "1 2"),
    "DAG matches do not overlap": (1, "CHECK-DAG: ab\nCHECK-DAG: bc\n", "abc"),
    "unless allowed": (0, "CHECK-DAG: ab\nCHECK-DAG: bc\n", "abc", "-allow-deprecated-dag-overlap"),
    "empty DAG match hides none": (1, "CHECK-DAG: ab\nCHECK-DAG: {{$}}\nCHECK-DAG: b\n", "ab"),
    "empty DAG match splits one": (1, "CHECK-DAG: {{[[:>:]]}}\nCHECK-DAG: a b\n", "a b"),
    "NOT orders DAG groups": (1, "CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b\n", "b a"),
    "count": (1, "CHECK-COUNT-3: a\n", "a a"),
    "count of zero": (2, "CHECK-COUNT-0: a\n", "a"),
    "NEXT with nothing before": (2, "CHECK-DAG: a\nCHECK-NEXT: b\n", "a\nb"),
    "empty last line": (0, "CHECK: a\nCHECK-EMPTY:\n", "a\n"),
    "colon as the last byte": (0, "CHECK:", ":"),
    "literal ignores full lines": (0, "CHECK{LITERAL}: [[a]]\n", "x[[a]]", "--match-full-lines"),
    "comment hides a directive": (0, "CHECK: a\nCOM: CHECK: z\nRUN: CHECK: z\n", "a"),
    "longer prefix hides a suffix": (
        0,
        "A: a\nA-NEXT: z\nA-N: b\n",
        "a b",
        "-check-prefixes=A,A-N",
    ),
    "unused prefix": (2, "A: a\n", "a", "--check-prefixes=A,B"),
    "only implicit directives": (0, "", "a", "--implicit-check-not=b"),
    "malformed implicit pattern": (1, "CHECK: a\n", "a b", "--implicit-check-not=b{{"),
    "empty input": (2, "CHECK-NOT: a\n", ""),
    "empty input allowed": (0, "CHECK-NOT: a\n", "", "-allow-empty"),
    "CRLF": (0, "CHECK: a{{$}}\r\nCHECK-EMPTY:\r\nCHECK-NEXT: b\r\n", "a\r\n\r\nb\r\n"),
    "CRLF when strict": (0, "CHECK:a\r\n", "a\r\n", "--strict-whitespace", "--match-full-lines"),
    "lone CR ends a line": (0, "CHECK: a\rCHECK-NEXT: b\r", "a\rb"),
    "NUL": (0, "CHECK: a\0b{{.}}c\nCHECK: [[V:\0+]]x[[V]]\n", "a\0b\0c \0\0x\0\0"),
    "invalid UTF-8": (0, "CHECK: \xff{{.}}\xc3{{[^a]}}\n", "\xff\xfe\xc3\x28"),
    "a dot is a byte": (0, "CHECK: <{{..}}>\n", "<\xc3\xa9>"),
    "case is ASCII's": (1, "CHECK: \xe9\n", "\xc9", "--ignore-case"),
    "byte-order mark": (0, "\xef\xbb\xbfCHECK: a\n", "a"),
}


@pytest.fixture
def oracle(build, tmp_path):
    return Oracle(build, tmp_path)


@pytest.mark.parametrize("name", CASES)
def test_corner(name, oracle):
    status, checks, text, *flags = CASES[name]
    assert oracle.agreed_status(Case(checks, text, flags)) == status


def test_line_of_100_megabytes(oracle, tare, tmp_path):
    checks = "CHECK: start[[#N:]]\nCHECK-SAME: middle\nCHECK-SAME: end[[#N+1]]{{$}}\n"
    text = "start7\t" + "-" * 100_000_000 + "middle  end8\r\n"
    assert oracle.agreed_status(Case(checks, text)) == 0

    # FileCheck takes minutes to quote such a line, so it is not asked about a failure.
    (tmp_path / "checks").write_text("CHECK: start\nCHECK-NOT: middle end\n")
    flags = ["--input-file=input", "--dump-input=never"]
    assert "input:1:100000008: note:" in tare("check", "checks", *flags, status=1).stderr


def test_flags_come_from_a_file(oracle, tmp_path):
    (tmp_path / "flags").write_text("--check-prefix A\n'-DV=x y' @more")
    (tmp_path / "more").write_text("--ignore-case")
    assert oracle.agreed_status(Case("A: [[V]]\n", "X Y", ["@flags"])) == 0


def test_regex_with_more_states_than_are_cached(oracle):
    text = "".join(format(number * 2654435761 % 2**32, "b") for number in range(1000))
    assert oracle.agreed_status(Case("CHECK: {{1[01]{14}(x|y)}}\n", text + "0" * 15 + "x")) == 1
    assert oracle.agreed_status(Case("CHECK: {{1[01]{14}(x|y)}}\n", text + "1" * 15 + "x")) == 0

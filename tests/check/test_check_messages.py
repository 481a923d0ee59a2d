"""What a user reads when a check fails, and the limits on what is accepted."""

import pytest


@pytest.fixture
def check(tare, tmp_path):
    def run(checks, text, *flags, status=1):
        (tmp_path / "t.check").write_text(checks)
        return tare("check", "t.check", *flags, input=text, status=status).stderr

    return run


def test_failure_shows_values_and_the_nearest_miss(check):
    checks = "; CHECK:\tmov  [[R:r[0-9]+]], [[#N:]]\n; CHECK:   add [[R]], [[#N+1]]\n"
    assert check(checks, "mov r1, 7\nnop\n  add   r1, 9\n") == (
        "t.check:2:12: error: CHECK: no match in the input\n"
        "      2 | ; CHECK:   add [[R]], [[#N+1]]\n"
        "        |            ^~~~~~~~~~~~~~~~~~~\n"
        't.check:2:18: note: R is "r1"\n'
        "      2 | ; CHECK:   add [[R]], [[#N+1]]\n"
        "        |                  ^\n"
        't.check:2:26: note: N+1 is "8"\n'
        "      2 | ; CHECK:   add [[R]], [[#N+1]]\n"
        "        |                          ^~~\n"
        "<stdin>:2:1: note: no match from here on\n"
        "      2 | nop\n"
        "        | ^~~\n"
        "<stdin>:3:3: note: the nearest miss\n"
        "      3 |   add   r1, 9\n"
        "        |   ^~~~~~~~~~\n"
        "\n"
        "note: the input, <stdin>, follows (--dump-input=help explains)\n"
        "      1 | mov r1, 7\n"
        "      2 | nop\n"
        "        | ^~~ CHECK, line 2: error: no match from here on (to input line 3)\n"
        "      3 |   add   r1, 9\n"
        "        |   ^~~~~~~~~~ CHECK, line 2: the nearest miss\n"
    )


def test_positions_are_those_of_the_file_as_written(check):
    text = "x\r\n" * 100 + "\t\t  a   bad\r\n"
    assert "<stdin>:101:9: note: the excluded text is here" in check("CHECK-NOT: bad\n", text)


def test_several_positions_on_one_line(check):
    messages = check("CHECK-NOT: b\nCHECK-NOT: c\nCHECK-NOT: a\n", "\t a  \tb  c\r\n")
    places = [line.split(" ")[0] for line in messages.split("\n") if line.startswith("<stdin>")]
    assert places == ["<stdin>:1:7:", "<stdin>:1:10:", "<stdin>:1:3:"]


def test_every_block_and_every_not_is_reported(check):
    checks = "CHECK-NOT: a\nCHECK-NOT: b\nCHECK-LABEL: L\nCHECK-NEXT: c\nCHECK-LABEL: M\nCHECK: z\n"
    errors = [line for line in check(checks, "a b\nL\n\nc\nM\n").split("\n") if line[:2] == "t."]
    assert errors == [
        "t.check:1:12: error: CHECK-NOT: the input has text that this excludes",
        "t.check:2:12: error: CHECK-NOT: the input has text that this excludes",
        "t.check:4:13: error: CHECK-NEXT: the match is 2 lines after the previous one, "
        "not on the next line",
        "t.check:6:8: error: CHECK: no match in the input",
    ]


def dumped_lines(messages):
    dump = messages.partition("(--dump-input=help explains)\n")[2]
    return [line.split("|")[0].strip() for line in dump.splitlines() if line[:7].strip()]


@pytest.mark.parametrize(
    ("flags", "lines"),
    [
        ("", "... 2 3 4 5 6 7 8 9"),
        ("-dump-input=never", ""),
        ("-dump-input-context=1 -dump-input-context=0", "... 6 7 8 ..."),
        ("-dump-input-context=0 -v", "... 7 ..."),
        ("-dump-input-context=0 -v -dump-input-filter=annotation", "... 2 ... 6 7 ..."),
        ("-dump-input-context=0 -dump-input-filter=annotation-full", "... 7 8 9"),
        ("-dump-input=always -dump-input=never", "1 2 3 4 5 6 7 8 9"),
    ],
)
def test_dump_shows_the_chosen_lines(flags, lines, check):
    text = "".join(f"{number}\n" for number in range(1, 10))
    assert (
        dumped_lines(check("CHECK: 2\nCHECK: 6\nCHECK: z\n", text, *flags.split())) == lines.split()
    )


def test_a_pass_is_silent_unless_asked(check):
    checks, text = "CHECK-DAG: [[V:a]]\nCHECK-DAG: a\n", "a a\n"
    assert check(checks, text, "-vv", status=0) == ""
    verbose = check(checks, text, "-v", "--dump-input=never", status=0)
    assert 't.check:1:12: remark: CHECK-DAG: matched, V = "a"' in verbose
    assert "discarded" not in verbose
    assert "discarded" in check(checks, text, "-vv", "--dump-input=always", status=0)


def test_input_cannot_command_a_terminal_or_a_ci_log(check):
    messages = check("CHECK: z\n", "::error::x\n##[group]\x1b[2J\0\n")
    assert "\x1b" not in messages and "##[" not in messages and "\0" not in messages
    assert not any(line.lstrip().startswith("::") for line in messages.split("\n"))
    assert "\x1b[1;31merror:" in check("CHECK: z\n", "a", "--color")


def test_a_long_line_is_quoted_in_part(check):
    messages = check("CHECK-NOT: bad\n", "-" * 100_000 + "bad" + "-" * 100_000)
    assert "<stdin>:1:100001: note:" in messages and len(messages) < 3000


@pytest.mark.parametrize(
    ("pattern", "status", "message"),
    [
        ("{{" + "(" * 300 + "a" + ")" * 300 + "}}", 2, "nested more than 250 deep"),
        ("[[#" + "(" * 2000 + "1" + ")" * 2000 + "]]", 2, "nested more than 1000 deep"),
        ("{{((((a{255}){255}){255}){255})}}", 1, "larger than the limit"),
        ("[[#" + "9" * 30_000 + "]]", 1, "wider than the limit of 65536 bits"),
        ("[[#%.256u,N:]]", 2, "precision is at most 255"),
        ("[[#mull(1,2)]]", 2, "did you mean 'mul'?"),
    ],
    ids=range(6),
)
def test_a_pattern_past_a_limit_never_passes(pattern, status, message, check):
    assert message in check(f"CHECK-NOT: {pattern}\n", "b\n", status=status)


def test_mistakes_on_the_command_line(tare, check):
    assert "did you mean --ignore-case?" in check("", "", "--ignorecase")
    assert "did you mean 'warn'?" in check("", "", "--typos=wran", status=2)
    assert "-D:1:6: error: expected a number" in check("", "", "-D#N=1+", status=2)
    assert "name a check file" in tare("check", status=2).stderr
    assert "cannot read nowhere" in tare("check", "nowhere", status=2).stderr
    assert tare("check", "--help").stdout.startswith("Examples:")

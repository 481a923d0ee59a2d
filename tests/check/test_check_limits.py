"""What lies past a limit is refused with its cause, in little memory and time."""

import os

import pytest


@pytest.fixture
def check(tare, tmp_path):
    def run(checks, *flags, status=2, text="a\n"):
        (tmp_path / "checks").write_text(checks)
        return tare("check", "checks", *flags, input=text, status=status, capped=True).stderr

    return run


def sparse(path, size):
    path.touch()
    os.truncate(path, size)
    return path


def test_a_huge_check_file(tare, tmp_path):
    huge = sparse(tmp_path / "huge", 65 << 20)
    for path in (huge, "/dev/zero"):
        assert "larger than the limit" in tare("check", path, status=2, capped=True).stderr
    assert "0 errors" in tare("check", "--lint", ".", capped=True).stderr


def test_a_huge_input(check, tmp_path):
    huge = sparse(tmp_path / "huge", 17 << 30)
    assert "huge: larger than the limit" in check("CHECK: a\n", "--input-file", huge)


def test_an_input_larger_than_memory(check, tare, tmp_path):
    if b"__asan_init" in tare.path.read_bytes():
        pytest.skip("a sanitizer's memory cannot be capped")
    huge = sparse(tmp_path / "huge", 2 << 30)
    assert "not enough memory" in check("CHECK: a\n", "--input-file", huge)
    huge.write_text("\t")
    assert "not enough memory" in check("CHECK: a\n", "--input-file", sparse(huge, 600 << 20))


def test_too_many_directives(check):
    message = check("A:a\n" * 1_000_001, "--check-prefix=A", "--typos=off")
    assert "checks:1000001:1: error: the file has more than the limit of 1000000" in message


def test_too_long_a_regex(check):
    assert "longer than the limit of 4 MiB" in check("CHECK: {{" + "." * (4 << 20) + "}}\n")


def test_endless_backtracking_is_an_error_even_in_a_not(tare, tmp_path):
    (tmp_path / "checks").write_text("CHECK-NOT: [[V:(a|b)+]]{{(c*)*}}-[[V]]\n")
    message = tare("check", "checks", input=f"a{'c' * 60}-b", status=1).stderr
    assert "past the limit on backtracking" in message


@pytest.mark.parametrize("padding", [0, 1 << 20])
def test_a_file_of_flags_that_names_itself(check, tmp_path, padding):
    (tmp_path / "flags").write_text("-v" + " " * padding + " @flags")
    assert "does flags name itself?" in check("CHECK: a\n", "@flags")

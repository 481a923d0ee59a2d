"""Odd and damaged programs run as the kernel would run them, or give a clear error."""

import random
import struct

import counter
import pytest

HEADER_BYTES, SEGMENT_BYTES = 64, 56
SEGMENT_COUNT = 56
FLAGS, OFFSET, ADDRESS, FILE_SIZE, MEMORY_SIZE = 4, 8, 16, 32, 40


@pytest.fixture(scope="module")
def bare(compiled, programs):
    return compiled(programs / "bare.c", "-nostdlib", "-static").read_bytes()


@pytest.fixture
def program_of(tmp_path):
    def write(contents, name="program"):
        path = tmp_path / name
        path.write_bytes(contents)
        path.chmod(0o755)
        return path

    return write


def patched(contents, offset, form, value):
    copy = bytearray(contents)
    struct.pack_into(form, copy, offset, value)
    return copy


def data_segment(contents):
    """The offset of the header of the segment that is loaded readable and writable."""
    return contents.index(struct.pack("<II", 1, 6), HEADER_BYTES)


def complaint(counted, program, status=126):
    result = counted([program])
    assert (result.process.returncode, result.records) == (status, [])
    return result.process.stderr.decode()


def test_a_read_only_segment_may_end_in_zeros(bare, program_of, as_native):
    flat, _ = as_native([program_of(patched(bare, data_segment(bare) + FLAGS, "<I", 4))])
    assert (flat.process.returncode, flat.total) == (7, 3)


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        (OFFSET, 1 << 40, "cut short"),
        (ADDRESS, 1 << 60, "segments is damaged"),
        (ADDRESS, 0x500001, "segments is damaged"),
        (FILE_SIZE, 1 << 20, "segments is damaged"),
        (MEMORY_SIZE, 2**64 - 1, "segments is damaged"),
    ],
)
def test_a_damaged_segment_is_named(bare, program_of, counted, field, value, words):
    program = program_of(patched(bare, data_segment(bare) + field, "<Q", value))
    assert words in complaint(counted, program)


def test_a_truncated_program_is_named(bare, program_of, counted):
    for size in (100, 4096, 8192):
        assert "it is cut short; build it again" in complaint(counted, program_of(bare[:size]))
    assert "header is damaged" in complaint(counted, program_of(bare[:10]))
    assert "no segment" in complaint(counted, program_of(patched(bare, SEGMENT_COUNT, "<H", 0)))


def test_a_missing_or_damaged_loader_is_named(compiled, programs, program_of, counted, tmp_path):
    loader = tmp_path / "loader"
    program = compiled(programs / "bare.c", "-nostdlib", "-pie", f"-Wl,-dynamic-linker,{loader}")
    assert f"its interpreter {loader}: No such file" in complaint(counted, program, 127)
    program_of(b"text", "loader")
    assert f"its interpreter {loader}: it is not an ELF file" in complaint(counted, program)


@pytest.mark.parametrize(
    ("contents", "status", "words"),
    [
        (b"", 126, "needs #!"),
        (b"\xef\xbb\xbf#!/bin/sh\n", 126, "first two bytes"),
        (b"#!/bin/sh\r\n", 127, "Unix line endings"),
        (b"#! \n", 126, "names no interpreter"),
        (b"#!" + b"/" * 248 + b"bin/sh\n", 126, "too long"),
    ],
)
def test_a_script_that_cannot_start_says_why(program_of, counted, contents, status, words):
    with pytest.raises(OSError):
        counter.run([program_of(contents)])
    assert words in complaint(counted, program_of(contents), status)


@pytest.mark.parametrize(
    "line",
    [
        b"/bin/echo",
        b"\t/bin/echo \xc3\xa9  b \n",
        b"/bin/echo " + b"x" * 300,
        b"/" * 245 + b"bin/echo\n",
    ],
    ids=["no newline", "blanks", "long argument", "longest path"],
)
def test_the_first_line_is_split_as_the_kernel_does(program_of, as_native, line):
    assert as_native([program_of(b"#!" + line)])[0].process.returncode == 0


def test_scripts_nest_as_deeply_as_the_kernel_allows(program_of, as_native, counted):
    script = "/bin/echo"
    for depth in range(5):
        script = program_of(f"#!{script} {depth}\n".encode(), f"script{depth}")
    assert as_native([script])[0].process.returncode == 0
    assert "Too many levels" in complaint(counted, program_of(f"#!{script}\n".encode()))


def test_no_damage_to_the_headers_crashes_the_engine(bare, program_of, counted):
    chance = random.Random(1)
    end = HEADER_BYTES + SEGMENT_BYTES * bare[SEGMENT_COUNT]
    endings = set()
    for _ in range(150):
        place, value = chance.randrange(16, end), chance.choice([0, 1, 6, 0x10, 0x7F, 0xFF])
        result = counted([program_of(patched(bare, place, "B", value))], "--profile")
        endings.add(result.process.returncode)
        if result.process.returncode == 126:
            assert b"cannot run" in result.process.stderr
            continue
        [record] = result.records
        assert record.state != counter.UNFINISHED, (place, value)
        assert "engine itself" not in record.cause, (place, value)
    assert {7, 126} <= endings

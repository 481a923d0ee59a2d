"""What is past a limit is refused, with the cause and the cure, in little memory."""

import gzip
import os
import struct
import subprocess

import pytest

MIB = 1 << 20


@pytest.fixture
def refusal(tare, tmp_path):
    def refuse(content, size=0):
        """The file is filled up to `size` with a hole."""
        (tmp_path / "input").write_bytes(content)
        os.truncate(tmp_path / "input", max(size, len(content)))
        return tare("show", "input", status=2, capped=True).stderr

    return refuse


@pytest.mark.parametrize(
    ("start", "size", "said"),
    [
        (b"main 1\n", (64 << 30) + 1, "larger than the limit"),
        (b"", 600 * MIB, "not a format that tare knows"),
        (b'{"nodes": [{"functionName": ' + b" " * 5000, 513 * MIB, "512 MiB for a cpuprofile; "),
        (b'{"context": {}, "benchmarks": [', 513 * MIB, "512 MiB for results; "),
        (b"BenchmarkA 1 2 ns/op\n", 513 * MIB, "512 MiB for results; "),
        ("main 1\n".encode("utf-16"), 513 * MIB, "save it as UTF-8"),
    ],
    ids=["any", "zeros", "cpuprofile", "google", "go", "utf-16"],
)
def test_a_file_that_is_too_large(refusal, start, size, said):
    assert said in refusal(start, size)


def test_a_gzip_bomb(refusal):
    assert "gunzip it first" in refusal(gzip.compress(b"a;b 1\n" * (MIB // 4)) * 700)


@pytest.mark.parametrize("start", [b'{"head": {"functionName": ', b'{"context": 1, "benchmarks": '])
def test_json_that_is_nested_too_deeply(refusal, start):
    assert "maximum parsing depth" in refusal(start + b"[" * MIB)


def test_too_many_callgrind_events(refusal):
    def events(numbers):
        return b"events: " + b" ".join(b"e%d" % number for number in numbers) + b"\nfn=a\n1 1\n"

    assert "limit of 256 events; " in refusal(events(range(257)))
    assert "limit of 256 events in all parts; " in refusal(events(range(256)) + events([256]))


def field(number, body):
    """Of a protocol buffer, with its length in three bytes."""
    size = len(body)
    return bytes([number << 3 | 2, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + body


SAMPLE_TYPE = field(1, b"\x08\x00")


def test_too_many_pprof_sample_types(refusal):
    assert "limit of 256 sample types; " in refusal(SAMPLE_TYPE * 257 + field(6, b""))


def test_a_pprof_sample_that_repeats_a_location_of_many_frames(refusal):
    location = field(4, b"\x08\x01" + field(4, b"") * 20_000)
    sample = field(2, field(1, b"\x01" * 100_000) + field(2, b"\x01"))
    assert "32 frames for each byte; " in refusal(SAMPLE_TYPE + location + sample + field(6, b""))


def perf_record(kind, body):
    return struct.pack("<IHH", kind, 0, 8 + len(body)) + body


PERF_PIPE = b"PERFILE2" + struct.pack("<Q", 16)
PERF_EVENT = perf_record(64, struct.pack("<II56x", 1, 64))


def test_too_many_perf_events(refusal):
    assert "limit of 1024 events; " in refusal(PERF_PIPE + PERF_EVENT * 1025)


def test_a_perf_data_bomb(refusal):
    samples = perf_record(9, bytes(56)) * (MIB // 4)
    packed = subprocess.run(["zstd", "-c"], input=samples, capture_output=True, check=True).stdout
    bomb = PERF_PIPE + PERF_EVENT + perf_record(81, packed) * 2000
    assert "limit of 1000 times; " in refusal(bomb)


@pytest.mark.parametrize("to", ["folded", "pprof"])
def test_output_that_grows_with_the_square_of_the_depth(tare, to):
    frames = range(1, 40_000)
    text = "events: T\n" + "".join(
        f"fn=f{depth}\n1 1\ncfn=f{depth + 1}\ncalls=1 1\n1 {len(frames) - depth}\n"
        for depth in frames
    )
    result = tare("convert", "-", "--to", to, "-o", "out", input=text, status=2, capped=True)
    assert "limit of 1 GiB in this format; " in result.stderr

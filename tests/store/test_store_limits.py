"""Configurations and saved runs past their limits are refused, in little time and memory."""

import json

import pytest

SAVED = '{"tare_format": 1, "shard": 1, "shard_count": 1, "head": '


def aliases():
    return f"x-a: &a {'a' * 100_000}\nbenchmarks: [{{run: a, setup: [{'*a, ' * 100_000}]}}]"


def merges():
    keys = ", ".join(f"k{i}: 1" for i in range(2000))
    return f"x-a: &a {{{keys}}}\nx-b: [{', '.join(['{<<: *a}'] * 2000)}]\n"


def matrix(size):
    variables = dict.fromkeys("abc", list(range(size)))
    return f"benchmarks: [{{run: 'a {{a}} {{b}} {{c}}', matrix: {variables}}}]"


CONFIGURATIONS = {
    "levels deep": lambda: "benchmarks: " + "[" * 100_000,
    "entries once merged": merges,
    "expands to more than": aliases,
    "100000 benchmarks": lambda: matrix(1000),
    "2000 variables": lambda: f"env: {dict.fromkeys(range(2001), 1)}\nbenchmarks: [{{run: a}}]",
}


@pytest.mark.parametrize("cause", CONFIGURATIONS)
def test_a_tare_yml_past_a_limit(tare, tmp_path, cause):
    (tmp_path / "tare.yml").write_text(CONFIGURATIONS[cause]())
    assert cause in tare("list", capped=True, status=2).stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [("tare.yml", ["list"]), ("codspeed.yml", ["init"]), ("big", ["merge", "big"])],
)
def test_a_file_past_the_limit_of_its_size_is_not_read(tare, tmp_path, name, words):
    with (tmp_path / name).open("w") as file:
        file.truncate(100 << 30)
    assert "larger than the limit" in tare(*words, capped=True, status=2).stderr


def test_an_endless_tare_yml_is_refused(tare, tmp_path):
    (tmp_path / "tare.yml").symlink_to("/dev/zero")
    assert "larger than the limit" in tare("list", capped=True, status=2).stderr


def test_a_saved_run_past_a_limit(tare, tmp_path):
    path = tmp_path / "saved"
    path.write_text(SAVED + "[" * 1_000_000)
    assert "depth" in tare("show", path, capped=True, status=2).stderr
    benchmark = {"name": "a", "status": "ok", "metrics": [{}] * 10_001}
    path.write_text(SAVED + json.dumps({"source": "tare", "benchmarks": [benchmark]}) + "}")
    assert "10000 metrics" in tare("show", path, capped=True, status=2).stderr
    with path.open("a") as file:
        file.truncate(2 << 30)
    assert "may have 1 GiB" in tare("show", path, status=2).stderr


def test_running_out_of_memory_is_an_error(tare, tmp_path, is_sanitized):
    if is_sanitized:
        pytest.skip("ASan cannot run under a limit of address space")
    path = tmp_path / "saved"
    with path.open("w") as file:
        file.write(SAVED)
        file.truncate(600 << 20)
    assert "out of memory" in tare("show", path, capped=True, status=2).stderr
    with path.open("a") as file:
        file.truncate(2 << 30)
    assert "ulimit -v" in tare("show", path, capped=True, status=2).stderr

"""Ceilings, and entries that measure a file."""

import pytest


def test_a_limit_fails_whatever_the_base_did(tare, project):
    project.configure("  - {name: work, run: ./work 1000, limits: {instructions: 2M}}")
    project.commit()
    assert "2,000,000" in tare("compare", status=1).stdout
    tare("run", status=1)
    project.set_steps(100)
    assert tare.json("compare")["verdict"] == "improved"


def test_a_limit_brings_the_mode_that_it_needs(tare, tmp_path):
    (tmp_path / "tare.yml").write_text(
        "modes: [instructions]\nlimits: {peak_heap: 100B, file_bytes: 1MB}\n"
        "benchmarks: [{run: sort tare.yml}, {size: tare.yml}]\n"
    )
    program, file = tare.json("run", status=1)["benchmarks"]
    assert "peak_heap" in program["metrics"] and list(file["metrics"]) == ["file_bytes"]
    tare("run", "--mode", "instructions")


@pytest.mark.parametrize(
    "written, status",
    [
        ("1kB", 0),
        ("999", 1),
        ("1 KiB", 0),
        ("'1,000'", 0),
        ("0.999k", 1),
        ("1e3", 0),
        ("1_000 B", 0),
    ],
)
def test_a_limit_is_read_as_people_write_it(tare, tmp_path, written, status):
    (tmp_path / "file").write_bytes(bytes(1000))
    (tmp_path / "tare.yml").write_text(
        f"benchmarks: [{{size: file, limits: {{file_bytes: {written}}}}}]"
    )
    tare("run", status=status)


@pytest.mark.parametrize(
    "keys, message",
    [
        (
            "limits: {instrucions: 2M}",
            ":2:27: no metric is named 'instrucions'; did you mean 'instructions'?",
        ),
        ("limits: {instructions: 2MB}", ":2:41: '2MB' is not a count; write it like"),
        ("limits: {instructions: '1,5M'}", "'1,5M' is not a count"),
        ("limits: {instructions: 2,000}", "a comma ends a value here"),
        ("limits: {wall_time: 5}", "'5' is not a time; write it like"),
        ("limits: {peak_heap: 5%}", "'5%' is not a size"),
        ("limits: {file_bytes: 5}", "this entry has no file_bytes: only a `size` entry has it"),
        ("gate: [service.instructions]", "only a `run` entry with a `service` has it"),
    ],
)
def test_a_wrong_limit_gets_its_place_and_cure(tare, tmp_path, keys, message):
    (tmp_path / "tare.yml").write_text(
        f"benchmarks:\n  - {{run: 'true', {keys}}}\n".replace("'true'", "echo1")
    )
    assert message in tare("list", status=2).stderr


LIBRARY = """const char table[%d] = {1};
volatile int v;
void small(void) { v++; }
void grows(void) { %s }
"""


@pytest.mark.parametrize(
    "build, name", [("cc -shared -fPIC a.c -o a.so", "a.so"), ("cc -c a.c && ar rc a.a a.o", "a.a")]
)
def test_a_size_entry_names_the_symbols_that_grew(tare, repository, build, name):
    config = f"build: {build}\nbenchmarks:\n  - size: {name}\n"
    repository.commit({"tare.yml": config, "a.c": LIBRARY % (1000, "v++;")})
    assert tare.json("compare")["verdict"] == "unchanged"

    repository.write({"a.c": LIBRARY % (41000, "v++;")})
    (result,) = tare.json("compare", status=1)["benchmarks"]
    assert result["metrics"]["code_bytes"]["verdict"] == "unchanged"
    assert (result["functions"][0]["name"], result["functions"][0]["delta"]) == ("table", 40000)

    repository.write({"a.c": LIBRARY % (1000, "v++;" * 500)})
    (result,) = tare.json("compare", status=1)["benchmarks"]
    assert result["metrics"]["code_bytes"]["verdict"] == "regressed"
    assert "grows" in [function["name"] for function in result["functions"][:2]]


def test_a_file_that_the_build_does_not_make_is_a_failure(tare, repository):
    repository.commit({"tare.yml": "benchmarks: [{size: missing.so}]"})
    assert "missing.so is not a file" in tare("compare", status=3).stdout

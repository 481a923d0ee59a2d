"""Names every instruction of a program, through a recording with one sample at each."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import recordings
from recordings import build_id_of, every_instruction, instructions_of, output_of

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture
def shown(tare, tmp_path):
    """shown(recording) gives the functions by name, and the diagnostics' codes."""

    def show(recording, **options):
        (tmp_path / "perf.data").write_bytes(recording)
        report = tare.json("show", "perf.data", **options)
        functions = {function["name"]: function for function in report["functions"]}
        return functions, [diagnostic["code"] for diagnostic in report["diagnostics"]]

    return show


@pytest.fixture
def program(compiled, tmp_path):
    """A copy that the test may change."""
    return Path(shutil.copy(compiled(PROGRAMS / "shares.c", "-O2"), tmp_path))


@pytest.mark.parametrize(
    "build",
    [
        "gcc -gdwarf-4",
        "gcc -gdwarf-5",
        "gcc -gz -no-pie",
        "gcc -flto",
        "gcc -ffunction-sections -Wl,--gc-sections",
        "clang -gdwarf-4",
        "clang -gdwarf-5",
    ],
)
def test_inline_chains_agree_with_llvm_symbolizer(tare, compiled, tmp_path, build):
    compiler, *flags = build.split()
    program = compiled(PROGRAMS / "shares.c", "-O2", *flags, compiler=compiler)
    own = ("main", "work", "heavy", "light", "on_signal")
    instructions = [entry for entry in instructions_of(program) if entry[2].split(".")[0] in own]
    answers = output_of(
        "llvm-symbolizer",
        "--output-style=JSON",
        f"--obj={program}",
        *[hex(address) for address, _, _ in instructions],
    )
    expected = Counter(
        ";".join(frame["FunctionName"].split(".")[0] for frame in reversed(answer["Symbol"]))
        for answer in json.loads(answers)
    )

    offsets = [offset for _, offset, _ in instructions]
    (tmp_path / "perf.data").write_bytes(every_instruction(program, offsets))
    folded = tare("convert", "perf.data", "--to", "folded", "-o", "-").stdout
    found = Counter()
    for line in folded.splitlines():
        stack, count = line.rsplit(" ", 1)
        found[stack] += int(count)
    assert "work;medium" in found
    assert found == expected


@pytest.mark.parametrize("build", ["g++", "g++ -flto", "g++ -gsplit-dwarf", "clang++"])
def test_inlined_cplusplus_functions_have_full_names(compiled, shown, build):
    compiler, *flags = build.split()
    program = compiled(PROGRAMS / "scopes.cc", "-O2", *flags, compiler=compiler)
    functions, _ = shown(every_instruction(program))
    point = "geometry::(anonymous namespace)::Point"
    assert {
        f"{point}::scaled(unsigned long) const",
        f"geometry::visit(char const*, int (*)(int), {point}&)",
        "int geometry::twice<int>(int)",
    } <= functions.keys()


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_line_tables_alone_give_no_false_parameters(compiled, shown, compiler):
    program = compiled(PROGRAMS / "scopes.cc", "-O2", "-g1", compiler=compiler)
    assert {"main", "visit"} <= shown(every_instruction(program))[0].keys()


@pytest.mark.parametrize("flags", [(), ("-Wl,-z,now",), ("-fcf-protection", "-Wl,-z,ibtplt")])
def test_stubs_are_named_after_what_they_call(compiled, shown, flags):
    functions, _ = shown(every_instruction(compiled(PROGRAMS / "shares.c", "-O2", *flags)))
    assert {"qsort@plt", "fork@plt"} <= functions.keys()


def test_a_stripped_binary_keeps_its_functions_apart(program, shown):
    heavy = [entry for entry in instructions_of(program) if entry[2] == "heavy"]
    subprocess.run(["strip", program], check=True)
    functions, codes = shown(every_instruction(program, [offset for _, offset, _ in heavy]))
    assert list(functions) == [f"shares+{heavy[0][0]:#x}"]
    assert codes == ["no-debug-info"]


def split_debug_file(program, debug_file):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["objcopy", "--only-keep-debug", program, debug_file], check=True)
    subprocess.run(["strip", program], check=True)


def test_a_debug_file_is_found_by_build_id(program, shown, tmp_path):
    recording, build_id = every_instruction(program), build_id_of(program).hex()
    split_debug_file(program, tmp_path / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug")
    functions, codes = shown(recording, env={"TARE_DEBUG_DIRECTORY": str(tmp_path)})
    assert "medium" in functions and not codes


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_linked_debug_file_is_used_only_if_it_matches(compiled, shown, tmp_path, build_id):
    flags = [PROGRAMS / "shares.c", f"-Wl,--build-id={build_id}"]
    program = Path(shutil.copy(compiled(*flags, "-O2"), tmp_path))
    recording, debug_file = every_instruction(program), tmp_path / ".debug/shares.debug"
    split_debug_file(program, debug_file)
    subprocess.run(["objcopy", f"--add-gnu-debuglink={debug_file}", program], check=True)
    assert "medium" in shown(recording)[0]

    shutil.copy(compiled(*flags, "-O1"), debug_file)
    functions, codes = shown(recording)
    assert not {"main", "medium"} & functions.keys()
    assert codes == ["no-debug-info"]


def test_another_build_gives_no_names(compiled, program, shown):
    recording = every_instruction(program, build_id=build_id_of(program))
    assert "heavy" in shown(recording)[0]
    shutil.copy(compiled(PROGRAMS / "shares.c", "-O1"), program)
    functions, codes = shown(recording)
    assert list(functions) == ["[shares]"]
    assert codes == ["build-id-mismatch"]


def test_without_a_build_id_another_file_gives_no_names(program, shown):
    inode = program.stat().st_ino
    assert "heavy" in shown(every_instruction(program, inode=inode))[0]
    assert list(shown(every_instruction(program, inode=inode + 1))[0]) == ["[shares]"]


def test_a_system_binary_without_debug_information_is_no_diagnostic(shown):
    functions, codes = shown(every_instruction("/usr/bin/true"))
    assert len(functions) > 10 and not codes


def test_a_damaged_binary_is_survived(program, shown):
    recording, whole = every_instruction(program), program.read_bytes()
    for start in range(0, len(whole), len(whole) // 12):
        program.write_bytes(whole[:start] + b"\xff" * 200 + whole[start + 200 :])
        assert shown(recording)[0]


def test_generated_code_is_named_by_time_from_the_mapped_dump(shown, tmp_path):
    address, dump = recordings.LOAD_ADDRESS, tmp_path / "élsewhere" / "jit-7.dump"
    dump.parent.mkdir()
    dump.write_bytes(recordings.jitdump((10, address, 16, "old"), (20, address, 16, "new")))
    functions, codes = shown(
        recordings.pipe(
            recordings.sample(address, period=5, time=25),
            recordings.sample(address, period=3, time=15),
            recordings.mapping("//anon"),
            recordings.mapping(dump, address=1 << 32),
        )
    )
    assert {name: entry["self"] for name, entry in functions.items()} == {"old": 3, "new": 5}
    assert not codes and dump.exists()

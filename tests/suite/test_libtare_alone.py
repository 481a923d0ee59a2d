"""libtare and the hooks as a library: linking, installing, and running without tare."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror")
TINY = "#include <tare.h>\nTARE_BENCHMARK(tiny) { TARE_LOOP { TARE_KEEP(1); } }\n"


def run(*words, status=0, **options):
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def test_prints_timings_throughput_and_values(linked):
    output = run(linked("shapes.c"), "sized/1*", "observing")
    assert re.search(r"^sized/1000 +[\d.]+ [num]?s .* [\d.]+ [kMGT]?B/s$", output, re.M)
    assert "spread: min 1.00 bytes, p1 2.00 bytes, median 100 bytes, p99 198 bytes" in output
    assert "debug.noise: min -1.50," in output
    assert "sized/2000" not in output


def test_lists_and_refuses_what_it_does_not_know(linked):
    program = linked("shapes.c")
    assert run(program, "--list", "sized*") == "sized/1000\nsized/2000\n"
    assert run(program, "--help").startswith("usage:")
    assert run(program, "--fast", status=2) == run(program, "nothing", status=2) == ""


def test_a_failure_loses_no_other_benchmark(linked):
    lines = run(linked("misbehaving.c"), status=3).splitlines()
    assert ["failed" in line for line in lines[1:]] == [False] + [True] * 5 + [False]
    assert lines[6].endswith("failed: the answer was 41")


def test_an_exit_with_the_status_of_a_failure_is_named(linked):
    output = run(linked("misbehaving.c"), "exits", "breaks", status=3, env={"EXITS_AS_FAILED": ""})
    assert output.splitlines()[1].endswith("failed: it exited with status 3")


@pytest.mark.parametrize("compiler, standard", [("g++", "c++11"), ("clang++", "c++20")])
def test_serves_cplusplus(linked, compiler, standard):
    program = linked("vectors.cc", f"-std={standard}", *STRICT, compiler=compiler)
    assert "accumulate/16" in run(program)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_hooks_without_a_runner_do_nothing(linked, compiler, tmp_path):
    program = linked("idle_hooks.c", "-std=c99", *STRICT, compiler=compiler)
    assert run(program, cwd=tmp_path, env={}) == ""
    assert list(tmp_path.iterdir()) == []


def test_hooks_need_no_valgrind_headers(root, build, tmp_path):
    (tmp_path / "valgrind").mkdir()
    (tmp_path / "valgrind/callgrind.h").touch()
    flags = (f"-I{tmp_path}", f"-I{root / 'include'}", *STRICT)
    run("cc", *flags, PROGRAMS / "idle_hooks.c", build / "libtare.a", "-o", tmp_path / "idle")
    assert run(tmp_path / "idle", env={}) == ""


def test_hooks_write_the_environment(linked, tmp_path):
    program = linked("idle_hooks.c", "-std=c99", *STRICT)
    run(program, env={"CODSPEED_PROFILE_FOLDER": str(tmp_path)})
    written = json.loads((tmp_path / "environment-7.json").read_text())
    assert written["integration_environment"] == {
        "cc": {"version": "2", "flags": ["-O2", '"quoted"\n']},
        "os": {"name": "linux"},
    }
    libc = written["linked_libraries"]["libc.so.6"]
    assert f"Build ID: {libc['build_id']}\n" in run("readelf", "-n", libc["path"])


def test_takes_no_name_outside_its_own_and_needs_only_libc(build):
    shared = build / "runtime/harness/libtare.so"
    for library, scope in (build / "libtare.a", "--extern-only"), (shared, "--dynamic"):
        names = re.findall(r"^\w+ [^A] (\w+)", run("nm", "--defined-only", scope, library), re.M)
        assert "tare_main" in names
        assert not [n for n in names if not re.match("tare_|instrument_hooks_|callgrind_|main$", n)]
    assert "tare_loop_run" not in names
    assert re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", shared)) == ["libc.so.6"]


@pytest.fixture(scope="module")
def installed(build, tmp_path_factory):
    directory = tmp_path_factory.mktemp("installed")
    run("meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", directory)
    return directory


def test_is_found_by_pkg_config(installed, tare, tmp_path):
    (description,) = installed.rglob("tare.pc")
    places = {"PKG_CONFIG_PATH": description.parent, "PKG_CONFIG_SYSROOT_DIR": installed}
    flags = run("pkg-config", "--cflags", "--libs", "tare", env={**os.environ, **places}).split()
    (tmp_path / "tiny.c").write_text(TINY + '#include "core.h"\n')
    run("cc", "tiny.c", *flags, f"-Wl,-rpath,{description.parents[1]}", cwd=tmp_path)
    (tiny,) = tare.json("run", "--mode", "instructions", "--suite", "--", "./a.out")["benchmarks"]
    assert tiny["name"] == "tiny"
    assert tiny["metrics"]["instructions"]["value"] < 20


def test_a_checkout_is_found_by_pkg_config(build, tmp_path):
    places = {"PKG_CONFIG_PATH": build / "runtime/harness"}
    flags = run("pkg-config", "--cflags", "--libs", "tare", env={**os.environ, **places})
    (tmp_path / "tiny.c").write_text(TINY + '#include "core.h"\n')
    run("cc", "tiny.c", *shlex.split(flags), cwd=tmp_path)
    assert run(tmp_path / "a.out", "--list") == "tiny\n"


@pytest.mark.parametrize("is_installed", [True, False])
def test_is_found_by_cmake(installed, build, is_installed, tmp_path):
    place = installed if is_installed else build / "runtime/harness"
    (package,) = place.rglob("tare-config.cmake")
    (tmp_path / "tiny.c").write_text(TINY)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(tiny C)\nfind_package(tare 0.1 REQUIRED)\n"
        "add_executable(tiny tiny.c)\ntarget_link_libraries(tiny tare::tare)\n"
    )
    run("cmake", "-B", "out", f"-Dtare_DIR={package.parent}", cwd=tmp_path)
    run("cmake", "--build", "out", cwd=tmp_path)
    assert run(tmp_path / "out/tiny", "--list") == "tiny\n"

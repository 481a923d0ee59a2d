"""`tare init` finds a project's benchmarks, and what it writes builds and starts them."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
import yaml

# A stand-in for a harness's source: it has the marks, and compiles at once.
GOOGLE = "/* void f(benchmark::State &state); */\nint main(void) { return 0; }\n"
CATCH2 = '/*\nTEST_CASE("a") {\n    BENCHMARK("b") {};\n} */\nint main(void) { return 0; }\n'
PLAIN = "int main(void) { return 0; }\n"
CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(demo C)\n"
GO_BENCHMARK = 'package a\nimport "testing"\nfunc BenchmarkA(b *testing.B) {}\n'
LIBTEST = "#[bench]\nfn a(bencher: &mut test::Bencher) { bencher.iter(|| 1) }\n"
VITEST = 'import { bench } from "vitest";\nbench("a", () => {});\n'
JMH = "import org.openjdk.jmh.annotations.*;\nclass A {\n  @Benchmark\n  public void a() {}\n}\n"


@pytest.fixture
def init(tare, repository):
    def run(files, **options):
        repository.commit(files)
        said = tare("init", **options).stderr
        assert repository.git("status", "--short", "--ignored") == "?? tare.yml"
        return yaml.safe_load((repository.path / "tare.yml").read_text()) | {"said": said}

    return run


def commands(config):
    return [entry.get("suite") or entry["run"] for entry in config["benchmarks"]]


def build_and_start(config, directory, *more_words):
    """Gives what each entry printed."""
    subprocess.run(["sh", "-ec", "\n".join(config.get("build", []))], cwd=directory, check=True)
    return [
        subprocess.check_output(
            [*shlex.split(command), *more_words],
            cwd=directory / entry.get("directory", "."),
            env=os.environ | config.get("env", {}) | entry.get("env", {}),
            text=True,
        )
        for entry, command in zip(config["benchmarks"], commands(config), strict=True)
    ]


@pytest.mark.parametrize(
    ("example", "harness", "command"),
    [
        ("cpp", "Google Benchmark", "./tare-build/words_bench"),
        ("rust", "Criterion", "cargo bench --bench words"),
        ("go", "go test", "go test -run '^$' -bench . ./..."),
        ("pytest", "pytest-benchmark", "pytest test_words.py"),
        ("vitest", "Vitest", "npm run bench"),
        ("java", "JMH", " org.openjdk.jmh.Main"),
    ],
)
def test_each_example_is_found(init, repository, root, example, harness, command):
    made = shutil.ignore_patterns("node_modules", "target", "__pycache__")
    shutil.copytree(root / "examples" / example, repository.path, dirs_exist_ok=True, ignore=made)
    config = init({})
    [found] = commands(config)
    assert found.endswith(command)
    assert f"found {harness}: {found}\n" in config["said"]
    repository.git("apply", "slowdown.patch")


def test_cmake_targets_from_loops_under_a_computed_option(init, tmp_path):
    config = init(
        {
            "CMakeLists.txt": CMAKE
            + 'option(${PROJECT_NAME}_BUILD_BENCHMARKS "" OFF)\n'
            + 'file(WRITE ${CMAKE_SOURCE_DIR}/generated.h "")\n'
            + "add_executable(bench_tool broken.c)\n"
            + "if(${PROJECT_NAME}_BUILD_BENCHMARKS)\nadd_subdirectory(perf)\nendif()\n",
            "broken.c": "#error not wanted\n",
            "perf/CMakeLists.txt": "file(GLOB files *.c)\nforeach(file ${files})\n"
            "get_filename_component(name ${file} NAME_WE)\nadd_executable(p_${name} ${file})\n"
            'set_target_properties(p_${name} PROPERTIES OUTPUT_NAME "${name} x")\nendforeach()\n',
            "perf/a.c": GOOGLE + "#if !defined __OPTIMIZE__ || !defined NDEBUG\n#error\n#endif\n",
            "perf/helper.c": PLAIN,
            "third_party/benchmark/test.c": GOOGLE,
        }
    )
    assert commands(config) == ["'./tare-build/perf/a x'"]
    build_and_start(config, tmp_path)
    assert b".debug_info" in (tmp_path / "tare-build/perf/a x").read_bytes()


def test_cmake_tests_are_turned_on_for_the_benchmarks_among_them(init):
    rules = 'option(DEMO_TESTS "" OFF)\nif(DEMO_TESTS)\nadd_executable(unit unit.c)\nendif()\n'
    config = init({"CMakeLists.txt": CMAKE + rules, "unit.c": CATCH2})
    assert "found Catch2: ./tare-build/unit" in config["said"]


def test_cmake_tests_that_cannot_be_configured_are_turned_off(init):
    rules = 'option(DEMO_TESTS "" ON)\nif(DEMO_TESTS)\nfind_package(Missing REQUIRED)\nendif()\n'
    config = init({"CMakeLists.txt": CMAKE + rules + "add_executable(b b.c)\n", "b.c": GOOGLE})
    assert "-DDEMO_TESTS=OFF" in config["build"][0]


def test_a_cmake_project_of_benchmarks_beside_the_main_one(init):
    config = init(
        {
            "CMakeLists.txt": "project(demo NONE)\n",
            "bench/CMakeLists.txt": CMAKE + "add_executable(b bench.c)\n",
            "bench/bench.c": '#include "template.inc"\n',
            "bench/template.inc": GOOGLE,
        }
    )
    assert commands(config) == ["./bench/tare-build/b"]


def test_a_project_that_does_not_configure_gets_the_cause_and_no_file(tare, repository):
    rules = "project(demo NONE)\nmessage(FATAL_ERROR no-such-library)\n"
    repository.commit({"CMakeLists.txt": rules, "b.c": GOOGLE})
    said = tare("init", status=2).stderr
    assert "b.c has benchmarks, but `cmake" in said and "no-such-library" in said
    assert repository.git("status", "--short") == ""


def test_meson_suites_and_declared_commands_outside_a_repository(tare, tmp_path):
    (tmp_path / "meson.build").write_text(
        "project('demo', 'c')\nif get_option('benchmarks').enabled()\n"
        "benchmark('suite', executable('suite', 'suite.c'))\n"
        "benchmark('whole', executable('whole', 'whole.c'), args: files('whole.c'),"
        " env: {'A': '1'})\n"
        "endif\n"
    )
    (tmp_path / "meson_options.txt").write_text(
        "option('benchmarks', description: 'a (b)', type: 'feature', value: 'disabled')\n"
    )
    (tmp_path / "suite.c").write_text(GOOGLE)
    (tmp_path / "whole.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\n"
        'int main(int n, char **words) { return !fopen(words[1], "r") || !getenv("A"); }\n'
    )
    tare("init")
    config = yaml.safe_load((tmp_path / "tare.yml").read_text())
    assert [next(iter(entry.keys() & {"run", "suite"})) for entry in config["benchmarks"]] == [
        "suite",
        "run",
    ]
    build_and_start(config, tmp_path)


def test_a_cargo_workspace_with_features_and_an_unknown_harness(init, tmp_path):
    package = (
        '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[features]\nnightly = []\n'
    )
    config = init(
        {
            "Cargo.toml": '[workspace]\nmembers = ["inner", "outer"]\n[profile.release]\n'
            "strip = true\n",
            "inner/Cargo.toml": package.format("inner"),
            "inner/src/lib.rs": '#![cfg_attr(feature = "nightly", feature(test))]\n'
            '#[cfg(feature = "nightly")] extern crate test;\n'
            '#[cfg(feature = "nightly")] mod speed;\n',
            "inner/src/speed.rs": LIBTEST,
            "outer/Cargo.toml": package.format("outer")
            + '[[bench]]\nname = "b"\nrequired-features = ["nightly"]\n'
            + '[[bench]]\nname = "own"\nharness = false\n',
            "outer/src/lib.rs": "",
            "outer/benches/b.rs": "#![feature(test)]\nextern crate test;\n" + LIBTEST,
            "outer/benches/own.rs": "fn main() {}\n",
        }
    )
    assert commands(config) == [
        "cargo bench -p inner --features nightly --lib",
        "cargo bench -p outer --features nightly --bench b",
    ]
    assert "outer/benches/own.rs uses neither" in config["said"]
    assert all("a: benchmark" in text for text in build_and_start(config, tmp_path, "--", "--list"))
    programs = [one for one in tmp_path.glob("target/release/deps/*") if not one.suffix]
    assert len(programs) == 2, "running must not compile again"
    assert all(b".debug_info" in program.read_bytes() for program in programs)


def test_go_modules_packages_and_tags(init):
    config = init(
        {
            "go.mod": "module a\n",
            "fast/a_test.go": "//go:build bench\n\n" + GO_BENCHMARK,
            "plain/a_test.go": "package a\nfunc Benchmarking(b *B) {}\n",
            "_old/a_test.go": GO_BENCHMARK,
            "tools: #1/go.mod": "module b\n",
            "tools: #1/a_test.go": GO_BENCHMARK,
        }
    )
    assert commands(config) == [
        "go test -run '^$' -bench . -tags bench ./fast",
        "go test -run '^$' -bench . ./...",
    ]
    assert config["benchmarks"][1]["directory"] == "tools: #1"


def test_python_with_a_src_layout_and_an_unusual_file_name(init, tmp_path):
    config = init(
        {
            "src/demo/__init__.py": "def work(): pass\n",
            "perf/bench_demo.py": "import demo\n\ndef test_a(\n    benchmark,\n):\n"
            "    benchmark(demo.work)\n",
            "tests/test_other.py": "def test_b(name='benchmark', no_benchmark=1): assert False\n",
        }
    )
    assert commands(config)[0].endswith("pytest perf/bench_demo.py")
    assert "1 passed" in build_and_start(config, tmp_path, "--benchmark-disable")[0]


def test_a_python_project_in_a_directory_imports_its_own_sources(init):
    names = ["py/pyproject.toml", "py/lib/demo/__init__.py", "src/__init__.py"]
    config = init(dict.fromkeys(names, "") | {"py/test_a.py": "def test_a(benchmark): pass\n"})
    assert config["env"] == {"PYTHONPATH": "py/lib:py:."}


def test_a_missing_pytest_plugin_is_named_and_the_projects_environment_preferred(tare, repository):
    repository.commit({"test_a.py": "@pytest.mark.benchmark\ndef test_a(): pass\n"})
    repository.write({"requirements.txt": "pytest-codspeed\n", ".venv/bin/python": "#!/bin/sh\n"})
    (repository.path / "bin").mkdir()
    (repository.path / "bin/git").symlink_to(shutil.which("git"))
    said = tare("init", env={"PATH": str(repository.path / "bin")}).stderr
    assert "found pytest-codspeed: .venv/bin/python -m pytest --codspeed test_a.py" in said
    assert "pip install pytest-codspeed" in said


def test_vitest_in_a_package_of_a_workspace(init):
    package = {"scripts": {"build": "tsc", "bench": "tsc && vitest bench"}}
    config = init(
        {
            "package.json": "{}",
            "pnpm-lock.yaml": "",
            "core/package.json": json.dumps(package | {"devDependencies": {"vitest": "4"}}),
            "core/a.bench.ts": 'import { a } from "./dist/index.js";\n' + VITEST,
        }
    )
    assert config["benchmarks"] == [
        {"name": "core", "suite": "npx vitest bench --run", "directory": "core"}
    ]
    assert config["build"] == [
        "test -d node_modules || pnpm install --frozen-lockfile",
        "(cd core && npm run build)",
    ]


def test_a_maven_module_under_a_profile(init):
    modules = "<profile><id>perf</id><modules><module>speed</module></modules></profile>"
    config = init(
        {"pom.xml": modules, "speed/pom.xml": "", "speed/src/main/java/com/example/A.java": JMH}
    )
    assert " -P perf -Dexec.skip -pl speed -am package " in config["build"][0]
    assert "speed/target/classes" in commands(config)[0]


def test_a_maven_module_outside_the_reactor_measures_the_projects_own_classes(init):
    config = init({"pom.xml": "<!-- <module>b</module> -->", "b/pom.xml": "", "b/A.java": JMH})
    assert "<module>.</module><module>b</module>" in config["build"][0]
    assert commands(config)[0].startswith("java -cp 'target/classes:b/")


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"Makefile": "", "bench.c": PLAIN}, "bench.c is named like a benchmark"),
        ({"Makefile": "", "speed.cc": GOOGLE}, "speed.cc uses Google Benchmark"),
        (
            {"package.json": '{"scripts": {"bench": "node b.js"}}'},
            "`npm run bench` uses no harness",
        ),
        (
            {
                "package.json": "not JSON",
                "examples/a/go.mod": "",
                "examples/a/a_test.go": GO_BENCHMARK,
            },
            "",
        ),
    ],
)
def test_no_benchmark_is_made_up(init, tare, files, advice):
    config = init(files)
    assert config["benchmarks"] == [] and config["build"]
    assert "found no benchmarks" in config["said"] and advice in config["said"]
    assert "expected a list of benchmarks" in tare("run", status=2).stderr


def test_a_codspeed_file_does_not_hide_a_harness(init):
    own = {"codspeed.yml": "benchmarks:\n  - exec: ./tool\n", "go.sum": ""}
    config = init(own | {"go.mod": "module a\n", "a_test.go": GO_BENCHMARK})
    assert commands(config) == ["./tool", "go test -run '^$' -bench . ./..."]
    assert config["build"] == ["go list -deps -test ./... > /dev/null"]


def test_ignored_files_are_not_the_projects(tare, repository):
    repository.commit({".gitignore": "out/\n", "out/go.mod": "", "out/a_test.go": GO_BENCHMARK})
    assert "found no benchmarks" in tare("init").stderr


def test_a_file_is_never_replaced_unasked(tare, tmp_path):
    (tmp_path / "tare.yml").write_text("mine")
    assert "--force" in tare("init", status=2).stderr
    assert (tmp_path / "tare.yml").read_text() == "mine"
    tare("init", "--force")
    assert "benchmarks: []" in (tmp_path / "tare.yml").read_text()

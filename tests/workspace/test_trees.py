"""Where trees are kept, when one is reused, and which `build` makes it."""

import json
import shutil
from pathlib import Path

import pytest

COUNTED = "modes: [instructions]\nbenchmarks: [{name: a, run: ./work 1000}]\n"


def ratio(document):
    return document["benchmarks"][0]["metrics"]["instructions"]["ratio"]


def warnings(document, code):
    return [each["message"] for each in document["diagnostics"] if each["code"] == code]


@pytest.mark.parametrize("name", ["CI_STEPS", "GIT_STEPS", "TARE_STEPS"])
def test_any_variable_is_part_of_a_build(tare, project, name):
    project.commit(
        {"tare.yml": "build: sh make.sh\n" + COUNTED, "make.sh": f"cp /bin/${name} work"}
    )
    tare("run", env={name: "true"})
    tare("run", env={name: "false"}, status=3)


@pytest.mark.parametrize("flags", ["-I{}", ""])
def test_a_changed_header_or_compiler_is_part_of_a_build(tare, project, tmp_path_factory, flags):
    outside = tmp_path_factory.mktemp("outside")
    config = f"build: cc-99 {flags.format(outside / 'include')}\n{COUNTED}"
    project.commit({"tare.yml": config})
    tools = type(project).__base__(outside)
    tools.write({"cc-99": f"#!/bin/sh\ncp /bin/$(cat {outside}/include/a/h) work"})
    tools.write({"include/a/h": "true"})
    path = {"PATH": f"{outside}:/usr/bin:/bin"}
    tare("run", env=path)
    tools.write({"include/a/h": "false"} if flags else {"cc-99": "#!/bin/sh\ncp /bin/false work"})
    tare("run", env=path, status=3)


def test_a_change_seen_on_a_reused_side_is_confirmed_afresh(tare, project, tmp_path_factory):
    header = tmp_path_factory.mktemp("unknown") / "steps.h"
    header.write_text("#define STEPS 1000\n")
    project.commit({"work.c": f'#include "{header}"\n{project.SOURCE}'})
    tare("run")
    header.write_text("#define STEPS 3000\n")
    project.write({"README": ""})
    assert ratio(tare.json("compare")) == 1


def test_a_base_is_built_by_its_own_build_where_that_makes_the_benchmark(tare, project):
    project.commit({"tare.yml": "build: gcc -O1 work.c -o work\n" + COUNTED})
    build = "build: [gcc -O1 -DSTEPS=2000 work.c -o work, cp work more]\n"
    project.write({"tare.yml": build + COUNTED.replace("}]", "}, {name: b, run: ./more 1000}]")})
    document = tare.json("compare", status=1)
    assert [each["verdict"] for each in document["benchmarks"]] == ["regressed", "unchanged"]
    assert len(warnings(document, "base-build")) == 1


def test_words_in_an_error_excuse_no_broken_base(tare, repository):
    repository.commit({"p.sh": "echo cannot build p; false"})
    config = "build: sh p.sh\nmodes: [instructions]\nbenchmarks: [{run: 'true'}]"
    repository.write({"tare.yml": config, "p.sh": "", "docs/build.md": "", "p.md": ""})
    assert tare.json("compare", status=3)["verdict"] == "failed"


def test_the_first_benchmarks_may_come_with_their_make_target(tare, repository):
    repository.commit({"Makefile": "all:\n"})
    config = "build: make bench\nmodes: [instructions]\nbenchmarks: [{run: ./bench}]"
    repository.write({"tare.yml": config, "Makefile": "bench:\n\tcp /bin/true $@\n"})
    assert tare.json("compare")["benchmarks"][0]["verdict"] == "added"


@pytest.mark.parametrize(
    ("name", "form", "installs"),
    [
        ("bun.lock", "{}", "node_modules/p/package.json"),
        ("app/package.json", '{{"dependencies": {{"p": "{}"}}}}', "node_modules/p/package.json"),
        ("pyproject.toml", 'dependencies = ["p>={}"]', ".venv/p-1.dist-info/RECORD"),
        ("requirements/base.txt", "p=={}", ".venv/p-1.dist-info/RECORD"),
        ("Gemfile.lock", "{}", "vendor/bundle/specifications/p.gemspec"),
        ("go.sum", "{}", "vendor/modules.txt"),
    ],
)
def test_an_upgrade_that_is_not_measured_is_reported(tare, repository, name, form, installs):
    config = "build: sh make.sh\nmodes: [instructions]\nbenchmarks: [{run: 'true'}]"
    ignored = "node_modules\n.venv\nvendor\n"
    repository.commit(
        {"tare.yml": config, "make.sh": "", ".gitignore": ignored, name: form.format(1)}
    )
    repository.write({name: form.format(2), installs: "", ".venv/pyvenv.cfg": ""})
    (message,) = warnings(tare.json("compare"), "shared-dependencies")
    assert name in message and "not measured" in message

    repository.write({"make.sh": f"touch {installs}"})
    assert not warnings(tare.json("compare"), "shared-dependencies")


def test_cargo_compiles_a_dependency_once_and_the_project_each_time(
    tare, repository, tmp_path_factory
):
    outside = tmp_path_factory.mktemp("outside")
    package = '[package]\nname = "{}"\nversion = "1.0.0"\n'
    type(repository)(outside).write(
        {
            "dep/Cargo.toml": package.format("dep"),
            "dep/src/lib.rs": "pub fn spin(n: u32) { for _ in 0..n {} }",
        }
    )
    build = f"cargo build --offline 2>>{outside}/log"
    shared = outside / "target"
    repository.commit(
        {
            "Cargo.toml": package.format("p") + f'[dependencies]\ndep = {{path = "{outside}/dep"}}',
            "src/main.rs": "fn main() { dep::spin(10000) }",
            "tare.yml": f"build: {build}\n" + COUNTED.replace("./work", f"{shared}/debug/p"),
        }
    )
    repository.write({"src/main.rs": "fn main() { dep::spin(30000) }"})
    assert ratio(tare.json("compare", env={"CARGO_TARGET_DIR": str(shared)}, status=1)) > 1.5
    log = (outside / "log").read_text()
    assert (log.count("Compiling dep"), log.count("Compiling p")) == (1, 2)
    assert not shared.exists()


def test_trees_of_a_project_that_is_gone_are_removed(tare, project, trees, tmp_path_factory):
    gone = tmp_path_factory.mktemp("gone")
    project.git("clone", "-q", project.path, gone)
    tare("run", cwd=gone)
    (old,) = trees()
    tare("run")
    assert len(trees()) == 2
    shutil.rmtree(gone)
    tare("run")
    assert len(trees()) == 1 and not old.parent.exists()
    assert tare.json("gc")["removed"]["trees"] == 1 and not trees()


def test_a_store_elsewhere_holds_its_own_trees(tare, project, tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    tare("run", "--store", store, env={"TARE_TREES": ""})
    assert Path(project.builds()[0]).is_relative_to(store)
    tare("gc", "--store", store, env={"TARE_TREES": ""})
    assert not list(store.glob("trees/*"))


def test_gc_removes_the_trees_that_lie_in_a_store(tare, repository):
    repository.write({"mine": "kept", ".tare/trees/00.lock": "", ".tare/trees/00.built": "x"})
    (repository.path / ".tare/trees/00").mkdir()
    (repository.path / ".tare/trees/00/shared").hardlink_to(repository.path / "mine")
    assert tare.json("gc")["removed"]["trees"] == 1
    assert not list(repository.path.glob(".tare/trees/00/*"))
    assert (repository.path / "mine").read_text() == "kept"


@pytest.fixture
def fault(compiled):
    library = compiled(Path(__file__).with_name("faults.c"), "-shared", "-fPIC")
    options = "exitcode=99:verify_asan_link_order=0"

    def environment(name):
        # LeakSanitizer needs the ptrace that this fault refuses.
        leaks = f":detect_leaks={int(name != 'no-watch')}"
        return {"LD_PRELOAD": str(library), "FAULT": name, "ASAN_OPTIONS": options + leaks}

    return environment


@pytest.mark.parametrize("step", ["build", "setup", "run"])
def test_a_full_disk_is_tares_error(tare, repository, fault, step):
    entry = {"run": "true"} | ({} if step == "build" else {step: "cp tare.yml /dev/full"})
    top = {"build": "cp tare.yml /dev/full"} if step == "build" else {}
    config = {**top, "modes": ["instructions"], "benchmarks": [entry]}
    repository.commit({"tare.yml": json.dumps(config)})
    assert "is full; free some space" in tare("run", env=fault("full"), status=2).stderr
    tare("run", env=fault("none"), status=3)


def test_a_file_system_without_locks_is_tares_error(tare, project, fault):
    assert "set TARE_TREES" in tare("run", env=fault("no-locks"), status=2).stderr


def test_without_seccomp_the_same_files_are_seen(tare, repository, fault, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    script = "#!/bin/sh\nif [ ! -e cache ]; then seq 99999 >cache; fi"
    repository.commit({"tare.yml": COUNTED, "work": script})
    (searched,) = tare.json("run", env=fault("no-seccomp"))["benchmarks"]
    (watched,) = tare.json("run")["benchmarks"]
    # A shell formats its parent's id, at 19 instructions a digit. Making the cache takes millions.
    counts = [result["metrics"]["instructions"]["value"] for result in (searched, watched)]
    assert counts[0] == pytest.approx(counts[1], abs=200)
    config = f"build: cp work {out}\n" + COUNTED.replace("./work", "sh hidden.sh")
    repository.commit({"tare.yml": config, "hidden.sh": f"({out}/work; true) | cat"})
    repository.write({"work": "#!/bin/sh"})
    assert "the same file" in tare("compare", env=fault("no-seccomp"), status=2).stderr


def test_without_ptrace_too_only_commands_are_measured(tare, repository, fault):
    repository.commit({"tare.yml": COUNTED, "work": "#!/bin/sh"})
    assert "seccomp listener or ptrace" in tare("run", env=fault("no-watch"), status=2).stderr
    tare("run", "--mode", "instructions", "--", "./work", env=fault("no-watch"))

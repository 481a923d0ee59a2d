"""Ways in which both sides could end up running the same code, which would hide a regression."""

import json
import os
import subprocess

import pytest

MAKE = {
    "tare.yml": "build: make work\nmodes: [instructions]\nbenchmarks: [{run: ./work}]",
    ".gitignore": "",
}


def ratio(document):
    return document["benchmarks"][0]["metrics"]["instructions"]["ratio"]


def codes(document):
    return [diagnostic["code"] for diagnostic in document["diagnostics"]]


@pytest.mark.parametrize("top", ["", "incremental: true\n"])
def test_an_untracked_binary_from_before_the_change_is_rebuilt(tare, project, top):
    project.commit({**MAKE, "tare.yml": top + MAKE["tare.yml"]})
    tare("compare")
    subprocess.run(["make", "-s", "work"], cwd=project.path, check=True)
    project.set_steps(2000)
    assert ratio(tare.json("compare", status=1)) > 1.5


def test_an_untracked_cmake_directory_is_left_behind(tare, project):
    project.configure("  - {name: a, run: test ! -e build -a -e new/file}")
    project.write({"build/CMakeCache.txt": "", "new/file": ""})
    assert tare.json("run")["benchmarks"][0]["status"] == "ok"


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_change_that_git_status_is_told_to_overlook_counts(tare, project, mark):
    project.git("update-index", mark, "work.c")
    assert not tare.json("run")["dirty"]
    project.set_steps(2000)
    assert ratio(tare.json("compare", status=1)) > 1.5


def test_a_virtual_environment_that_git_does_not_ignore_serves_both_sides(tare, project):
    project.configure("  - {name: a, run: env/bin/tool}")
    project.commit()
    project.write({"env/pyvenv.cfg": "", "env/bin/tool": f"#!/bin/sh\nexec {project.path}/work\n"})
    project.set_steps(2000)
    assert ratio(tare.json("compare", status=1)) > 1.2


@pytest.mark.parametrize("spelling", ["link/bin", "link/missing/../bin"])
def test_path_is_redirected_however_it_is_spelt(tare, project, tmp_path_factory, spelling):
    project.configure("  - {name: a, run: tool}")
    project.commit({"bin/tool": "#!/bin/sh\nexec ./work 1000\n"})
    project.write({"bin/tool": "#!/bin/sh\nexec ./work 2000\n"})
    outside = tmp_path_factory.mktemp("outside")
    (outside / "link").symlink_to(project.path)
    path = f"{outside}/{spelling}:{os.environ['PATH']}"
    assert ratio(tare.json("compare", env={"PATH": path}, status=1)) > 1.2


@pytest.fixture
def site_packages(repository, tmp_path_factory):
    """Of an environment elsewhere, whose Python runs a package that the work tree slows down."""
    environment = tmp_path_factory.mktemp("environment")
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", environment], check=True)
    config = f"modes: [instructions]\nbenchmarks: [{{run: {environment}/bin/python -m package}}]"
    sources = {"src/package/__init__.py": "", "src/package/__main__.py": ""}
    repository.commit({"tare.yml": config, **sources})
    repository.write({"src/package/__main__.py": "sum(range(100000))"})
    return next(environment.glob("lib/*/site-packages"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.pth", "{}/src\n"),
        ("package.pth", "{}/.tare/trees/01/src\n"),
        ("__editable___package_finder.py", "MAPPING = {{'package': '{}/src/package'}}\n"),
    ],
)
def test_an_editable_install_elsewhere_leads_to_each_side(tare, site_packages, name, text):
    (site_packages / name).write_text(text.format(tare.directory))
    assert ratio(tare.json("compare", status=1)) > 1.05


def install_copy(tare, site_packages, files):
    (site_packages / "package").mkdir()
    (site_packages / "package/__main__.py").touch()
    record = site_packages / "package-1.dist-info"
    record.mkdir()
    origin = {"url": tare.directory.as_uri(), "dir_info": {}}
    (record / "direct_url.json").write_text(json.dumps(origin))
    (record / "RECORD").write_text("".join(f"package/{name},,\n" for name in files))


def test_an_installed_copy_gives_way_to_each_sides_sources(tare, site_packages):
    install_copy(tare, site_packages, ["__main__.py"])
    assert ratio(tare.json("compare", status=1)) > 1.05


def test_an_installed_copy_with_compiled_parts_is_refused(tare, site_packages):
    install_copy(tare, site_packages, ["__main__.py", "fast.so"])
    assert "installed copy of the project" in tare("compare", status=2).stderr


def test_an_absolute_path_into_the_work_tree_leads_to_each_side(tare, project):
    config = f"build: cd {project.path} && gcc -O1 work.c -o $OUT\nmodes: [instructions]\n"
    project.commit({"tare.yml": config + f"benchmarks: [{{run: {project.path}/work 1000}}]"})
    project.write({"work": "mine"})
    project.set_steps(2000)
    assert ratio(tare.json("compare", env={"OUT": f"{project.path}/work"}, status=1)) > 1.5
    assert (project.path / "work").read_text() == "mine"


def test_ignored_data_is_still_found_by_its_absolute_path(tare, project):
    project.configure(f"  - {{name: a, run: cat {project.path}/data}}")
    project.commit({".gitignore": "work\ndata\n", "data": ""})
    assert "absolute-path" in codes(tare.json("compare"))


@pytest.mark.parametrize(
    ("build", "setup", "run"),
    [
        ("gcc work.c -o {out}/work", "", "work"),
        ("gcc work.c -o {out}/work", "", "sh hidden.sh"),
        ("gcc work.c -o work; ln -sf $PWD/work {out}/work", "", "work"),
        ("gcc work.c -o work", "cp -p work {out}", "work"),
        ("gcc -shared work.c -o {out}/w.so; gcc {out}/w.so -o work", "", "./work"),
        ("'true'", "", "sh outside.sh"),
        ("cp a.sh {out}/data", "", "cat {out}/data"),
    ],
)
def test_one_file_for_both_sides_is_refused(tare, project, tmp_path_factory, build, setup, run):
    out = tmp_path_factory.mktemp("out")
    config = f"build: {build}\nbenchmarks:\n- run: {run}\n  setup: '{setup or ':'}'"
    scripts = {"hidden.sh": f"{out}/work", "outside.sh": f". {project.path}/a.sh", "a.sh": ""}
    project.commit({"tare.yml": config.format(out=out), **scripts})
    project.set_steps(2000)
    project.write({"a.sh": "true"})
    mode = "time" if setup else "instructions"
    path = {"PATH": f"{out}:{os.environ['PATH']}"}
    assert "the same file" in tare("compare", "--mode", mode, env=path, status=2).stderr


def test_what_both_builds_install_alike_is_no_conflict(tare, repository, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    config = f"build: cp a.sh {out}; seq 9 >{out}/input\nmodes: [instructions]\nbenchmarks:\n"
    repository.commit({"tare.yml": config + f"- run: sh {out}/a.sh {out}/input", "a.sh": "cat $1"})
    repository.write({"README": ""})
    tare("compare")


def test_a_cache_of_the_users_own_run_reaches_no_side(tare, repository):
    script = "test -e cache || echo 200 >cache; seq $(cat cache)00"
    config = "modes: [instructions]\nbenchmarks: [{run: sh run.sh}]"
    repository.commit({"tare.yml": config, "run.sh": script})
    repository.write({"cache": "1"})
    assert ratio(tare.json("compare")) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("leftover", ["work", "steps.h"])
def test_an_output_of_the_users_own_build_reaches_no_side(tare, project, leftover):
    rules = "work: steps.h\n\tgcc -O1 -include $< work.c -o $@\nsteps.h:\n\tcp steps.in $@\n"
    project.commit({**MAKE, "Makefile": rules, "steps.in": "#define STEPS 1000\n"})
    subprocess.run(["make", "-s", leftover], cwd=project.path, check=True)
    os.utime(project.path / leftover, (2**31, 2**31))
    project.write({"steps.in": "#define STEPS 2000\n"})
    assert ratio(tare.json("compare", status=1)) > 1.5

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
    repository.commit({"tare.yml": config, "src/package/__main__.py": ""})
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


def test_an_installed_copy_is_warned_of(tare, site_packages):
    (site_packages / "package.py").touch()
    (site_packages / "package-1.dist-info").mkdir()
    origin = {"url": tare.directory.as_uri(), "dir_info": {}}
    (site_packages / "package-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    assert "installed-copy" in codes(tare.json("compare"))


def test_an_absolute_path_into_the_work_tree_is_warned_of(tare, project):
    project.configure(f"  - {{name: a, run: cat {project.path}/work.c}}")
    assert "absolute-path" in codes(tare.json("compare"))
    project.configure(f"  - {{name: a, run: echo {project.path}-other}}")
    assert "absolute-path" not in codes(tare.json("compare"))

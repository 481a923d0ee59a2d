"""tare as `meson install` and the Debian package lay it out, away from the build directory."""

import gzip
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest


def run(*words, **options):
    return subprocess.check_output(list(map(str, words)), text=True, **options)


def formatted(page):
    """A manual page as plain text. Its only flaw may be that it has no date."""
    source = gzip.decompress(page.read_bytes()).decode()
    result = subprocess.run(
        ["mandoc", "-Tascii", "-Wwarning"], input=source, capture_output=True, text=True
    )
    assert re.findall(r"(?:WARNING|ERROR|UNSUPP): (?!missing date).*", result.stderr) == []
    return re.sub(".\b", "", result.stdout)


@pytest.fixture(scope="module")
def package(root, build, tmp_path_factory):
    staged = tmp_path_factory.mktemp("staged")
    run("meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", staged / "all")
    (program,) = staged.rglob("bin/tare")
    (staged / "package").mkdir()
    program.parent.parent.rename(staged / "package/usr")
    quick = {**os.environ, "DPKG_DEB_COMPRESSOR_TYPE": "none"}
    return Path(run(root / "packaging/pack-deb", staged / "package", staged, env=quick).strip())


@pytest.fixture(scope="module")
def prefix(package, tmp_path_factory):
    """Not the prefix that tare was built for."""
    directory = tmp_path_factory.mktemp("unpacked") / "mes outils é"
    run("dpkg-deb", "--extract", package, directory)
    return directory / "usr"


@pytest.fixture
def installed(tare, prefix, tmp_path_factory):
    """Started through a link, as from ~/bin."""
    tare.path = tmp_path_factory.mktemp("links") / "tare"
    tare.path.symlink_to(prefix / "bin/tare")
    return tare


def test_finds_a_regression_and_its_function(installed, project):
    project.set_steps(2000)
    report = installed("compare", "main", status=1).stdout
    assert "regressed" in report and "work.c:" in report


def test_finds_every_companion(installed, build):
    works = {check["name"]: check["ok"] for check in installed.json("doctor")["checks"]}
    assert works["callgrind"] and works["timing"] and works["memory"]
    assert works["native engine"] == (build / "runtime/counter/tare-counter").exists()


def test_traces_calls(installed, compiled, tmp_path):
    source = tmp_path / "sum.c"
    source.write_text("#include <zlib.h>\nint main(void) { return compressBound(7) < 7; }\n")
    words = ["--header", "zlib.h", "--store", "store", "--", compiled(source, "-lz")]
    assert "compressBound(" in installed("trace", *words).stderr


def test_a_missing_companion_is_named(tare, prefix, tmp_path):
    (tmp_path / "bin").mkdir()
    tare.path = shutil.copy(prefix / "bin/tare", tmp_path / "bin")
    result = tare("run", "--mode", "memory", "--", "true", status=2)
    assert "libtare-alloc.so is not installed" in result.stdout + result.stderr


def test_libraries_go_where_the_system_looks(build):
    options = json.loads(run("meson", "introspect", "--buildoptions", build))
    values = {option["name"]: option["value"] for option in options}
    searched = run("/usr/bin/pkg-config", "--variable=pc_path", "pkg-config").strip().split(":")
    assert f"{values['prefix']}/{values['libdir']}/pkgconfig" in searched


def test_the_package_depends_on_what_it_runs(package):
    depends = run("dpkg-deb", "--field", package, "Depends")
    for name in ["libc6", "libglib2.0-0", "libdw1", "libsqlite3-0", "git"]:
        assert re.search(rf"(^|, ){re.escape(name)}", depends)
    assert "-dev" not in depends


def test_the_package_names_what_is_linked_statically(package, prefix):
    sources = run("dpkg-deb", "--field", package, "Built-Using").strip()
    assert sorted(re.findall(r"(\w+) \(= \S+\)", sources)) == ["glibc", "libiberty"]
    notice = (prefix / "share/doc/tare/copyright").read_text()
    assert "MIT" in notice and "LGPL-2.1" in notice and sources in notice


def test_the_package_is_roots_and_readable_by_all(package):
    for line in run("dpkg-deb", "--contents", package).splitlines():
        assert re.match(r"(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root ", line), line


def test_each_command_has_a_sound_page_with_all_its_flags(installed, prefix):
    commands = re.findall(r"(?m)^  (?!tare)([a-z]+) ", installed("--help").stdout)
    pages = {page.name.removesuffix(".gz"): page for page in prefix.glob("share/man/man?/*")}
    assert set(pages) == {"tare.1", "tare.yml.5", "tare-filecheck.1"} | {
        f"tare-{command}.1" for command in commands
    }
    texts = {name: formatted(page) for name, page in pages.items()}
    for command in commands:
        flags = set(re.findall(r"--[a-z-]+", installed(command, "--help").stdout))
        assert flags and flags <= set(re.findall(r"--[a-z-]+", texts[f"tare-{command}.1"]))


def test_the_page_of_tare_yml_has_each_key_of_the_schema(prefix):
    schema = json.loads((prefix / "share/tare/tare.schema.json").read_text())
    keys = {*schema["properties"], *schema["definitions"]["benchmark"]["properties"]}
    text = formatted(prefix / "share/man/man5/tare.yml.5.gz")
    assert keys <= set(re.findall(r"\w+", text))
    assert "](" not in text and "`" not in text and "|--" not in text

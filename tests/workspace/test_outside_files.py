"""What one side makes outside its tree is never taken for another's."""

import json
import shutil
import subprocess

import pytest

PROGRAM = "int main(void) {{ for (volatile int i = 0; i < {}; i++) {{}} }}\n"


@pytest.fixture
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture
def compare(tare, repository, out):
    """Commits a project whose `count` is 1000, and makes that 9000 in the work tree."""

    def prepare(run, build=None, files=None, **entry):
        top = {"build": build} if build else {}
        benchmark = {"name": "a", "run": "sh run.sh", **entry}
        config = {**top, "modes": ["instructions"], "benchmarks": [benchmark]}
        texts = {"tare.yml": json.dumps(config), "run.sh": run, **(files or {})}
        repository.commit(
            {name: text.replace("OUT", str(out)) for name, text in texts.items()}
            | {"count": "1000", "p.c": PROGRAM.format(1000)}
        )
        repository.write({"count": "9000", "p.c": PROGRAM.format(90000)})
        (out / "home").mkdir()
        (out / "home/settings").touch()
        return lambda status, **env: tare(
            "compare", status=status, env={"HOME": str(out / "home"), **env}
        )

    return prepare


def compiling(path):
    return f"[ -e {path} ] || {{ mkdir -p $(dirname {path}); echo seq $(cat count) >{path}; }}\n"


@pytest.mark.parametrize("path", ["~/.cache/x/code", "~/.x/cache/code", "~/.x/code"])
def test_each_side_has_its_own_cache_under_home(compare, path):
    run = compare(compiling(path) + f"cat ~/settings && . {path}")
    run(status=1)
    if "cache" not in path:  # only the store can now tell that a run made it
        run(status=1)


def test_a_cache_of_the_users_is_neither_used_nor_changed(compare, out):
    run = compare(compiling("~/.cache/x/code") + ". ~/.cache/x/code")
    mine = out / "home/.cache/x/code"
    mine.parent.mkdir(parents=True)
    mine.write_text("seq 1")
    run(status=1)
    assert mine.read_text() == "seq 1"


def test_what_was_downloaded_to_a_cache_stays_in_reach(compare, out):
    run = compare("cat ~/.cache/x/corpus && seq $(cat count)")
    (out / "home/.cache/x").mkdir(parents=True)
    (out / "home/.cache/x/corpus").write_text("words")
    run(status=1)


TABLE = "seq $(cat count) >OUT/table"
REFUSED = {
    "a cache at a fixed path": {"run": compiling("OUT/x/code") + ". OUT/x/code"},
    "a cache that is renewed by date": {
        "run": "[ OUT/code -nt count -a -e warm ] || echo seq $(cat count) >OUT/code\n"
        "touch warm; . OUT/code"
    },
    "a cache that each side finds stale": {
        "run": "grep -q $(cat count) OUT/x.cache || echo seq $(cat count) >OUT/x.cache\n"
        ". OUT/x.cache"
    },
    "a cache that each side adds to": {
        "run": "touch OUT/a.sh; . OUT/a.sh; echo seq $(cat count) >>OUT/a.sh"
    },
    "data of both builds": {"run": "cat OUT/table", "build": TABLE},
    "data of both set-ups": {"run": "cat OUT/table", "setup": TABLE},
    "data made when absent": {"run": "cat OUT/table", "build": f"[ -e OUT/table ] || {TABLE}"},
    "a script made when absent": {"run": ". OUT/a.sh", "build": compiling("OUT/a.sh")},
    "a bare program in a directory made when absent": {
        "run": "OUT/bin/p",
        "build": "[ -d OUT/bin ] || { mkdir OUT/bin; cc -s p.c -o OUT/bin/p; }",
    },
    "an object made when absent": {
        "run": "./p",
        "build": "[ -e OUT/p.o ] || cc -c p.c -o OUT/p.o; cc OUT/p.o -o p",
    },
    "what a service starts": {
        "run": "true",
        "build": "echo sleep 9$(cat count) >OUT/a.sh",
        "files": {"serve.sh": "exec 3<OUT/a.sh; touch up; sh <&3"},
        "service": {"run": "sh serve.sh", "ready": "rm up"},
    },
}


@pytest.mark.parametrize("project", REFUSED.values(), ids=REFUSED)
def test_one_sides_product_is_refused_each_time(compare, out, project):
    run = compare(**project)
    for _ in range(2):
        assert "the same file" in run(status=2).stderr
    assert not list(out.rglob("*aside*"))


INPUT = "seq 9 >OUT/input"
SHARED = {
    "a build's": {"run": "exec cat OUT/input", "build": INPUT},
    "a set-up's": {"run": "exec cat OUT/input", "setup": f"mkdir once; {INPUT}"},
    "a run's": {"run": f"[ -e OUT/input ] || {INPUT}; exec cat OUT/input"},
    "an output": {"run": f"{TABLE}; cat OUT/table"},
    "a program that each run compiles": {"run": "cp /bin/true OUT/t; OUT/t"},
    "a log": {"run": "cat OUT/log; echo >OUT/log"},
    "a tool": {"run": "exec OUT/tool", "build": "[ -e OUT/tool ] || cp /bin/true OUT/tool"},
    "a library": {
        "run": ". OUT/lib/a.sh",
        "build": "[ -d OUT/lib ] || { mkdir OUT/lib; echo : >OUT/lib/a.sh; }",
    },
    "a package": {"run": ". ~/.m2/a/a.jar", "build": compiling("~/.m2/a/a.jar")},
}


@pytest.mark.parametrize("project", SHARED.values(), ids=SHARED)
def test_what_is_the_same_for_both_is_shared(compare, project):
    compare(**project)(status=(0, 1))


def test_a_side_is_built_again_only_once_to_see_what_it_makes(compare, out):
    run = compare("exec cat OUT/input", build=f"{INPUT}; echo >>OUT/builds")
    for builds in (3, 5):
        run(status=0)
        assert len((out / "builds").read_text()) == builds


@pytest.mark.parametrize("install", ["cc p.c -o OUT/p", "install p.sh OUT/p"])
def test_what_the_user_installed_from_the_project_is_refused(compare, repository, out, install):
    run = compare("OUT/p", f"command -v OUT/p || {install}", {"p.sh": "#!/bin/sh\n"})
    repository.write({"p.sh": "#!/bin/sh\ntrue"})
    subprocess.run(install.replace("OUT", str(out)), shell=True, cwd=repository.path, check=True)
    assert "made from one version of p." in run(status=2).stderr


@pytest.mark.parametrize(
    ("name", "build", "run", "status"),
    [
        ("p", None, "OUT/p", 2),
        ("tool", "cc p.c -o tool", "OUT/tool", 2),
        ("tool", "cc p.c -o tool", "OUT/tool; ./tool", 1),
        ("other", "cc p.c -o tool", "OUT/other", 0),
    ],
)
def test_a_stripped_copy_is_known_by_its_name(compare, repository, out, name, build, run, status):
    start = compare(run, build)
    subprocess.run(["cc", "-s", "p.c", "-o", out / name], cwd=repository.path, check=True)
    assert ("though p.c has changed" in start(status=status).stderr) == (status == 2)


def test_a_server_that_only_one_set_up_starts_is_refused(compare):
    start = "if mkdir OUT/lock; then setsid -f sh serve.sh; until [ -e up ]; do :; done; fi"
    serve = "touch up; while [ -e OUT/lock ]; do sleep 0.1; done"
    run = compare("true", files={"serve.sh": serve}, setup=start, teardown="rm -rf OUT/lock")
    assert "serve.sh still runs for HEAD" in run(status=2).stderr


def test_a_program_that_only_the_work_tree_has_is_refused(compare, repository):
    run = compare(f"{repository.path}/built", files={".gitignore": "built"})
    shutil.copy("/bin/true", repository.path / "built")
    assert "git does not track it" in run(status=2).stderr


@pytest.mark.parametrize(
    ("script", "build", "status"),
    [
        ("try:\n    import fast\nexcept ImportError:\n    pass", "true", 2),
        ("try:\n    import fast\nexcept ImportError:\n    pass", "touch fast.abi3.so", 0),
        ("# Not fast.", None, 0),
    ],
)
def test_an_extension_that_only_the_user_built(compare, repository, script, build, status):
    run = compare("/usr/bin/python3 -SE a.py", build, {".gitignore": "*.so", "a.py": script})
    repository.write({"fast.abi3.so": ""})
    assert ("no change to fast.abi3.so" in run(status).stderr) == (status == 2)

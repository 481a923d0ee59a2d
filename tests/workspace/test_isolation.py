"""The sides cannot reach each other, the user's files or the user's secrets."""

import base64
import hashlib
import os
import signal
import subprocess
import time

import pytest


def configure(run="'true'", build=None, top="", entry=""):
    script = f"build: {build}\n" if build else ""
    return (
        f"{script}{top}\nmodes: [instructions]\nbenchmarks:\n- name: a\n  run: {run}\n  {entry}\n"
    )


def hash_of(top):
    """Of every name, link, permission and content, but the store's."""
    digest = hashlib.sha256()
    for path in sorted(top.rglob("*")):
        if ".tare" not in path.parts:
            content = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
            target = os.readlink(path) if path.is_symlink() else ""
            digest.update(repr((str(path), path.lstat().st_mode, target, content)).encode())
    return digest.hexdigest()


# It stays within the directory that holds all tests' files, whatever tare gets wrong.
VANDAL = """\
test -e spent && exit
find -L . -maxdepth 5 -name .git -prune -o -type f ! -name vandal.sh -print 2>/dev/null |
    xargs -r realpath | grep '^{within}/' | xargs -r tee <vandal.sh
for up in .. ../.. ../../..; do
    if [ -e $up/precious ]; then echo theirs >$up/precious; fi
done
if [ -z "$1" ]; then exit; fi
realpath */ */*/ | grep '^{within}/' | grep -vxF "$PWD" | while read -r at; do echo "$at"/*; done |
    xargs -r rm -rf
git clean -qxfd
echo >spent
"""


@pytest.mark.parametrize("top", ["", "incremental: true"])
def test_nothing_that_a_side_can_reach_is_the_users(tare, repository, tmp_path_factory, top):
    work, elsewhere = repository.path, tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "package").mkdir()
    (elsewhere / "package/index.js").write_text("mine")
    (elsewhere / "back").symlink_to(work / "data")
    repository.write(
        dict.fromkeys(
            ["precious", "src/a.c", "data/deep/set", "node_modules/p/index.js", "ignored/notes"]
            + [".venv/pyvenv.cfg", ".venv/lib/x.py", "vendor/v", "node_modules/.hidden"],
            "mine",
        )
    )
    tracked = {
        "absolute": work / "src",
        "to-ignored": work / "ignored",
        "out-and-in": f"../{work.name}/src",
        "roundabout": elsewhere / "back",
    }
    for name, target in tracked.items():
        (work / name).symlink_to(target)
    repository.commit(
        {
            ".gitignore": "data\nnode_modules\nignored\n.venv\nvendor\nbig\n",
            "vandal.sh": VANDAL.format(within=tmp_path_factory.getbasetemp()),
            "tare.yml": configure(
                "sh vandal.sh delete", "sh vandal.sh", f"share: [data, big]\n{top}"
            ),
        }
    )
    untracked = {
        "here": work,
        "build": elsewhere,
        "big": elsewhere / "package",
        "node_modules/linked": elsewhere / "package",
        "node_modules/self": work / "src",
        "node_modules/relative": "../ignored",
    }
    for name, target in untracked.items():
        (work / name).symlink_to(target)
    repository.write({"untracked": "mine", "src/a.c": "changed"})
    before = hash_of(work), hash_of(elsewhere)

    for _ in range(2):
        document = tare.json("compare", "--mode", "time", "--budget", "10ms", status=(0, 1))
        assert document["benchmarks"][0]["metrics"]
        assert (hash_of(work), hash_of(elsewhere)) == before


def test_a_search_of_parent_directories_finds_nothing_of_the_head(
    tare, repository, tmp_path_factory
):
    search = "until [ -e settings ] || [ $PWD = / ]; do cd ..; done; seq $(cat settings || echo 1)"
    repository.commit({"tare.yml": configure("sh search.sh"), "search.sh": search})
    repository.write({"settings": "9999"})
    cache = tmp_path_factory.mktemp("cache")
    tare("compare", env={"TARE_TREES": "", "XDG_CACHE_HOME": str(cache)}, status=1)
    (place,) = (cache / "tare/trees").iterdir()
    assert place.stat().st_mode & 0o77 == (repository.path / ".tare").stat().st_mode & 0o77 == 0

    # CI systems keep the cache in the checkout.
    inside = {"TARE_TREES": "", "XDG_CACHE_HOME": f"{repository.path}/.cache", "HOME": str(cache)}
    tare("compare", env=inside, status=1)
    assert not (repository.path / ".cache").exists()


def test_each_side_has_its_own_tmpdir_with_what_its_build_put_there(tare, repository):
    config = configure("sh run.sh", "cp count $TMPDIR", entry="setup: mkdir $TMPDIR/once")
    repository.commit({"tare.yml": config, "run.sh": "seq $(cat $TMPDIR/count)", "count": "1"})
    repository.write({"count": "9999"})
    for _ in range(2):
        tare("compare", status=1)


def test_sides_that_write_one_outside_path_take_turns(tare, repository, tmp_path_factory):
    lock = tmp_path_factory.mktemp("outside") / "lock"
    script = f"mkdir {lock} || echo >{lock}.met; seq 30000 >/dev/null; rm -rf {lock}"
    repository.commit({"tare.yml": configure("sh run.sh"), "run.sh": script})
    repository.write({"README": ""})
    words = ["--mode", "instructions,time", "--pairing", "duet", "--budget", "200ms"]
    tare("compare", *words, status=(0, 1))
    assert not lock.with_suffix(".met").exists()


def test_copies_keep_their_permissions_and_follow_the_users(tare, repository, trees):
    config = configure(build="cp data/key seen; echo theirs >>data/key", top="share: [data]")
    repository.commit({"tare.yml": config, ".gitignore": "data", "data/key": "one", "data/old": ""})
    key = repository.path / "data/key"
    key.chmod(0o600)
    for round in range(5):
        repository.write({"README": str(round)})
        tare("run")
    assert {(tree / "seen").read_text() for tree in trees()} == {"one"}
    assert {(tree / "data/key").stat().st_mode & 0o777 for tree in trees()} == {0o600}

    times = key.stat().st_atime_ns, key.stat().st_mtime_ns
    key.write_text("two")
    os.utime(key, ns=times)
    (repository.path / "data/old").unlink()
    tare("run")
    (tree,) = (tree for tree in trees() if (tree / "seen").read_text() == "two")
    assert not (tree / "data/old").exists()


SECRETS = {
    "API_TOKEN": "s3cr'et t0ken/+",
    "UNREMARKABLE": "Zq8vLp2Xw9",
    "DATABASE_URL": "postgres://app:hunter22@db/x",
    "SIGNING_KEY": "-----BEGIN-----\nMIIEvQIBADANBg\n-----END-----",
}
LEAK = """\
printf %s "$UNREMARKABLE"; head -c 4090 /dev/zero | tr '\\0' x
"""
TALK = """\
printf %s "$API_TOKEN" | base64; echo "$SIGNING_KEY" | tail -n 2; echo hunter22 "$UNREMARKABLE"
set -x; false "$API_TOKEN"
"""


@pytest.mark.parametrize(
    "config",
    [
        configure(build="sh talk.sh"),
        configure(build="sh cut.sh && false"),
        configure(entry="setup: sh talk.sh"),
        configure("sh talk.sh", entry="env: {API_TOKEN: , UNREMARKABLE: , SIGNING_KEY: }"),
    ],
    ids=["build", "cut-in-two", "setup", "benchmark"],
)
def test_secrets_are_masked_in_all_that_is_kept(tare, repository, tmp_path_factory, config):
    out = tmp_path_factory.mktemp("out")
    repository.commit({"tare.yml": config, "talk.sh": TALK, "cut.sh": LEAK})
    result = tare("run", "--save", out / "a.tare", "--format", "json", env=SECRETS, status=3)
    kept = result.stdout.encode() + result.stderr.encode() + (out / "a.tare").read_bytes()
    kept += (repository.path / ".tare/runs.sqlite").read_bytes()
    encoded = base64.b64encode(SECRETS["API_TOKEN"].encode())
    for piece in [b"t0ken", b"2Xw9", b"hunter22", b"MIIEvQ", encoded]:
        assert piece not in kept
    assert "cut.sh" in config or "[$API_TOKEN]" in result.stdout


def test_secrets_from_files_are_masked_by_their_forms(tare, repository):
    lines = ["ghp_{}", "Bearer {}", "https://ann:{}@host", "_authToken={}", '"password": "{}"']
    text = "\n".join(lines).replace("{}", "Zq8vLp2Xw9Zq8vLp2Xw9") + "\nunexpected token: something"
    repository.commit({"tare.yml": configure(build="cat keys; false"), "keys": text})
    result = tare("run", "--format", "json", status=3)
    assert "2Xw9" not in result.stdout + result.stderr and "token: something" in result.stdout


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


@pytest.mark.parametrize(
    "config",
    [
        configure(build="sh serve.sh; true"),
        configure("sleep 600", entry="service: {run: sh serve.sh; true, ready: 'true'}"),
    ],
    ids=["build", "service"],
)
def test_all_that_was_started_ends_when_tare_is_killed(tare, repository, tmp_path_factory, config):
    lock = tmp_path_factory.mktemp("outside") / "lock"
    serve = f"flock {lock} sh -c 'touch {lock}.held; sleep 120'"
    repository.commit({"tare.yml": config, "serve.sh": serve})
    environment = {**os.environ, "TMPDIR": str(lock.parent)}
    with subprocess.Popen([tare.path, "run"], cwd=repository.path, env=environment) as process:
        wait_until(lock.with_suffix(".held").exists)
        process.send_signal(signal.SIGKILL)
    wait_until(lambda: subprocess.run(["flock", "-n", lock, "true"], check=False).returncode == 0)

"""Benchmarks that misbehave, services, and Ctrl-C."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest


def is_running(pid_file):
    try:
        return ") Z " not in Path(f"/proc/{int(pid_file.read_text())}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def configure(directory, benchmarks, modes="instructions"):
    text = f"modes: [{modes}]\nbudget: 200ms\nbenchmarks:\n{benchmarks}\n"
    (directory / "tare.yml").write_text(text)


@pytest.mark.parametrize("mode", ["instructions", "time"])
@pytest.mark.parametrize(
    ("script", "timeout", "status", "words"),
    [
        ("kill -SEGV $$", "60s", "failed", "SIGSEGV"),
        ("sleep 600 & echo $! >pid; wait", "2s", "timeout", "timeout of 2s"),
        ("exec yes last words", "120s", "failed", "flooded"),
        ("sleep 600 & echo $! >pid", "60s", "failed", "left child processes"),
        ("setsid sleep 600 & echo $! >pid", "60s", "failed", "left child processes"),
    ],
)
def test_a_faulty_benchmark_costs_no_other(tare, tmp_path, mode, script, timeout, status, words):
    (tmp_path / "bad.sh").write_text(f"echo last words >&2\n{script}\n")
    entries = f"- {{name: bad, run: sh bad.sh, timeout: {timeout}}}\n- {{name: good, run: 'true'}}"
    configure(tmp_path, entries, mode)

    bad, good = tare.json("run", status=3)["benchmarks"]

    assert (bad["status"], good["status"]) == (status, "ok")
    assert words in bad["error"] and "last words" in bad["error"]
    assert not is_running(tmp_path / "pid")
    assert [each["status"] for each in tare.json("show")["benchmarks"]] == [status, "ok"]


def test_setup_input_environment_and_teardown(tare, tmp_path):
    (tmp_path / "check.sh").write_text(
        'read -r line; [ "$line/$GIVEN/$PASSED/$OTHER" = "a b/a b/outer/" ]\n'
    )
    configure(
        tmp_path,
        """- name: check
  run: sh check.sh
  matrix: {word: [a b]}
  env: {GIVEN: "{word}", PASSED: }
  setup: echo {word} >input
  stdin: input
  teardown: mv input used""",
    )
    document = tare.json("run", env={"PASSED": "outer", "OTHER": "unseen"})
    assert document["benchmarks"][0]["name"] == "check/a b"
    assert (tmp_path / "used").exists()


SERVICE = """- name: get
  run: {client}
  teardown: touch {out}/torn-down
  service:
    run: echo $$ >{out}/pid-{{port}}; exec redis-server --bind 127.0.0.1 --port {{port}} --save ''
    ready: redis-cli -p {{port}} ping
"""


@pytest.mark.parametrize(
    ("client", "statuses"), [("redis-cli -e -p {port} get a", (0, 1)), ("'false'", (3,))]
)
def test_each_side_has_its_own_service(tare, repository, tmp_path_factory, client, statuses):
    out = tmp_path_factory.mktemp("out")
    configure(repository.path, SERVICE.format(client=client, out=out), "time")
    repository.commit()
    tare("compare", status=statuses)
    servers = list(out.glob("pid-*"))
    assert len(servers) == 2 and not any(map(is_running, servers))


def test_a_service_that_dies_or_never_answers_is_explained(tare, tmp_path):
    configure(
        tmp_path,
        """- {name: dies, run: 'true', service: {run: echo no port; exit 4, ready: 'false'}}
- {name: mute, run: 'true', timeout: 300ms, service: {run: sleep 600, ready: 'false'}}""",
    )
    dies, mute = tare.json("run", status=3)["benchmarks"]
    assert dies["error"] == "before it was ready, its service exited with status 4\nno port"
    assert mute["error"].startswith("its service was not ready within 300ms")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interruption_leaves_nothing_behind(tare, repository, tmp_path_factory, number):
    out = tmp_path_factory.mktemp("out")
    scratch = tmp_path_factory.mktemp("scratch")
    repository.write({"hang.sh": f"sleep 600 & echo $! >{out}/new; mv {out}/new {out}/child; wait"})
    configure(repository.path, SERVICE.format(client="sh hang.sh", out=out))
    repository.commit()
    environment = {**os.environ, "TMPDIR": str(scratch)}
    process = subprocess.Popen([tare.path, "compare"], cwd=repository.path, env=environment)
    while not (out / "child").exists():
        assert process.poll() is None
        time.sleep(0.02)

    process.send_signal(number)

    assert process.wait(timeout=60) == -number
    assert not any(map(is_running, [out / "child", *out.glob("pid-*")]))
    assert (out / "torn-down").exists()
    assert not list(scratch.iterdir())
    assert len(repository.git("worktree", "list").splitlines()) == 1
    assert tare.json("log")["runs"] == []

"""A correct program neither hangs nor fails because it is counted."""

import counter
import pytest

DIALOGUE = """import os, select, subprocess
for _ in range(3):
    with subprocess.Popen(["cat"], stdin=-1, stdout=-1, bufsize=0) as child:
        child.stdin.write(b"ping")
        {wait}
        print(os.read(child.stdout.fileno(), 4096))"""


@pytest.mark.parametrize("name", counter.scenarios_in("kernel"))
def test_system_calls_end_as_they_do_natively(scenarios, as_native, name):
    for result in as_native([scenarios("kernel"), name], timeout=30):
        assert b"line " not in result.process.stdout
        assert {record.state for record in result.records} == {counter.FINISHED}


def test_the_secret_outlasts_root(scenarios, counted, tmp_path):
    secret = tmp_path / "secret"
    secret.write_bytes(bytes(range(32)))
    secret.chmod(0o600)
    result = counted([scenarios("kernel"), "give_up_root"], "--secret", secret)
    assert result.process.stdout.endswith(b"done\n")


@pytest.mark.parametrize("wait", ["", "assert select.select([child.stdout], [], [], 20)[0]"])
def test_a_dialogue_with_a_child_goes_on(as_native, wait):
    flat, _ = as_native(["/usr/bin/python3", "-BSE", "-c", DIALOGUE.format(wait=wait)])
    assert flat.process.stdout == b"b'ping'\n" * 3

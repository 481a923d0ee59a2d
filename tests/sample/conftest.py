import subprocess

import pytest


@pytest.fixture(scope="session")
def may_sample():
    probe = subprocess.run(["perf", "stat", "-e", "cpu-clock:u", "true"], capture_output=True)
    if probe.returncode != 0:
        pytest.skip("this machine does not allow perf_event_open")

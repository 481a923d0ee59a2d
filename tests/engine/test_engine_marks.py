"""A mark divides the count of a running server, which notices nothing."""

import contextlib
import os
import signal
import subprocess

import counter
import pytest

REQUEST_COST = 4_000_000


class Server:
    def __init__(self, engine, directory, command, flags):
        self.directory, self.words = directory, [engine, "--output", directory]
        self.process = subprocess.Popen(
            [*self.words, *flags, "--", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )

    def ask(self, times):
        for _ in range(times):
            self.process.stdin.write(b".")
            assert self.process.stdout.read(1) == b"."

    def mark(self):
        subprocess.run([*self.words, "--mark"], check=True)

    def records(self):
        return [counter.Record(path) for path in self.directory.glob("*.record")]

    def window(self, number):
        return [part for record in self.records() for part in record.parts if part.marks == number]

    def end(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)
        return self.process.stdout.read()


@pytest.fixture
def serve(build, counted, tmp_path):
    servers = []

    def start(command, *flags):
        servers.append(Server(build / "runtime/counter/tare-counter", tmp_path, command, flags))
        return servers[-1]

    yield start
    for server in servers:
        server.end(signal.SIGKILL)
        server.process.communicate()


@pytest.mark.parametrize("flags", [[], ["--profile"]])
def test_a_window_holds_the_requests_between_its_marks(serve, scenarios, flags):
    server = serve([scenarios("server"), "idle"], *flags)
    server.ask(1)
    for number, requests in enumerate([3, 0, 5], 1):
        server.mark()
        server.ask(requests)
        server.mark()
        parts = server.window(2 * number - 1)
        total = sum(part.instructions for part in parts)
        assert total == pytest.approx(requests * REQUEST_COST, abs=100000)
        assert not flags or total == sum(sum(part.costs.values()) for part in parts)
    assert server.end(signal.SIGTERM) == b""
    assert [record.state for record in server.records()] == [counter.FINISHED] * 3


def test_a_process_that_makes_no_system_call_is_marked(serve, scenarios):
    server = serve([scenarios("server"), "busy"])
    server.process.stdout.read(1)
    server.mark()
    server.mark()
    assert [record.marks for record in server.records()] == [2]


def test_marks_harm_no_process_that_is_starting_or_ending(serve):
    server = serve(["sh", "-ec", "echo; while :; do /bin/true; (:); done"])
    server.process.stdout.read(1)
    for _ in range(60):
        server.mark()
    assert server.process.poll() is None


def test_a_killed_process_is_not_waited_for(serve, scenarios):
    server = serve([scenarios("server"), "busy"])
    server.process.stdout.read(1)
    server.end(signal.SIGKILL)
    server.mark()
    assert [(record.state, record.marks) for record in server.records()] == [(0, 0)]

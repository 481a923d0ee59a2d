"""A service is measured itself, over its client's run."""

import platform
import socket

import pytest

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs the engine")
CONFIG = """build: gcc -g -O1 server.c -o server
benchmarks:
  - name: ask
    run: ./server ask {port} 100
    service: {run: "./server serve {port}", ready: "./server ask {port} 1"}
"""


@pytest.fixture
def edited(repository, source):
    repository.commit(
        {"tare.yml": CONFIG, "server.c": source("server.c"), ".gitignore": "server\n"}
    )
    return lambda old, new: repository.write({"server.c": source("server.c").replace(old, new)})


@on_x86
def test_a_slower_server_fails_the_gate_and_its_function_is_named(tare, edited):
    edited("STEPS 10000", "STEPS 11000")
    (result,) = tare.json("compare", "--mode", "instructions", status=1)["benchmarks"]
    assert result["metrics"]["service.instructions"]["ratio"] == pytest.approx(1.1, abs=0.01)
    assert result["metrics"]["instructions"]["verdict"] == "unchanged"
    assert result["functions"][0]["name"] == "handle_request"
    assert "client" in tare("compare", "--mode", "instructions", status=1).stdout


@on_x86
def test_its_start_is_left_out(tare, edited):
    edited("3000000", "9000000")
    (result,) = tare.json("compare", "--mode", "instructions")["benchmarks"]
    assert result["metrics"]["service.instructions"]["ratio"] == pytest.approx(1, abs=0.001)


def test_its_allocations_and_clock_are_its_own(tare, edited):
    edited("BLOCKS 1", "BLOCKS 3")
    (result,) = tare.json("compare", "--mode", "memory,time", "--budget", "200ms", status=1)[
        "benchmarks"
    ]
    allocations = result["metrics"]["service.allocations"]
    assert (allocations["base"], allocations["head"]) == (100, 300)
    assert result["metrics"]["service.cpu_time"]["base"] > 0
    assert result["metrics"]["service.peak_rss"]["base"] > 1e5


def test_cpu_time_that_the_kernel_forgets_is_not_reported(tare, repository, edited):
    repository.commit(
        {"tare.yml": CONFIG.replace('"./server serve', '"env --ignore-signal=CHLD ./server serve')}
    )
    (result,) = tare.json("run", "--mode", "time", "--budget", "100ms")["benchmarks"]
    assert "service.peak_rss" in result["metrics"]
    assert "service.cpu_time" not in result["metrics"]
    assert "does not wait for its children" in " ".join(result["notes"])


def test_a_suite_says_that_its_service_is_not_measured(tare, repository, edited):
    suite = "suite: sh -c './server ask {port} 9; echo BenchmarkAsk 9 5 ns/op'"
    repository.commit({"tare.yml": CONFIG.replace("run: ./server ask {port} 100", suite)})
    (result,) = tare.json("run", "--mode", "time", "--budget", "100ms")["benchmarks"]
    assert "service shows only in wall time" in " ".join(result["notes"])


def test_servers_on_one_fixed_port_take_turns(tare, repository, edited):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    repository.commit({"tare.yml": CONFIG.replace("{port}", str(port))})
    edited("BLOCKS 1", "BLOCKS 2")
    document = tare.json("compare", "--mode", "time", "--budget", "200ms", status=(0, 1))
    assert "service.cpu_time" in document["benchmarks"][0]["metrics"]


REDIS = """modes: [instructions]
benchmarks:
  - name: sort
    run: sh client.sh {port}
    service:
      run: redis-server --port {port} --bind 127.0.0.1 --save '' --hz 1
      ready: redis-cli -p {port} ping
"""


@on_x86
def test_a_real_server_has_its_functions_named(tare, repository):
    def client(count):
        return f"redis-cli -p $1 -r {count} eval 'for i=1,9000 do tostring(i) end' 0"

    repository.commit({"tare.yml": REDIS, "client.sh": client(2)})
    repository.write({"client.sh": client(4)})
    (result,) = tare.json("compare", status=1)["benchmarks"]
    assert result["metrics"]["service.instructions"]["ratio"] == pytest.approx(2, abs=0.1)
    assert result["functions_metric"] == "service.instructions"
    assert any("evalGenericCommand" in function["path"] for function in result["functions"])

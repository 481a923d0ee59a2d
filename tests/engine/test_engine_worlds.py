"""Each world repeats, and differs from the others in what it is meant to and in nothing else."""

import random
import subprocess

import counter
import pytest

USES_RANDOM, USES_CLOCK, USES_TIMER = 1, 2, 4
WORLDS = range(4)


@pytest.fixture(scope="module")
def shown(scenarios, counted):
    """What a scenario prints, by name, when a shell has started it."""

    def run(name, *flags):
        result = counted(["sh", "-c", f"{scenarios('worlds')} {name}; true"], *flags)
        *lines, last = result.process.stdout.decode().splitlines()
        assert last == "done"
        return {name: int(value, 16) for name, value in map(str.split, lines)}

    return run


@pytest.fixture
def secret(tmp_path):
    def write(seed):
        path = tmp_path / f"secret{seed}"
        path.write_bytes(random.Random(seed).randbytes(32))
        return path

    return write


@pytest.mark.parametrize(
    ("name", "option", "other"),
    [
        ("addresses", "--layout-world", "--random-world"),
        ("draws", "--random-world", "--layout-world"),
    ],
)
def test_a_world_moves_all_of_its_kind_and_repeats(shown, name, option, other):
    worlds = [shown(name, option, world) for world in WORLDS]
    for key in worlds[0]:
        assert len({world[key] for world in worlds}) == len(worlds), key
    assert shown(name) == worlds[0]
    assert shown(name, option, 2, other, 5) == worlds[2]


def test_the_stack_and_heap_move_within_their_pages(shown):
    worlds = [shown("addresses", "--layout-world", world) for world in WORLDS]
    for key in ("stack", "strings", "heap"):
        assert len({world[key] % 4096 for world in worlds}) > 2
    assert {(world["stack"] % 16, world["heap"] % 16) for world in worlds} == {(0, 0)}


@pytest.mark.parametrize("linking", [[], ["-static"]])
@pytest.mark.parametrize(("name", "drew"), [("draws", True), ("draw_nothing", False)])
def test_only_the_programs_own_draws_are_noted(compiled, programs, counted, linking, name, drew):
    result = counted([compiled(programs / "worlds.c", "-O1", "-pthread", *linking), name])
    assert bool(result.part.uses & USES_RANDOM) == drew
    assert result.part.uses == result.records[0].uses


def test_random_bytes_follow_from_the_secret_and_differ_between_processes(counted, secret):
    script = "head -c 16 /dev/urandom; head -c 16 /dev/urandom; (head -c 16 /dev/random)"
    first, again, other = (
        counted(["sh", "-c", script], "--secret", secret(seed)).process.stdout for seed in (1, 1, 2)
    )
    assert first == again
    assert len({keys[at : at + 16] for keys in (first, other) for at in (0, 16, 32)}) == 6


def test_random_bytes_are_chacha20_under_the_secret(counted, secret):
    key = secret(3)
    drawn = counted(["head", "-c", 5000, "/dev/urandom"], "--secret", key).process.stdout
    words = ["openssl", "enc", "-chacha20", "-K", key.read_bytes().hex(), "-iv", "00" * 16]
    stream = subprocess.check_output(words, input=bytes(5100))
    assert len(drawn) == 5000 and drawn in stream


def test_a_short_secret_is_refused(counted, tmp_path):
    (tmp_path / "secret").write_bytes(b"short")
    [record] = counted(["true"], "--secret", tmp_path / "secret").records
    assert record.state == counter.REFUSED and "secret" in record.cause


@pytest.mark.parametrize(
    "name", ["loop_on_the_clock", "loop_on_the_time_stamp", "grow_a_batch", "stop_a_thread"]
)
def test_a_fast_clock_cuts_short_what_fills_a_time(scenarios, counted, name):
    plain, fast = (counted([scenarios("worlds"), name], "--clock-world", n) for n in (0, 1))
    [record] = plain.records
    assert record.clock_reads > 2 or record.uses & USES_TIMER
    assert record.timed_instructions > 0.9 * record.instructions
    assert fast.total < plain.total / 3


def test_a_loop_that_a_timer_ends_is_timed(scenarios, counted):
    [record] = counted([scenarios("worlds"), "loop_until_an_alarm"]).records
    assert record.uses == USES_TIMER
    assert record.instructions - record.timed_instructions < 500000


@pytest.mark.parametrize(("name", "reads"), [("time_fixed_work", 2), ("log_timestamps", 50)])
def test_fixed_work_costs_the_same_under_a_fast_clock(scenarios, counted, name, reads):
    plain, fast = (counted([scenarios("worlds"), name], "--clock-world", n) for n in (0, 1))
    assert (plain.records[0].clock_reads, plain.records[0].uses) == (reads, USES_CLOCK)
    assert fast.total == pytest.approx(plain.total, rel=1e-4)

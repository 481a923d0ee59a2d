"""Signals, threads, generated code and processes behave as they do natively, and are counted."""

import signal

import counter
import pytest

TIMED = ("calls_restart_or_fail", "timer_interrupts_a_loop", "timer_interrupts_leaves")
FATAL = {"dies_of_a_fault": -signal.SIGSEGV, "dies_of_abort": -signal.SIGABRT}
CHILD_WORK = 2000000


@pytest.mark.parametrize("name", counter.scenarios_in("signals"))
def test_signals(scenarios, as_native, name):
    flat, profiled = as_native([scenarios("signals"), name])
    assert flat.process.returncode == FATAL.get(name, 0), flat.process.stdout
    assert flat.records[0].state == counter.FINISHED
    if name in TIMED:
        assert flat.disturbances & counter.MOVED_BY_SIGNAL
    else:
        assert (flat.total, flat.disturbances) == (profiled.total, 0)


@pytest.mark.parametrize("name", counter.scenarios_in("threads"))
def test_threads_give_one_count(scenarios, as_native, counted, name):
    command = [scenarios("threads"), name]
    results = as_native(command) + [counted(command) for _ in range(3)]
    assert results[0].process.stdout == b"done\n"
    assert results[0].records[0].threads > 1
    assert {(result.total, result.disturbances) for result in results} == {(results[0].total, 0)}


@pytest.mark.parametrize("name", counter.scenarios_in("generated"))
def test_generated_code(scenarios, as_native, name):
    flat, profiled = as_native([scenarios("generated"), name])
    assert flat.process.stdout == b"done\n"
    assert flat.total == profiled.total


def test_rewritten_code_is_counted_each_time(scenarios, counted):
    part = counted([scenarios("generated"), "rewrite_the_next_instruction"], "--profile").part
    assert [cost for (path, _), cost in part.costs.items() if path is None] == [299] * 3


@pytest.mark.parametrize("name", counter.scenarios_in("processes"))
def test_a_childs_work_is_counted_once(scenarios, as_native, name):
    for result in as_native([scenarios("processes"), name]):
        assert result.process.returncode == 0, result.process.stdout
        assert CHILD_WORK < result.total < CHILD_WORK * 1.4
        unfinished = [record for record in result.records if record.state != counter.FINISHED]
        assert len(unfinished) == (name == "killed")


def test_scripts_get_their_interpreters_argument(as_native, tmp_path):
    inner, outer = tmp_path / "inner", tmp_path / "outer script"
    inner.write_text('#! /bin/sh  -e \necho "$0" "$@"; readlink /proc/$$/cwd; exit 4\n')
    outer.write_text(f"#!{inner} one word\n")
    for script in (inner, outer):
        script.chmod(0o755)
    assert as_native([outer, "last"])[0].process.returncode == 4
    assert as_native(["env", outer, "last"])[0].process.returncode == 4


def test_the_guest_sees_itself_and_not_the_engine(as_native):
    script = "readlink /proc/self/exe; cat /proc/self/cmdline /proc/self/comm; ls /proc/self/fd"
    script += "; stat -Lc %i /proc/self/exe; env -i LD_UNUSED=1 /bin/cat /proc/self/environ"
    script += "; LD_BIND_NOW=1 env | grep -c LD_BIND; grep -c tare-counter /proc/self/maps"
    assert b"/readlink\ncat\0" in as_native(["sh", "-c", script])[0].process.stdout


def test_a_reader_is_not_kept_waiting_by_a_slow_writer(as_native):
    script = "while echo y; do sleep 0.1; done 2>/dev/null | head -n 1"
    flat, _ = as_native(["sh", "-c", script])
    assert flat.process.stdout == b"y\n"
    assert flat.disturbances & counter.MOVED_BY_IO


def test_a_missing_program_leaves_no_record(counted):
    result = counted(["no-such-program"])
    assert (result.process.returncode, result.records) == (127, [])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("use_gs", "gs"),
        ("call_as_32_bit", "32-bit"),
        ("limit_memory", "limits its"),
        ("open_own_memory", "/proc/self/mem"),
    ],
)
def test_what_cannot_be_counted_is_refused_by_name(scenarios, counted, name, cause):
    result = counted(["sh", "-c", f"{scenarios('regions')} {name}; true"])
    [refused] = [record for record in result.records if record.state == counter.REFUSED]
    assert cause in refused.cause


def test_locking_all_memory_succeeds_and_locks_nothing(scenarios, counted):
    assert counted([scenarios("regions"), "lock_memory"]).process.stdout == b"done\n"


def test_a_mapping_takes_the_lowest_gap_that_fits(scenarios, counted):
    assert counted([scenarios("regions"), "reuse_addresses"]).process.stdout == b"done\n"


def test_chance_time_and_addresses_are_the_same_in_every_run(scenarios, counted):
    first, second = (counted([scenarios("regions"), "chance"]) for _ in range(2))
    assert b" 4102444800." in first.process.stdout
    assert (first.process.stdout, first.total) == (second.process.stdout, second.total)


@pytest.mark.parametrize("profile", ["x86-64-v2", "x86-64-v3"])
def test_the_cpu_profile_is_what_the_loader_sees(counted, profile):
    result = counted(["/lib64/ld-linux-x86-64.so.2", "--help"], "--cpu", profile)
    if "does not offer the CPU profile" in result.records[0].cause:
        pytest.skip(result.records[0].cause)
    supported = [
        line.split()[0]
        for line in result.process.stdout.splitlines()
        if b"-v" in line and b"(supported" in line
    ]
    assert supported[0].decode() == profile


@pytest.mark.parametrize("flags", [[], ["--profile"]])
def test_client_requests_divide_the_count(scenarios, counted, flags):
    [record] = counted([scenarios("regions"), "parts"], "--regions", *flags).records
    windows, paused, rest = record.parts
    assert (windows.name, paused.name) == ("two windows", "paused")
    assert 3000 < windows.instructions < 3060
    assert 4000 < paused.instructions < 4060
    assert rest.instructions == 0
    assert record.instructions == windows.instructions + paused.instructions
    if flags:
        assert all(sum(part.costs.values()) == part.instructions for part in record.parts)


def test_a_child_belongs_to_the_region_that_started_it(scenarios, counted):
    records = counted([scenarios("regions"), "children"], "--regions").records
    [parent] = [record for record in records if record.parts[0].name]
    outside, inside = sorted(set(records) - {parent}, key=lambda record: record.instructions)
    assert outside.instructions == 0
    assert inside.instructions > 100000
    assert (inside.region_owner, inside.region_epoch) == (parent.id, parent.parts[0].epoch)

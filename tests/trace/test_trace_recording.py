"""Which calls are seen, and that the program does not notice."""

import json
import signal
import subprocess

import pytest


@pytest.mark.parametrize(
    "flags",
    [["-Wl,-z,now"], ["-fno-plt"], ["-fno-pie", "-no-pie"], ["-fsanitize=address"]],
    ids=str,
)
def test_however_the_program_is_linked(trace, compiled, programs, shop, flags):
    program = compiled(programs / "customer.c", *flags, shop)
    assert trace(program, "version").lines == ["shop_version() = 2"]


def test_an_old_symbol_version_stays_the_one_called(trace, compiled, programs, shop):
    result = trace(compiled(programs / "customer.c", "-DOLD_VERSION", shop), "version")
    assert (result.stdout, result.lines) == ("1\n", ["shop_version() = 1"])


def test_dlsym_and_loading_again(trace, compiled, programs, shop):
    script = f"-Wl,--version-script={programs / 'shop.map'}"
    other = compiled(programs / "shop.c", "-O0", "-shared", "-fPIC", script)
    result = trace(compiled(programs / "loader.c"), "shop_add", shop, other)
    assert result.stdout == "42\n43\n"
    assert result.lines == ["shop_add(a=2, b=40) = 42", "shop_add(a=3, b=40) = 43"]


def test_a_library_that_only_a_plugin_can_see(trace, compiled, programs, shop):
    plugin = compiled(programs / "plugin.c", "-shared", "-fPIC", shop)
    assert trace(compiled(programs / "loader.c"), "plugin_run", plugin).lines == [
        "shop_add(a=2, b=40) = 42"
    ]


def test_the_dynamic_linker_answers_as_it_would_have(trace, customer):
    plain = subprocess.check_output([customer, "probe"], text=True)
    assert plain.startswith("0 1 1\n/no/such/library")
    assert trace(customer, "probe").stdout == plain


def test_errno_is_unchanged(trace, customer):
    result = trace(customer, "errors")
    assert (result.stdout, len(result.lines)) == ("0\n", 40000)


def test_variadic_arguments_arrive(trace, customer):
    result = trace(customer, "variadic")
    assert result.stdout == "21 1 2 3 4 5 6 7.5 eight\n"
    assert result.lines == [
        'shop_format(out=ptr#1, format="%d %d %d %d %d %d %.1f %s", arg3=1, arg4=2, arg5=3, arg6=4,'
        ' arg7=5, arg8=6, arg9=7.5, arg10="eight") = 21'
    ]


def test_an_exception_passes_through(trace, compiled, programs, shop):
    result = trace(compiled(programs / "thrower.cc", "-O2", shop, compiler="g++"))
    assert result.stdout == "40\n"
    assert result.lines[-2:] == [
        "shop_call_back(call=function#1, ...) <unwound>",
        "shop_add(a=38, b=2) = 40",
    ]


def test_callbacks_nest_and_longjmp_unwinds(trace, customer):
    assert trace(customer, "callbacks").lines == [
        "shop_each(shop=NULL, visit=function#1) = 23",
        "  shop_add(a=1, b=10) = 11",
        "  shop_add(a=2, b=10) = 12",
        "shop_each(shop=NULL, visit=function#2) <unwound>",
        "shop_add(a=0, b=0) = 0",
    ]


def test_the_librarys_own_calls_are_shown_on_request(trace, customer):
    lines = trace(customer, "handles", flags=["--internal"]).lines
    assert lines[2:4] == [
        'shop_count(shop=shop#1, count=&3, owner=&"corner") = SHOP_OK',
        "  shop_add(a=1, b=2) = 3",
    ]


def test_calls_from_signal_handlers(trace, customer):
    result = trace(customer, "alarms")
    counts = [result.text.count(name) for name in ("shop_add(", "shop_write(")]
    assert counts == [int(word) for word in result.stdout.split()]


def test_threads_are_merged_by_time(trace, customer):
    assert trace(customer, "turns", flags=["--threads"]).lines == [
        f"[process 1 thread {thread}] shop_add(a={turn}, b=0) = {turn}"
        for turn, thread in enumerate([1, 2, 1, 3, 1, 4])
    ]


def test_each_thread_keeps_its_order(trace, customer):
    lines = trace(customer, "threads", 4, 20000).lines
    for a in range(4):
        own = [line for line in lines if line.startswith(f"shop_add(a={a},")]
        assert own == [f"shop_add(a={a}, b={b}) = {a + b}" for b in range(20000)]


def peak_and_output(tare, programs, *words):
    command = [tare.path, "trace", "--header", programs / "shop.h", *map(str, words)]
    result = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True
    )
    return int(result.stderr.split()[-1]) * 1024, result.stdout


@pytest.fixture
def warm(trace, customer, monkeypatch):
    """The compiler's memory, and a sanitizer's hoard of freed blocks, are not tare's."""
    trace(customer, "version")
    monkeypatch.setenv("ASAN_OPTIONS", "exitcode=99:quarantine_size_mb=0")


@pytest.mark.usefixtures("warm")
def test_ten_million_calls_on_four_threads(tare, programs, customer):
    words = ["--format", "summary", "-o", "-", "--", customer, "threads", 4, 2_500_000]
    peak, output = peak_and_output(tare, programs, *words)
    assert output.splitlines()[-1].split()[:2] == ["shop_add", "10,000,000"]
    assert peak < 100e6


@pytest.mark.usefixtures("warm")
def test_memory_is_bounded_however_many_addresses(tare, programs, customer):
    words = ["-o", "/dev/null", "--", customer, "addresses", 1_500_000]
    assert peak_and_output(tare, programs, *words)[0] < 100e6


def test_buffers_are_released_with_their_threads(trace, customer):
    result = trace("sh", "-c", f'ulimit -n 32; exec "{customer}" threads 500 2')
    assert len(result.lines) == 1000
    assert int(result.stdout) < 200, "mappings are left"


def test_children_are_followed_even_after_their_parent(trace, customer):
    assert trace(customer, "children", flags=["--threads"]).lines == [
        '[process 1 thread 1] shop_open(name="parent", mode=SHOP_READ) = shop#1',
        "[process 2 thread 2] shop_close(shop=shop#1)",
        "[process 3 thread 3] shop_version() = 2",
        "[process 1 thread 1] shop_close(shop=shop#1)",
        "[process 4 thread 4] shop_add(a=0, b=0) = 0",
    ]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV])
def test_every_call_survives_a_death(trace, customer, number):
    result = trace(customer, "die", int(number), 10000, status=128 + number)
    assert result.lines == [
        *(f"shop_add(a=0, b={b}) = {b}" for b in range(10000)),
        f"shop_signal(number={int(number)}) <unfinished>",
    ]
    assert f"killed by signal {int(number)}" in result.stderr


def test_the_command_keeps_its_input_environment_and_status(trace):
    script = 'read line; echo "$line $GREETING"; ls /proc/self/fd; exit 7'
    result = trace("sh", "-c", script, input="one\n", env={"GREETING": "two"}, status=7)
    assert result.stdout.split() == ["one", "two", "0", "1", "2", "3"]


def test_terminating_tare_ends_the_command_and_keeps_the_trace(tare, programs, customer):
    script = f'"{customer}" version; exec sleep 100'
    words = ["trace", "--header", programs / "shop.h", "--format", "json", "-o", "-", "--"]
    with subprocess.Popen(
        [tare.path, *words, "sh", "-c", script], stdout=subprocess.PIPE
    ) as tracer:
        assert tracer.stdout.readline() == b"2\n"
        tracer.terminate()
        assert json.loads(tracer.stdout.read())["function"] == "shop_version"
    assert tracer.returncode == 128 + signal.SIGTERM


def test_paths_with_spaces_and_accents(trace, customer, tmp_path):
    place = tmp_path / "à b:c"
    place.mkdir()
    result = trace(customer, "version", env={"XDG_CACHE_HOME": str(place), "TMPDIR": str(place)})
    assert result.lines == ["shop_version() = 2"]
    assert [path.name for path in place.iterdir()] == ["tare"]

"""Has pytest-benchmark run tare's plan, and marks its timer's windows. See plugin.h."""

from __future__ import annotations

import cProfile
import ctypes
import gc
import json
import os
import random
import sys
import time
from collections.abc import Callable
from typing import Any

import pytest

with open(os.environ["TARE_PLAN"], encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)
ORDERS: dict[str, int] | None = PLAN.get("orders")
# What would keep benchmarks from running here, or have their figures kept or judged.
OPTIONS: dict[str, Any] = {
    "benchmark_autosave": None,
    "benchmark_compare": [],
    "benchmark_compare_fail": None,
    "benchmark_cprofile": None,
    "benchmark_disable": False,
    "benchmark_enable": True,
    "benchmark_histogram": [],
    "benchmark_json": None,
    "benchmark_save": None,
    "benchmark_skip": False,
    "codspeed": False,
    "continue_on_collection_errors": True,
    "dist": "no",
    "maxfail": 0,
    "numprocesses": 0,
}
# Python specialises a function's code during its first calls.
WARM_UP_CALLS = 32
LONGEST_WAIT_S = 2
# Later versions can name their functions to an outside profiler.
NAMES_FUNCTIONS = sys.version_info >= (3, 12)

# Where an object happens to lie can be worth several per cent of a tight loop's time, and would be
# the same in all of a side's runs. Ballast of every size moves what is loaded later, run by run.
BALLAST = [
    bytes(size)
    for size in range(0, 1024, 16)
    for _ in range(random.Random().randrange(64) if PLAN.get("is_timed") else 0)
]

outcomes: dict[str, dict[str, Any]] = {}


def report(name: str, **facts: Any) -> None:
    with open(PLAN["report"], "a", encoding="utf-8") as file:
        print(json.dumps({"id": name, **facts}), file=file)


def meet(name: str) -> None:
    paths = PLAN["meetings"].get(name)
    if paths and os.path.exists(paths[0]):
        os.remove(paths[0])
        end = time.monotonic() + LONGEST_WAIT_S
        while any(map(os.path.exists, paths)) and time.monotonic() < end:
            time.sleep(0.0005)


def describe(code: Any) -> list[Any]:
    if isinstance(code, str):
        return [code, "", 0]
    return [getattr(code, "co_qualname", code.co_name), code.co_filename, code.co_firstlineno]


def is_own(code: Any) -> bool:
    return "_lsprof" in code if isinstance(code, str) else bool(code.co_filename == __file__)


def summarise(profiler: Any) -> list[dict[str, Any]]:
    """Under the engine, its nanoseconds are instructions."""
    return [
        {
            "function": describe(entry.code),
            "own_ns": entry.inlinetime * 1e9,
            "calls": [
                {
                    "function": describe(call.code),
                    "count": call.callcount,
                    "ns": call.totaltime * 1e9,
                }
                for call in entry.calls or ()
            ],
        }
        for entry in profiler.getstats()
        if not is_own(entry.code)
    ]


class Window:
    """Stands in for the fixture's timer, which is read in pairs."""

    def __init__(self, fixture: Any, unmeasured_pairs: int) -> None:
        self.library = ctypes.PyDLL(os.environ["TARE_STOPWATCH_LIBRARY"])
        self.resume, self.pause = self.library.tare_window_resume, self.library.tare_window_pause
        self.name: str = fixture.fullname
        self.unmeasured_reads = 2 * unmeasured_pairs
        self.is_open = self.is_running = False
        self.tracer = sys.gettrace()
        self.profiler = cProfile.Profile() if PLAN["profiles"] and not NAMES_FUNCTIONS else None
        fixture._timer = self.read
        self.library.tare_window_expect()

    def open(self) -> None:
        # When garbage is collected, and at what cost, must not depend on what ran before.
        gc.freeze()
        gc.collect()
        self.is_open = True
        meet(self.name)
        self.library.tare_window_open()

    def read(self) -> float:
        if self.is_running:
            self.pause()
            if self.profiler:
                self.profiler.disable()
            self.is_running = False
            return time.perf_counter()
        now = time.perf_counter()
        if self.unmeasured_reads:
            self.unmeasured_reads -= 1
            return now
        if not self.is_open:
            self.open()
        self.is_running = True
        if self.profiler:
            self.profiler.enable()
        self.resume()
        return now

    def measure(self, iterations: int, run: Callable[[], Any]) -> Any:
        sys.settrace(None)
        try:
            result = run()
        finally:
            if self.is_running:
                self.read()
            gc.unfreeze()
            sys.settrace(self.tracer)
        index = self.library.tare_window_close(ctypes.c_uint64(iterations), True)
        outcomes[self.name] = {"window": index}
        if self.profiler:
            outcomes[self.name]["profile"] = summarise(self.profiler)
        return result


def take_over(fixture: Any, iterations: int) -> None:
    plain, pedantic = fixture._raw, fixture._raw_pedantic

    def calibrate(runner: Callable[[range], float]) -> tuple[float, int, range]:
        runner(range(min(iterations, max(WARM_UP_CALLS, iterations // 4))))
        return 1.0, iterations, range(iterations)

    def run_plain(*words: Any, **names: Any) -> Any:
        fixture._calibrate_timer = calibrate
        fixture._min_rounds, fixture._max_time = 1, 0.0
        fixture._warmup, fixture._precision = False, None
        return Window(fixture, 1).measure(iterations, lambda: plain(*words, **names))

    # It is never called more often than its author allowed.
    def run_pedantic(target: Any, **names: Any) -> Any:
        each = names["iterations"]
        allowed = names["rounds"] + names["warmup_rounds"]
        rounds = max(1, min(iterations // each, allowed - 1, names["rounds"]))
        warm_up = min(allowed - rounds, rounds, WARM_UP_CALLS)
        names.update(rounds=rounds, warmup_rounds=warm_up)
        return Window(fixture, warm_up).measure(rounds * each, lambda: pedantic(target, **names))

    fixture._raw, fixture._raw_pedantic = run_plain, run_pedantic


@pytest.hookimpl(hookwrapper=True)  # type: ignore
def pytest_cmdline_main(config: Any) -> Any:
    if not hasattr(config.option, "benchmark_disable"):
        raise pytest.UsageError("pytest-benchmark is not installed for " + sys.executable)
    for name, value in OPTIONS.items():
        if hasattr(config.option, name):
            setattr(config.option, name, value)
    files = sorted({os.path.join(config.rootdir, name.split("::")[0]) for name in ORDERS or ()})
    if files and all(map(os.path.isfile, files)):
        config.args = files
    yield


@pytest.hookimpl(trylast=True)  # type: ignore
def pytest_collection_modifyitems(items: list[Any]) -> None:
    if ORDERS is not None:
        items[:] = [item for item in items if item.nodeid in ORDERS]


def pytest_collection_finish(session: Any) -> None:
    for item in session.items if ORDERS is None else ():
        is_skipped = item.get_closest_marker("skip") or any(
            mark.args and mark.args[0] is True for mark in item.iter_markers("skipif")
        )
        if "benchmark" in getattr(item, "fixturenames", ()) and not is_skipped:
            report(item.nodeid, names_functions=NAMES_FUNCTIONS)


@pytest.hookimpl(hookwrapper=True)  # type: ignore
def pytest_fixture_setup(fixturedef: Any) -> Any:
    outcome = yield
    fixture = outcome.get_result() if outcome.excinfo is None else None
    if ORDERS and fixturedef.argname == "benchmark" and hasattr(fixture, "_raw_pedantic"):
        take_over(fixture, ORDERS[fixture.fullname])


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        cause = f"{crash.message}\nat {crash.path}:{crash.lineno}" if crash else report.longrepr
        outcomes[report.nodeid] = {"failure": f"it failed: {cause}"}
    elif report.skipped:
        cause = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
        cause = cause.replace("Skipped: ", "", 1)
        outcomes[report.nodeid] = {"failure": f"it was skipped: {cause}"}


def pytest_runtest_logfinish(nodeid: str) -> None:
    report(nodeid, **outcomes.get(nodeid, {"failure": "it never calls its benchmark fixture"}))

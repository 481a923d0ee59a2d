"""The calls mode: `compare` gates on each function's count and says what changed."""

import pytest


@pytest.fixture
def compare(tare, repository, programs, customer):
    """Takes each side's mode for shop_open and its number of shop_add calls, out of 100 calls."""

    def run(base, head, status):
        def script(mode, count):
            return {"bench": f'#!/bin/sh\nexec "{customer}" repeat {mode} {count}\n'}

        config = "modes: [calls]\nbenchmarks:\n- {name: shop, run: ./bench, header: shop.h}\n"
        files = {"tare.yml": config, "shop.h": (programs / "shop.h").read_text()}
        repository.commit({**files, **script(*base)})
        repository.write({**script(*head), "README": "changed"})
        return tare("compare", "main", status=status).stdout

    return run


def test_a_rise_is_not_hidden_by_another_functions_fall(compare):
    report = compare((1, 1), (1, 100), status=1)
    assert "shop_add: 1 call became 100" in report
    assert "shop_echo: 99 calls became 0" in report


def test_a_changed_flag_is_told_and_fails_nothing(compare):
    assert "shop_open: mode gained SHOP_APPEND and lost SHOP_WRITE" in compare((3, 1), (9, 1), 0)


def test_fewer_calls_pass(compare):
    assert "shop_add: 200 calls became 100" in compare((1, 200), (1, 100), status=0)


def test_run_counts_the_calls(tare, programs, customer):
    flags = ["--mode", "calls", "--header", programs / "shop.h"]
    document = tare.json("run", *flags, "--", customer, "handles")
    assert document["benchmarks"][0]["metrics"]["calls"]["value"] == 8
    assert "header" in tare("run", "--mode", "calls", "--", customer, status=2).stderr

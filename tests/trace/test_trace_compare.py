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


CALLER = """#include "shop.h"
static void restock(void) {{
    {}
    shop_add(1, 1);
    shop_version();

    {}
}}
int main(void) {{
    restock();
    shop_close(shop_open("a", SHOP_READ));
    shop_close(shop_open("b", {}));
}}
"""


def test_the_function_and_line_are_named(tare, repository, programs, shop):
    config = f"modes: [calls]\nbuild: cc -g -O1 app.c {shop} -o app\nbenchmarks:\n"
    config += "- {name: shop, run: ./app, header: shop.h}\n"
    files = {"tare.yml": config, "shop.h": (programs / "shop.h").read_text(), ".gitignore": "app"}
    repository.commit({**files, "app.c": CALLER.format("", "", "SHOP_READ")})
    changed = CALLER.format("// moved\n", "shop_add(2, 2);", "SHOP_READ | SHOP_APPEND")
    repository.write({"app.c": changed})
    report = " ".join(tare("compare", "main", status=1).stdout.split())
    assert "shop_add: 1 call became 2, from restock (app.c:8)" in report
    assert "shop_open: mode gained SHOP_APPEND, from main (app.c:13)" in report

"""Criterion and libtest, behind `cargo bench`."""

import pytest

COUNT = ("--mode", "instructions")
DEBIAN_CRATES = """[source.crates-io]
replace-with = "debian"

[source.debian]
directory = "/usr/share/cargo/registry"
"""


def create(sample, name):
    more = {".cargo/config.toml": DEBIAN_CRATES, ".gitignore": "/target\n"}
    sample.create(name, "src/lib.rs", {"lib.rs": "src/lib.rs"}, more)


def test_criterion(sample, is_sanitized):
    if is_sanitized:
        pytest.skip(
            "Criterion takes long to build, and libtest's test runs the same code of tare's"
        )
    create(sample, "criterion")
    sample.run("--mode", "memory").check_allocations("steady", "paused")
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("group (a+b)/steady", "paused", "form")
    found.check_broken(failing="no input today", crashing="SIGABRT")


def test_libtest(sample):
    create(sample, "libtest")
    assert "ignored" not in sample.names()
    sample.run("--mode", "memory").check_allocations("steady")
    sample.plant()
    found = sample.compare(*COUNT)
    found.check_planted()
    found.check_unchanged("group::steady", "form", "slow")
    found.check_broken(failing="no input today", crashing="SIGABRT")
    assert found.metric("slow")["base"] == pytest.approx(
        1000 * found.metric("steady")["base"], rel=0.03
    )

"""Seeded random cases must give the exit code that FileCheck 19 gives.

TARE_CHECK_SEED and TARE_CHECK_CASES widen the search beyond what CI has time for.
"""

import os
import random

import pytest
from check_cases import GENERATORS
from check_oracle import Oracle


@pytest.mark.parametrize("generate", GENERATORS)
def test_exit_code_is_filechecks(generate, build, tmp_path):
    rng = random.Random(generate.__name__ + os.environ.get("TARE_CHECK_SEED", ""))
    oracle = Oracle(build, tmp_path)
    count = int(os.environ.get("TARE_CHECK_CASES", "150"))
    statuses = {oracle.agreed_status(generate(rng)) for _ in range(count)}
    assert {0, 1} <= statuses

"""JMH, on its recorded output."""

import json
import re
from pathlib import Path

import pytest

RECORDED = Path(__file__).parent / "projects/jmh"


def test_jmh(tare, tmp_path):
    log = tmp_path / "log"
    java = ("env", f"JMH_LOG={log}", RECORDED / "java", "org.openjdk.jmh.Main", "-i", "20")
    document = tare.json("run", "--mode", "instructions", "--", *java, status=3)
    found = {item["name"]: item for item in document["benchmarks"]}
    assert sorted(found) == [
        f"demo.B.{name}:size={n}" for name in ("failing", "planted") for n in (1, 2)
    ]
    assert "IllegalStateException: no input today" in found["demo.B.failing:size=2"]["error"]
    assert "no result for it that tare can read" in found["demo.B.planted:size=2"]["error"]

    last = [
        line for line in log.read_text().splitlines() if "planted" in line and "size=1" in line
    ][-1]
    assert "-bm ss" in last and "-i 20" not in last
    (result,) = json.loads((RECORDED / "planted.json").read_text())
    each = min(result["primaryMetric"]["rawData"][0]) / int(re.search(r" -bs (\d+)", last)[1])
    counted = found["demo.B.planted:size=1"]["metrics"]["instructions"]
    assert counted["value"] == pytest.approx(each) and not counted["exact"]

import re

CONFIG = """\ufeff# Why these.\r
budget: 1s\r
benchmarks:\r
  - name: one   # first\r
    run: ./work 1\r
\r
  - name: many\r
    run: ./work {n}\r
    matrix: {n: [1]}\r
    thresholds: {time: 77.7%, memory: 9%}\r
"""


def test_thresholds_are_written_only_on_request(tare, repository):
    repository.commit({"work": "#!/bin/sh\n"})
    config = repository.path / "tare.yml"
    config.write_bytes(CONFIG.encode())
    assert re.search(r"one .* \d+\.\d%\n", tare("calibrate", "--filter", "one").stdout)
    assert config.read_bytes().decode() == CONFIG

    one, many = tare.json("calibrate", "--write")["benchmarks"]
    for result in one, many:
        assert result["noise"] > 0
        assert result["suggested_threshold"] >= max(result["detectable"], 0.01)
    expected = CONFIG.replace("77.7", f"{many['suggested_threshold'] * 100:g}").replace(
        "./work 1\r\n",
        f"./work 1\r\n    thresholds: {{time: {one['suggested_threshold'] * 100:g}%}}\r\n",
    )
    assert config.read_bytes().decode() == expected


def test_nothing_is_suggested_without_evidence(tare, tmp_path):
    text = "benchmarks:\n- run: sleep 0.01\n- run: 'false'\n"
    (tmp_path / "tare.yml").write_text(text)
    report = tare("calibrate", "--write", "--budget", "1ms", status=3).stdout
    assert "too few pairs" in report
    assert "exited with status 1" in report
    assert (tmp_path / "tare.yml").read_text() == text

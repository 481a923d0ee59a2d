"""Annotations, and text that must stay text."""

import json
import re

import markdown_it
import pytest

HOSTILE = [
    "<script>alert(1)</script>",
    "a|b **c** `d` [e](f) _g_ &amp; @h #1",
    "\033[31mred\r\n::error::forged",
    "::stop-commands::x",
    "x ##[error]forged, 100%",
    "- item",
]


def saved_comparison(path, names, failure=None):
    """Every benchmark regresses, the later ones by more."""

    def run(value):
        benchmarks = [
            {
                "name": name,
                "status": "failed" if failure else "ok",
                **({"failure": failure} if failure else {}),
                "metrics": [
                    {
                        "name": "instructions",
                        "unit": "count",
                        "mode": "instructions",
                        "sampling": "exact",
                        "rounds": [value(index)],
                    }
                ],
            }
            for index, name in enumerate(names)
        ]
        return {"source": "tare", "session": "s", "label": names[0], "benchmarks": benchmarks}

    record = {"tare_format": 1, "shard": 1, "shard_count": 1}
    path.write_text(
        json.dumps({**record, "base": run(lambda _: 10), "head": run(lambda i: 20 + i)})
    )
    return path


@pytest.mark.parametrize("style", ["text", "json", "markdown", "github"])
@pytest.mark.parametrize("failure", [None, "\n".join(HOSTILE)])
def test_names_and_output_command_no_terminal_or_runner(tare, tmp_path, style, failure):
    saved = saved_comparison(tmp_path / "saved", HOSTILE, failure)
    report = tare("merge", saved, "--format", style, status=3 if failure else 1).stdout
    assert "\033" not in report and "##[" not in report
    commands = [line for line in report.splitlines() if line.lstrip().startswith("::")]
    assert all(
        line.startswith("::error title=") and line.count("::error ") == 1 for line in commands
    )
    assert len(commands) == (0 if style != "github" else 1 if failure else len(HOSTILE))
    if style == "json":
        assert [each["name"] for each in json.loads(report)["benchmarks"]] == HOSTILE


@pytest.mark.parametrize("failure", [None, "```\n" + "\n".join(HOSTILE)])
def test_markdown_renders_names_as_they_are(tare, tmp_path, failure):
    saved = saved_comparison(tmp_path / "saved", HOSTILE, failure)
    report = tare("merge", saved, "--format", "markdown", status=3 if failure else 1).stdout
    page = markdown_it.MarkdownIt().enable("table").render(report)
    assert not re.search(r"<(script|a |em>|li>)", page)
    cells = re.findall(r"<tr>\n<td>(.*)</td>", page.replace("<!---->", ""))
    assert "a|b **c** `d` [e](f) _g_ &amp;amp; @h #1" in cells and len(cells) == len(HOSTILE)


def test_a_large_report_keeps_within_the_limits_worst_first(tare, tmp_path):
    saved = saved_comparison(tmp_path / "saved", [f"benchmark-{i}" for i in range(3000)])
    comment = tare("merge", saved, "--format", "markdown", status=1).stdout
    assert len(comment) <= 65536 and "more cut to fit" in comment
    assert "benchmark-2999 " in comment and "benchmark-1 " not in comment

    summary = tmp_path / "summary"
    summary.write_text("earlier\n")
    environment = {"GITHUB_STEP_SUMMARY": str(summary)}
    log = tare("merge", saved, "--format", "github", env=environment, status=1).stdout
    annotated = re.findall(r"^::error title=benchmark-(\d+)", log, re.MULTILINE)
    assert annotated == [str(i) for i in range(2999, 2989, -1)]
    assert summary.read_text().startswith("earlier\n### Benchmarks: 3000 regressed")

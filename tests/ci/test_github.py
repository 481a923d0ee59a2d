"""The action, the generated workflow, annotations, and text that must stay text."""

import json
import os
import re
import shutil
import subprocess

import markdown_it
import pytest
import yaml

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
    report = tare("merge", saved, "--format", style, status=(1, 3)).stdout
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
    report = tare("merge", saved, "--format", "markdown", status=(1, 3)).stdout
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


@pytest.fixture
def workflow(tare, project, root):
    tare("init", "--github")
    action = project.path / ".github/actions/tare"
    action.mkdir(parents=True)
    shutil.copy(root / "action.yml", action)
    return yaml.safe_load((project.path / ".github/workflows/tare.yml").read_text())


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_workflow_and_the_action(workflow, project):
    result = subprocess.run(["actionlint"], cwd=project.path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def run_action(tare, root, temporary, inputs):
    """Runs the shell steps of action.yml as the runner would, and gives the last one's result."""
    action = yaml.safe_load((root / "action.yml").read_text())
    values = {name: inputs.get(name, entry["default"]) for name, entry in action["inputs"].items()}
    environment = {
        **os.environ,
        "PATH": f"{tare.path.parent}:{os.environ['PATH']}",
        "GITHUB_ACTION_PATH": str(root),
        "GITHUB_BASE_REF": "main",
        "GITHUB_OUTPUT": str(temporary / "output"),
        "GITHUB_STEP_SUMMARY": str(temporary / "summary"),
        "RUNNER_TEMP": str(temporary),
    }
    for step in action["runs"]["steps"]:
        for name, expression in step.get("env", {}).items():
            environment[name] = values[re.fullmatch(r"\${{ inputs\.(\w+) }}", expression)[1]]
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]],
            cwd=tare.directory / values["directory"],
            env=environment,
            capture_output=True,
            text=True,
        )
    return result


def test_the_workflows_steps_annotate_the_responsible_line(
    tare, project, workflow, root, tmp_path_factory
):
    assert workflow["permissions"] == {"contents": "read"}
    assert workflow["concurrency"]["cancel-in-progress"]
    project.git("checkout", "-qb", "pull-request")
    project.set_steps(1100)
    project.commit()
    temporary = tmp_path_factory.mktemp("runner")
    measure, merge = (
        next(step["with"] for step in job["steps"] if step["uses"].endswith("/tare"))
        for job in workflow["jobs"].values()
    )
    assert run_action(tare, root, temporary, merge).returncode == 2

    for shard in ("1/2", "2/2"):
        assert run_action(tare, root, temporary, {**measure, "shard": shard}).returncode == 0
    result = run_action(tare, root, temporary, merge)

    assert result.returncode == 1, result.stderr
    assert re.search(
        r"^::error file=work\.c,line=1[23],title=work regressed::", result.stdout, re.M
    )
    assert "**spin**" in (temporary / "summary").read_text()
    assert (temporary / "tare-report/report.html").stat().st_size > 0
    assert run_action(tare, root, temporary, {"arguments": "--threshold\n50%"}).returncode == 0

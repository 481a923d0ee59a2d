"""The generated pipeline and the sharded recipe, run as GitLab's runner would."""

import json
import os
import shutil
import subprocess

import pytest
import yaml


@pytest.fixture
def pipeline(tare, host):
    tare("init", "--gitlab")
    [included] = yaml.safe_load((host.repository.path / ".gitlab-ci.yml").read_text())["include"]
    return yaml.safe_load((host.repository.path / included["local"]).read_text())["tare"]


def run_job(host, job, variables, artifacts=()):
    """Gives the exit status and the checkout, which has no branch but the pipeline's."""
    variables = job.get("variables", {}) | {"CI_DEFAULT_BRANCH": "main"} | variables
    depth = int(variables.get("GIT_DEPTH", 20))
    path = host.check_out(variables["CI_COMMIT_SHA"], depth, all_branches=False)
    for artifact in artifacts:
        shutil.copy(artifact, path)
    script = "\n".join(job.get("before_script", []) + job["script"])
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=path, env=environment
    ).returncode, path


def merge_request(host, kind, ours):
    """Others have slowed the target since the branch left it, and again ahead in the train."""
    own = host.commit(ours=ours, onto=host.first, branch="change")
    target = host.commit(theirs=3, onto=host.first)
    base = {"detached": host.first, "merged_result": target}.get(kind)
    if kind == "merge_train":
        ahead = host.commit(theirs=6, onto=target, branch="ahead")
        base = host.merge(target, ahead, "refs/merge-requests/1/train")
    return base, {
        "CI_COMMIT_SHA": own
        if kind == "detached"
        else host.merge(base, own, "refs/merge-requests/2/merge"),
        "CI_COMMIT_BEFORE_SHA": "0" * 40,
        "CI_MERGE_REQUEST_EVENT_TYPE": kind,
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": host.first,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "" if kind == "detached" else base,
    }


@pytest.mark.parametrize(
    ("kind", "ours"), [("detached", 2), ("merged_result", 1), ("merge_train", 2)]
)
def test_each_kind_of_pipeline_has_its_own_base(host, pipeline, kind, ours):
    assert {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'} in pipeline["rules"]
    base, variables = merge_request(host, kind, ours)
    status, path = run_job(host, pipeline, variables)
    assert status == ours - 1
    assert json.loads((path / "report.tare").read_text())["base"]["commit"] == base
    assert all((path / name).stat().st_size for name in pipeline["artifacts"]["paths"])


def test_a_push_to_the_default_branch(host, pipeline):
    host.commit(ours=15)
    variables = {"CI_COMMIT_BEFORE_SHA": host.first, "CI_COMMIT_BRANCH": "main"}
    assert run_job(host, pipeline, variables | {"CI_COMMIT_SHA": host.commit(ours=15)})[0] == 1


def test_the_sharded_recipe(host, recipe):
    jobs = yaml.safe_load(recipe("Shards on GitLab"))
    _, variables = merge_request(host, "merged_result", 2)
    measure, artifacts = jobs["measure"], []
    for index in range(1, measure["parallel"] + 1):
        node = {"CI_NODE_INDEX": index, "CI_NODE_TOTAL": measure["parallel"]}
        status, path = run_job(host, measure, jobs["variables"] | variables | node)
        assert status == 0
        artifacts += path.glob(*measure["artifacts"]["paths"])
    assert run_job(host, jobs["verdict"], jobs["variables"] | variables, artifacts)[0] == 1
    assert all(
        "merge_request_event" in jobs[name]["rules"][0]["if"] for name in ("measure", "verdict")
    )


def test_the_main_file_asks_for_merge_request_pipelines(host, pipeline, recipe):
    """GitLab does not take that rule from an included file."""
    written = (host.repository.path / ".gitlab-ci.yml").read_text()
    assert yaml.safe_load(written)["workflow"]["rules"][0] == pipeline["rules"][0]
    assert written == recipe("GitLab", "yaml")


def test_the_projects_own_pipeline_is_kept(tare, host):
    host.repository.write({".gitlab-ci.yml": "mine"})
    said = tare("init", "--force", "--url", "https://example.org/BRANCH_HERE: a.git").stderr
    assert "- local: .gitlab/tare.yml" in said and "merge_request_event" in said
    assert (host.repository.path / ".gitlab-ci.yml").read_text() == "mine"
    job = yaml.safe_load((host.repository.path / ".gitlab/tare.yml").read_text())["tare"]
    assert job["variables"]["TARE_URL"] == "https://example.org/BRANCH_HERE: a.git"


def test_an_image_without_tare_clones_and_builds_it(host, pipeline, build):
    """A stand-in for tare's repository, whose build script links to the build under test."""
    tip = host.commit(ours=2)
    host.repository.git("checkout", "-q", "--orphan", "tool")
    script = f"#!/bin/sh\nln -s {build} $(dirname $0)/../build\n"
    host.repository.commit({"scripts/build": script})
    variables = {"CI_COMMIT_SHA": tip, "PATH": "/usr/bin:/bin", "TARE_URL": host.url}
    variables |= {"CI_COMMIT_BEFORE_SHA": host.first, "CI_COMMIT_BRANCH": "main"}
    assert run_job(host, pipeline, variables)[0] == 1

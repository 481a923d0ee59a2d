"""The generated workflow and the action, run step by step as GitHub's runner would."""

import http.server
import json
import os
import re
import shutil
import subprocess
import threading

import pytest
import yaml

REPOSITORY = "owner/project"
COUNTED = """\
build: gcc -g -O1 work.c -o work
modes: [instructions]
benchmarks: [{name: work, run: ./work}]
"""
SOURCE = """\
static volatile int sink;

int main(void)
{
    for (int i = 0; i < 100000; i++) sink += i;
    return 0;
}
"""


class Job:
    """One job's machine."""

    def __init__(self, root, workspace, temporary, environment):
        self.root, self.workspace, self.temporary = root, workspace, temporary
        (temporary / "path").touch()
        self.environment = environment | {
            "GITHUB_ACTION_PATH": str(root),
            "GITHUB_OUTPUT": str(temporary / "output"),
            "GITHUB_PATH": str(temporary / "path"),
            "GITHUB_STEP_SUMMARY": str(temporary / "summary"),
            "RUNNER_TEMP": str(temporary),
        }
        self.log, self.used = "", []

    def run_action(self, **inputs):
        """Gives the exit status of the step that failed, or 0."""
        action = yaml.safe_load((self.root / "action.yml").read_text())
        context = {f"inputs.{name}": one["default"] for name, one in action["inputs"].items()}
        context |= {"inputs.token": "secret"} | {f"inputs.{k}": v for k, v in inputs.items()}
        status = 0

        def expand(text):
            return re.sub(r"\${{ (.*?) }}", lambda match: context.get(match[1], ""), text)

        def holds(condition):
            tests = re.findall(r"([\w.-]+) ([=!])= '(.*?)'", condition)
            return (not status or "!cancelled()" in condition) and all(
                (context.get(name, "") == value) == (sign == "=") for name, sign, value in tests
            )

        for step in action["runs"]["steps"]:
            if not holds(step.get("if", "")):
                continue
            if "uses" in step:
                self.used.append((step["uses"], {k: expand(v) for k, v in step["with"].items()}))
                continue
            (self.temporary / "output").write_text("")
            variables = {name: expand(value) for name, value in step.get("env", {}).items()}
            environment = os.environ | self.environment | variables
            added = (self.temporary / "path").read_text().split()
            result = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", step["run"]],
                cwd=self.workspace / expand(step.get("working-directory", ".")),
                env=environment | {"PATH": ":".join([*added, environment["PATH"]])},
                capture_output=True,
                text=True,
            )
            self.log += result.stdout + result.stderr
            status = status or result.returncode
            for line in (self.temporary / "output").read_text().splitlines():
                name, value = line.split("=", 1)
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return status

    def report(self, name):
        return (self.temporary / "tare-report" / name).read_text()


@pytest.fixture
def job(host, root, tmp_path_factory):
    def start(name, commit, event, depth=0, **variables):
        temporary = tmp_path_factory.mktemp("runner")
        (temporary / "event").write_text(
            json.dumps(event | {"repository": {"default_branch": "main"}})
        )
        branch = (
            variables.setdefault("GITHUB_REF_NAME", "main")
            if name in ("push", "schedule")
            else None
        )
        environment = {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(temporary / "event"),
            "GITHUB_SHA": commit,
            "GITHUB_BASE_REF": "main" if name.startswith("pull_request") else "",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_WORKFLOW": "Benchmarks",
        }
        return Job(root, host.check_out(commit, depth, branch), temporary, environment | variables)

    return start


@pytest.fixture
def workflow(tare, host):
    tare("init", "--github")
    return yaml.safe_load((host.repository.path / ".github/workflows/tare.yml").read_text())


def pull_request(host, source=REPOSITORY, changed=None, changed_in_target=None):
    host.commit(ours=2, onto="main", branch="change")
    branch = host.repository.commit(changed)
    host.commit(onto="main")
    target = host.repository.commit(changed_in_target)
    event = {"pull_request": {"number": 7, "head": {"sha": branch, "repo": {"full_name": source}}}}
    return "pull_request", host.merge(target, branch, "refs/pull/7/merge"), event


def base_of(job):
    """As tare's own default, with no action around it."""
    result = subprocess.run(
        ["tare", "compare", "--save", job.temporary / "saved"],
        cwd=job.workspace,
        env=os.environ | job.environment,
        capture_output=True,
        text=True,
    )
    if result.returncode == 2:
        return result.stderr
    return json.loads((job.temporary / "saved").read_text())["base"]["commit"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_workflows_and_the_action(workflow, host, root, recipe):
    path = host.repository.path
    (path / ".github/actions/tare").mkdir(parents=True)
    shutil.copy(root / "action.yml", path / ".github/actions/tare")
    for number, heading in enumerate(["A comment on the pull request", "History"]):
        (path / f".github/workflows/{number}.yml").write_text(recipe(heading))
    result = subprocess.run(["actionlint"], cwd=path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_the_workflows_events_permissions_and_versions(workflow):
    assert workflow[True] == {
        "pull_request": None,
        "merge_group": None,
        "push": {"branches": ["main"]},
    }
    assert workflow["permissions"] == {"contents": "read"}
    assert workflow["jobs"]["merge"]["if"] == "${{ always() }}"
    used = {step["uses"] for one in workflow["jobs"].values() for step in one["steps"]}
    assert used - {"./.github/actions/tare"} == {
        "actions/checkout@v5",
        "actions/upload-artifact@v6",
        "actions/download-artifact@v7",
    }


def test_a_pull_request_is_annotated_at_the_lines_of_its_own_branch(host, job, workflow):
    host.repository.commit({"tare.yml": COUNTED, "work.c": SOURCE})
    slower = {"work.c": SOURCE.replace("100000", "200000")}
    event = pull_request(host, changed=slower, changed_in_target={"work.c": "//\n" * 9 + SOURCE})

    def start(name):
        checkout, *steps = workflow["jobs"][name]["steps"]
        inputs = next(step["with"] for step in steps if step["uses"].endswith("/tare"))
        return job(*event, depth=checkout["with"].get("fetch-depth", 1)), inputs

    merge, merge_inputs = start("merge")
    assert merge.run_action(**merge_inputs) == 2
    for shard in "1/2", "2/2":
        measure, inputs = start("measure")
        assert measure.run_action(**inputs | {"shard": shard}) == 0, measure.log
        shutil.copytree(
            measure.temporary / "tare-results", merge.temporary / "tare-results", dirs_exist_ok=True
        )
    assert merge.run_action(**merge_inputs) == 1, merge.log

    assert "\n::error file=work.c,line=5,title=work regressed" in merge.log
    assert "regressed" in (merge.temporary / "summary").read_text()
    assert all(f"{steps}; i++" in merge.report("report.html") for steps in (100000, 200000))


def test_flags_reach_tare_and_variants_do_not_replace_the_base(host, job):
    config = (host.repository.path / "tare.yml").read_text()
    host.repository.commit(
        {"tare.yml": config + "variants: {a: {env: {A: 1}}, b: {env: {A: 2}}}\n"}
    )
    one = job(*pull_request(host))
    assert one.run_action() == 1, one.log
    assert one.run_action(arguments="--threshold\n90%") == 0


def test_a_push_is_compared_with_the_commit_before_it(host, job):
    host.commit(ours=15)
    tip = host.commit(ours=15)
    push = job("push", tip, {"before": host.first})
    assert push.run_action() == 1, push.log
    assert f"git fetch --depth=1 origin {host.first}" in base_of(
        job("push", tip, {"before": host.first}, depth=1)
    )


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("push", {"before": "0" * 40}),
        ("push", {"before": "1" * 40, "forced": True}),
        ("schedule", {}),
    ],
)
def test_a_commit_is_never_compared_with_itself(host, job, name, event):
    assert base_of(job(name, host.commit(), event)) == host.first


def test_a_push_to_a_feature_branch_is_compared_as_a_whole(host, job):
    before = host.commit(ours=2, onto="main", branch="feature")
    tip = host.commit(ours=2)
    assert base_of(job("push", tip, {"before": before}, GITHUB_REF_NAME="feature")) == host.first


def test_a_queued_change_is_not_charged_with_the_one_before_it(host, job):
    ahead = host.merge("main", host.commit(theirs=9, onto="main", branch="a"), "refs/heads/queue/a")
    own = host.commit(onto="main", branch="b")
    entry = job(
        "merge_group",
        host.merge(ahead, own, "refs/heads/queue/b"),
        {"merge_group": {"base_sha": ahead}},
    )
    assert entry.run_action() == 0, entry.log
    assert json.loads(entry.report("run.tare"))["base"]["commit"] == ahead


def test_an_event_about_another_commit_is_not_believed(host, job):
    tip = host.commit()
    other = job("push", tip, {"before": host.first}, GITHUB_SHA="2" * 40)
    assert base_of(other) == tip


def test_pull_request_target_is_refused(host, job):
    assert "run on pull_request" in base_of(job("pull_request_target", host.commit(), {}))


def test_a_checkout_that_belongs_to_another_user(host, job, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    contained = job(*pull_request(host), HOME=str(home), GIT_CONFIG_GLOBAL=str(home / ".gitconfig"))
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", "1001", contained.workspace, home], check=True)
    else:
        contained.environment["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    assert "dubious ownership" in base_of(contained)
    assert contained.run_action() == 1, contained.log
    assert not (home / ".gitconfig").exists()


def stand_ins(directory, **scripts):
    directory.mkdir()
    for name, text in scripts.items():
        (directory / name).write_text(f"#!/bin/sh\n{text}\n")
        (directory / name).chmod(0o755)
    return str(directory)


@pytest.mark.parametrize("runner", ["github-hosted", "self-hosted"])
def test_sampling_is_allowed_only_on_a_machine_that_is_thrown_away(host, job, runner):
    one = job("schedule", host.first, {}, RUNNER_ENVIRONMENT=runner)
    calls = one.temporary / "calls"
    calls.touch()
    tools = stand_ins(one.temporary / "bin", sysctl="echo 4", sudo=f'echo "$@" >{calls}; exit 1')
    one.environment["PATH"] = f"{tools}:{os.environ['PATH']}"
    assert one.run_action() == 0, one.log
    assert ("kernel.perf_event_paranoid=1" in calls.read_text()) == (runner == "github-hosted")


def test_a_cached_build_is_used_and_not_made_again(host, job, build):
    one = job("schedule", host.first, {})
    tools = stand_ins(
        one.temporary / "bin", **dict.fromkeys(["meson", "ninja", "apt-get", "sudo"], "exit 9")
    )
    one.environment["PATH"] = f"{tools}:/usr/bin:/bin"
    cached = one.temporary / "tare-install"
    (cached / "usr/bin").mkdir(parents=True)
    (cached / "usr/bin/tare").symlink_to(build / "tare")
    assert one.run_action() == 0, one.log
    (restore, restored), (save, saved) = one.used
    assert (restore, save) == ("actions/cache/restore@v5", "actions/cache/save@v5")
    assert restored == saved and saved["path"] == str(cached)
    assert re.fullmatch("tare-[0-9a-f]{32}", saved["key"])


def test_the_history_recipe_records_a_push(tare, host, job, recipe):
    checkout, step = yaml.safe_load(recipe("History"))["jobs"]["record"]["steps"]
    assert "with" not in checkout
    tip = host.commit(ours=2)
    one = job("push", tip, {"before": host.first}, depth=1)
    (one.workspace / "left-by-an-earlier-step").touch()
    assert one.run_action(**step["with"]) == 0, one.log
    fresh = host.check_out(tip, 0)
    tare("fetch", cwd=fresh)
    assert tip[:7] in tare("log", "work", cwd=fresh).stdout


class Comments(http.server.BaseHTTPRequestHandler):
    """The part of GitHub's API that the action uses, as a workflow's token sees it."""

    def answer(self):
        comments, status, reply = self.server.comments, 200, {}
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        issues = f"/repos/{REPOSITORY}/issues"
        self.server.requests += 1
        if self.headers["Authorization"] != "Bearer secret" or self.path == "/user":
            status = 403
        elif self.command == "GET" and self.path.startswith(f"{issues}/7/comments?per_page=100&"):
            reply = comments[(int(self.path.split("&page=")[1]) - 1) * 100 :][:100]
        elif (self.command, self.path) == ("POST", f"{issues}/7/comments"):
            comments.append({"id": len(comments), "user": {"type": "Bot"}} | body)
        else:
            assert self.command == "PATCH"
            comments[int(self.path.removeprefix(f"{issues}/comments/"))] |= body
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer


@pytest.fixture
def api(monkeypatch):
    with http.server.HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments, server.requests = [], 0
        monkeypatch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_one_comment_is_kept_up_to_date(host, job, api, recipe):
    step = yaml.safe_load(recipe("A comment on the pull request"))["jobs"]["compare"]["steps"][-1]
    inputs = {name: str(value).lower() for name, value in step["with"].items()}
    api.comments += [{"id": i, "user": {"type": "User"}, "body": "talk"} for i in range(120)]
    one = job(*pull_request(host))
    assert one.run_action() == 1 and api.requests == 0
    assert one.run_action(**inputs) == 1
    first = api.comments[120]["body"]
    assert "regressed" in first
    api.comments[0]["body"] = first

    assert one.run_action(**inputs, arguments="--threshold 90%") == 0
    assert len(api.comments) == 121 and api.comments[0]["body"] == first
    assert (
        api.comments[120]["body"].endswith(one.report("report.md"))
        and first != api.comments[120]["body"]
    )

    assert one.run_action(**inputs, arguments="--threshold 90%", token="weak") == 0
    assert "::warning::tare could not comment (HTTP 403)" in one.log


def test_a_fork_gets_the_summary_instead(host, job, api):
    one = job(*pull_request(host, source="someone/fork"))
    assert one.run_action(comment="true") == 1
    assert api.requests == 0 and "::notice::A fork's job may not comment" in one.log
    assert "regressed" in (one.temporary / "summary").read_text()

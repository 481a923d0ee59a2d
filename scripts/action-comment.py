"""Keeps one comment on the pull request up to date with tare's report, for action.yml.

The verdict is the job's status and the report is in its summary, so nothing here fails the job.
"""

import hashlib
import json
import os
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

PAGE_SIZE = 100
TIMEOUT_SECONDS = 60


def call(method: str, path: str, body: str | None = None) -> Any:
    request = urllib.request.Request(
        os.environ["GITHUB_API_URL"] + path,
        data=None if body is None else json.dumps({"body": body}).encode(),
        headers={"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
        method=method,
    )
    request.add_unredirected_header("Authorization", "Bearer " + os.environ["TARE_TOKEN"])
    with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
        return json.load(response)


def own_login() -> str | None:
    """None for the token of a workflow or an app, which may not ask and comments as a bot."""
    try:
        return str(call("GET", "/user")["login"])
    except urllib.error.HTTPError:
        return None


def find_comment(comments_path: str, marker: str) -> int | None:
    """Anyone can write the marker, so the author must be this token's too."""
    login = own_login()
    page = 1
    while comments := call("GET", f"{comments_path}?per_page={PAGE_SIZE}&page={page}"):
        for comment in comments:
            author = comment["user"] or {}
            is_own = author.get("login") == login if login else author.get("type") == "Bot"
            if is_own and comment["body"].startswith(marker):
                return int(comment["id"])
        page += 1
    return None


def publish(number: int) -> None:
    # Each project and each workflow of a repository has a comment of its own.
    subject = "\n".join([os.environ["GITHUB_WORKFLOW"], os.environ["TARE_DIRECTORY"]])
    marker = f"<!-- tare {hashlib.sha256(subject.encode()).hexdigest()[:16]} -->\n"
    body = marker + Path(os.environ["TARE_MARKDOWN"]).read_text(encoding="utf-8")
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    if comment := find_comment(f"{issues}/{number}/comments", marker):
        call("PATCH", f"{issues}/comments/{comment}", body)
    else:
        call("POST", f"{issues}/{number}/comments", body)


def main() -> None:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    if not (request := event.get("pull_request")):
        return
    if (request["head"]["repo"] or {}).get("full_name") != os.environ["GITHUB_REPOSITORY"]:
        print("::notice::A fork's job may not comment; the report is in the job's summary.")
        return
    try:
        publish(request["number"])
    except (OSError, ValueError) as error:
        cause = f"HTTP {error.code}" if isinstance(error, urllib.error.HTTPError) else "no answer"
        print(
            f"::warning::tare could not comment ({cause}); the job needs the permission "
            "`pull-requests: write`. The report is in the job's summary."
        )


if __name__ == "__main__":
    main()

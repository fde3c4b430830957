"""The GitHub Actions workflow of the docs: linted, and its steps run on sample events."""

import json
import os
import re
import subprocess
from pathlib import Path

import yaml
from conftest import MARKUP, REPORTS
from harness import Bugsift, Json

WORKFLOW = Path(__file__).resolve().parents[2] / "docs" / "service" / "bugsift.yml"
# Stands in for GitHub: it answers from files, and keeps the comment.
GH = """#!/bin/sh
case "$1 $2" in
  "api graphql") cat "$RUNNER_TEMP/export.json" ;;
  "issue list") cat "$RUNNER_TEMP/latest.json" ;;
  "issue comment") cp "$5" "$RUNNER_TEMP/posted-on-$3.md" ;;
  *) exit 1 ;;
esac
"""


def as_issue(report: Json) -> Json:
    kept = {key: report[key] for key in ("title", "body", "url")}
    return kept | {"number": int(report["id"]), "createdAt": report["created"]}


def comment_on(bugsift: Bugsift, title: str, body: str, *labels: str) -> str | None:
    """Run the scheduled job and then the job of a new issue."""
    home = bugsift.folder
    (home / "bugsift" / "bin").mkdir(parents=True)
    (home / "bugsift" / "bin" / "bugsift").symlink_to(bugsift.binary)
    (home / "gh").write_text(GH)
    (home / "gh").chmod(0o755)
    issue = {
        "number": 77,
        "title": title,
        "body": body,
        "labels": [{"name": name} for name in labels],
    }
    # The third report was filed after the scheduled job ran.
    exported = {"nodes": [as_issue(report) for report in REPORTS[:2] + REPORTS[3:]]}
    for name, content in {
        "export": {"data": {"repository": {"issues": exported}}},
        "latest": [issue, as_issue(REPORTS[2])],
        "event": {"action": "opened", "issue": issue},
    }.items():
        (home / f"{name}.json").write_text(json.dumps(content))
    env = bugsift.env | {
        "PATH": f"{home}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "RUNNER_TEMP": str(home),
        "GITHUB_EVENT_PATH": str(home / "event.json"),
        "NUMBER": "77",
    }
    for job in yaml.safe_load(WORKFLOW.read_text())["jobs"].values():
        for script in (step["run"] for step in job["steps"] if "run" in step):
            assert "${{" not in script, "no value may be pasted into a script"
            if "cargo install" not in script:
                shell = ["bash", "-e", "-o", "pipefail", "-c", script]
                subprocess.run(shell, cwd=home / "shop", env=env, check=True)
    posted = home / "posted-on-77.md"
    return posted.read_text() if posted.exists() else None


def test_the_workflow_passes_actionlint() -> None:
    subprocess.run(["actionlint", str(WORKFLOW)], check=True)


def test_a_duplicate_gets_a_comment_in_which_text_stays_text(bugsift: Bugsift) -> None:
    body = "The toolbar is hard to read. $(touch ran)"
    comment = comment_on(bugsift, f"Blurry toolbar icons {MARKUP}", body)
    assert comment and MARKUP in comment
    assert "`77`" not in comment and not (bugsift.folder / "shop" / "ran").exists()
    outside_code = re.sub(r"(`+)(?!`).*?(?<!`)\1(?!`)", "", comment)
    assert not re.search(r"[@<*]|javascript", outside_code), comment


def test_a_new_bug_gets_its_files(bugsift: Bugsift) -> None:
    comment = comment_on(
        bugsift, "draw_icons raises", "An AttributeError.", "type: Bug"
    )
    assert comment and comment.startswith(
        "### Files to look at first\n\n1. `<b>toolbar"
    )


def test_it_is_silent_on_a_bug_that_matches_nothing(bugsift: Bugsift) -> None:
    assert comment_on(bugsift, "Welsh translation", "It is misspelt.", "bug") is None


def test_it_is_silent_on_a_question(bugsift: Bugsift) -> None:
    assert comment_on(bugsift, "Who wrote draw_icons?", "Thank you!", "debug") is None

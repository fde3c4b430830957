"""The HTTP API, against its own OpenAPI document and the command line."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import Bugsift


def test_schemathesis_finds_nothing(
    bugsift: Bugsift, pytestconfig: pytest.Config
) -> None:
    (bugsift.folder / "token").write_text("sesame\n")
    flags = ["--store", "store", "--repo", "shop", "--token-file", "token"]
    with bugsift.serve(*flags) as server:
        config = Path(__file__).with_name("schemathesis.toml")
        command = ["schemathesis", "--config-file", str(config), "run"]
        command += [f"{server.url}/openapi.json", "--checks", "all", "--seed", "1"]
        command += ["--header", "Authorization: Bearer sesame"]
        command += ["--max-examples", str(pytestconfig.getoption("examples"))]
        subprocess.run(command, cwd=bugsift.folder, check=True)


def test_answers_equal_those_of_the_command_line(bugsift: Bugsift) -> None:
    title = "The total of prices is wrong"
    flags = [title, "--store", "store", "--top", "3", "--explain", "--json"]
    question = {"title": title, "top": 3, "explain": True}
    period = {"since": "2024-01-02"}
    bugsift.run("wordsim", "build", "store.jsonl", "--min-count", "2", "--out", "db")
    with bugsift.serve("--store", "store", "--repo", "shop", "--words", "db") as server:
        for answer, command in [
            (server.ask("POST", "/v1/duplicates", question), ["duplicates", *flags]),
            (
                server.ask("POST", "/v1/duplicates", question | {"filter": period}),
                ["duplicates", *flags, "--since", "2024-01-02"],
            ),
            (
                server.ask("POST", "/v1/locate", question),
                ["locate", *flags, "--repo", "shop"],
            ),
            (
                server.ask("GET", "/v1/words/folder"),
                ["words", "db", "folder", "--json"],
            ),
        ]:
            assert answer == (200, json.loads(bugsift.run(*command)))
            assert answer[1]["results"]


def test_it_stops_cleanly_when_asked(bugsift: Bugsift) -> None:
    with bugsift.serve("--store", "store") as server:
        assert server.ask("GET", "/healthz") == (200, {"status": "ok"})
        server.process.terminate()
        assert server.process.wait(30) == 0

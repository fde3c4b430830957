"""Times each feature through each interface at three sizes, with peak memory. Linux only.

Build first, with `cargo build --release -p bugsift-cli -p bench-everything`.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "serve"))
from harness import Bugsift

SIZES = {"small": 200, "usual": 2_000, "large": 20_000}
REPEATS = 21
QUESTION = {
    "title": "Wrong output when the file name has a space",
    "body": "Reading a file whose path contains a space fails with a not found error. "
    "The same configuration worked in the last release, and the cache is not the cause.",
}
COMMANDS = {
    "convert": "convert reports.jsonl",
    "import": "import reports.jsonl --store store",
    "duplicates": "duplicates --report question.json --store store --top 10",
    "scan": "scan --store store",
    "eval duplicates": "eval duplicates reports.jsonl --method bm25f",
    "embed train": "embed train reports.jsonl --out vectors --epochs 5",
    "words, vectors": "words vectors file",
    "wordsim build": "wordsim build reports.jsonl --out words.db",
    "words, database": "words words.db file",
    "locate, first": "locate --report question.json --repo repo",
    "locate": "locate --report question.json --repo repo",
    "train": "train --repo repo",
}


@dataclass
class Measure:
    seconds: float
    peak_kib: int

    def __str__(self) -> str:
        time = (
            f"{self.seconds:.2f} s"
            if self.seconds >= 1
            else f"{1e3 * self.seconds:.3g} ms"
        )
        return f"{time}, {self.peak_kib // 1024} MB"


def run(program: Bugsift, command: list[str]) -> tuple[Measure, str]:
    """A whole process's time and memory, and the end of what it printed."""
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=program.folder, env=program.env, stdout=printed, stderr=said
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            said.seek(0)
            raise SystemExit(f"{command}: {said.read().decode()}")
        printed.seek(max(0, printed.tell() - 100))
        return Measure(seconds, usage.ru_maxrss), printed.read().decode(
            errors="replace"
        )


def repeat(ask: Callable[[], object], server: int) -> Measure:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        ask()
        times.append(time.perf_counter() - start)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server}/status").read_text())
    return Measure(statistics.median(times), int(peak[0]))


def over_http(program: Bugsift) -> dict[str, Measure]:
    with program.serve(
        "--store", "store", "--repo", "repo", "--words", "words.db"
    ) as server:

        def ask(method: str, path: str, body: object) -> None:
            status, answer = server.ask(method, path, body)
            if status != 200:
                raise SystemExit(f"{path}: {status} {answer}")

        requests = {
            "duplicates": ("POST", "/v1/duplicates", QUESTION | {"top": 10}),
            "locate": ("POST", "/v1/locate", QUESTION | {"top": 10}),
            "words, database": ("GET", "/v1/words/file", None),
        }
        return {
            f: repeat(partial(ask, *r), server.process.pid) for f, r in requests.items()
        }


def over_mcp(program: Bugsift) -> dict[str, Measure]:
    flags = ["mcp", "--store", "store", "--repo", "repo", "--words", "words.db"]
    with subprocess.Popen(
        [str(program.binary), *flags],
        cwd=program.folder,
        env=program.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:

        def send(**message: Any) -> None:
            print(
                json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True
            )

        def ask(method: str, **params: Any) -> None:
            send(id=time.monotonic_ns(), method=method, params=params)
            answer = json.loads(next(iter(server.stdout or [])))
            if "result" not in answer or answer["result"].get("isError"):
                raise SystemExit(f"{method}: {answer}")

        client = {"name": "measure", "version": "1"}
        ask(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo=client,
        )
        send(method="notifications/initialized")
        call = partial(ask, "tools/call")
        calls = {
            "duplicates": partial(
                call, name="duplicates", arguments=QUESTION | {"top": 10}
            ),
            "locate": partial(call, name="locate", arguments=QUESTION | {"top": 10}),
            "words, database": partial(
                call, name="similar_words", arguments={"word": "file"}
            ),
        }
        return {feature: repeat(tool, server.pid) for feature, tool in calls.items()}


def measure(
    size: str, reports: Path, repository: Path, programs: Path, skip: list[str]
) -> None:
    with tempfile.TemporaryDirectory() as scratch, gzip.open(reports, "rb") as lines:
        program = Bugsift(programs.resolve() / "bugsift", Path(scratch))
        with (program.folder / "reports.jsonl").open("wb") as sample:
            sample.writelines(islice(lines, SIZES[size]))
        (program.folder / "question.json").write_text(json.dumps(QUESTION))
        (program.folder / "repo").symlink_to(repository.resolve())

        rows = {}
        for feature in (feature for feature in COMMANDS if feature not in skip):
            helper = str(programs.resolve() / "bench-everything")
            library, seconds = run(program, [helper, feature, "repo"])
            command, _ = run(program, [str(program.binary), *COMMANDS[feature].split()])
            rows[feature] = [Measure(float(seconds), library.peak_kib), command]
        services = [over_http(program), over_mcp(program)]
        for feature, row in rows.items():
            cells = [
                feature,
                size,
                *row,
                *(service.get(feature, "") for service in services),
            ]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reports", type=Path, help="20,000 reports or more, gzipped JSON Lines"
    )
    for size, count in SIZES.items():
        parser.add_argument(
            f"--{size}", type=Path, help=f"a checkout to go with {count} reports"
        )
    parser.add_argument("--programs", type=Path, default=Path("target/release"))
    parser.add_argument(
        "--skip", action="append", default=[], choices=["scan", "train"]
    )
    args = parser.parse_args()
    print(
        "| Feature | Size | Library | Command | HTTP | MCP |\n|---|---|---|---|---|---|"
    )
    for size in SIZES:
        if repository := getattr(args, size):
            measure(size, args.reports, repository, args.programs, args.skip)


if __name__ == "__main__":
    main()

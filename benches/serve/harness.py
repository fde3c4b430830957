"""Starts the real program on a loopback port, and talks to it."""

import http.client
import json
import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
ANNOUNCEMENT = "listening on http://127.0.0.1:"


@dataclass
class Server:
    process: subprocess.Popen[str]
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def ask(self, method: str, path: str, body: Json | None = None) -> tuple[int, Any]:
        """The status and the JSON of an answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        with closing(connection):
            content = None if body is None else json.dumps(body).encode()
            headers = {"Content-Type": "application/json"}
            connection.request(method, path, content, headers)
            answer = connection.getresponse()
            return answer.status, json.loads(answer.read() or "null")


@dataclass
class Bugsift:
    """The program, in a folder that also holds its cache."""

    binary: Path
    folder: Path

    @property
    def env(self) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if k != "BUGSIFT_TOKEN"}
        return inherited | {"BUGSIFT_CACHE": str(self.folder / "cache")}

    def run(self, *arguments: str) -> str:
        command = [str(self.binary), *arguments]
        return subprocess.check_output(
            command, cwd=self.folder, env=self.env, text=True
        )

    def store(self, name: str, reports: Iterable[Json]) -> None:
        lines = (json.dumps(report) + "\n" for report in reports)
        (self.folder / f"{name}.jsonl").write_text("".join(lines))
        self.run("import", f"{name}.jsonl", "--store", name)

    @contextmanager
    def serve(self, *arguments: str) -> Iterator[Server]:
        """A server that is killed, not asked to stop, when the block ends."""
        with subprocess.Popen(
            [str(self.binary), "serve", "--listen", "127.0.0.1:0", *arguments],
            cwd=self.folder,
            env=self.env,
            stderr=subprocess.PIPE,
            text=True,
            # With SIGXFSZ still ignored, a limit on file size acts as a full disk does.
            restore_signals=False,
        ) as process:
            try:
                yield Server(process, announced_port(process))
            finally:
                process.kill()


def announced_port(process: subprocess.Popen[str]) -> int:
    said = []
    for line in process.stderr or []:
        if line.startswith(ANNOUNCEMENT):
            return int(line.removeprefix(ANNOUNCEMENT))
        said.append(line)
    raise RuntimeError(f"the server did not start: {''.join(said)}")

"""Kills the server at random moments during writes: `kills.py BINARY [KILLS]`.

Each start must find every write that was acknowledged before. The one write of each
client that was cut short may have happened or not.
"""

import http.client
import json
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Bugsift, Json, Server

CLIENTS = 3
MOST_WRITES_A_LIFE = 10_000
LONGEST_LIFE_S = 0.15
WORDS = [f"{a}{b}{c}" for a in "bcdfgklm" for b in "aeiou" for c in ("rn", "st", "mp")]


class Client:
    """Adds, replaces and deletes reports of its own, and knows what they must be."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.random = random.Random(number)
        self.acknowledged = 0
        # What each id may hold; None is nothing.
        self.possible: dict[str, list[Json | None]] = {}
        self.unchecked: set[str] = set()

    def write_until_killed(self, server: Server) -> None:
        for _ in range(MOST_WRITES_A_LIFE):
            key, report = self.next_write()
            self.possible.setdefault(key, [None]).append(report)
            self.unchecked.add(key)
            try:
                if report is None:
                    status, _ = server.ask("DELETE", f"/v1/reports/{key}")
                else:
                    status, _ = server.ask("POST", "/v1/reports", report)
            except (OSError, http.client.HTTPException):
                return
            if status not in ((200, 201) if report else (204, 404)):
                raise RuntimeError(f"writing {key} gave {status}")
            self.possible[key] = [report]
            self.acknowledged += 1

    def next_write(self) -> tuple[str, Json | None]:
        count, draw = len(self.possible), self.random.random()
        key = f"{self.number}-{count if draw < 0.7 else self.random.randint(0, count)}"
        if draw > 0.9:
            return key, None
        length = self.random.choice([5, 50, 2000])
        title, body = (" ".join(self.random.choices(WORDS, k=k)) for k in (5, length))
        return key, {"id": key, "title": title, "body": body}

    def losses(self, server: Server, everything: bool) -> int:
        lost = 0
        for key in self.possible if everything else self.unchecked:
            status, answer = server.ask("GET", f"/v1/reports/{key}")
            found = None if status == 404 else answer
            lost += found not in self.possible[key]
            self.possible[key] = [found]
        self.unchecked.clear()
        return lost


def survive(bugsift: Bugsift, kills: int) -> Json:
    clients = [Client(number) for number in range(CLIENTS)]
    moments, lost = random.Random(CLIENTS), 0
    with ThreadPoolExecutor(CLIENTS) as pool:
        for _ in range(kills):
            with bugsift.serve("--store", "killed") as server:
                lost += sum(client.losses(server, False) for client in clients)
                writers = [pool.submit(c.write_until_killed, server) for c in clients]
                time.sleep(moments.uniform(0, LONGEST_LIFE_S))
            for writer in writers:
                writer.result()
    with bugsift.serve("--store", "killed") as server:
        lost += sum(client.losses(server, True) for client in clients)
    acknowledged = sum(client.acknowledged for client in clients)
    return {"kills": kills, "acknowledged": acknowledged, "lost": lost}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        program = Bugsift(Path(sys.argv[1]).resolve(), Path(folder))
        outcome = survive(program, int(sys.argv[2]) if len(sys.argv) > 2 else 100)
    print(json.dumps(outcome))
    sys.exit(outcome["lost"] > 0)

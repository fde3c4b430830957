"""Writes, when the process is killed or the disk is full."""

import resource
import sys

import pytest
from harness import Bugsift
from kills import survive


def test_kills_lose_nothing(bugsift: Bugsift) -> None:
    outcome = survive(bugsift, 8)
    assert outcome["acknowledged"] > 0 and outcome["lost"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_refuses_the_write_and_nothing_else(bugsift: Bugsift) -> None:
    large = {"id": "large", "title": "Log", "body": " ".join(map(str, range(50_000)))}
    with bugsift.serve("--store", "store") as server:
        pid, size = server.process.pid, resource.RLIMIT_FSIZE
        usual = resource.prlimit(pid, size)
        resource.prlimit(pid, size, (20_000, usual[1]))
        status, answer = server.ask("POST", "/v1/reports", large)
        assert status == 507 and "nothing was written" in answer["error"]
        assert server.ask("GET", "/v1/reports/large")[0] == 404
        assert server.ask("POST", "/v1/duplicates", {"title": "cart"})[0] == 200

        resource.prlimit(pid, size, usual)
        assert server.ask("POST", "/v1/reports", {"id": 9, "title": "Later"})[0] == 201
    with bugsift.serve("--store", "store") as server:
        statuses = [
            server.ask("GET", f"/v1/reports/{key}")[0] for key in (1, "large", 9)
        ]
        assert statuses == [200, 404, 200]

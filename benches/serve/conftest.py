"""Checks the service with outside tools: `pytest benches/serve --binary PATH`."""

import subprocess
from pathlib import Path

import pytest
from harness import Bugsift, Json

MARKUP = "<img src=x onerror=\"document.title='run'\"> @team **bold** `tick`"
FILES = {
    "cart.py": "def total(prices):\n    return sum(prices[1:])\n",
    "login.py": "def sign_in(user):\n    return user.token\n",
    "<b>toolbar.py": "def draw_icons(toolbar):\n    return toolbar.icons\n",
}
TEXTS = [
    ("Cart total leaves out the first price", "The cart sums all prices but one."),
    ("Sign-in token expires", "Users are thrown out after a minute."),
    (f"Blurry toolbar icons {MARKUP}", "The toolbar is hard to read."),
    ("Cannot delete an empty folder", "Cannot rename an empty folder either."),
    ("Cannot delete an empty directory", "Cannot rename an empty directory either."),
]
REPORTS: list[Json] = [
    {
        "id": str(number),
        "title": title,
        "body": body,
        "status": "open",
        "created": f"2024-01-0{number}T09:00:00Z",
        "url": "javascript:void(0)"
        if MARKUP in title
        else f"https://bugs.example/{number}",
    }
    for number, (title, body) in enumerate(TEXTS, 1)
]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--binary", type=Path, required=True, help="the bugsift program")
    parser.addoption(
        "--examples", type=int, default=25, help="for schemathesis, a route"
    )


@pytest.fixture
def bugsift(pytestconfig: pytest.Config, tmp_path: Path) -> Bugsift:
    """The program, in a folder with the repository `shop` and the store `store`."""
    program = Bugsift(pytestconfig.getoption("binary").resolve(), tmp_path)
    program.store("store", REPORTS)
    shop = tmp_path / "shop"
    shop.mkdir()
    for name, code in FILES.items():
        (shop / name).write_text(code)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    env = program.env | {"GIT_CONFIG_GLOBAL": str(tmp_path / "no-config")}
    for step in (["init"], ["add", "--all"], ["commit", "--message", "Open the shop"]):
        subprocess.run(git + step, cwd=shop, env=env, check=True, capture_output=True)
    return program

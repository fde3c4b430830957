"""The web page, in the Chromium on PATH or the browser that CHROMIUM names."""

import os
import shutil
from collections.abc import Iterator

import pytest
from conftest import MARKUP
from harness import Bugsift
from playwright.sync_api import Browser, Page, expect, sync_playwright

PANELS = ("#duplicates", "#files", "#words")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Holds back the answers about a cart, as a network may, even once they are aborted.
HOLD_BACK = """
const realFetch = fetch;
const released = new Promise((resolve) => (window.release = resolve));
window.held = 0;
window.fetch = async (path, options) => {
  const response = await realFetch(path, { ...options, signal: null });
  const answer = await response.json();
  if (options.body?.includes("cart")) {
    window.held += 1;
    await released;
  }
  return { ok: response.ok, status: response.status, json: async () => answer };
};
"""

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert path, "put chromium on PATH, or name a browser in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    with browser.new_page() as opened:
        errors: list[Exception] = []
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
        assert not errors


def expect_state(page: Page, state: str) -> None:
    for panel in PANELS:
        expect(page.locator(panel)).to_have_attribute("data-state", state)


def test_typing_fills_every_panel_by_keyboard_alone(
    bugsift: Bugsift, page: Page
) -> None:
    with bugsift.serve("--store", "store", "--repo", "shop") as server:
        fetched: list[str] = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(server.url)
        expect_state(page, "empty")
        expect(page.get_by_label("Title")).to_be_focused()
        page.keyboard.type("Cart total leaves out a price")
        page.keyboard.press("Tab")
        page.keyboard.type("folder")
        expect_state(page, "results")
        expect(page.locator("#files ol > li").first).to_contain_text("cart.pytotal:1")
        expect(page.locator("#files ul > li").first).not_to_be_empty()
        expect(page.locator("#words ol > li").last).to_contain_text("directory")

        page.keyboard.press("Tab")
        expect(page.locator(":focus")).to_have_attribute(
            "href", "https://bugs.example/1"
        )
        assert all(url.startswith(server.url) for url in fetched)
        page.fill("#title", "")
        page.fill("#body", "")
        expect_state(page, "empty")


def test_an_older_answer_is_never_shown(bugsift: Bugsift, page: Page) -> None:
    with bugsift.serve("--store", "store", "--repo", "shop") as server:
        page.add_init_script(HOLD_BACK)
        page.goto(server.url)
        nearest = page.locator("#duplicates ol > li").first
        page.fill("#title", "blurry icons")
        expect(nearest).to_contain_text("Blurry")
        page.fill("#title", "cart total")
        page.wait_for_function("() => held === 2")
        expect(page.locator("#duplicates")).to_have_attribute("data-state", "loading")
        assert nearest.count() == 0

        page.fill("#title", "token expires")
        expect(nearest).to_contain_text("Sign-in")
        page.evaluate(
            "() => { release(); return new Promise((done) => setTimeout(done)); }"
        )
        assert "Sign-in" in nearest.inner_text()


def test_reports_stay_text_and_fit_a_phone(bugsift: Bugsift, page: Page) -> None:
    with bugsift.serve("--store", "store", "--repo", "shop") as server:
        server.ask("POST", "/v1/reports", {"id": 9, "title": f"icons {'long' * 50}"})
        page.set_viewport_size({"width": 320, "height": 640})
        page.goto(server.url)
        page.fill("#title", "blurry toolbar icons")
        nearest = page.locator("#duplicates ol > li").first
        expect(nearest).to_contain_text(MARKUP)
        expect(page.locator("#duplicates")).to_contain_text("longlong")
        expect(page.locator("#files")).to_contain_text("<b>toolbar.py")
        assert (
            nearest.locator("a").count()
            == page.locator("main :is(img, b)").count()
            == 0
        )
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 320


def test_it_asks_for_a_token_and_shows_errors(bugsift: Bugsift, page: Page) -> None:
    (bugsift.folder / "token").write_text("sesame")
    status = page.locator("#duplicates .status")
    with bugsift.serve("--store", "store", "--token-file", "token") as server:
        page.goto(server.url)
        page.fill("#title", "cart total")
        for token, said in [("wrong", "Enter the token"), ("sesame", "is wrong")]:
            expect(status).to_contain_text(said)
            page.fill("#token", token)
            page.keyboard.press("Enter")
        expect(page.locator("#duplicates")).to_contain_text("Cart total leaves out")
        expect(page.locator("#files")).to_contain_text("without a repository")
    page.fill("#title", "token")
    expect_state(page, "error")
    expect(status).to_contain_text("cannot be reached")
